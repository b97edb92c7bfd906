#include "model/load/interner.h"

#include "base/cache_lines.h"

#include <stdio.h>

enum { ADDRESS_BITS = 16, RECENT_THREADS = 64, BATCH = 32 };

/* Saves the search of an address space and of the frame table, and for a sample without a stack
 * that of the bucket table too. */
struct recent_address {
    uint64_t address;
    struct space_stamp stamp;
    frame_id frame_plus_one;
    uint8_t cpumode;
    bool is_return, is_mapped;
    uint8_t inferred;
    context_id context; /* NO_ID until `bucket` is known */
    bucket_id bucket;
};

struct recent_caller {
    struct stack_entry entry;
    uint64_t path_hash;
    frame_id frame;
    stack_id stack;
    bool all_mapped; /* from the outermost to here */
};

/* A thread's next stack mostly has the same outer frames as its last one. */
struct recent_thread {
    struct thread_state state;
    struct context context;
    context_id context_id;
    VEC(struct recent_caller) callers; /* outermost first */
};

/* Samples are finished in batches, a step at a time, so that their cache misses overlap. */
struct pending_sample {
    const struct thread_state *thread;
    struct stack_entry sampled;
    uint64_t time;
    struct cost cost;
    struct bucket bucket;
    uint32_t hash;
    bool lasting;
    bucket_id *out;
};

struct pending_chain {
    struct pending_sample *pending;
    struct recent_thread *thread;
    uint16_t event;
    struct chain_key key;
    struct plain_chain chain;
};

/* Why an answer may not be kept for long. */
enum doubt {
    DOUBT_TIMED = 1 << 0,    /* the address may mean other code at another time */
    DOUBT_UNMAPPED = 1 << 1, /* a later mapping may give it a meaning */
};

void interner_init(struct interner *interner, struct profile *profile)
{
    *interner = (struct interner){.profile = profile};
}

static void forget_input(struct interner *interner)
{
    for (size_t i = 0; interner->threads && i < RECENT_THREADS; i++)
        vec_deinit(&interner->threads[i].callers);
    free(interner->threads);
    free(interner->addresses_block);
    free(interner->chained);
    free(interner->pending);
    chain_cache_deinit(&interner->chains);
    stack_reader_destroy(interner->stack_reader);
}

void interner_deinit(struct interner *interner)
{
    forget_input(interner);
    tables_deinit(&interner->tables);
    *interner = (struct interner){0};
}

void interner_begin_input(struct interner *interner, size_t input)
{
    forget_input(interner);
    interner->input = (uint8_t)input;
    interner->stack_reader = stack_reader_create(interner->profile->inputs[input]);
    interner->addresses = cache_lines_allocate(sizeof *interner->addresses << ADDRESS_BITS,
                                               &interner->addresses_block);
    interner->chained = NEW(struct pending_chain, BATCH);
    interner->pending = NEW(struct pending_sample, BATCH);
    interner->threads = NEW(struct recent_thread, RECENT_THREADS);
}

static __attribute__((noinline)) void
renew_thread(struct interner *interner, struct recent_thread *thread, const struct sample *sample)
{
    interner_flush(interner);
    const struct machine *machine = interner->profile->inputs[interner->input]->machine;
    struct thread_state state = machine_thread(machine, sample->pid, sample->tid, sample->moment);
    if (!stamp_still_holds(thread->state.user_stamp, false, state.user_stamp) ||
        state.kernel != thread->state.kernel)
        thread->callers.count = 0;
    if (!state.report_comm || state.report_comm != thread->state.report_comm) {
        char unnamed[16];
        snprintf(unnamed, sizeof unnamed, ":%d", state.tid);
        thread->context.comm = profile_intern(interner->profile, state.report_comm ?: unnamed);
    }
    thread->state = state;
    thread->context.pid = state.pid;
    thread->context.tid = state.tid;
    thread->context.input = interner->input;
    thread->context_id = NO_ID;
}

