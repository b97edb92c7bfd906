#include "model/load/interner.h"

#include <stdio.h>

enum { RECENT_THREADS = 64, BATCH = 32 };

struct recent_thread {
    struct thread_state state;
    struct context context;
    context_id context_id;
    recent_callers callers;
};

/* Samples are finished in batches, a step at a time, so that their cache misses overlap. */
struct pending_sample {
    const struct thread_state *thread;
    struct stack_entry sampled;
    uint64_t time;
    struct cost cost;
    struct bucket bucket;
    uint32_t hash;
    bucket_id *out;
    struct located_frame located;
};

struct pending_chain {
    struct pending_sample *pending;
    struct recent_thread *thread;
    uint16_t event;
    bool is_known;
    struct found_callers callers;
    struct chain_key key;
    struct plain_chain chain;
};

void interner_init(struct interner *interner, struct profile *profile)
{
    *interner = (struct interner){.profile = profile};
}

void interner_end_input(struct interner *interner)
{
    for (size_t i = 0; interner->threads && i < RECENT_THREADS; i++)
        vec_deinit(&interner->threads[i].callers);
    free(interner->threads);
    free(interner->chained);
    free(interner->pending);
    chain_cache_deinit(&interner->chains);
    stack_finder_deinit(&interner->finder);
    *interner = (struct interner){.profile = interner->profile, .tables = interner->tables};
}

void interner_deinit(struct interner *interner)
{
    interner_end_input(interner);
    tables_deinit(&interner->tables);
    *interner = (struct interner){0};
}

void interner_begin_input(struct interner *interner, size_t input)
{
    interner->input = (uint8_t)input;
    stack_finder_init(&interner->finder, interner->profile->inputs[input], &interner->tables);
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

static inline void set_callers(struct interner *interner, struct pending_sample *pending,
                               struct recent_thread *thread, uint16_t event,
                               struct found_callers callers)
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
    chain->chain = (struct plain_chain){sample->event, sample->callchain, sample->time,
                                        sample->callchain_count, sample->cpumode};
    stack_prefetch_leaf(interner->finder.reader, sample);
}

static bool is_cached(struct interner *interner, struct pending_chain *chain)
{
    return chain_cache_find(&interner->chains, &chain->key.whole, chain->key.additions,
                            &chain->callers);
}

static void finish_chains(struct interner *interner)
{
    struct pending_chain *end = interner->chained + interner->chained_count;
    for (struct pending_chain *chain = interner->chained; chain < end; chain++) {
        const struct thread_state *thread = &chain->thread->state;
        uint64_t leaf = stack_leaf_key(interner->finder.reader, &chain->chain, thread);
        chain_cache_key(&interner->chains, &chain->chain, thread, leaf, &chain->key);
    }
    for (struct pending_chain *chain = interner->chained; chain < end; chain++)
        if (!(chain->is_known = is_cached(interner, chain)))
            chain_prefetch(&interner->finder, &interner->chains, &chain->chain, &chain->key);
    for (struct pending_chain *chain = interner->chained; chain < end; chain++) {
        struct recent_thread *thread = chain->thread;
        if (!chain->is_known && !is_cached(interner, chain))
            chain->callers = callers_of_chain(&interner->finder, &interner->chains, &thread->state,
                                              &thread->callers, &chain->chain, &chain->key);
        set_callers(interner, chain->pending, thread, chain->event, chain->callers);
    }
    interner->chained_count = 0;
}

static inline void seek_frame(const struct interner *interner, struct pending_sample *sample)
{
    sample->bucket.frame = frame_seek(&interner->finder, sample->thread, &sample->sampled,
                                      sample->time, &sample->located);
}

static inline void find_frame(struct interner *interner, struct pending_sample *sample)
{
    if (sample->bucket.frame == NO_ID)
        sample->bucket.frame =
            frame_of_located(&interner->finder, sample->thread, &sample->sampled, &sample->located);
    sample->hash = bucket_hash(sample->bucket);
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
    struct recent_address *recent = recent_slot(&interner->finder, sample->sampled.address);
    bool lasts = sample->bucket.stack == NO_ID && sample->located.doubts != DOUBT_TIMED;
    if (lasts && recent->frame_plus_one == sample->bucket.frame + 1) {
        recent->context = sample->bucket.context;
        recent->bucket = bucket;
    }
    cost_add(&interner->tables.costs.items[bucket], sample->cost);
    if (sample->out)
        *sample->out = bucket;
}

void interner_flush(struct interner *interner)
{
    size_t count = interner->pending_count;
    finish_chains(interner);
    for (size_t i = 0; i < count; i++)
        seek_frame(interner, &interner->pending[i]);
    for (size_t i = 0; i < count; i++)
        find_frame(interner, &interner->pending[i]);
    for (size_t i = 0; i < count; i++)
        prefetch_bucket(interner, &interner->pending[i]);
    for (size_t i = 0; i < count; i++)
        find_bucket(interner, &interner->pending[i]);
    interner->pending_count = 0;
}

