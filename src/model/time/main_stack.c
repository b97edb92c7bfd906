#include "model/time/main_stack.h"

#include "model/profile/function_order.h"
#include "model/stacks/sample_stack.h"

enum { MOST_STEPS = 64, SCATTERED_BELOW_ONE_IN = 4 };

void stack_weights_add(struct stack_weights *weights, const struct profile *profile,
                       bucket_id bucket, uint64_t time)
{
    const struct bucket *place = &profile->buckets[bucket];
    uint32_t id = intern_u64(&weights->places, (uint64_t)place->frame << 32 | place->stack);
    if (id == weights->list.count)
        vec_push(&weights->list, {*place});
    weights->list.items[id].time += time;
    weights->total += time;
}

void stack_weights_deinit(struct stack_weights *weights)
{
    intern_deinit(&weights->places);
    vec_deinit(&weights->list);
}

/* The functions that a stack has left, as a range of one array. */
struct runner {
    size_t next, end;
    uint64_t time;
};

struct race {
    const struct profile *profile;
    VEC(function_id) functions;
    VEC(struct runner) runners;
};

static void enter(struct race *race, const struct selection *selection,
                  const struct weighed_stack *stack, function_id start)
{
    size_t count, first = race->functions.count;
    frame_id *frames = selection_bucket_stack(selection, &stack->bucket, &count);
    for (size_t i = 0; i < count && race->functions.count - first < MOST_STEPS; i++) {
        function_id function = profile_frame(race->profile, frames[i])->function;
        if (race->functions.count > first || start == NO_ID || function == start)
            vec_push(&race->functions, function);
    }
    if (race->functions.count > first)
        vec_push(&race->runners, {first, race->functions.count, stack->time});
    free(frames);
}

/* Keeps the runners whose next function has the most time. */
static struct stack_step take_step(struct race *race)
{
    struct intern_table functions = {0};
    VEC(struct stack_step) steps = {0};
    vec_each (runner, &race->runners) {
        function_id function = race->functions.items[runner->next];
        uint32_t id = intern_u64(&functions, function);
        if (id == steps.count)
            vec_push(&steps, {function});
        steps.items[id].time += runner->time;
    }
    struct stack_step best = {NO_ID};
    vec_each (step, &steps)
        if (best.function == NO_ID ||
            (COMPARE(step->time, best.time)
                 ?: function_order(race->profile, best.function, step->function)) > 0)
            best = *step;
    size_t kept = 0;
    vec_each (runner, &race->runners)
        if (race->functions.items[runner->next++] == best.function && runner->next < runner->end)
            race->runners.items[kept++] = *runner;
    race->runners.count = kept;
    vec_deinit(&steps);
    intern_deinit(&functions);
    return best;
}

main_stack main_stack_of(const struct selection *selection, const struct stack_weights *weights,
                         function_id start, struct job *job)
{
    struct race race = {selection->profile};
    main_stack stack = {0};
    for (size_t i = 0; i < weights->list.count && !job_cancelled(job); i++)
        enter(&race, selection, &weights->list.items[i], start);
    while (race.runners.count) {
        struct stack_step step = take_step(&race);
        if (stack.count && step.time < stack.items->time / SCATTERED_BELOW_ONE_IN)
            break;
        vec_push(&stack, step);
    }
    vec_deinit(&race.functions);
    vec_deinit(&race.runners);
    return stack;
}
