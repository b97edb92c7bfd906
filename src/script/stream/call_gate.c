#include "script/stream/call_gate.h"

#include "model/machine/place.h"
#include "script/fields/stack_judge.h"

bool call_gate_passes(struct call_gate *gate, const char *functions, const struct full_sample *full)
{
    const struct sample *sample = full->sample;
    uint32_t thread = intern_u64(&gate->threads, (uint32_t)sample->tid);
    if (thread == gate->depths.count)
        vec_push(&gate->depths, NO_ID);
    uint32_t *entered = &gate->depths.items[thread];
    bool is_call = sample->flags & IP_FLAG_CALL, is_return = sample->flags & IP_FLAG_RETURN;
    /* A call and a return both have the depth of the function called. */
    if (*entered != NO_ID && sample->call_depth >= *entered + is_call) {
        if (is_return && sample->call_depth == *entered)
            *entered = NO_ID;
        return true;
    }
    *entered = NO_ID;
    if (!(sample->flags & (IP_FLAG_CALL | IP_FLAG_TRACE_BEGIN)))
        return false;
    struct place target = place_anywhere(full, sample->addr);
    if (is_among_names(place_symbol_name(&target), functions))
        *entered = sample->call_depth;
    return *entered != NO_ID;
}

void call_gate_deinit(struct call_gate *gate)
{
    intern_deinit(&gate->threads);
    vec_deinit(&gate->depths);
}
