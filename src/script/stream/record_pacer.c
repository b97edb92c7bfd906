#include "script/stream/record_pacer.h"

void record_pacer_init(struct record_pacer *pacer, const struct input *input, enum dump_order dump)
{
    *pacer = (struct record_pacer){input, raw_records_create(input->recording, dump == DUMP_SORTED),
                                   dump != DUMP_NONE};
}

void record_pacer_deinit(struct record_pacer *pacer)
{
    raw_records_destroy(pacer->records);
    text_deinit(&pacer->text);
}

bool record_pacer_step(struct record_pacer *pacer, struct moment moment)
{
    if (!moment_compare(pacer->last, moment))
        return false;
    const struct raw_record *raw = pacer->next = pacer->next ?: raw_records_next(pacer->records);
    if (!raw || moment_before(moment, raw->moment))
        return false;
    if (pacer->dumps)
        dump_record(pacer->input, raw, &pacer->text);
    else if (raw->record.type == RECORD_FINISHED_ROUND)
        text_append(&pacer->text, "PERF_RECORD_FINISHED_ROUND\n");
    pacer->last = raw->moment;
    pacer->passed = raw;
    pacer->next = NULL;
    return true;
}
