#include "script/stream/run.h"

#include "model/machine/counters.h"
#include "model/machine/sample_stream.h"
#include "script/dlfilter/dlfilter.h"
#include "script/stream/call_gate.h"
#include "script/stream/record_pacer.h"
#include "script/stream/stream_filter.h"

#include <stdio.h>

struct loop {
    const struct script_run *run;
    struct consumer *consumer;
    struct stream_filter filter;
    struct stat_counts counters;
    struct call_gate gate;
    struct record_pacer pacer;
    bool is_unsorted; /* the pacer gives the samples */
    struct counters totals;
};

static bool pass_sample(struct loop *loop, const struct full_sample *full, struct error *error)
{
    const char *functions = loop->run->graph_functions;
    bool kept = (!functions || call_gate_passes(&loop->gate, functions, full)) &&
                stream_filter_keeps(&loop->filter, full);
    if (loop->run->dlfilter && !dlfilter_judge(loop->run->dlfilter, full, &kept, error))
        return false;
    return !kept || loop->consumer->sample(loop->consumer, full, error);
}

static bool pass_sideband(struct loop *loop, const struct sideband *record, struct error *error)
{
    struct stat_counts *counters = &loop->counters;
    stat_counts_apply(counters, loop->run->input->recording, record);
    if (record->type == RECORD_STAT_ROUND) {
        size_t count = counters->round.count;
        counters->round.count = 0;
        return loop->consumer->round(loop->consumer, counters->round.items, count,
                                     record->stat_round.time, error);
    }
    return !stream_filter_keeps_cpu(&loop->filter, record->cpu) ||
           loop->consumer->sideband(loop->consumer, record, error);
}

static bool pass_unsorted(struct loop *loop, const struct raw_record *raw, struct error *error)
{
    const struct input *input = loop->run->input;
    if (!raw->sample)
        return !raw->sideband || pass_sideband(loop, raw->sideband, error);
    struct sample member = *raw->sample;
    struct full_sample full = {
        &member, machine_thread(input->machine, member.pid, member.tid, member.moment), input};
    if (!sample_reads_counters(&member))
        return pass_sample(loop, &full, error);
    for (uint32_t i = 0; i < member.read.count; i++) {
        struct counter_reading reading;
        member.event = sample_counter(input->recording, raw->sample, i, &reading);
        member.period = member.event ? counters_advance(&loop->totals, reading) : 0;
        if (member.period && !pass_sample(loop, &full, error))
            return false;
    }
    return true;
}

/* Prints the raw records up to that of MOMENT. */
static bool pass_records(struct loop *loop, struct moment moment, struct error *error)
{
    struct record_pacer *pacer = &loop->pacer;
    bool fine = true;
    while (fine && pacer->records && record_pacer_step(pacer, moment)) {
        if (pacer->text.length && (fine = loop->consumer->flush(loop->consumer, error)))
            fputs(text_string(&pacer->text), stdout);
        text_clear(&pacer->text);
        if (fine && loop->is_unsorted)
            fine = pass_unsorted(loop, pacer->passed, error);
    }
    if (fine && pacer->records && raw_records_error(pacer->records))
        return error_set(error, "%s", raw_records_error(pacer->records)->message);
    return fine;
}

static bool pass_stream(struct loop *loop, struct error *error)
{
    const struct script_run *run = loop->run;
    struct sample_stream *stream = sample_stream_create(run->input);
    if (run->span)
        sample_stream_seek(stream, run->span[0], run->span[1]);
    struct stream_item item;
    bool fine = true;
    while (fine && !(run->stopped && *run->stopped) && sample_stream_next(stream, &item)) {
        if (item.sample)
            fine = (!loop->pacer.records || pass_records(loop, item.sample->moment, error)) &&
                   pass_sample(loop, &(struct full_sample){item.sample, *item.thread, run->input},
                               error);
        else if (item.sideband)
            fine = pass_records(loop, item.sideband->moment, error) &&
                   pass_sideband(loop, item.sideband, error);
        else
            fine = loop->consumer->flush(loop->consumer, error);
    }
    if (fine && sample_stream_error(stream)) {
        *error = *sample_stream_error(stream);
        fine = false;
    }
    sample_stream_destroy(stream);
    return fine;
}

bool script_run(const struct script_run *run, struct consumer *consumer, struct error *error)
{
    struct loop loop = {.run = run, .consumer = consumer};
    stream_filter_init(&loop.filter, run->input, &run->stacks);
    if (run->dump || run->shows_rounds)
        record_pacer_init(&loop.pacer, run->input, run->dump);
    loop.is_unsorted = loop.pacer.records && run->dump != DUMP_SORTED;
    bool fine = (loop.is_unsorted || pass_stream(&loop, error)) &&
                pass_records(&loop, (struct moment){UINT64_MAX, UINT64_MAX}, error);
    /* What came before a failure is still worth having. */
    struct error ignored;
    fine &= consumer->flush(consumer, fine ? error : &ignored);
    record_pacer_deinit(&loop.pacer);
    counters_deinit(&loop.totals);
    call_gate_deinit(&loop.gate);
    stream_filter_deinit(&loop.filter);
    stat_counts_deinit(&loop.counters);
    return fine;
}
