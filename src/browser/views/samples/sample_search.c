#include "browser/views/samples/sample_search.h"

enum verdict { UNASKED, MISMATCH, MATCH };

struct frame_verdict {
    uint16_t event; /* which decides the columns that a sample shows */
    uint8_t verdict;
};

void sample_search_init(struct sample_search *search, const struct sample_formats *formats,
                        field_set fields, const struct pattern *pattern)
{
    const field_set names = FIELD(COMM) | FIELD(PID) | FIELD(TID) | FIELD(EVENT) | FIELD(SYM) |
                            FIELD(DSO) | FIELD(STATE) | FIELD(WAITS_IN) | FIELD(WAKER);
    const field_set numbers = FIELD(TIME) | FIELD(CPU) | FIELD(PERIOD);
    bool may_be_number = pattern->is_regex || !pattern->text[strspn(pattern->text, "0123456789.-")];
    field_set columns = fields_with_columns(fields);
    *search = (struct sample_search){
        .pattern = pattern,
        .fields = fields,
        .of_context = columns & names & ~(FIELD(SYM) | FIELD(DSO)),
        .of_frame = columns & (FIELD(SYM) | FIELD(DSO)),
        .of_sample = columns & ~names & ~(may_be_number ? 0 : numbers),
        .verdicts = NEW(uint8_t, formats->profile->bucket_count + 1),
        .context_verdicts = NEW(uint8_t, formats->profile->context_count),
        .frame_verdicts = NEW(struct frame_verdict, formats->profile->frames.count),
    };
    sample_cells_init(&search->cells, formats);
}

void sample_search_deinit(struct sample_search *search)
{
    sample_cells_deinit(&search->cells);
    free(search->verdicts);
    free(search->context_verdicts);
    free(search->frame_verdicts);
}

static bool any_cell_matches(struct sample_search *search, field_set columns)
{
    for (; columns; columns &= columns - 1)
        if (pattern_matches(search->pattern,
                            sample_cell(&search->cells, __builtin_ctzll(columns), search->fields)))
            return true;
    return false;
}

static bool judge_once(struct sample_search *search, sample_index sample, field_set columns,
                       uint8_t *verdict)
{
    if (*verdict == UNASKED) {
        sample_cells_load(&search->cells, sample);
        *verdict = any_cell_matches(search, columns) ? MATCH : MISMATCH;
    }
    return *verdict == MATCH;
}

static bool names_match(struct sample_search *search, sample_index sample)
{
    const struct profile *profile = search->cells.formats->profile;
    const struct bucket *bucket = sample_bucket(profile, sample);
    struct frame_verdict *of_frame = &search->frame_verdicts[bucket->frame];
    uint16_t event = profile->contexts[bucket->context].event;
    if (of_frame->event != event)
        *of_frame = (struct frame_verdict){event, UNASKED};
    return judge_once(search, sample, search->of_context,
                      &search->context_verdicts[bucket->context]) ||
           judge_once(search, sample, search->of_frame, &of_frame->verdict);
}

bool sample_search_matches(struct sample_search *search, sample_index sample)
{
    uint8_t *verdict = &search->verdicts[search->cells.formats->profile->samples.bucket[sample]];
    if (*verdict == UNASKED)
        *verdict = names_match(search, sample) ? MATCH : MISMATCH;
    if (*verdict == MISMATCH && search->of_sample)
        sample_cells_load(&search->cells, sample);
    return *verdict == MATCH || any_cell_matches(search, search->of_sample);
}
