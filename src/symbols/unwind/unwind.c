/* The walk. Nearly every frame has a rule so simple that it fits a few bytes and needs only the
 * stack and frame pointers, so the quick walk caches those and tracks nothing else. In the rare
 * stack where a frame then needs another register, a thorough walk starts over. */
#include "symbols/unwind/unwind.h"

#include "base/cache_lines.h"
#include "symbols/unwind/unwind_native.h"

enum quick_kind {
    QUICK_FROM_STACK, /* the return address is saved in the frame */
    QUICK_FROM_LINK,
    QUICK_FULL_RULE, /* there is a rule, but no simple one */
    QUICK_OUTERMOST,
    QUICK_NO_RULE,
    QUICK_NO_BINARY,
};

struct quick_rule {
    int32_t cfa_offset;
    int16_t return_slot, fp_slot; /* from the CFA */
    uint8_t kind, cfa_base;
    bool saves_fp;
};

struct cached_rule {
    const struct object *object;
    uint64_t place; /* twice the offset, plus one for a return address */
    struct quick_rule rule;
};

/* The cache has a fixed number of pairs, so memory is bounded. A miss costs a search and a short
 * program. */
enum { CACHE_BITS = 14, RECENT_MAPPINGS = 8 };

struct unwinder {
    enum unwind_method method;
    struct native_unwinder *native;
    const void *space; /* that the mappings are of, or NULL if they serve only one sample */
    struct unwind_mapping mappings[RECENT_MAPPINGS];
    unsigned mapping_count;
    struct cached_rule (*cache)[2];
    void *block;
};

struct walk {
    struct unwinder *unwinder;
    const struct unwind_sample *sample;
    struct unwind_frame frame;
    uint64_t prefetched; /* bytes of the dump */
    bool thorough;
    bool skipped_registers, must_start_over;
    bool in_trampoline;     /* the frame just left was a signal's, which nothing called */
    enum stack_end failure; /* what it means if the last step led nowhere */
};

struct unwinder *unwinder_create(enum unwind_method method)
{
    struct unwinder *unwinder = NEW(struct unwinder, 1);
    unwinder->method = method;
    unwinder->cache = cache_lines_allocate(sizeof *unwinder->cache << CACHE_BITS, &unwinder->block);
    return unwinder;
}

void unwinder_destroy(struct unwinder *unwinder)
{
    if (!unwinder)
        return;
    native_unwinder_destroy(unwinder->native);
    free(unwinder->block);
    free(unwinder);
}

bool unwind_method_handles(enum unwind_method method, const struct arch *arch)
{
    return method == UNWIND_LIBUNWIND ? native_unwinder_handles(arch) : arch != NULL;
}

static bool is_slot(struct recovery recovery, int16_t *slot)
{
    *slot = (int16_t)recovery.formula.offset;
    return recovery.kind == RECOVER_SAVED_AT && recovery.formula.base == BASE_CFA &&
           !recovery.formula.indirect && *slot == recovery.formula.offset;
}

static bool is_register(struct recovery recovery, unsigned number)
{
    return recovery.kind == RECOVER_VALUE && recovery.formula.base == number &&
           !recovery.formula.indirect;
}

static enum quick_kind simplify(const struct arch_unwinding *unwinding,
                                const struct unwind_rule *rule, struct quick_rule *quick)
{
    if (rule->return_address.kind == RECOVER_UNDEFINED)
        return QUICK_OUTERMOST;
    quick->cfa_base = rule->cfa.formula.base;
    quick->cfa_offset = rule->cfa.formula.offset;
    quick->saves_fp = is_slot(rule->registers[unwinding->fp], &quick->fp_slot);
    /* Where there is a gap, functions save the stack pointer, but always the same value. */
    bool plain_sp =
        rule->registers[unwinding->sp].kind == RECOVER_UNCHANGED || unwinding->call_frame_gap;
    if (rule->is_signal_frame || !plain_sp ||
        !(is_register(rule->cfa, unwinding->sp) || is_register(rule->cfa, unwinding->fp)) ||
        !(quick->saves_fp || rule->registers[unwinding->fp].kind == RECOVER_UNCHANGED))
        return QUICK_FULL_RULE;
    if (is_slot(rule->return_address, &quick->return_slot))
        return QUICK_FROM_STACK;
    if (is_register(rule->return_address, unwinding->link) && !rule->return_address.formula.offset)
        return QUICK_FROM_LINK;
    return QUICK_FULL_RULE;
}

