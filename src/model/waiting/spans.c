#include "model/waiting/spans.h"

#include "arch/system_calls.h"
#include "base/grouping.h"
#include "model/waiting/stack_facts.h"

/* The rest share one name, so that made-up numbers cannot fill the memory. */
enum { MAX_SYSTEM_NAMES = 4096 };

static struct span_call *call_at(struct span_pairing *pairing, uint32_t index)
{
    return &pairing->waits->calls.items[index];
}

static uint32_t begin_call(struct span_pairing *pairing, uint32_t life, uint64_t time,
                           uint32_t name)
{
    vec_push(&pairing->waits->calls, {time, time, life, name});
    return (uint32_t)pairing->waits->calls.count - 1;
}

static struct open_function *open_function_for(struct span_pairing *pairing,
                                               struct open_calls *open, uint8_t span)
{
    vec_each (function, &open->functions)
        if (function->span == span)
            return function;
    const struct span_probe *probe = &pairing->plan->spans[span];
    struct text name = {0};
    text_append_bytes(&name, probe->function, probe->function_length);
    return vec_push(&open->functions, {span, .name = profile_intern_text(pairing->profile, &name)});
}

/* Stacks grow down. */
static bool is_deeper(uint32_t stack_pointer, const struct open_call *than)
{
    return (int32_t)(stack_pointer - than->stack_pointer) < 0;
}

static void enter(struct span_pairing *pairing, struct open_function *function, uint32_t life,
                  const struct note *note)
{
    uint32_t stack_pointer = (uint32_t)note->other;
    if (function->is_inside && is_deeper(stack_pointer, vec_last(&function->calls))) {
        call_at(pairing, vec_last(&function->calls)->call)->end = note->time;
        return;
    }
    while (function->calls.count && !is_deeper(stack_pointer, vec_last(&function->calls)))
        function->calls.count--;
    struct profile *profile = pairing->profile;
    uint32_t call = begin_call(pairing, life, note->time, function->name);
    vec_push(&function->calls, {stack_pointer, call});
    function->function = profile_frame(profile, profile->buckets[note->bucket].frame)->function;
    function->is_inside = function->was_in_last_stack = true;
}

static void leave(struct span_pairing *pairing, struct open_function *function,
                  const struct note *note)
{
    uint32_t stack_pointer = (uint32_t)note->other;
    while (function->calls.count && !is_deeper(stack_pointer, vec_last(&function->calls))) {
        function->is_inside = false;
        if (vec_last(&function->calls)->stack_pointer == stack_pointer) {
            struct span_call *call = call_at(pairing, vec_last(&function->calls)->call);
            call->end = note->time;
            call->returned = true;
            return;
        }
        function->calls.count--;
    }
    if (function->is_inside)
        call_at(pairing, vec_last(&function->calls)->call)->end = note->time;
}

static void look_for_functions(struct span_pairing *pairing, struct open_calls *open,
                               const struct note *note)
{
    const struct profile *profile = pairing->profile;
    vec_each (function, &open->functions) {
        if (!function->is_inside)
            continue;
        if (note->bucket != NO_ID) {
            const struct context *context =
                &profile->contexts[profile->buckets[note->bucket].context];
            function->was_in_last_stack = bucket_holds(profile, note->bucket, function->function);
            function->is_inside =
                function->was_in_last_stack || context->stack_end != STACK_COMPLETE;
        }
        /* A thread comes back to the stack that it was switched out with. */
        if (function->was_in_last_stack)
            call_at(pairing, vec_last(&function->calls)->call)->end = note->time;
    }
}

static uint32_t system_name(struct span_pairing *pairing, int32_t number)
{
    if (pairing->system_names.count == MAX_SYSTEM_NAMES &&
        intern_find_u64(&pairing->system_numbers, (uint32_t)number) == NO_ID)
        number = -1;
    uint32_t id = intern_u64(&pairing->system_numbers, (uint32_t)number);
    if (id == pairing->system_names.count) {
        char *name = system_call_name(pairing->input->arch, number);
        vec_push(&pairing->system_names, profile_intern(pairing->profile, name));
        free(name);
    }
    return pairing->system_names.items[id];
}

static void end_system_call(struct span_pairing *pairing, struct open_calls *open, uint64_t time,
                            const struct note *exit)
{
    if (!open->system_call)
        return;
    struct span_call *call = call_at(pairing, open->system_call - 1);
    call->end = MAX(call->start, time);
    call->returned = exit;
    call->error = exit ? (uint16_t)exit->other : 0;
    open->system_call = 0;
}

void spans_take_note(struct span_pairing *pairing, struct open_calls *open, uint32_t life,
                     const struct note *note)
{
    switch (note->kind) {
    case NOTE_ENTER:
        enter(pairing, open_function_for(pairing, open, note->detail), life, note);
        break;
    case NOTE_LEAVE:
        leave(pairing, open_function_for(pairing, open, note->detail), note);
        break;
    case NOTE_SYSTEM_ENTER:
        open->system_call =
            begin_call(pairing, life, note->time, system_name(pairing, note->other)) + 1;
        vec_last(&pairing->waits->calls)->is_system_call = true;
        break;
    case NOTE_SYSTEM_EXIT:
        end_system_call(pairing, open, note->time, note);
        break;
    default:
        look_for_functions(pairing, open, note);
    }
}

void spans_lose_system_call(struct span_pairing *pairing, struct open_calls *open, uint64_t time)
{
    end_system_call(pairing, open, time, NULL);
}

void spans_end_thread(struct span_pairing *pairing, struct open_calls *open, uint64_t time)
{
    end_system_call(pairing, open, time, NULL);
    vec_each (function, &open->functions) {
        if (function->is_inside)
            call_at(pairing, vec_last(&function->calls)->call)->end = time;
        vec_deinit(&function->calls);
    }
    vec_deinit(&open->functions);
}

void spans_finish(struct span_pairing *pairing)
{
    struct waits *waits = pairing->waits;
    uint32_t *lives = NEW(uint32_t, waits->calls.count);
    for (size_t i = 0; i < waits->calls.count; i++)
        lives[i] = waits->calls.items[i].life;
    struct grouping by_life = grouping_of(lives, waits->calls.count, (uint32_t)waits->lives.count);
    free(lives);

    struct span_call *kept = NEW(struct span_call, waits->calls.count);
    struct intern_table names = {0};
    VEC(const struct span_call *) latest = {0}; /* of each function */
    size_t count = 0;
    for (size_t i = 0; i < waits->calls.count; i++) {
        const struct span_call *call = &waits->calls.items[by_life.members[i]];
        if (!call->is_system_call) {
            uint32_t name = intern_u64(&names, call->name);
            const struct span_call *outer =
                name < latest.count ? latest.items[name] : *vec_push(&latest, NULL);
            if (outer && outer->life == call->life && call->start < outer->end)
                continue;
            latest.items[name] = call;
        }
        kept[count++] = *call;
    }
    free(waits->calls.items);
    waits->calls.items = kept;
    waits->calls.count = waits->calls.capacity = count;
    vec_deinit(&latest);
    intern_deinit(&names);
    grouping_deinit(&by_life);
    intern_deinit(&pairing->system_numbers);
    vec_deinit(&pairing->system_names);
}
