#include "model/time/wait_summary.h"

#include "model/stacks/sample_stack.h"

/* Time by some key. */
struct tally {
    struct intern_table keys;
    VEC(uint64_t) times;
};

static void tally_add(struct tally *tally, uint64_t key, uint64_t time)
{
    uint32_t id = intern_u64(&tally->keys, key);
    if (id == tally->times.count)
        vec_push(&tally->times, 0);
    tally->times.items[id] += time;
}

static uint64_t tally_time(const struct tally *tally, uint64_t key)
{
    uint32_t id = intern_find_u64(&tally->keys, key);
    return id == NO_ID ? 0 : tally->times.items[id];
}

/* The key with the most time, unless another ties with it: ids must not settle that. */
static uint64_t tally_leader(const struct tally *tally, uint64_t otherwise)
{
    uint64_t leader = otherwise, most = 0;
    for (size_t i = 0; i < tally->times.count; i++) {
        if (tally->times.items[i] >= most)
            leader =
                tally->times.items[i] > most ? ((const uint64_t *)tally->keys.keys)[i] : otherwise;
        most = MAX(most, tally->times.items[i]);
    }
    return leader;
}

static void tally_deinit(struct tally *tally)
{
    intern_deinit(&tally->keys);
    vec_deinit(&tally->times);
}

static const struct context *context_of(const struct profile *profile, bucket_id bucket)
{
    return &profile->contexts[profile->buckets[bucket].context];
}

static function_id function_of(const struct profile *profile, frame_id frame)
{
    return frame == NO_ID ? NO_ID : profile_frame(profile, frame)->function;
}

static void choose_buckets(struct wait_summary *summary, const struct wait_question *question,
                           struct job *job)
{
    struct sample_match match = question->match;
    if (question->prefers_self && match.path_length == 1) {
        match.to_leaf = true;
        summary->buckets = matching_buckets(question->selection, question->series, &match, job);
        summary->is_of_self =
            summary->buckets &&
            memchr(summary->buckets, true, question->selection->profile->bucket_count);
        if (summary->is_of_self)
            return;
        free(summary->buckets);
    }
    summary->buckets =
        matching_buckets(question->selection, question->series, &question->match, job);
}

struct gathering {
    struct stack_weights own, others;
    struct tally calls, places, comms; /* a place is a waiter with its call */
};

static void gather(struct wait_summary *summary, struct gathering *gathering,
                   const struct selection *selection, bucket_id id)
{
    const struct profile *profile = selection->profile;
    const struct wait_cause *cause = context_cause(profile, context_of(profile, id));
    uint64_t time = selection_bucket_cost(selection, id).period;
    bucket_id other = summary->is_of_wakers ? cause->wait : cause->waker;
    summary->in[cause->state] += time;
    stack_weights_add(&gathering->own, profile, id, time);
    if (cause->state != STATE_RUNNING && cause->call != NO_ID) {
        tally_add(&gathering->calls, function_of(profile, cause->call), time);
        tally_add(&gathering->places,
                  (uint64_t)function_of(profile, profile->buckets[id].frame) << 32 |
                      function_of(profile, cause->call),
                  time);
    }
    if (other == NO_ID)
        return;
    summary->woken += time;
    stack_weights_add(&gathering->others, profile, other, time);
    tally_add(&gathering->comms, context_of(profile, other)->comm, time);
}