static struct quick_rule make_quick_rule(struct object *object, uint64_t offset, bool is_return)
{
    static const uint8_t kinds[] = {[RULE_OUTERMOST] = QUICK_OUTERMOST,
                                    [RULE_ABSENT] = QUICK_NO_RULE,
                                    [RULE_NO_BINARY] = QUICK_NO_BINARY};
    struct unwind_tables *tables = unwind_tables_of(object);
    struct unwind_rule rule;
    struct quick_rule quick = {0};
    enum rule_search search = unwind_tables_rule(tables, offset, is_return, &rule);
    quick.kind =
        search == RULE_FOUND ? simplify(tables->arch->unwinding, &rule, &quick) : kinds[search];
    return quick;
}

static inline bool is_for(const struct cached_rule *cached, const struct object *object,
                          uint64_t place)
{
    return cached->place == place && cached->object == object;
}

/* Most sampled addresses are seen once, so those push out only the second of a pair. */
static const struct quick_rule *add_quick_rule(struct cached_rule pair[2], struct object *object,
                                               uint64_t offset, bool is_return)
{
    if (is_return && pair[0].object)
        pair[1] = pair[0];
    struct cached_rule *slot = &pair[!is_return && pair[0].object];
    *slot = (struct cached_rule){object, 2 * offset + is_return,
                                 make_quick_rule(object, offset, is_return)};
    return &slot->rule;
}

static inline const struct quick_rule *quick_rule(struct unwinder *unwinder, struct object *object,
                                                  uint64_t offset, bool is_return)
{
    uint64_t place = 2 * offset + is_return;
    uint64_t hash = (place + (uintptr_t)object) * 0x9e3779b97f4a7c15ULL;
    struct cached_rule *pair = unwinder->cache[hash >> (64 - CACHE_BITS)];
    return is_for(&pair[0], object, place)   ? &pair[0].rule
           : is_for(&pair[1], object, place) ? &pair[1].rule
                                             : add_quick_rule(pair, object, offset, is_return);
}

/* Leaves the frame as it was if it returns false. */
static inline bool take_quick_step(struct unwind_frame *frame, const struct quick_rule *rule)
{
    const struct arch_unwinding *unwinding = frame->arch->unwinding;
    if (!unwind_frame_knows(frame, rule->cfa_base))
        return false;
    uint64_t cfa = frame->registers[rule->cfa_base] + (uint64_t)rule->cfa_offset;
    if (rule->kind == QUICK_FROM_STACK) {
        if (!unwind_frame_read(frame, cfa + (uint64_t)rule->return_slot, &frame->pc))
            return false;
    } else if (unwinding->link != UNWIND_NO_REGISTER &&
               unwind_frame_knows(frame, unwinding->link)) {
        frame->pc = frame->registers[unwinding->link];
    } else {
        return false;
    }
    frame->known &= 1ULL << unwinding->fp;
    uint64_t fp_slot = cfa + (uint64_t)rule->fp_slot;
    if (rule->saves_fp && fp_slot >= frame->stack_start)
        frame->known = (uint64_t)unwind_frame_read(frame, fp_slot, &frame->registers[unwinding->fp])
                       << unwinding->fp;
    unwind_frame_set(frame, unwinding->sp, cfa - unwinding->call_frame_gap);
    frame->is_return = true;
    return true;
}

static enum unwind_step step_natively(struct walk *walk, const struct unwind_tables *tables,
                                      uint64_t offset)
{
    struct unwinder *unwinder = walk->unwinder;
    if (!unwinder->native)
        unwinder->native = native_unwinder_create();
    enum unwind_step step = native_unwinder_step(unwinder->native, &walk->frame, tables, offset);
    walk->in_trampoline = step == STEP_TAKEN && !walk->frame.is_return;
    return step;
}

static enum unwind_step step_by_full_rule(struct walk *walk, struct object *object, uint64_t offset)
{
    struct unwind_tables *tables = unwind_tables_of(object);
    struct unwind_rule rule;
    if (tables->arch != walk->frame.arch ||
        unwind_tables_rule(tables, offset, walk->frame.is_return, &rule) != RULE_FOUND)
        return STEP_FAILED;
    walk->in_trampoline = rule.is_signal_frame;
    enum unwind_step step = unwind_frame_apply(&walk->frame, &rule);
    if (step == STEP_TAKEN || step == STEP_OUTERMOST || walk->frame.saw_end_of_dump)
        return step;
    walk->must_start_over = walk->skipped_registers;
    if (step == STEP_TOO_HARD && !walk->must_start_over)
        step = step_natively(walk, tables, offset);
    if (step == STEP_TOO_HARD)
        walk->failure = STACK_NO_RULES;
    return step;
}