static __attribute__((noinline)) bool may_be_in_folded_code(const struct thread_state *thread,
                                                            const struct sample *sample)
{
    struct location at = thread_locate(thread, sample->cpumode, sample->ip, false, sample->time);
    const struct symbol *symbol = at.object ? object_symbol_at(at.object, at.offset) : NULL;
    return symbol && symbol->may_be_folded;
}

void interner_add(struct interner *interner, const struct sample *sample, uint16_t event,
                  struct cost cost, bucket_id *out)
{
    struct recent_thread *thread = thread_of(interner, sample);
    prefetch(recent_slot(&interner->finder, sample->ip));
    struct pending_sample *pending = &interner->pending[interner->pending_count++];
    pending->thread = &thread->state;
    pending->sampled = (struct stack_entry){sample->ip, sample->cpumode, false};
    pending->time = sample->time;
    pending->cost = cost;
    pending->out = out;
    const struct profile *profile = interner->profile;
    bool has_stacks = profile->events[event].has_stacks;
    struct found_callers callers = {NO_ID, .end = STACK_NONE};
    if (!has_stacks || profile->options.skip_stacks) {
        if (has_stacks && profile->options.reads_folded_callers &&
            may_be_in_folded_code(&thread->state, sample))
            callers.stack =
                callers_of_sample(&interner->finder, &thread->state, &thread->callers, sample)
                    .stack;
        set_callers(interner, pending, thread, event, callers);
    } else if (stack_is_plain_chain(profile->inputs[interner->input], sample) &&
               chain_can_be_cached(sample)) {
        put_off_chain(interner, pending, thread, sample, event);
    } else {
        set_callers(interner, pending, thread, event,
                    callers_of_sample(&interner->finder, &thread->state, &thread->callers, sample));
    }
    if (interner->pending_count == BATCH)
        interner_flush(interner);
}

/* The context that the run's samples have, if they have one and no stacks; or NO_ID. */
static context_id stackless_context(const struct interner *interner,
                                    const struct recent_thread *thread, const struct sample *like,
                                    const struct sample_run *run, uint16_t event)
{
    const struct profile *profile = interner->profile;
    const struct thread_state *state = &thread->state;
    bool is_timed = profile->inputs[interner->input]->recording->ordered_by_time;
    struct moment first = {is_timed ? run->earliest : 0, run->samples->locator};
    struct moment last = {is_timed ? run->latest : 0, run->samples[run->count - 1].locator};
    bool holds = (!profile->events[event].has_stacks ||
                  (profile->options.skip_stacks && !profile->options.reads_folded_callers)) &&
                 state->tid == like->tid && state->pid == like->pid &&
                 !moment_before(first, state->since) && moment_before(last, state->until) &&
                 thread->context.event == event && thread->context.stack_end == STACK_NONE;
    return holds ? thread->context_id : NO_ID;
}

/* Finishes those whose addresses were seen lately, and returns a bit for each of the others. */
static uint64_t add_to_recent_buckets(struct interner *interner, const struct thread_state *thread,
                                      context_id context, const struct sample_run *run,
                                      bucket_id *out)
{
    const struct recent_address *slots[LONGEST_SAMPLE_RUN];
    size_t count = run->count;
    for (size_t i = 0; i < count; i++)
        prefetch(slots[i] = recent_slot(&interner->finder, run->samples[i].ip));
    struct cost *costs = interner->tables.costs.items;
    uint64_t left = 0;
    for (size_t i = 0; i < count; i++) {
        const struct run_sample *sample = &run->samples[i];
        struct stack_entry entry = {sample->ip, sample->cpumode};
        if (slots[i]->context != context || !is_recent(slots[i], thread, &entry)) {
            left |= 1ULL << i;
            continue;
        }
        cost_add(&costs[slots[i]->bucket], (struct cost){sample->period, 1});
        if (out)
            out[i] = slots[i]->bucket;
    }
    return left;
}

void interner_add_run(struct interner *interner, struct sample *like, const struct sample_run *run,
                      uint16_t event, bucket_id *out)
{
    const struct recording *recording = interner->profile->inputs[interner->input]->recording;
    const struct recent_thread *thread = &interner->threads[(uint32_t)like->tid % RECENT_THREADS];
    context_id context = stackless_context(interner, thread, like, run, event);
    uint64_t left = context == NO_ID
                        ? UINT64_MAX >> (64 - run->count)
                        : add_to_recent_buckets(interner, &thread->state, context, run, out);
    for (; left; left &= left - 1) {
        int i = __builtin_ctzll(left);
        sample_become(recording, like, &run->samples[i]);
        interner_add(interner, like, event, (struct cost){like->period, 1}, out ? &out[i] : NULL);
    }
}
