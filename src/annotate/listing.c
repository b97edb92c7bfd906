/* Which rows a listing has, in each mode. */
#include "annotate/listing.h"

/* A function's lines are shown whole, with its head, unless this many in a row made no code. */
enum { CONTEXT_LINES = 2, LONGEST_GAP = 20 };

/* The lines of one function in one file. */
struct section {
    const char *owner;
    uint64_t source;
};

struct placed_line {
    uint32_t line, section, number;
    uint64_t heat; /* of its section */
};

static void add_code_rows(struct listing *listing)
{
    const struct annotation *annotation = listing->annotation;
    uint32_t shown = NO_ID;
    for (size_t i = 0; i < annotation->count; i++) {
        struct listing_row row = {ROW_INSTRUCTION, i, annotation_line_of(annotation, i), 0, 0};
        if (row.line != NO_ID) {
            row.source = annotation->lines.items[row.line].source;
            row.number = annotation->lines.items[row.line].number;
        }
        uint32_t origin = annotation->instructions[i].origin;
        if (listing->mode == LISTING_MIXED && origin != NO_ID && origin != shown) {
            vec_push(&listing->rows, row)->kind = ROW_ORIGIN;
            shown = origin;
        }
        listing->row_of[i] = listing->rows.count;
        vec_push(&listing->rows, row);
    }
}

static int in_reading_order(const void *left, const void *right)
{
    const struct placed_line *a = left, *b = right;
    return COMPARE(b->heat, a->heat) ?: COMPARE(a->section, b->section) ?: COMPARE(a->number, b->number);
}

/* The function's own lines come first, then each inlined function's, the hottest first. */
static struct placed_line *order_lines(const struct annotation *annotation)
{
    size_t count = annotation->lines.count;
    struct placed_line *placed = NEW(struct placed_line, count);
    uint64_t *heat = NEW(uint64_t, count);
    struct intern_table sections = {0};
    for (size_t i = 0; i < count; i++) {
        const struct annotated_line *line = &annotation->lines.items[i];
        uint32_t section =
            intern(&sections, &(struct section){line->owner, line->source}, sizeof(struct section));
        placed[i] = (struct placed_line){i, section, line->number, 0};
        heat[section] = line->owner
                            ? heat[section] + annotation_line_costs(annotation, i)->self.period
                            : UINT64_MAX;
    }
    for (size_t i = 0; i < count; i++)
        placed[i].heat = heat[placed[i].section];
    qsort(placed, count, sizeof *placed, in_reading_order);
    intern_deinit(&sections);
    free(heat);
    return placed;
}

static uint32_t *hottest_of_lines(const struct annotation *annotation)
{
    uint32_t *hottest = NEW(uint32_t, annotation->lines.count);
    memset(hottest, 0xff, annotation->lines.count * sizeof *hottest);
    for (size_t i = 0; i < annotation->count; i++) {
        uint32_t origin = annotation->instructions[i].origin;
        for (; origin != NO_ID; origin = annotation->origins[origin].caller) {
            uint32_t *best = &hottest[annotation->origins[origin].line];
            if (*best == NO_ID ||
                compare_heat(annotation_costs(annotation, i), annotation_costs(annotation, *best),
                             annotation->series_count) > 0)
                *best = i;
        }
    }
    return hottest;
}

/* The lines from FIRST up to END, as far as the file has them. */
static void add_plain_lines(struct listing *listing, uint32_t source, uint64_t first, uint64_t end)
{
    size_t count = listing->annotation->sources.items[source].file->line_starts.count;
    for (uint64_t number = first; number < end && number <= count; number++)
        vec_push(&listing->rows, (struct listing_row){ROW_SOURCE, NO_ID, NO_ID, source, number});
}