static enum unwind_step step_without_rule(struct walk *walk, enum stack_end failure)
{
    walk->failure = failure;
    enum unwind_step step = unwind_frame_follow_pointer(&walk->frame);
    /* Only JIT code is sure to keep a frame pointer, so elsewhere a stray one proves no cut. */
    if (failure != STACK_NO_FRAME_POINTER)
        walk->frame.saw_end_of_dump = false;
    return step;
}

static inline enum unwind_step step_to_caller(struct walk *walk,
                                              const struct unwind_mapping *mapping)
{
    struct unwind_frame *frame = &walk->frame;
    struct object *object = mapping->object;
    if (!object)
        return step_without_rule(walk, STACK_NO_FRAME_POINTER);
    uint64_t offset = frame->pc - mapping->start + mapping->offset;
    walk->failure = STACK_BAD;
    if (walk->unwinder->method == UNWIND_LIBUNWIND) {
        enum unwind_step step = step_natively(walk, unwind_tables_of(object), offset);
        if (step != STEP_TOO_HARD)
            return step;
    }
    const struct quick_rule *rule = quick_rule(walk->unwinder, object, offset, frame->is_return);
    if (rule->kind <= QUICK_FROM_LINK && !walk->thorough && take_quick_step(frame, rule)) {
        walk->skipped_registers = true;
        return STEP_TAKEN;
    }
    switch (rule->kind) {
    case QUICK_OUTERMOST:
        return STEP_OUTERMOST;
    case QUICK_NO_RULE:
        return step_without_rule(walk, STACK_NO_RULES);
    case QUICK_NO_BINARY:
        return step_without_rule(walk, STACK_NO_BINARY);
    default:
        if (rule->kind != QUICK_FULL_RULE && frame->saw_end_of_dump)
            return STEP_FAILED;
        return step_by_full_rule(walk, object, offset);
    }
}

static inline bool holds(const struct unwind_mapping *mapping, uint64_t address)
{
    return address - mapping->start < mapping->end - mapping->start;
}

static const struct unwind_mapping *find_mapping(struct walk *walk, uint64_t address)
{
    struct unwinder *unwinder = walk->unwinder;
    for (unsigned i = 0; i < MIN(unwinder->mapping_count, RECENT_MAPPINGS); i++)
        if (holds(&unwinder->mappings[i], address))
            return &unwinder->mappings[i];
    struct unwind_mapping mapping;
    if (!walk->sample->find_mapping(walk->sample->context, address, &mapping))
        return NULL;
    if (!mapping.is_lasting)
        unwinder->space = NULL;
    struct unwind_mapping *kept = &unwinder->mappings[unwinder->mapping_count++ % RECENT_MAPPINGS];
    *kept = mapping;
    return kept;
}

/* A dump is read once, so it is in no cache, and each read decides where the next one goes. */
static inline void prefetch_stack(struct walk *walk, uint64_t sp)
{
    enum { AHEAD = 1024, BLOCK = 512 };
    const struct unwind_frame *frame = &walk->frame;
    uint64_t reached = sp - frame->stack_start;
    while (walk->prefetched < MIN(reached + AHEAD, frame->stack_size)) {
        uint64_t next = MAX(walk->prefetched, reached);
        for (size_t i = 0; i < BLOCK; i += CACHE_LINE)
            __builtin_prefetch(frame->stack + MIN(next + i, frame->stack_size), 0, 0);
        walk->prefetched = next + BLOCK;
    }
}

/* Takes the steps that need no care, up to END, with the frame in the processor's registers: from
 * a return address in MAPPING to another one there, by quick rules. */
static inline struct unwound_frame *run_within(struct walk *walk,
                                               const struct unwind_mapping *mapping,
                                               struct unwound_frame *out, struct unwound_frame *end)
{
    struct unwind_frame *frame = &walk->frame;
    const struct arch_unwinding *unwinding = frame->arch->unwinding;
    const struct unwind_mapping in = *mapping;
    uint64_t pc = frame->pc;
    uint64_t sp = frame->registers[unwinding->sp];
    uint64_t fp = frame->registers[unwinding->fp];
    for (uint64_t last_word = frame->stack_size - sizeof pc; out < end;) {
        const struct quick_rule *rule =
            quick_rule(walk->unwinder, in.object, pc - in.start + in.offset, true);
        uint64_t cfa = (rule->cfa_base == unwinding->sp ? sp : fp) + (uint64_t)rule->cfa_offset;
        uint64_t return_at = cfa + (uint64_t)rule->return_slot - frame->stack_start;
        uint64_t fp_at =
            rule->saves_fp ? cfa + (uint64_t)rule->fp_slot - frame->stack_start : return_at;
        if (rule->kind != QUICK_FROM_STACK ||
            (rule->cfa_base != unwinding->sp && rule->cfa_base != unwinding->fp) ||
            return_at > last_word || fp_at > last_word || cfa - unwinding->call_frame_gap <= sp)
            break;
        uint64_t caller, saved_fp;
        memcpy(&caller, frame->stack + return_at, sizeof caller);
        memcpy(&saved_fp, frame->stack + fp_at, sizeof saved_fp);
        if (!holds(&in, caller - 1) || !caller)
            break;
        *out++ = (struct unwound_frame){pc, true};
        pc = caller;
        sp = cfa - unwinding->call_frame_gap;
        fp = rule->saves_fp ? saved_fp : fp;
        prefetch_stack(walk, sp);
    }
    frame->came_by_record = pc == frame->record_led_to;
    frame->pc = pc;
    frame->registers[unwinding->sp] = sp;
    frame->registers[unwinding->fp] = fp;
    return out;
}

