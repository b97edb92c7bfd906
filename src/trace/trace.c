#include "trace/trace.h"

#include "model/health/health.h"
#include "symbols/objects/canonical.h"
#include "trace/synthesis.h"

enum {
    DEFAULT_PERIOD_NANOSECONDS = 100000,
    EXPLORER_CALLCHAIN_DEPTH = 128,
    /* A byte of trace stands for some 10 instructions, so this keeps to about 250,000 samples. */
    EXPLORER_BYTES_PER_PERIOD = 25000,
    PREVIEW_BYTES = 1 << 18,
};

struct trace {
    struct sample_source source;
    struct trace_context context;
    struct itrace_options options;
    struct trace_events events;
    enum trace_use use;
    struct error refusal; /* why there are no samples at all, or "" */

    struct job stream_job;
    struct synthesis *stream;
    struct losses loaded_losses, streamed_losses; /* a later stream may stop short */
    struct block_times *block_times;
    struct call_index calls;
};

static struct trace *trace_of(struct sample_source *source)
{
    return (struct trace *)source;
}

/* A prime, so that the samples do not keep landing on one instruction of a loop. */
static uint64_t explorer_period(uint64_t trace_size)
{
    uint64_t period = trace_size / EXPLORER_BYTES_PER_PERIOD;
    for (uint64_t divisor = 2; divisor * divisor <= period; divisor++) {
        if (period % divisor == 0) {
            period++;
            divisor = 1;
        }
    }
    return period;
}

static void apply_defaults(struct itrace_options *options, enum trace_use use, uint64_t trace_size)
{
    unsigned events = ITRACE_TRANSACTIONS | ITRACE_PTWRITES | ITRACE_POWER | ITRACE_ERRORS;
    unsigned periodic = ITRACE_INSTRUCTIONS | ITRACE_CYCLES;
    if (!options->given && use == TRACE_FOR_EXPLORER) {
        options->flags = periodic | (events & ~ITRACE_POWER) | ITRACE_APPROXIMATE_IPC;
        options->callchain_depth = EXPLORER_CALLCHAIN_DEPTH;
    } else if (!options->given && use == TRACE_FOR_PROFILE) {
        options->flags = periodic | events;
        options->callchain_depth = ITRACE_CALLCHAIN_DEPTH;
    } else if (!options->given || options->flags & ITRACE_DEFAULTS) {
        options->flags |=
            events | ITRACE_BRANCHES | (use == TRACE_FOR_SCRIPT ? ITRACE_CALLS : periodic);
    }
    if (options->has_period)
        return;
    options->unit = use == TRACE_FOR_EXPLORER ? PERIOD_INSTRUCTIONS : PERIOD_NANOSECONDS;
    options->period =
        use == TRACE_FOR_EXPLORER ? explorer_period(trace_size) : DEFAULT_PERIOD_NANOSECONDS;
}

static void forget_pass(struct sample_source *source)
{
    struct trace *trace = trace_of(source);
    synthesis_destroy(trace->stream);
    trace->stream = NULL;
    block_times_destroy(trace->block_times);
    trace->block_times = NULL;
    source->block_count = 0;
    losses_deinit(&trace->loaded_losses);
    losses_deinit(&trace->streamed_losses);
    call_index_deinit(&trace->calls);
}

static struct synthesis_plan plan_of(struct trace *trace, struct losses *losses)
{
    return (struct synthesis_plan){&trace->context, &trace->options, &trace->events,
                                   .may_widen_period =
                                       !trace->options.has_period && trace->use != TRACE_FOR_SCRIPT,
                                   .losses = losses};
}

/* Stacks need all that came before, so to the loader a trace is a single piece. */
static void load(struct sample_source *source, size_t piece UNUSED, unsigned worker UNUSED,
                 struct job *job, sample_sink *sink, void *context)
{
    struct trace *trace = trace_of(source);
    forget_pass(source);
    struct synthesis_plan plan = plan_of(trace, &trace->loaded_losses);
    plan.block_times = trace->block_times = block_times_create(trace->context.queues.list.count);
    plan.calls = trace->use == TRACE_FOR_EXPLORER ? &trace->calls : NULL;
    job_begin_stage(job, "Decoding the trace", trace->context.queues.pieces.count);
    struct synthesis *synthesis = synthesis_create(&plan, job);
    const struct sample *sample;
    const struct sideband *error;
    while (synthesis_next(synthesis, &sample, &error))
        if (sample)
            sink(context, sample);
    synthesis_destroy(synthesis);
    source->blocks = block_times_finish(trace->block_times, &source->block_count);
}

static bool next(struct sample_source *source, const struct sample **sample,
                 const struct sideband **error)
{
    struct trace *trace = trace_of(source);
    if (!trace->stream) {
        if (!source->piece_count)
            return false;
        struct synthesis_plan plan = plan_of(trace, &trace->streamed_losses);
        losses_deinit(plan.losses);
        trace->stream = synthesis_create(&plan, &trace->stream_job);
    }
    return synthesis_next(trace->stream, sample, error);
}

static void rewind_stream(struct sample_source *source)
{
    synthesis_destroy(trace_of(source)->stream);
    trace_of(source)->stream = NULL;
}

