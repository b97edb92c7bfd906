#include "browser/views/samples/raw_pane.h"

#include "script/records/record_dump.h"

static void add_line(struct sample_pane *pane, enum role role, const char *text, size_t length)
{
    line_printf(&vec_push(&pane->rows, (struct pane_row){.frame = NO_ID})->text, role, " %.*s",
                (int)length, text);
}

static void add_section(struct sample_pane *pane, const char *heading, struct text *text)
{
    add_line(pane, ROLE_STRONG, heading, strlen(heading));
    for (const char *line = text_string(text), *end; (end = strchr(line, '\n')); line = end + 1)
        add_line(pane, ROLE_NORMAL, line, (size_t)(end - line));
    text_clear(text);
}

void raw_pane_init(struct sample_pane *pane, const struct sample_formats *formats,
                   const struct profile *profile, sample_index sample)
{
    struct sample_cells cells;
    sample_cells_init(&cells, formats);
    sample_cells_load(&cells, sample);
    *pane =
        (struct sample_pane){.context = profile->buckets[profile->samples.bucket[sample]].context};
    const struct full_sample *full = &cells.full;
    uint64_t locator = full->sample->moment.locator;
    struct raw_records *records = raw_records_create(full->input->recording, false);
    const struct raw_record *raw = cells.is_whole && locator && !full->sample->event->synthesized
                                       ? raw_records_at(records, locator)
                                       : NULL;
    struct text text = {0};
    if (raw && raw->sample) {
        dump_record_fields(full->input, raw, &text);
        /* The first line would not fit 80 columns. */
        char *thread = memmem(text.bytes, text.length, "): ", 3);
        if (thread)
            thread[2] = '\n';
        add_section(pane, "Raw record", &text);
        dump_record_bytes(&raw->record, &text);
        add_section(pane, "Bytes", &text);
    } else {
        add_section(pane,
                    cells.is_whole ? "This sample has no record of its own"
                                   : "The file has changed since it was opened",
                    &text);
    }
    text_deinit(&text);
    raw_records_destroy(records);
    sample_cells_deinit(&cells);
}