static inline struct recent_thread *thread_of(struct interner *interner,
                                              const struct sample *sample)
{
    struct recent_thread *thread = &interner->threads[(uint32_t)sample->tid % RECENT_THREADS];
    if (__builtin_expect(!thread_state_holds(&thread->state, sample), 0))
        renew_thread(interner, thread, sample);
    return thread;
}

static inline struct recent_address *recent_slot(const struct interner *interner, uint64_t address)
{
    return &interner->addresses[address * 0x9e3779b97f4a7c15ULL >> (64 - ADDRESS_BITS)];
}

static inline struct space_stamp stamp_of(const struct thread_state *thread, uint8_t cpumode)
{
    return cpumode == CPUMODE_USER ? thread->user_stamp : thread->kernel_stamp;
}

static inline bool is_recent(const struct recent_address *recent, const struct thread_state *thread,
                             struct stack_entry entry)
{
    return recent->address == entry.address && recent->frame_plus_one &&
           recent->cpumode == entry.cpumode && recent->is_return == entry.is_return &&
           recent->inferred == entry.inferred &&
           stamp_still_holds(recent->stamp, recent->is_mapped, stamp_of(thread, entry.cpumode));
}

static inline frame_id frame_of(struct interner *interner, const struct thread_state *thread,
                                struct stack_entry entry, uint64_t time, unsigned *doubts)
{
    struct space_stamp stamp = stamp_of(thread, entry.cpumode);
    struct recent_address *recent = recent_slot(interner, entry.address);
    if (!is_recent(recent, thread, entry)) {
        struct location location =
            thread_locate(thread, entry.cpumode, entry.address, entry.is_return, time);
        struct frame_key key = {(uintptr_t)location.object, location.offset, entry.cpumode,
                                entry.is_return, entry.inferred};
        frame_id frame = intern(&interner->tables.frames, &key, sizeof key);
        if (location.object && location.mapping->absolute &&
            object_has_timed_code(location.object)) {
            *doubts |= DOUBT_TIMED;
            return frame;
        }
        *recent = (struct recent_address){entry.address,  stamp,           frame + 1,
                                          entry.cpumode,  entry.is_return, location.object != NULL,
                                          entry.inferred, NO_ID,           NO_ID};
    }
    *doubts |= recent->is_mapped ? 0 : DOUBT_UNMAPPED;
    return recent->frame_plus_one - 1;
}

static stack_id stack_of(struct interner *interner, struct recent_thread *thread,
                         const struct stack_entry *callers, size_t count, uint64_t time,
                         unsigned *doubts)
{
    size_t shared = 0;
    size_t known = MIN(count, thread->callers.count);
    while (shared < known &&
           same_stack_entry(thread->callers.items[shared].entry, callers[count - 1 - shared]))
        shared++;
    stack_id stack = shared ? thread->callers.items[shared - 1].stack : NO_ID;
    *doubts = shared && !thread->callers.items[shared - 1].all_mapped ? DOUBT_UNMAPPED : 0;
    if (shared == count)
        return stack;
    for (size_t i = 0; i < count - shared; i++)
        prefetch(recent_slot(interner, callers[i].address));

    thread->callers.count = shared;
    vec_reserve(&thread->callers, count - shared);
    struct recent_caller *path = thread->callers.items;
    uint64_t hash = shared ? path[shared - 1].path_hash : hash_seed;
    for (size_t i = shared; i < count; i++) {
        path[i].entry = callers[count - 1 - i];
        path[i].frame = frame_of(interner, &thread->state, path[i].entry, time, doubts);
        path[i].all_mapped = !(*doubts & DOUBT_UNMAPPED);
        path[i].path_hash = hash = path_hash(hash, path[i].frame);
        intern_prefetch(&interner->tables.stacks, (uint32_t)hash);
        thread->callers.count += !(*doubts & DOUBT_TIMED);
    }
    for (size_t i = shared; i < count; i++)
        path[i].stack = stack = tables_stack(
            &interner->tables, (struct stack){stack, path[i].frame}, path[i].path_hash);
    return stack;
}

