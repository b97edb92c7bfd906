/* A dlfilter plugin that starts each line of `perfdrill script` with the cycles that its CPU has
 * run so far, and with the change since that CPU's last line. Where the CPU was not recorded, or
 * with `--dlarg thread`, it counts by thread. Cycles come from a hardware trace, or from the
 * periods of a cycles event.
 *
 *     cc -shared -fPIC -I/usr/local/include/perfdrill -o cycles.so cycles.c
 *     perfdrill script --itrace=A --call-trace --dlfilter cycles.so
 */
#include <perf_dlfilter.h>

#include <errno.h>
#include <inttypes.h>
#include <search.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct perf_dlfilter_fns perf_dlfilter_fns;

/* A trace reports the same cycles to each of its events, so each event counts alone. */
struct count {
    const char *event;
    int64_t owner; /* a thread, or a CPU below zero */
    uint64_t total, printed;
};

struct state {
    bool by_thread;
    void *counts; /* a tree, for tsearch */
};

static int compare(const void *left, const void *right)
{
    const struct count *a = left, *b = right;
    return a->owner == b->owner ? strcmp(a->event, b->event) : a->owner < b->owner ? -1 : 1;
}

static struct count *count_of(struct state *state, const struct perf_dlfilter_sample *sample)
{
    bool by_thread = state->by_thread || sample->cpu < 0;
    struct count key = {sample->event, by_thread ? (uint32_t)sample->tid : -1LL - sample->cpu, 0,
                        0};
    struct count **found = tfind(&key, &state->counts, compare);
    if (found)
        return *found;
    /* A sample's strings last only for the call, so the name is copied behind the count. */
    size_t size = strlen(sample->event) + 1;
    struct count *count = malloc(sizeof *count + size);
    if (!count)
        return NULL;
    *count = key;
    count->event = memcpy(count + 1, sample->event, size);
    if (tsearch(count, &state->counts, compare))
        return count;
    free(count);
    return NULL;
}

int start(void **data, void *ctx)
{
    int count = 0;
    char **arguments = perf_dlfilter_fns.args(ctx, &count);
    if (count > 1 || (count && strcmp(arguments[0], "thread"))) {
        fputs("cycles.so takes one argument at most, which is 'thread'\n", stderr);
        return -EINVAL;
    }
    struct state *state = *data = calloc(1, sizeof *state);
    if (!state)
        return -ENOMEM;
    state->by_thread = count;
    return 0;
}

/* This sees every sample, so those that a flag such as -c drops still count. */
int filter_event_early(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
    (void)ctx;
    struct count *count = count_of(data, sample);
    if (!count)
        return -ENOMEM;
    count->total += strstr(sample->event, "cycles") ? sample->period : sample->cyc_cnt;
    return 0;
}

int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
    (void)ctx;
    struct count *count = count_of(data, sample);
    if (!count)
        return -ENOMEM;
    printf("%12" PRIu64 " %+10" PRId64 " ", count->total, (int64_t)(count->total - count->printed));
    count->printed = count->total;
    return 0;
}

int stop(void *data, void *ctx)
{
    (void)ctx;
    struct state *state = data;
    while (state->counts) {
        struct count *root = *(struct count **)state->counts;
        tdelete(root, &state->counts, compare);
        free(root);
    }
    free(state);
    return 0;
}

const char *filter_description(const char **long_description)
{
    *long_description = "Counts by CPU, or by thread without one or with --dlarg thread.";
    return "Start each line with the cycles so far, and their change";
}