/* Whether the frame is as a quick step leaves it, in a dump of plain 64-bit words. */
static inline bool can_run(const struct walk *walk)
{
    const struct unwind_frame *frame = &walk->frame;
    const struct arch_unwinding *unwinding = frame->arch->unwinding;
    return walk->skipped_registers && frame->is_return && !frame->swapped &&
           frame->known == (1ULL << unwinding->sp | 1ULL << unwinding->fp) &&
           frame->arch->word_size == 8 && frame->stack_size >= 8 &&
           walk->unwinder->method == UNWIND_CACHED;
}

static enum stack_end walk_stack(struct walk *walk, struct unwound_frame *frames, size_t limit,
                                 size_t *count)
{
    struct unwind_frame *frame = &walk->frame;
    const struct arch_unwinding *unwinding = frame->arch->unwinding;
    bool has_marked_returns = unwinding->not_address_bits || unwinding->signed_address_sizes;
    walk->failure = STACK_BAD;
    for (*count = 0;;) {
        prefetch_stack(walk, frame->registers[unwinding->sp]);
        const struct unwind_mapping *mapping = find_mapping(walk, frame->pc - frame->is_return);
        if (!mapping && *count)
            return walk->failure;
        if (mapping && mapping->object && !has_marked_returns && can_run(walk))
            *count = run_within(walk, mapping, frames + *count, frames + limit) - frames;
        if (*count == limit)
            return STACK_CUT_BY_DEPTH;
        struct unwound_frame *found = &frames[(*count)++];
        *found = (struct unwound_frame){frame->pc, frame->is_return};
        if (!mapping)
            return STACK_BAD;
        if (!mapping->object && unwind_frame_knows(frame, unwinding->fp))
            found->frame_offset =
                (uint32_t)MIN(frame->registers[unwinding->fp] - frame->stack_start, UINT32_MAX);

        uint64_t sp = frame->registers[unwinding->sp];
        enum unwind_step step = step_to_caller(walk, mapping);
        if (walk->in_trampoline)
            found->is_return = walk->in_trampoline = false;
        if (step == STEP_OUTERMOST)
            return STACK_COMPLETE;
        if (step != STEP_TAKEN)
            return frame->saw_end_of_dump ? STACK_CUT_BY_DUMP : walk->failure;
        frame->came_by_record = frame->pc == frame->record_led_to;
        if (has_marked_returns)
            frame->pc = unwind_code_address(walk->sample, frame->arch, frame->pc);
        if (!frame->pc)
            return walk->failure == STACK_BAD ? STACK_COMPLETE : walk->failure;
        /* Only a function that has called nothing can share its caller's stack pointer. */
        if (found->is_return && frame->registers[unwinding->sp] <= sp)
            return walk->failure;
    }
}

enum stack_end unwind_stack(struct unwinder *unwinder, const struct unwind_sample *sample,
                            struct unwound_frame *frames, size_t limit, size_t *count)
{
    *count = 0;
    if (!sample->space || sample->space != unwinder->space)
        unwinder->mapping_count = 0;
    unwinder->space = sample->space;
    for (bool thorough = false;; thorough = true) {
        struct walk walk = {.unwinder = unwinder, .sample = sample, .thorough = thorough};
        if (!unwind_frame_init(&walk.frame, sample))
            return STACK_NONE;
        enum stack_end end = walk_stack(&walk, frames, limit, count);
        if (end == STACK_BAD && !sample->stack_size)
            return STACK_NOT_COPIED;
        if (!walk.must_start_over)
            return end;
    }
}

bool unwind_caller_is_in_link_register(struct unwinder *unwinder, struct object *object,
                                       uint64_t offset)
{
    return !object_is_absolute(object) &&
           quick_rule(unwinder, object, offset, false)->kind == QUICK_FROM_LINK;
}
