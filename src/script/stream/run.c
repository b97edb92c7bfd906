#include "script/stream/run.h"

#include "model/machine/sample_stream.h"
#include "script/dlfilter/dlfilter.h"
#include "script/stream/stream_filter.h"

struct loop {
    const struct script_run *run;
    struct consumer *consumer;
    struct stream_filter filter;
    struct stat_counts counters;
};

static bool pass_sample(struct loop *loop, const struct full_sample *full, struct error *error)
{
    bool kept = stream_filter_keeps(&loop->filter, full);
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

bool script_run(const struct script_run *run, struct consumer *consumer, struct error *error)
{
    struct loop loop = {.run = run, .consumer = consumer};
    stream_filter_init(&loop.filter, run->input, &run->stacks);
    struct sample_stream *stream = sample_stream_create(run->input);
    if (run->span)
        sample_stream_seek(stream, run->span[0], run->span[1]);
    struct stream_item item;
    bool fine = true;
    while (fine && !(run->stopped && *run->stopped) && sample_stream_next(stream, &item)) {
        if (item.sample)
            fine = pass_sample(&loop, &(struct full_sample){item.sample, *item.thread, run->input},
                               error);
        else if (item.sideband)
            fine = pass_sideband(&loop, item.sideband, error);
        else
            fine = consumer->flush(consumer, error);
    }
    if (fine && sample_stream_error(stream)) {
        *error = *sample_stream_error(stream);
        fine = false;
    }
    /* What came before a failure is still worth having. */
    struct error ignored;
    fine &= consumer->flush(consumer, fine ? error : &ignored);
    sample_stream_destroy(stream);
    stream_filter_deinit(&loop.filter);
    stat_counts_deinit(&loop.counters);
    return fine;
}
