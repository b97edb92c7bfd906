#include "model/keys/machine_keys.h"

#include "model/profile/cache.h"
#include "model/profile/parallelism.h"

#include <ctype.h>
#include <inttypes.h>

enum { CGROUP_NAMESPACE = 6, TRANSACTION_SYNC_OR_ASYNC = 4 | 8 };

static uint64_t parallelism_group(const struct sort_key *key UNUSED, struct profile *profile,
                                  const struct key_input *input)
{
    return profile_parallelism(profile)[input->sample];
}

static uint64_t digitless_group(const struct sort_key *key UNUSED, struct profile *profile,
                                const struct key_input *input)
{
    struct text name = {0};
    for (const char *at = profile_string(profile, input->context->comm); *at; at++) {
        if (!isdigit((unsigned char)*at))
            text_append_char(&name, *at);
        else if (!isdigit((unsigned char)at[1]))
            text_append(&name, "<N>");
    }
    return profile_intern_text(profile, &name);
}

/* From MOMENT on, a thread is in the cgroup namespace with this label. */
struct membership {
    uint64_t thread;
    struct moment moment;
    uint32_t label;
};

typedef VEC(struct membership) membership_list;

static void memberships_deinit(void *cache)
{
    vec_deinit((membership_list *)cache);
}

static const struct cache_class memberships_cache = {sizeof(membership_list), memberships_deinit};

static uint64_t thread_number(size_t input, int32_t tid)
{
    return (uint64_t)(input + 1) << 32 | (uint32_t)tid;
}

static int by_thread(const void *left, const void *right)
{
    const struct membership *a = left, *b = right;
    return COMPARE(a->thread, b->thread) ?: moment_compare(a->moment, b->moment);
}

/* The first stands for the threads that no record names. */
static void list_memberships(struct profile *profile, membership_list *list)
{
    vec_push(list, {.label = profile_intern(profile, "0/0x0")});
    for (size_t input = 0; input < profile->input_count; input++) {
        const struct recording *recording = profile->inputs[input]->recording;
        for (size_t i = 0; i < recording->sideband_count; i++) {
            if (recording_sideband_type(recording, i) != RECORD_NAMESPACES)
                continue;
            struct sideband record;
            recording_sideband(recording, i, &record);
            if (record.namespaces.count <= CGROUP_NAMESPACE)
                continue;
            struct namespace_link link = record.namespaces.links[CGROUP_NAMESPACE];
            struct text label = {0};
            text_printf(&label, "%" PRIu64 "/0x%" PRIx64, link.device, link.inode);
            vec_push(list, {thread_number(input, record.namespaces.tid), record.moment,
                            profile_intern_text(profile, &label)});
        }
    }
    vec_sort(list, by_thread);
}

static uint64_t namespace_group(const struct sort_key *key UNUSED, struct profile *profile,
                                const struct key_input *input)
{
    membership_list *list = profile_cache(profile, &memberships_cache);
    if (!list->count)
        list_memberships(profile, list);
    struct membership wanted = {thread_number(input->context->input, input->context->tid),
                                sample_moment(profile, input->sample)};
    size_t low = 0;
    for (size_t high = list->count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (by_thread(&wanted, &list->items[middle]) < 0)
            high = middle;
        else
            low = middle;
    }
    return list->items[list->items[low].thread == wanted.thread ? low : 0].label;
}

static uint64_t transaction_group(const struct sort_key *key UNUSED, struct profile *profile UNUSED,
                                  const struct key_input *input)
{
    return input->record ? input->record->sample->transaction : 0;
}

/* The low bits say how a transaction ended; the upper half is the code that it aborted with. */
static void transaction_label(const struct sort_key *key UNUSED,
                              const struct profile *profile UNUSED, uint64_t group,
                              struct text *out)
{
    static const char *const bits[] = {"EL",    "TX",  "SYNC",      "ASYNC",
                                       "RETRY", "CON", "CAP-WRITE", "CAP-READ"};
    for (size_t bit = 0; bit < ARRAY_SIZE(bits); bit++)
        if (group >> bit & 1)
            text_printf(out, "%s ", bits[bit]);
    if (group && !(group & TRANSACTION_SYNC_OR_ASYNC))
        text_append(out, "NEITHER ");
    if (group >> 32)
        text_printf(out, ":%" PRIx64, group >> 32);
}

const struct sort_key machine_keys[] = {
    {"parallelism", NULL, "Parallelism", "how many threads were running (record with --latency)",
     KEY_SAMPLE, NEEDS_SAMPLES, true, .group = parallelism_group, .label = label_number},
    {"comm_nodigit", NULL, "CommandNoDigit", "the thread's name without its numbers", KEY_CONTEXT,
     .group = digitless_group, .label = label_string},
    {"cgroup_id", NULL, "cgroup id (dev/inode)", "the cgroup namespace (record with --namespaces)",
     KEY_SAMPLE, NEEDS_SAMPLES, .group = namespace_group, .label = label_string},
    {"transaction", NULL, "Transaction", "why a transaction aborted (record with --transaction)",
     KEY_SAMPLE, NEEDS_RECORD, .group = transaction_group, .label = transaction_label},
    {0},
};

const struct sort_key *const parallelism_key = &machine_keys[0];
