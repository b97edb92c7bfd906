#include "trace/losses.h"

#include "model/health/health.h"

#include <inttypes.h>

static const struct explanation {
    const char *message, *label, *cause, *remedy;
} explanations[TRACE_ENDLESS_LOOP + 1] = {
    [TRACE_UNREADABLE] = {"Failed to read the trace", "trace unreadable",
                          "the recording could no longer be read",
                          "check that the file was not cut or replaced, and open it again"},
    [TRACE_BAD_PACKET] = {"Bad packet", "trace damaged",
                          "the data is damaged, or holds packets that libipt does not know",
                          "copy or record it again, without aux-output events"},
    [TRACE_NO_CODE] = {"Failed to get instruction", "code missing",
                       "a trace can only be followed through the very code that ran, and that "
                       "code is missing",
                       "supply the recorded binaries with --symfs DIR; for the kernel, "
                       "record with perf record --kcore COMMAND"},
    [TRACE_MISMATCH] =
        {"Trace doesn't match instruction", "code differs",
         "the code at hand is not the code that ran, as when it modifies itself",
         "for the kernel, record with perf record --kcore COMMAND; for a JIT, use perf "
         "inject --jit"},
    [TRACE_OVERFLOW] =
        {"Overflow packet", "trace overflow",
         "the CPU made packets faster than it could write them",
         "record fewer timing packets (cyc=0, or a higher cyc_thresh or mtc_period), "
         "or use --filter"},
    [TRACE_LOST_DATA] =
        {"Lost trace data", "trace gaps", "the trace buffer was full",
         "record with a larger buffer (perf record -m,256M COMMAND), or trace less"},
    [TRACE_ENDLESS_LOOP] = {"Never-ending loop", "endless loop",
                            "the code loops without any branch that the trace records",
                            "unless it does spin like that, check that the binaries are the "
                            "recorded ones"},
};

const char *trace_error_message(enum trace_error error)
{
    return explanations[error].message;
}

bool losses_add(struct losses *losses, enum trace_error error, struct object *object)
{
    losses->counts[error]++;
    if (error != TRACE_NO_CODE)
        return true;
    uint32_t id = intern(&losses->objects, &object, sizeof(struct object *));
    if (id == losses->object_counts.count)
        vec_push(&losses->object_counts, 0);
    return !losses->object_counts.items[id]++ || !object;
}

static int compare_culprits(const void *left, const void *right)
{
    const struct health_culprit *a = left, *b = right;
    return COMPARE(b->percent, a->percent) ?: strcmp(a->name, b->name);
}

static const char *why_no_code(struct object *object)
{
    if (!object)
        return "nothing was mapped there";
    if (object_in_kernel(object))
        return "no copy of its code was found";
    const char *reason = object_status(object)->reason;
    return *reason ? reason : "it has no instruction there";
}

/* Their shares are of the places where code was missing. */
static struct health_culprit *list_culprits(const struct losses *losses)
{
    struct health_culprit *culprits = NEW(struct health_culprit, losses->objects.count);
    for (uint32_t i = 0; i < losses->objects.count; i++) {
        struct object *object = ((struct object **)losses->objects.keys)[i];
        culprits[i] = (struct health_culprit){
            object ? object_long_name(object) : "[unknown]", why_no_code(object),
            100.0 * (double)losses->object_counts.items[i] / (double)losses->counts[TRACE_NO_CODE]};
    }
    qsort(culprits, losses->objects.count, sizeof *culprits, compare_culprits);
    return culprits;
}

void losses_explain(const struct losses *losses, struct health *health)
{
    if (losses->has_too_many_calls)
        health_add(
            health,
            &(struct health_finding){
                .label = "trace cut",
                .problem = "the rest of the trace is left out: it makes millions of calls that "
                           "never return",
                .remedy =
                    "check that the binaries are the recorded ones, or trace for a shorter time",
                .always_warn = true});
    for (size_t error = 0; error < ARRAY_SIZE(explanations); error++) {
        uint64_t count = losses->counts[error];
        if (!count)
            continue;
        const struct explanation *row = &explanations[error];
        char *problem = xasprintf("the trace breaks off in %" PRIu64 " place%s: %s", count,
                                  count == 1 ? "" : "s", row->cause);
        struct health_culprit *culprits = error == TRACE_NO_CODE ? list_culprits(losses) : NULL;
        health_add(health,
                   &(struct health_finding){.label = row->label,
                                            .problem = problem,
                                            .remedy = row->remedy,
                                            .always_warn = true,
                                            .culprits = culprits,
                                            .culprit_count = culprits ? losses->objects.count : 0});
        free(culprits);
        free(problem);
    }
}

void losses_deinit(struct losses *losses)
{
    intern_deinit(&losses->objects);
    vec_deinit(&losses->object_counts);
    *losses = (struct losses){0};
}
