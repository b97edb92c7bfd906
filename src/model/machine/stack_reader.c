#include "model/machine/stack_reader.h"

#include "model/machine/branch_history.h"
#include "model/machine/input.h"
#include "model/machine/interpreted_frames.h"
#include "model/machine/lbr_stitches.h"
#include "model/machine/stack_memo.h"
#include "model/machine/stack_repair.h"
#include "model/machine/unwind_view.h"
#include "symbols/objects/canonical.h"
#include "symbols/unwind/unwind.h"

enum { MAX_UNWOUND_FRAMES = 4096, KERNEL_DEFAULT_MAX_STACK = 127 };
/* A deferred chain is kept in one page, after a short header. */
enum { DEFERRED_MAX_STACK = 510 };

struct stack_reader {
    const struct input *input;
    struct unwinder *unwinder;
    const struct sample *sample;
    const struct thread_state *thread;
    stack_entries entries;
    size_t first_user; /* the index of the first user entry, or their count */
    struct stack_repairer repairer;
    struct branch_history history;
    struct text memo;
    struct sample plain; /* made from a plain chain; its other fields stay zero */
    bool was_repaired;
    struct unwound_frame unwound[MAX_UNWOUND_FRAMES];
};

bool event_has_stack_dumps(const struct event *event)
{
    return event_has(event, SAMPLE_STACK_USER) && event_has(event, SAMPLE_REGS_USER);
}

bool event_has_stacks(const struct event *event)
{
    return event_has(event, SAMPLE_CALLCHAIN) || event_has_stack_dumps(event) ||
           event_has_lbr_call_stack(event);
}

struct stack_reader *stack_reader_create(const struct input *input)
{
    struct stack_reader *reader = NEW(struct stack_reader, 1);
    reader->input = input;
    return reader;
}

void stack_reader_destroy(struct stack_reader *reader)
{
    if (!reader)
        return;
    if (reader->unwinder)
        unwinder_destroy(reader->unwinder);
    stack_repairer_deinit(&reader->repairer);
    branch_history_deinit(&reader->history);
    vec_deinit(&reader->entries);
    text_deinit(&reader->memo);
    free(reader);
}

static struct unwinder *unwinder_of(struct stack_reader *reader)
{
    if (!reader->unwinder)
        reader->unwinder =
            unwinder_create(reader->input->libunwind_only ? UNWIND_LIBUNWIND : UNWIND_CACHED);
    return reader->unwinder;
}

static uint8_t mode_of_marker(uint64_t marker)
{
    static const struct {
        uint64_t marker;
        uint8_t cpumode;
    } markers[] = {
        {CONTEXT_USER, CPUMODE_USER},
        {CONTEXT_KERNEL, CPUMODE_KERNEL},
        {CONTEXT_USER_DEFERRED, CPUMODE_USER},
        {CONTEXT_HV, CPUMODE_HYPERVISOR},
        {CONTEXT_GUEST_KERNEL, CPUMODE_GUEST_KERNEL},
        {CONTEXT_GUEST_USER, CPUMODE_GUEST_USER},
    };
    for (size_t i = 0; i < ARRAY_SIZE(markers); i++)
        if (markers[i].marker == marker)
            return markers[i].cpumode;
    return CPUMODE_UNKNOWN;
}

/* The first address after a marker is where that mode was interrupted; the rest are returns. */
static void append_chain(struct stack_reader *reader, const uint64_t *chain, size_t count)
{
    vec_reserve(&reader->entries, count);
    struct stack_entry *entries = reader->entries.items;
    size_t length = reader->entries.count;
    uint8_t cpumode = CPUMODE_USER;
    bool is_return = false;
    for (size_t i = 0; i < count; i++) {
        if (chain[i] >= CONTEXT_MAX) {
            cpumode = mode_of_marker(chain[i]);
            is_return = false;
            continue;
        }
        entries[length++] = (struct stack_entry){chain[i], cpumode, is_return};
        is_return = true;
    }
    reader->entries.count = length;
}

static void append_user(struct stack_reader *reader, uint64_t address, bool is_return)
{
    vec_push(&reader->entries, {address, CPUMODE_USER, is_return});
}

static enum stack_end append_unwound(struct stack_reader *reader)
{
    if (!reader->input->arch)
        return STACK_NO_RULES;
    struct full_sample full = {reader->sample, *reader->thread, reader->input};
    struct unwind_sample view = unwind_view_of(&full);
    size_t count = 0;
    enum stack_end end =
        unwind_stack(unwinder_of(reader), &view, reader->unwound, MAX_UNWOUND_FRAMES, &count);
    if (count)
        reader->entries.count = reader->first_user;
    vec_reserve(&reader->entries, 2 * count);
    struct stack_entry *entries = reader->entries.items;
    size_t length = reader->entries.count;
    for (const struct unwound_frame *frame = reader->unwound; count--; frame++) {
        /* A method stands in for the interpreter's frame, but the sampled address must stay. */
        uint64_t bytecode = frame->frame_offset ? interpreted_address(&full, &view, frame) : 0;
        if (!bytecode || !frame->is_return)
            entries[length++] =
                (struct stack_entry){frame->address, CPUMODE_USER, frame->is_return};
        if (bytecode)
            entries[length++] = (struct stack_entry){bytecode + 1, CPUMODE_USER, true};
    }
    reader->entries.count = length;
    return end;
}

