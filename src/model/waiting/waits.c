#include "model/waiting/waits.h"

#include "model/profile/cache.h"

const char *const wait_state_names[WAIT_STATES] = {"running", "queued", "disk", "sleeping",
                                                   "unknown"};
const char *const wait_event_names[WAIT_EVENTS] = {"wall", "waiting", "critical-path", "wakers"};

/* Filled only while loading, so that reading needs no lock. */
struct kept_waits {
    struct waits *by_input[MAX_INPUTS];
    struct intern_table causes;
};

static void waits_destroy(struct waits *waits)
{
    if (!waits)
        return;
    vec_each (life, &waits->lives) {
        vec_deinit(&life->stretches);
        vec_deinit(&life->ticks);
    }
    vec_deinit(&waits->lives);
    vec_deinit(&waits->sites);
    vec_deinit(&waits->calls);
    vec_deinit(&waits->loose);
    free(waits);
}

static void kept_waits_deinit(void *cache)
{
    struct kept_waits *kept = cache;
    for (size_t i = 0; i < MAX_INPUTS; i++)
        waits_destroy(kept->by_input[i]);
    intern_deinit(&kept->causes);
}

static struct kept_waits *kept_waits(const struct profile *profile)
{
    static const struct cache_class class = {sizeof(struct kept_waits), kept_waits_deinit};
    return profile_cache(profile, &class);
}

const struct waits *profile_waits(const struct profile *profile, size_t input)
{
    return kept_waits(profile)->by_input[input];
}

bool profile_has_derived_events(const struct profile *profile)
{
    return kept_waits(profile)->causes.count;
}

void profile_keep_waits(struct profile *profile, size_t input, struct waits *waits)
{
    kept_waits(profile)->by_input[input] = waits;
}

uint32_t profile_keep_cause(struct profile *profile, const struct wait_cause *cause)
{
    return intern(&kept_waits(profile)->causes, cause, sizeof *cause) + 1;
}

const struct wait_cause *context_cause(const struct profile *profile, const struct context *context)
{
    if (!context->cause)
        return NULL;
    return (const struct wait_cause *)kept_waits(profile)->causes.keys + context->cause - 1;
}

enum wait_state context_state(const struct profile *profile, const struct context *context)
{
    return context->cause ? context_cause(profile, context)->state : STATE_RUNNING;
}

bool context_is_idle(const struct profile *profile, const struct context *context)
{
    const struct wait_cause *cause = context_cause(profile, context);
    return cause && cause->life != NO_ID &&
           profile_waits(profile, context->input)->lives.items[cause->life].is_idle;
}

struct bucket bucket_whole(const struct profile *profile, const struct bucket *bucket)
{
    const struct wait_cause *cause = context_cause(profile, &profile->contexts[bucket->context]);
    if (!cause || cause->leaf == NO_ID)
        return *bucket;
    return (struct bucket){bucket->context, cause->leaf, cause->callers};
}

size_t stretches_before(const struct stretch *stretches, size_t count, uint64_t time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (stretches[middle].start < time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}