/* Keeps the result under KEY, unless that is NULL. */
static __attribute__((noinline)) struct chain_result read_callers(struct interner *interner,
                                                                  struct recent_thread *thread,
                                                                  const struct sample *sample,
                                                                  const struct chain_key *key)
{
    unsigned doubts = 0;
    struct raw_stack raw = stack_read(interner->stack_reader, sample, &thread->state);
    size_t repeated = raw.count && raw.entries[0].address == sample->ip;
    struct chain_result result = {NO_ID, raw.end};
    if (raw.count > repeated)
        result.stack = stack_of(interner, thread, raw.entries + repeated, raw.count - repeated,
                                sample->time, &doubts);
    result.all_mapped = !(doubts & DOUBT_UNMAPPED) && !raw.heeds_all_mappings;
    if (key && !(doubts & DOUBT_TIMED))
        chain_cache_add(&interner->chains, key, result);
    return result;
}

static inline void set_callers(struct interner *interner, struct pending_sample *pending,
                               struct recent_thread *thread, uint16_t event,
                               struct chain_result callers)
{
    if (thread->context_id == NO_ID || thread->context.event != event ||
        thread->context.stack_end != callers.end) {
        thread->context.event = event;
        thread->context.stack_end = callers.end;
        thread->context_id =
            intern(&interner->tables.contexts, &thread->context, sizeof thread->context);
    }
    pending->bucket = (struct bucket){thread->context_id, NO_ID, callers.stack};
}

static void put_off_chain(struct interner *interner, struct pending_sample *pending,
                          struct recent_thread *thread, const struct sample *sample, uint16_t event)
{
    struct pending_chain *chain = &interner->chained[interner->chained_count++];
    chain->pending = pending;
    chain->thread = thread;
    chain->event = event;
    chain->chain = (struct plain_chain){sample->event, sample->callchain, sample->callchain_count,
                                        sample->cpumode};
    stack_prefetch_leaf(interner->stack_reader, sample);
}

static struct chain_result read_chain(struct interner *interner, const struct pending_chain *chain)
{
    struct sample *sample = &interner->plain_sample;
    sample->event = chain->chain.event;
    sample->callchain = chain->chain.words;
    sample->callchain_count = chain->chain.count;
    sample->cpumode = chain->chain.cpumode;
    sample->ip = chain->pending->sampled.address;
    sample->time = chain->pending->time;
    return read_callers(interner, chain->thread, sample, &chain->key);
}

static void finish_chains(struct interner *interner)
{
    struct pending_chain *end = interner->chained + interner->chained_count;
    for (struct pending_chain *chain = interner->chained; chain < end; chain++) {
        const struct thread_state *thread = &chain->thread->state;
        chain->key = chain_cache_key(&interner->chains, &chain->chain, thread,
                                     stack_leaf_key(interner->stack_reader, &chain->chain, thread));
    }
    for (struct pending_chain *chain = interner->chained; chain < end; chain++) {
        struct chain_result callers;
        if (!chain_cache_find(&interner->chains, &chain->key, &callers))
            callers = read_chain(interner, chain);
        set_callers(interner, chain->pending, chain->thread, chain->event, callers);
    }
    interner->chained_count = 0;
}

static inline void add_cost(struct interner *interner, const struct pending_sample *sample,
                            bucket_id bucket)
{
    cost_add(&interner->tables.costs.items[bucket], sample->cost);
    if (sample->out)
        *sample->out = bucket;
}

/* Finishes a sample without a stack, if its address was seen lately in the same context. */
static inline bool add_to_recent_bucket(struct interner *interner,
                                        const struct pending_sample *sample)
{
    const struct recent_address *recent = recent_slot(interner, sample->sampled.address);
    if (sample->bucket.stack != NO_ID || recent->context != sample->bucket.context ||
        !is_recent(recent, sample->thread, sample->sampled))
        return false;
    add_cost(interner, sample, recent->bucket);
    return true;
}