void wait_summary_init(struct wait_summary *summary, const struct wait_question *question,
                       struct job *job)
{
    const struct selection *selection = question->selection;
    const struct profile *profile = selection->profile;
    struct gathering gathering = {0};
    *summary =
        (struct wait_summary){.is_of_wakers = !strcmp(profile->events[question->series.event].name,
                                                      wait_event_names[WAIT_WAKERS])};
    choose_buckets(summary, question, job);
    for (bucket_id id = 0; summary->buckets && id < profile->bucket_count; id++)
        if (summary->buckets[id] && context_of(profile, id)->cause)
            gather(summary, &gathering, selection, id);
    summary->call = (function_id)tally_leader(&gathering.calls, NO_ID);
    summary->call_time = tally_time(&gathering.calls, summary->call);
    uint64_t place = tally_leader(&gathering.places, UINT64_MAX);
    bool is_one_place = (function_id)place == summary->call &&
                        tally_time(&gathering.places, place) >= summary->call_time / 10 * 9;
    summary->waiter = is_one_place ? (function_id)(place >> 32) : NO_ID;
    summary->others_comm = (uint32_t)tally_leader(&gathering.comms, NO_ID);
    if (tally_time(&gathering.comms, summary->others_comm) <= summary->woken / 2)
        summary->others_comm = NO_ID;
    summary->callers = main_stack_of(selection, &gathering.own, question->function, job);
    summary->others = main_stack_of(selection, &gathering.others, NO_ID, job);
    stack_weights_deinit(&gathering.own);
    stack_weights_deinit(&gathering.others);
    tally_deinit(&gathering.calls);
    tally_deinit(&gathering.places);
    tally_deinit(&gathering.comms);
}

void wait_summary_deinit(struct wait_summary *summary)
{
    vec_deinit(&summary->callers);
    vec_deinit(&summary->others);
    free(summary->buckets);
}

/* The waits of the threads in TIDS that others ended, whatever the filters of stacks say. */
static struct stack_weights woken_waits_of(const struct wait_question *question,
                                           const struct tally *tids)
{
    const struct profile *profile = question->selection->profile;
    struct stack_weights waits = {0};
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        const struct context *context = context_of(profile, id);
        bucket_id wait = series_has(question->series, context) && context->cause
                             ? context_cause(profile, context)->wait
                             : NO_ID;
        if (wait != NO_ID && tally_time(tids, (uint32_t)context_of(profile, wait)->tid))
            stack_weights_add(&waits, profile, wait, question->selection->bucket_costs[id].period);
    }
    return waits;
}

/* A waker's own function, such as a queue's push, seldom waits; the loop around it does. */
static function_id first_that_waits(const struct selection *selection, const main_stack *callers,
                                    const struct stack_weights *waits, struct job *job)
{
    enum { NOTABLE_FROM_ONE_IN = 5 };
    struct tally through = {0};
    for (size_t i = 0; i < waits->list.count && !job_cancelled(job); i++) {
        size_t count;
        frame_id *frames = selection_bucket_stack(selection, &waits->list.items[i].bucket, &count);
        while (count--)
            tally_add(&through, function_of(selection->profile, frames[count]),
                      waits->list.items[i].time);
        free(frames);
    }
    function_id found = NO_ID;
    for (size_t i = callers->count; i-- > 0;)
        if (tally_time(&through, callers->items[i].function) > waits->total / NOTABLE_FROM_ONE_IN)
            found = callers->items[i].function;
    tally_deinit(&through);
    return found;
}

struct next_wait next_wait_of(const struct wait_summary *summary,
                              const struct wait_question *question, struct job *job)
{
    enum { NEGLIGIBLE_BELOW_ONE_IN = 10 };
    const struct profile *profile = question->selection->profile;
    struct tally tids = {0}, comms = {0};
    for (bucket_id id = 0; summary->buckets && id < profile->bucket_count; id++) {
        uint64_t time =
            summary->buckets[id] ? selection_bucket_cost(question->selection, id).period : 0;
        if (time) {
            tally_add(&tids, (uint32_t)context_of(profile, id)->tid, time);
            tally_add(&comms, context_of(profile, id)->comm, time);
        }
    }
    struct next_wait next = {NO_ID, (int32_t)tally_leader(&tids, 0),
                             (uint32_t)tally_leader(&comms, NO_ID)};
    uint64_t negligible = summary->woken / NEGLIGIBLE_BELOW_ONE_IN;
    if (tally_time(&tids, (uint32_t)next.tid) < summary->woken - negligible)
        next.tid = 0;
    struct stack_weights waits = woken_waits_of(question, &tids);
    if (waits.total > negligible)
        next.function = first_that_waits(question->selection, &summary->callers, &waits, job);
    stack_weights_deinit(&waits);
    tally_deinit(&tids);
    tally_deinit(&comms);
    return next;
}
