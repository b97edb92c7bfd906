#include "model/keys/wait_keys.h"

#include "model/waiting/waits.h"

static uint64_t state_group(const struct sort_key *key UNUSED, struct profile *profile,
                            const struct key_input *input)
{
    return context_state(profile, input->context);
}

static void state_label(const struct sort_key *key UNUSED, const struct profile *profile UNUSED,
                        uint64_t group, struct text *out)
{
    text_append(out, wait_state_names[group]);
}

static uint64_t call_group(const struct sort_key *key UNUSED, struct profile *profile,
                           const struct key_input *input)
{
    const struct wait_cause *cause = context_cause(profile, input->context);
    return cause && cause->call != NO_ID ? profile_frame(profile, cause->call)->function : NO_ID;
}

/* The waker's function, with its thread's name in the upper half. */
static uint64_t waker_group(const struct sort_key *key UNUSED, struct profile *profile,
                            const struct key_input *input)
{
    const struct wait_cause *cause = context_cause(profile, input->context);
    if (!cause || cause->waker == NO_ID)
        return NO_ID;
    const struct bucket *waker = &profile->buckets[cause->waker];
    return (uint64_t)profile->contexts[waker->context].comm << 32 |
           profile_frame(profile, waker->frame)->function;
}

static void call_label(const struct sort_key *key UNUSED, const struct profile *profile,
                       uint64_t group, struct text *out)
{
    if ((function_id)group == NO_ID)
        text_append_char(out, '-');
    else
        function_label(profile_function(profile, (function_id)group), out);
}

static void waker_label(const struct sort_key *key, const struct profile *profile, uint64_t group,
                        struct text *out)
{
    call_label(key, profile, group, out);
    if ((function_id)group != NO_ID)
        text_printf(out, " in %s", profile_string(profile, (uint32_t)(group >> 32)));
}

enum { STATE, CALL, WAKER };

const struct sort_key wait_keys[] = {
    [STATE] = {"state", NULL, "State", "running, queued, disk or sleeping", KEY_CONTEXT,
               NEEDS_WAITS, .group = state_group, .label = state_label},
    [CALL] = {"waits-in", NULL, "Waits in", "the library call or kernel function that waited",
              KEY_CONTEXT, NEEDS_WAITS, .group = call_group, .label = call_label},
    [WAKER] = {"woken-by", NULL, "Woken by", "the function and thread that ended the wait",
               KEY_CONTEXT, NEEDS_WAITS, .group = waker_group, .label = waker_label},
    {0},
};

const struct sort_key *const state_key = &wait_keys[STATE];
const struct sort_key *const wait_call_key = &wait_keys[CALL];
const struct sort_key *const waker_key = &wait_keys[WAKER];
