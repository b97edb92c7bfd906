#include "browser/views/samples/sample_search.h"

enum verdict { UNASKED, MISMATCH, MATCH };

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
        .of_bucket = columns & names,
        .of_sample = columns & ~names & ~(may_be_number ? 0 : numbers),
        .verdicts = NEW(uint8_t, formats->profile->bucket_count + 1),
    };
    sample_cells_init(&search->cells, formats);
}

void sample_search_deinit(struct sample_search *search)
{
    sample_cells_deinit(&search->cells);
    free(search->verdicts);
}

static bool any_cell_matches(struct sample_search *search, field_set columns)
{
    for (; columns; columns &= columns - 1)
        if (pattern_matches(search->pattern,
                            sample_cell(&search->cells, __builtin_ctzll(columns), search->fields)))
            return true;
    return false;
}

bool sample_search_matches(struct sample_search *search, sample_index sample)
{
    uint8_t *verdict = &search->verdicts[search->cells.formats->profile->samples.bucket[sample]];
    if (*verdict == UNASKED || search->of_sample)
        sample_cells_load(&search->cells, sample);
    if (*verdict == UNASKED)
        *verdict = any_cell_matches(search, search->of_bucket) ? MATCH : MISMATCH;
    return *verdict == MATCH || any_cell_matches(search, search->of_sample);
}
