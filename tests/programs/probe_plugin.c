/* A dlfilter plugin that prints what it is told. Its one argument names the function that is to
 * fail, or else a symbol whose samples it drops. */
#include <perf_dlfilter.h>

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

struct perf_dlfilter_fns perf_dlfilter_fns;

static const char *argument = "";

static int outcome(const char *function)
{
    return strcmp(argument, function) ? 0 : -5;
}

int start(void **data, void *ctx)
{
    int count = 0;
    char **arguments = perf_dlfilter_fns.args(ctx, &count);
    argument = count ? arguments[0] : "";
    *data = &argument;
    fprintf(stderr, "start %d %s\n", count, perf_dlfilter_fns.resolve_ip(ctx) ? "resolved" : "-");
    return outcome("start");
}

int filter_event_early(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
    const struct perf_dlfilter_al *ip = perf_dlfilter_fns.resolve_ip(ctx);
    fprintf(stderr, "early %s+%u %s %" PRIu64 " %s\n", ip->sym, ip->symoff, ip->comm,
            sample->period, ip->filtered ? "filtered" : "-");
    return data == &argument ? outcome("filter_event_early") : -1;
}

/* The first version's location ends before `priv`, and what follows it must stay as it is. */
static void show_helpers(const struct perf_dlfilter_sample *sample, void *ctx)
{
    struct perf_dlfilter_al old = {.size = offsetof(struct perf_dlfilter_al, priv), .priv = &old};
    const struct perf_dlfilter_al *target = perf_dlfilter_fns.resolve_addr(ctx);
    uint32_t length = 0, line = 0;
    uint8_t code[3] = {0};
    const uint8_t *instruction = perf_dlfilter_fns.insn(ctx, &length);
    int result = perf_dlfilter_fns.resolve_address(ctx, sample->ip + 1, &old);
    fprintf(stderr, "location %d %u %s+%u %" PRIx64 "-%" PRIx64 " %u %s\n", result, old.size,
            old.sym, old.symoff, old.sym_start, old.sym_end, old.buildid_size,
            old.priv == &old ? "intact" : "overrun");
    perf_dlfilter_fns.al_cleanup(ctx, &old);
    result = perf_dlfilter_fns.object_code(ctx, sample->ip, code, sizeof code);
    fprintf(stderr, "code %u:%02x %d:%02x%02x%02x %d\n", length, length ? *instruction : 0, result,
            code[0], code[1], code[2], perf_dlfilter_fns.object_code(ctx, 1, code, 1));
    fprintf(stderr, "sample %u %s type %u addr %s chain %" PRIu64 " line %s\n", sample->size,
            sample->event, *(const uint32_t *)perf_dlfilter_fns.attr(ctx),
            target ? target->sym : "-", sample->raw_callchain_nr,
            perf_dlfilter_fns.srcline(ctx, &line) ? "known" : "-");
}

/* The second version adds `priv` and al_cleanup. A later one may bring a larger location. */
static void show_second_version(const struct perf_dlfilter_sample *sample, void *ctx)
{
    struct {
        struct perf_dlfilter_al known;
        uint64_t later;
    } location;
    memset(&location, 0xff, sizeof location);
    location.known.size = sizeof location;
    int result = perf_dlfilter_fns.resolve_address(ctx, sample->addr, &location.known);
    void *const *slots = (void *const *)&perf_dlfilter_fns;
    int filled = 0;
    for (size_t i = 0; i < 128; i++)
        filled += slots[i] != NULL;
    fprintf(stderr, "second %d %u %u %s %s %s slots %d\n", result, location.known.size,
            perf_dlfilter_fns.resolve_ip(ctx)->size, location.known.sym,
            location.known.priv || location.known.comm ? "unset" : "set",
            location.later == UINT64_MAX ? "intact" : "overrun", filled);
    ((void (*)(void *, struct perf_dlfilter_al *))slots[8])(ctx, &location.known);
}

int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx)
{
    (void)data;
    fputs("filter\n", stderr);
    if (!strcmp(argument, "helpers"))
        show_helpers(sample, ctx);
    if (!strcmp(argument, "second"))
        show_second_version(sample, ctx);
    return strcmp(perf_dlfilter_fns.resolve_ip(ctx)->sym, argument) ? outcome("filter_event") : 1;
}

int stop(void *data, void *ctx)
{
    (void)data;
    (void)ctx;
    fputs("stop\n", stderr);
    return outcome("stop");
}

const char *filter_description(const char **long_description)
{
    *long_description = "At length";
    return "Prints what it is told";
}