static void append_lbr_stack(struct stack_reader *reader)
{
    const struct sample *sample = reader->sample;
    reader->entries.count = reader->first_user;
    append_user(reader, sample->branches[0].to, false);
    for (size_t i = 0; i < sample->branch_count; i++)
        append_user(reader, sample->branches[i].from, false);
    for (const struct lost_call *call = lbr_lost_calls(reader->input->stitches, sample);
         call && reader->entries.count < MAX_UNWOUND_FRAMES; call = call->outer)
        append_user(reader, call->from, false);
}

/* Sets *KNOWN to whether the innermost user frame's file could be asked. */
static bool caller_is_in_link_register(struct stack_reader *reader, bool *known)
{
    struct location leaf = thread_locate(reader->thread, CPUMODE_USER,
                                         reader->entries.items[reader->first_user].address, false,
                                         reader->sample->time);
    enum object_state state =
        leaf.object && !leaf.mapping->absolute ? object_status(leaf.object)->state : OBJECT_MISSING;
    *known = state == OBJECT_FINE || state == OBJECT_STRIPPED;
    return *known &&
           unwind_caller_is_in_link_register(unwinder_of(reader), leaf.object, leaf.offset);
}

/* A leaf's caller is only in the link register. The powerpc kernel always lists that register,
 * also when it is stale; the arm64 kernel never does, but perf records it. */
static void correct_leaf_caller(struct stack_reader *reader)
{
    size_t second = reader->first_user + 1;
    size_t outer = reader->entries.count - second;
    bool known;
    if (reader->input->arch == &arch_ppc64) {
        if (!outer || caller_is_in_link_register(reader, &known) || !known)
            return;
        struct stack_entry *stale = &reader->entries.items[second];
        memmove(stale, stale + 1, (outer - 1) * sizeof *stale);
        reader->entries.count--;
    } else if (reader->input->arch == &arch_arm64 && reader->sample->user_regs.abi) {
        struct full_sample full = {reader->sample, *reader->thread, reader->input};
        struct unwind_sample view = unwind_view_of(&full);
        uint64_t link = unwind_link_register(&view);
        if (!link || (outer && reader->entries.items[second].address == link) ||
            !caller_is_in_link_register(reader, &known))
            return;
        append_user(reader, link, true);
        struct stack_entry *caller = &reader->entries.items[second];
        memmove(caller + 1, caller, outer * sizeof *caller);
        *caller = (struct stack_entry){link, CPUMODE_USER, true};
    }
}

static size_t longest_chain(const struct event *event)
{
    return event->attr.sample_max_stack ?: KERNEL_DEFAULT_MAX_STACK;
}

static enum stack_end finish_frame_pointer_chain(struct stack_reader *reader)
{
    const struct event *event = reader->sample->event;
    size_t limit = longest_chain(event);
    size_t user_count = reader->entries.count - reader->first_user;
    bool full = reader->sample->deferred && user_count
                    ? user_count >= DEFERRED_MAX_STACK
                    : reader->entries.count == limit || user_count == limit;
    if (user_count)
        correct_leaf_caller(reader);
    if (full)
        return STACK_CUT_BY_DEPTH;
    if (event->synthesized)
        return user_count ? STACK_COMPLETE : STACK_NONE;
    if (!user_count) {
        bool expected = reader->sample->cpumode == CPUMODE_USER &&
                        event_has(event, SAMPLE_CALLCHAIN) &&
                        !event_flag(event, ATTR_EXCLUDE_CALLCHAIN_USER);
        return expected ? STACK_NO_FRAME_POINTER : STACK_NONE;
    }
    /* Some ABIs end a chain with a return address of zero. */
    const struct stack_entry *last = vec_last(&reader->entries);
    if (!last->address && last->is_return)
        last--;
    return last->is_return && space_find(reader->thread->user, last->address - 1)
               ? STACK_COMPLETE
               : STACK_NO_FRAME_POINTER;
}

/* Where calls leave the return address in a register, only a leaf can do without a frame. The
 * kernels of powerpc and RISC-V list that register, and on arm64 perf may have recorded it. */
static enum frameless_reach chain_reach(const struct stack_reader *reader)
{
    const struct arch *arch = reader->input->arch;
    if (!arch || arch == &arch_ppc64 || arch == &arch_riscv64 ||
        (arch == &arch_arm64 && reader->sample->user_regs.abi))
        return NONE_HIDES_CALLER;
    return arch->unwinding->link == UNWIND_NO_REGISTER ? ANY_HIDES_CALLER : LEAF_HIDES_CALLER;
}