static inline void find_frame(struct interner *interner, struct pending_sample *sample)
{
    unsigned doubts = 0;
    struct bucket bucket = sample->bucket;
    bucket.frame = frame_of(interner, sample->thread, sample->sampled, sample->time, &doubts);
    sample->bucket.frame = bucket.frame;
    sample->lasting = !(doubts & DOUBT_TIMED) && bucket.stack == NO_ID;
    sample->hash = bucket_hash(bucket);
    intern_prefetch(&interner->tables.buckets, sample->hash);
}

static inline void prefetch_bucket(const struct interner *interner,
                                   const struct pending_sample *sample)
{
    const struct intern_table *buckets = &interner->tables.buckets;
    bucket_id likely =
        buckets->slots ? buckets->slots[sample->hash & buckets->mask].id_plus_one - 1 : NO_ID;
    if (likely != NO_ID) {
        prefetch((const struct bucket *)buckets->keys + likely);
        prefetch(&interner->tables.costs.items[likely]);
    }
}

static inline void find_bucket(struct interner *interner, const struct pending_sample *sample)
{
    bucket_id bucket = tables_bucket(&interner->tables, &sample->bucket, sample->hash);
    struct recent_address *recent = recent_slot(interner, sample->sampled.address);
    if (sample->lasting && recent->frame_plus_one == sample->bucket.frame + 1) {
        recent->context = sample->bucket.context;
        recent->bucket = bucket;
    }
    add_cost(interner, sample, bucket);
}

void interner_flush(struct interner *interner)
{
    struct pending_sample *left[BATCH];
    size_t count = 0;
    finish_chains(interner);
    for (size_t i = 0; i < interner->pending_count; i++)
        if (!add_to_recent_bucket(interner, &interner->pending[i]))
            left[count++] = &interner->pending[i];
    for (size_t i = 0; i < count; i++)
        find_frame(interner, left[i]);
    for (size_t i = 0; i < count; i++)
        prefetch_bucket(interner, left[i]);
    for (size_t i = 0; i < count; i++)
        find_bucket(interner, left[i]);
    interner->pending_count = 0;
}

static __attribute__((noinline)) bool may_be_in_folded_code(struct interner *interner,
                                                            const struct thread_state *thread,
                                                            const struct sample *sample)
{
    unsigned doubts = 0;
    struct stack_entry sampled = {sample->ip, sample->cpumode, false};
    frame_id id = frame_of(interner, thread, sampled, sample->time, &doubts);
    const struct frame_key *frame = (struct frame_key *)interner->tables.frames.keys + id;
    struct object *object = (struct object *)(uintptr_t)frame->object;
    const struct symbol *symbol = object ? object_symbol_at(object, frame->offset) : NULL;
    return symbol && symbol->may_be_folded;
}

void interner_add(struct interner *interner, const struct sample *sample, uint16_t event,
                  struct cost cost, bucket_id *out)
{
    struct recent_thread *thread = thread_of(interner, sample);
    prefetch(recent_slot(interner, sample->ip));
    struct pending_sample *pending = &interner->pending[interner->pending_count++];
    pending->thread = &thread->state;
    pending->sampled = (struct stack_entry){sample->ip, sample->cpumode, false};
    pending->time = sample->time;
    pending->cost = cost;
    pending->out = out;
    const struct profile *profile = interner->profile;
    bool has_stacks = profile->events[event].has_stacks;
    struct chain_result callers = {NO_ID, STACK_NONE};
    if (!has_stacks || profile->options.skip_stacks) {
        if (has_stacks && profile->options.reads_folded_callers &&
            may_be_in_folded_code(interner, &thread->state, sample))
            callers.stack = read_callers(interner, thread, sample, NULL).stack;
        set_callers(interner, pending, thread, event, callers);
    } else if (stack_is_plain_chain(profile->inputs[interner->input], sample) &&
               chain_can_be_cached(sample)) {
        put_off_chain(interner, pending, thread, sample, event);
    } else {
        set_callers(interner, pending, thread, event, read_callers(interner, thread, sample, NULL));
    }
    if (interner->pending_count == BATCH)
        interner_flush(interner);
}