static void add_source_rows(struct listing *listing)
{
    const struct annotation *annotation = listing->annotation;
    struct placed_line *placed = order_lines(annotation);
    uint32_t *hottest = hottest_of_lines(annotation);
    uint32_t *row_of_line = NEW(uint32_t, annotation->lines.count);
    for (size_t i = 0; i < annotation->lines.count; i++) {
        uint32_t line = placed[i].line, number = placed[i].number;
        uint32_t source = annotation->lines.items[line].source;
        uint64_t first = number > CONTEXT_LINES ? number - CONTEXT_LINES : 1;
        if (!i || placed[i].section != placed[i - 1].section) {
            if (i)
                vec_push(&listing->rows, (struct listing_row){ROW_GAP, NO_ID, NO_ID, source, 0});
            vec_push(&listing->rows,
                     (struct listing_row){ROW_SECTION, NO_ID, line, source, number});
        } else if (number - placed[i - 1].number > LONGEST_GAP) {
            vec_push(&listing->rows, (struct listing_row){ROW_GAP, NO_ID, NO_ID, source, number});
        } else {
            first = placed[i - 1].number + 1;
        }
        add_plain_lines(listing, source, first, number);
        row_of_line[line] = listing->rows.count;
        vec_push(&listing->rows,
                 (struct listing_row){ROW_SOURCE, hottest[line], line, source, number});
    }
    for (size_t i = 0; i < annotation->count; i++) {
        uint32_t line = annotation_line_of(annotation, i);
        listing->row_of[i] = line == NO_ID ? NO_ID : row_of_line[line];
    }
    free(row_of_line);
    free(hottest);
    free(placed);
}

const struct line_cost *listing_row_costs(const struct listing *listing,
                                          const struct listing_row *row)
{
    const struct annotation *annotation = listing->annotation;
    if (row->kind == ROW_UNPLACED)
        return listing->mode == LISTING_SOURCE
                   ? annotation_line_costs(annotation, annotation->lines.count)
                   : annotation_costs(annotation, annotation->count);
    if (row->kind == ROW_INSTRUCTION)
        return annotation_costs(annotation, row->instruction);
    return row->kind == ROW_SOURCE && row->line != NO_ID
               ? annotation_line_costs(annotation, row->line)
               : NULL;
}

struct line_cost listing_row_sum(const struct listing *listing, const struct listing_row *row)
{
    const struct line_cost *costs = listing_row_costs(listing, row);
    struct line_cost sum = {0};
    for (size_t i = 0; costs && i < listing->annotation->series_count; i++) {
        cost_add(&sum.self, costs[i].self);
        cost_add(&sum.inclusive, costs[i].inclusive);
    }
    return sum;
}

static void add_unplaced_row(struct listing *listing)
{
    bool in_source = listing->mode == LISTING_SOURCE;
    struct listing_row row = {ROW_UNPLACED, in_source ? NO_ID : listing->annotation->count - 1,
                              NO_ID, 0, 0};
    if (!listing_row_sum(listing, &row).inclusive.samples)
        return;
    if (in_source)
        vec_push(&listing->rows, (struct listing_row){ROW_GAP, NO_ID, NO_ID, 0, 0});
    vec_push(&listing->rows, row);
}

void listing_init(struct listing *listing, const struct annotation *annotation,
                  const struct annotate_options *options, enum listing_mode mode)
{
    mode = annotation->code.bytes ? mode : LISTING_SOURCE;
    *listing = (struct listing){.annotation = annotation,
                                .options = options,
                                .mode = annotation->lines.count ? mode : LISTING_ASSEMBLY,
                                .row_of = NEW(uint32_t, annotation->count)};
    if (listing->mode == LISTING_SOURCE)
        add_source_rows(listing);
    else
        add_code_rows(listing);
    add_unplaced_row(listing);
}

void listing_deinit(struct listing *listing)
{
    vec_deinit(&listing->rows);
    free(listing->row_of);
    *listing = (struct listing){0};
}

static void write_plainly(void *context, enum listing_part part, const char *text, double share)
{
    (void)part;
    (void)share;
    text_append(context, text);
}

struct listing_writer listing_plain_writer(struct text *out)
{
    return (struct listing_writer){.write = write_plainly, .context = out};
}

void listing_writer_deinit(struct listing_writer *writer)
{
    text_deinit(&writer->piece);
}

void listing_flush(struct listing_writer *writer, enum listing_part part)
{
    if (writer->piece.length)
        writer->write(writer->context, part, text_string(&writer->piece), 0);
    text_clear(&writer->piece);
}
