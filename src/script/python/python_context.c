#include "script/python/python_context.h"

#include "script/tracepoints/trace_field.h"

static struct value *common_field(const struct python_host *host, const char *name)
{
    const struct tracepoint *tracepoint =
        host->full ? tracepoints_find(host->request.tracepoints, host->full->sample->event) : NULL;
    const struct trace_field *field = tracepoint ? tracepoint_field(tracepoint, name) : NULL;
    return host->python->integer(field ? (int64_t)trace_field_read(field, host->full).number : -1);
}

static struct value *preempt_count(void *host, const char *argument)
{
    (void)argument;
    return common_field(host, "common_preempt_count");
}

static struct value *trace_flags(void *host, const char *argument)
{
    (void)argument;
    return common_field(host, "common_flags");
}

static struct value *lock_depth(void *host, const char *argument)
{
    (void)argument;
    return common_field(host, "common_lock_depth");
}

static struct value *instruction(void *context, const char *argument)
{
    (void)argument;
    const struct python_host *host = context;
    uint8_t bytes[SAMPLE_MAX_INSN];
    unsigned length = host->full ? sample_instruction(host->full, bytes) : 0;
    return length ? host->python->bytes(bytes, length) : host->python->none();
}

static struct value *source(struct python_host *host, bool with_code)
{
    struct place place = host->full ? place_of_ip(host->full) : (struct place){0};
    struct source_line line = place_line(&place);
    struct value *answer =
        PYTHON_LIST(host, python_string(host, line.file), host->python->natural(line.line));
    if (with_code)
        host->python->append(
            answer, python_string(host, source_texts_line(&host->sources, place.at.object, line)));
    return host->python->tuple(answer);
}

static struct value *source_line(void *host, const char *argument)
{
    (void)argument;
    return source(host, false);
}

static struct value *source_code(void *host, const char *argument)
{
    (void)argument;
    return source(host, true);
}

/* As in perf: 0 if they were set, 1 if it is too late, and -1 if they are wrong. */
static struct value *set_itrace_options(void *context, const char *letters)
{
    const struct python_host *host = context;
    if (host->has_started)
        return host->python->integer(1);
    return host->python->integer(
        letters && host->request.set_itrace(host->request.context, letters) ? 0 : -1);
}

static struct value *configured_value(void *context, const char *name)
{
    const struct python_host *host = context;
    return python_string(host, name ? host->request.configured(host->request.context, name) : NULL);
}

const struct context_function context_functions[] = {
    {"common_pc", preempt_count},
    {"common_flags", trace_flags},
    {"common_lock_depth", lock_depth},
    {"perf_sample_insn", instruction},
    {"perf_sample_srcline", source_line},
    {"perf_sample_srccode", source_code},
    {"perf_set_itrace_options", set_itrace_options},
    {"perf_config_get", configured_value},
    {0},
};
