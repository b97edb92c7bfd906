#include "model/load/decoded.h"

static int compare_readings(const void *a, const void *b)
{
    return moment_compare((*(struct late_sample *const *)a)->moment,
                          (*(struct late_sample *const *)b)->moment);
}

void decoded_settle_readings(struct decoder *decoder)
{
    struct part *parts = decoder->parts.items;
    VEC(struct late_sample *) readings = {0};
    for (size_t i = decoder->first_part; i < decoder->parts.count; i++)
        vec_each (late, &parts[i].late)
            if (late->is_reading)
                vec_push(&readings, late);
    vec_sort(&readings, compare_readings);
    struct counters counters = {
        .starts_midway = decoder->profile->inputs[decoder->input]->recording->starts_midway};
    vec_each (late, &readings) {
        (*late)->period = counters_advance(&counters, (*late)->reading);
        if (is_negative((*late)->period)) {
            decoder->profile->inputs[decoder->input]->damaged_samples++;
            (*late)->period = 0;
        }
        period_sum_add(&decoder->workers->periods, (*late)->period);
    }
    counters_deinit(&counters);
    vec_deinit(&readings);

    for (size_t i = decoder->first_part; i < decoder->parts.count; i++)
        vec_each (late, &parts[i].late)
            if (late->is_reading && late->period)
                cost_add(
                    &decoder->workers[parts[i].worker].interner.tables.costs.items[late->bucket],
                    (struct cost){late->period, 1});
}

/* Closes the gaps between the parts' rows, and gives them the merged tables' bucket ids. */
static void finish_columns(struct decoder *decoder)
{
    struct samples *samples = &decoder->profile->samples;
    size_t late_count = 0;
    vec_each (part, &decoder->parts) {
        const bucket_id *merged = decoder->workers[part->worker].merged_ids;
        for (size_t i = part->first; merged && i < part->first + part->count; i++)
            samples->bucket[i] = merged[samples->bucket[i]];
        for (size_t i = 0; part->first != samples->count && i < part->count; i++) {
            size_t from = part->first + i;
            samples_set_row(samples, samples->count + i,
                            (struct sample_row){samples->time[from], samples->period[from],
                                                samples->locator[from], samples->bucket[from],
                                                samples->cpu ? samples->cpu[from] : NO_CPU});
        }
        samples->count += part->count;
        late_count += part->late.count;
    }
    builder_reserve_rows(decoder->builder, late_count, false);
    vec_each (part, &decoder->parts) {
        const bucket_id *merged = decoder->workers[part->worker].merged_ids;
        vec_each (late, &part->late)
            if (late->period || !late->is_reading)
                samples_set_row(samples, samples->count++,
                                (struct sample_row){late->time, late->period, late->moment.locator,
                                                    merged ? merged[late->bucket] : late->bucket,
                                                    late->cpu});
        vec_deinit(&part->late);
    }
}

void decoded_merge(struct decoder *decoder)
{
    for (unsigned i = 0; i < decoder->worker_count; i++) {
        struct worker *worker = &decoder->workers[i];
        if (i)
            worker->merged_ids = tables_merge(&decoder->builder->tables, &worker->interner.tables,
                                              worker->merged_frames);
        interner_deinit(&worker->interner);
        builder_note_time(decoder->builder, MIN(worker->first_time, worker->last_time));
        builder_note_time(decoder->builder, worker->last_time);
    }
    vec_each (part, &decoder->parts)
        if (part->notes && part->worker)
            notes_settle(part->notes, decoder->workers[part->worker].merged_ids);
    if (!decoder->profile->options.skip_samples)
        finish_columns(decoder);
}