static void diagnose(struct sample_source *source, struct health *health)
{
    struct trace *trace = trace_of(source);
    if (trace->context.queues.size == trace->context.queues.limit)
        return; /* a preview, which breaks off wherever it was cut */
    losses_explain(trace->block_times ? &trace->loaded_losses : &trace->streamed_losses, health);
    if (!*trace->refusal.message)
        return;
    char *problem = xasprintf("the recording's hardware trace is left out, and only its ordinary "
                              "samples are shown: %s",
                              trace->refusal.message);
    health_add(health, &(struct health_finding){
                           .label = "trace not decoded",
                           .problem = problem,
                           .remedy = packets_can_be_decoded
                                         ? "pass --no-itrace to leave it out without this warning"
                                         : "install libipt's headers, and build perfdrill again",
                           .always_warn = true});
    free(problem);
}

static void destroy(struct sample_source *source)
{
    struct trace *trace = trace_of(source);
    forget_pass(source);
    trace_queues_deinit(&trace->context.queues);
    code_map_destroy(trace->context.code);
    free(trace);
}

static uint64_t find_switch_address(const struct trace_context *context)
{
    if (!context->setup.per_cpu || context->setup.timeless ||
        event_flag(context->setup.event, ATTR_EXCLUDE_KERNEL))
        return 0;
    struct moment end = {UINT64_MAX, UINT64_MAX};
    const struct space *kernel = machine_thread(context->machine, 0, 0, end).kernel;
    for (const struct region *region = space_next(kernel, 0); region;
         region = space_next(kernel, region->end)) {
        const struct mapping *mapping = region->mapping;
        if (!mapping || !mapping->object || object_kind(mapping->object) != OBJECT_KERNEL)
            continue;
        const struct symbol *symbol =
            object_symbol_named(object_canonical(mapping->object), "__switch_to");
        return symbol ? symbol->start - object_shift(mapping->object) : 0;
    }
    return 0;
}

static enum trace_detail detail_needed(const struct itrace_options *options, enum trace_use use)
{
    if (use != TRACE_FOR_SCRIPT || options->flags & (ITRACE_INSTRUCTIONS | ITRACE_CYCLES))
        return DETAIL_RUNS;
    bool all_branches =
        options->flags & ITRACE_BRANCHES && !(options->flags & (ITRACE_CALLS | ITRACE_RETURNS));
    return all_branches || options->branch_stack_depth ? DETAIL_BRANCHES : DETAIL_CALLS;
}

static bool prepare(struct trace *trace, struct input *input, const struct sideband *info,
                    struct job *job, struct error *error)
{
    struct trace_context *context = &trace->context;
    if (!trace_setup_init(&context->setup, input->recording, info, error))
        return false;
    if (!packets_can_be_decoded)
        return error_set(error, "this perfdrill was built without libipt");
    context->setup.timeless |= trace->options.flags & ITRACE_TIMELESS;
    if (!trace_queues_init(&context->queues, input->recording, &context->setup, job, error))
        return false;
    input->recording->partial |= context->queues.size == context->queues.limit;
    if (context->queues.size && !context->queues.pieces.count)
        return error_set(error, "it has no sync point (PSB packet) to start from");
    apply_defaults(&trace->options, trace->use, context->queues.size);
    context->machine = input->machine;
    context->code = code_map_create();
    context->switch_address = find_switch_address(context);
    context->detail = detail_needed(&trace->options, trace->use);
    trace_events_add(&trace->events, input->recording, &context->setup, &trace->options);
    return true;
}

static bool find_info(const struct recording *recording, struct sideband *info)
{
    if (!recording->record_counts[RECORD_AUXTRACE_INFO])
        return false;
    for (size_t i = 0; i < recording->sideband_count; i++) {
        if (recording_sideband_type(recording, i) == RECORD_AUXTRACE_INFO) {
            recording_sideband(recording, i, info);
            return true;
        }
    }
    return false;
}

void trace_attach(struct input *input, const struct itrace_options *options, enum trace_use use,
                  struct job *job)
{
    struct sideband info;
    if (options->disabled || !find_info(input->recording, &info))
        return;
    struct trace *trace = NEW(struct trace, 1);
    trace->source = (struct sample_source){.decode_piece = load,
                                           .next = next,
                                           .rewind = rewind_stream,
                                           .diagnose = diagnose,
                                           .destroy = destroy};
    trace->options = *options;
    trace->use = use == TRACE_FOR_PREVIEW ? TRACE_FOR_EXPLORER : use;
    trace->context.queues.limit = use == TRACE_FOR_PREVIEW ? PREVIEW_BYTES : UINT64_MAX;
    trace->stream_job.workers = job_workers(job);
    trace->calls.context = &trace->context;
    trace->source.piece_count = prepare(trace, input, &info, job, &trace->refusal);
    vec_push(&input->sources, &trace->source);
}

const struct call_index *trace_calls(const struct input *input)
{
    vec_each (source, &input->sources)
        if ((*source)->destroy == destroy && trace_of(*source)->calls.threads.count)
            return &trace_of(*source)->calls;
    return NULL;
}
