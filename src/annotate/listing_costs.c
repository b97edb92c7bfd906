/* The columns of numbers at the left of a listing. */
#include "annotate/listing.h"
#include "base/escape.h"
#include "model/profile/metric.h"

enum { IPC_WIDTH = 6, CYCLES_WIDTH = 7, CYCLE_RANGE_WIDTH = 18 };

static const struct {
    const char *name;
    int width;
} units[COST_UNITS] = {{"Percent", 7}, {"Period", 11}, {"Samples", 7}};

static const char *event_name(const struct annotation *annotation, size_t series)
{
    return annotation->selection->profile->events[annotation->series[series].event].name;
}

const char *listing_unit_name(const struct listing *listing)
{
    return units[listing->options->unit].name;
}

int listing_cost_width(const struct listing *listing)
{
    const struct annotation *annotation = listing->annotation;
    enum cost_unit unit = listing->options->unit;
    int width = units[unit].width;
    for (size_t i = 0; i < annotation->series_count && unit != COST_PERCENT; i++) {
        struct cost most = annotation->totals[i].inclusive;
        int digits = 0;
        for (uint64_t rest = unit == COST_PERIOD ? most.period : most.samples; rest; rest /= 10)
            digits++;
        width = MAX(width, digits);
    }
    int most = listing->room_for_costs / (int)(annotation->series_count + 1) - 1;
    for (size_t i = 0; i < annotation->series_count && annotation->series_count > 1; i++)
        width = MAX(width, MIN((int)strlen(event_name(annotation, i)), most));
    return width;
}

double listing_percent(const struct listing *listing, size_t series, struct cost cost,
                       bool of_inclusive)
{
    const struct annotation *annotation = listing->annotation;
    struct percent_type type = listing->options->percent;
    struct cost whole =
        of_inclusive ? annotation->totals[series].inclusive : annotation->totals[series].self;
    if (type.global)
        whole = selection_total(annotation->selection, annotation->series[series], false);
    return type.hits ? percent_of(cost.samples, whole.samples)
                     : percent_of(cost.period, whole.period);
}

void listing_append_cost(const struct listing *listing, size_t series, struct cost cost,
                         bool of_inclusive, struct text *out)
{
    enum cost_unit unit = listing->options->unit;
    int width = listing_cost_width(listing);
    if (unit == COST_PERCENT)
        text_printf(out, "%*.2f", width, listing_percent(listing, series, cost, of_inclusive));
    else
        text_append_decimal(out, unit == COST_PERIOD ? cost.period : cost.samples, width, ' ');
}

static void write_cost(const struct listing *listing, size_t series, struct cost cost, bool shown,
                       bool of_inclusive, struct listing_writer *writer)
{
    if (shown)
        listing_append_cost(listing, series, cost, of_inclusive, &writer->piece);
    else
        text_repeat(&writer->piece, ' ', listing_cost_width(listing));
    text_append_char(&writer->piece, ' ');
    writer->write(writer->context, PART_COST, text_string(&writer->piece),
                  listing_percent(listing, series, cost, of_inclusive) / 100);
    text_clear(&writer->piece);
}

static int cycles_width(const struct listing *listing)
{
    return listing->options->cycle_ranges ? CYCLE_RANGE_WIDTH : CYCLES_WIDTH;
}

static void write_timing(const struct listing *listing, const struct listing_row *row,
                         struct listing_writer *writer)
{
    static const struct instruction_timing none;
    const struct instruction_timing *timing =
        row->kind == ROW_INSTRUCTION ? &listing->annotation->timing.instructions[row->instruction]
                                     : &none;
    struct text *piece = &writer->piece;
    if (timing->cycles)
        text_printf(piece, "%*.2f", IPC_WIDTH - 1,
                    (double)timing->instructions / (double)timing->cycles);
    else
        text_repeat(piece, ' ', IPC_WIDTH - 1);
    struct text cycles = {0};
    if (timing->timed_ends)
        text_printf(&cycles, "%.0f", (double)timing->end_cycles / (double)timing->timed_ends);
    if (timing->timed_ends && listing->options->cycle_ranges &&
        !listing->annotation->timing.is_traced)
        text_printf(&cycles, " (%u/%u)", timing->min_cycles, timing->max_cycles);
    text_printf(piece, "%*s ", cycles_width(listing), text_string(&cycles));
    text_deinit(&cycles);
    listing_flush(writer, PART_TIMING);
}

static bool shows_timing(const struct listing *listing)
{
    return listing->annotation->timing.is_timed && listing->mode != LISTING_SOURCE;
}

static bool shows_inclusive(const struct listing *listing)
{
    return listing->mode == LISTING_SOURCE ||
           (listing->annotation->has_call_costs && !listing->as_perf);
}

void listing_write_costs(const struct listing *listing, const struct listing_row *row,
                         struct listing_writer *writer)
{
    static const struct line_cost none;
    const struct annotation *annotation = listing->annotation;
    const struct line_cost *costs = listing_row_costs(listing, row);
    bool in_source = listing->mode == LISTING_SOURCE;
    bool sampled = listing_row_sum(listing, row).self.samples;
    /* Columns that stand side by side are shares of one whole. */
    for (size_t i = 0; i < annotation->series_count; i++)
        write_cost(listing, i, (costs ? &costs[i] : &none)->self, sampled, shows_inclusive(listing),
                   writer);
    if (shows_inclusive(listing)) { /* of a group's leader only, to leave room for the code */
        const struct line_cost *cost = costs ?: &none;
        bool shown = cost->inclusive.samples > (in_source ? 0 : cost->self.samples);
        write_cost(listing, 0, cost->inclusive, shown, true, writer);
    }
    if (shows_timing(listing))
        write_timing(listing, row, writer);
}

static void write_column_name(const struct listing *listing, const char *name, struct text *out)
{
    struct text escaped = {0};
    text_append_escaped(&escaped, name);
    size_t width = listing_cost_width(listing);
    size_t length = escaped_prefix(text_string(&escaped), escaped.length, width);
    text_repeat(out, ' ', (long)width - (long)escaped_width(escaped.bytes, length));
    text_append_bytes(out, escaped.bytes, length);
    text_append_char(out, ' ');
    text_deinit(&escaped);
}

void listing_write_heading(const struct listing *listing, struct listing_writer *writer)
{
    const struct annotation *annotation = listing->annotation;
    bool is_self = listing->mode == LISTING_SOURCE ||
                   (shows_inclusive(listing) && listing->options->unit == COST_PERCENT);
    const char *self = is_self ? "Self" : listing_unit_name(listing);
    for (size_t i = 0; i < annotation->series_count; i++) {
        const char *name = event_name(annotation, i);
        if (listing->as_perf) /* perf's layout names only the unit */
            name = i ? "" : self;
        write_column_name(listing, annotation->series_count > 1 ? name : self, &writer->piece);
    }
    if (shows_inclusive(listing))
        write_column_name(listing, "Incl.", &writer->piece);
    if (shows_timing(listing))
        text_printf(&writer->piece, "%*s%*s ", IPC_WIDTH - 1, "IPC", cycles_width(listing),
                    listing->options->cycle_ranges ? "Cycles (min/max)" : "Cycles");
    listing_flush(writer, PART_PLAIN);
}