static struct raw_stack repaired(struct stack_reader *reader, enum stack_end end, bool is_unwound)
{
    struct raw_stack stack = {reader->entries.items, reader->entries.count, end};
    if (reader->first_user == stack.count || reader->sample->event->synthesized ||
        vec_last(&reader->entries)->cpumode != CPUMODE_USER)
        return stack;
    /* Branches show the tail calls themselves. */
    struct repair_request request = {
        reader->thread, reader->first_user, is_unwound ? NONE_HIDES_CALLER : chain_reach(reader),
        is_unwound, .infers = !reader->input->no_inference && !reader->input->branch_history};
    reader->was_repaired = true;
    return stack_repair(&reader->repairer, stack, &request);
}

uint64_t stack_leaf_key(struct stack_reader *reader, const struct plain_chain *chain,
                        const struct thread_state *thread)
{
    if (chain->words[0] != CONTEXT_USER)
        return 0;
    return stack_repair_leaf_key(&reader->repairer, thread, chain->words[1],
                                 chain->count > 2 ? chain->words[2] : 0);
}

void stack_prefetch_leaf(const struct stack_reader *reader, const struct sample *sample)
{
    stack_sites_prefetch(&reader->repairer.sites, sample->ip);
    if (sample->callchain_count > 2)
        stack_sites_prefetch(&reader->repairer.sites, sample->callchain[2]);
}

bool stack_is_plain_chain(const struct input *input, const struct sample *sample)
{
    return !sample->deferred && !sample->user_regs.abi && !sample->branch_count && !sample->memo &&
           !sample->dump && !input->branch_history && input->arch != &arch_ppc64;
}

static void read_recorded(struct stack_reader *reader, const struct sample *sample,
                          const struct thread_state *thread)
{
    reader->sample = sample;
    reader->thread = thread;
    reader->entries.count = 0;
    append_chain(reader, sample->callchain, sample->callchain_count);
    if (sample->deferred) {
        size_t count;
        const uint64_t *chain = machine_deferred_chain(reader->input->machine, sample->tid,
                                                       sample->deferred_cookie, &count);
        append_chain(reader, chain, count);
    }
    for (reader->first_user = 0; reader->first_user < reader->entries.count; reader->first_user++)
        if (reader->entries.items[reader->first_user].cpumode == CPUMODE_USER)
            break;
}

static struct raw_stack read_afresh(struct stack_reader *reader, const struct sample *sample,
                                    const struct thread_state *thread)
{
    read_recorded(reader, sample, thread);
    struct raw_stack stack;
    if (event_has_stack_dumps(sample->event) && sample->user_regs.abi) {
        stack = repaired(reader, append_unwound(reader), true);
    } else if (event_has_lbr_call_stack(sample->event) && sample->branch_count) {
        append_lbr_stack(reader);
        stack = (struct raw_stack){reader->entries.items, reader->entries.count, STACK_COMPLETE};
    } else {
        stack = repaired(reader, finish_frame_pointer_chain(reader), false);
    }
    if (reader->input->branch_history)
        return branch_history_stack(&reader->history, sample, thread, stack);
    return stack;
}

size_t stack_longest_tail(const struct plain_chain *chain)
{
    if (chain->count >= longest_chain(chain->event))
        return 0;
    size_t marker = chain->count - 1;
    while (chain->words[marker] < CONTEXT_MAX)
        marker--;
    size_t after = chain->count - 1 - marker;
    return chain->words[marker] == CONTEXT_USER && after ? after - 1 : 0;
}

struct chain_reading stack_read_chain(struct stack_reader *reader, const struct plain_chain *chain,
                                      const struct thread_state *thread, size_t known_tail)
{
    struct sample *sample = &reader->plain;
    sample->event = chain->event;
    sample->callchain = chain->words;
    sample->callchain_count = chain->count - (known_tail ? (uint32_t)known_tail - 1 : 0);
    sample->cpumode = chain->cpumode;
    sample->time = chain->time;
    read_recorded(reader, sample, thread);
    reader->was_repaired = false;
    struct raw_stack stack =
        repaired(reader, known_tail ? STACK_COMPLETE : finish_frame_pointer_chain(reader), false);
    const struct last_repair *last = reader->was_repaired ? &reader->repairer.last : NULL;
    return (struct chain_reading){stack, last ? last->callers.items : NULL,
                                  known_tail && last && last->took_all};
}

struct raw_stack stack_read(struct stack_reader *reader, const struct sample *sample,
                            const struct thread_state *thread)
{
    if (sample->memo)
        return stack_recall(sample);
    struct raw_stack stack = read_afresh(reader, sample, thread);
    if (sample->dump)
        stack_remember(sample, stack, &reader->memo);
    return stack;
}
