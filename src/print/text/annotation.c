#include "print/text/annotation.h"

#include "base/escape.h"
#include "print/text/layout.h"

#include <inttypes.h>

/* As in perf, the summary leaves out lines up to this percentage. */
static const double summary_threshold = 0.5;

struct printer {
    const struct annotation *annotation;
    struct listing listing;
    struct listing_writer writer;
    struct text line;
    FILE *out;
    bool colors;
};

struct summary_line {
    double percent;
    uint32_t line;
};

static void end_line(struct printer *printer)
{
    layout_end_line(&printer->line);
    layout_flush(&printer->line, printer->out);
}

void annotation_append_events(const struct annotation *annotation, struct text *out)
{
    layout_append_events(out, annotation->selection->profile, annotation->series,
                         annotation->series_count, annotation->series_count > 1);
}

static int hottest_first(const void *left, const void *right)
{
    const struct summary_line *a = left, *b = right;
    return COMPARE(b->percent, a->percent) ?: COMPARE(a->line, b->line);
}

static void print_summary(struct printer *printer)
{
    const struct annotation *annotation = printer->annotation;
    VEC(struct summary_line) lines = {0};
    for (uint32_t i = 0; i < annotation->lines.count; i++) {
        double most = 0;
        for (size_t series = 0; series < annotation->series_count; series++)
            most = MAX(most,
                       listing_percent(&printer->listing, series,
                                       annotation_line_costs(annotation, i)[series].self, false));
        if (most > summary_threshold)
            vec_push(&lines, (struct summary_line){most, i});
    }
    vec_sort(&lines, hottest_first);
    text_append(&printer->line, "\nSorted summary for file ");
    text_append_escaped(&printer->line, object_long_name(annotation->code.object));
    text_append(&printer->line, "\n----------------------------------------------\n");
    end_line(printer);
    vec_each (entry, &lines) {
        const struct annotated_line *line = &annotation->lines.items[entry->line];
        for (size_t series = 0; series < annotation->series_count; series++)
            text_printf(&printer->line, " %7.2f",
                        listing_percent(&printer->listing, series,
                                        annotation_line_costs(annotation, entry->line)[series].self,
                                        false));
        text_append_char(&printer->line, ' ');
        listing_append_location(&printer->listing, line->source, line->number, &printer->line);
        end_line(printer);
    }
    if (!lines.count)
        fprintf(printer->out, " Nothing higher than %.1f%%\n", summary_threshold);
    vec_deinit(&lines);
}

static void append_timing(const struct annotation *annotation, struct text *out)
{
    if (annotation->timing.is_timed)
        text_printf(out, " (Average IPC: %.2f, IPC Coverage: %.1f%%)", annotation->timing.ipc,
                    annotation->timing.coverage);
}

static void append_guest(const struct annotation *annotation, struct text *out)
{
    if (!annotation->guest)
        return;
    text_append(out, " (with ");
    text_append_escaped(out, annotation->guest);
    text_append(out, " inlined)");
}

static int costs_width(const struct printer *printer)
{
    return (listing_cost_width(&printer->listing) + 1) * (int)printer->annotation->series_count;
}

static void begin_costless_line(struct printer *printer)
{
    text_repeat(&printer->line, ' ', costs_width(printer));
    text_append(&printer->line, " : ");
}

static void print_stdio_heading(struct printer *printer)
{
    const struct annotation *annotation = printer->annotation;
    const struct function_code *code = &annotation->code;
    const struct annotate_options *options = printer->listing.options;
    struct text *line = &printer->line;
    text_printf(line, " %-*s|\tSource code & Disassembly of ", costs_width(printer),
                listing_unit_name(&printer->listing));
    text_append_escaped(line, options->full_paths ? object_long_name(code->object)
                                                  : object_short_name(code->object));
    text_append(line, " for ");
    annotation_append_events(annotation, line);
    text_printf(line, " (%" PRIu64 " samples, percent: %s)", annotation->totals->self.samples,
                percent_type_name(options->percent));
    size_t length = escaped_width(line->bytes, line->length) + 1;
    end_line(printer);
    text_repeat(line, '-', (long)length);
    end_line(printer);

    const struct named_range *section = named_range_at(&code->notes->sections, code->address);
    begin_costless_line(printer);
    text_append(line, "Disassembly of section ");
    text_append_escaped(line, section ? section->name : ".text");
    text_append_char(line, ':');
    end_line(printer);
    begin_costless_line(printer);
    end_line(printer);
    begin_costless_line(printer);
    text_append_hex(line, code->address, 2 * code->arch->word_size, '0');
    text_append(line, " <");
    text_append_escaped(line, annotation->name);
    text_append(line, ">:");
    append_guest(annotation, line);
    append_timing(annotation, line);
    end_line(printer);
}

static void append_stdio_row(struct printer *printer, const struct listing_row *row)
{
    const struct listing *listing = &printer->listing;
    struct text *line = &printer->line;
    const struct line_cost *costs = listing_row_costs(listing, row);
    if (!costs) {
        begin_costless_line(printer);
        listing_write_text(listing, row, &printer->writer);
        return;
    }
    for (size_t i = 0; i < printer->annotation->series_count; i++) {
        struct cost cost = costs[i].self;
        bool is_colored =
            printer->colors && layout_begin_color(line, listing_percent(listing, i, cost, false));
        text_append_char(line, ' ');
        listing_append_cost(listing, i, cost, false, line);
        if (is_colored)
            layout_end_color(line);
    }
    text_append(line, " :   ");
    if (row->kind == ROW_UNPLACED) {
        listing_write_text(listing, row, &printer->writer);
        return;
    }
    size_t column = line->length + strlen("400a70:");
    text_append_hex(line, annotation_instruction(printer->annotation, row->instruction)->address, 0,
                    '0');
    text_append(line, ": ");
    text_repeat(line, ' ', (long)(column + 1) - (long)line->length);
    if (listing->options->bytes)
        listing_write_bytes(listing, row->instruction, &printer->writer);
    listing_write_instruction(listing, row->instruction, true, &printer->writer);
}

static void print_stdio2_heading(struct printer *printer)
{
    const struct annotation *annotation = printer->annotation;
    const struct event *event =
        annotation->selection->profile->events[annotation->series->event].recorded;
    struct text *line = &printer->line;
    struct cost all = {0, 0};
    for (size_t i = 0; i < annotation->series_count; i++)
        cost_add(&all, annotation->totals[i].self);
    text_append(line, "Samples: ");
    layout_append_samples(line, all.samples);
    text_printf(line, " of event%s '", annotation->series_count > 1 ? "s" : "");
    annotation_append_events(annotation, line);
    text_append(line, "', ");
    if (event_flag(event, ATTR_FREQ))
        text_printf(line, "%" PRIu64 " Hz, ", event->attr.sample_period);
    text_printf(line, "Event count (approx.): %" PRIu64 ", [percent: %s]\n", all.period,
                percent_type_name(printer->listing.options->percent));
    text_append_escaped(line, annotation->name);
    text_append(line, line->bytes[line->length - 1] == ')' ? " " : "() ");
    text_append_escaped(line, object_long_name(annotation->code.object));
    append_guest(annotation, line);
    append_timing(annotation, line);
    end_line(printer);
    listing_write_heading(&printer->listing, &printer->writer);
    end_line(printer);
}

static void append_stdio2_row(struct printer *printer, const struct listing_row *row)
{
    listing_write_costs(&printer->listing, row, &printer->writer);
    text_append_char(&printer->line, ' ');
    listing_write_label(&printer->listing, row, &printer->writer);
    listing_write_text(&printer->listing, row, &printer->writer);
}

static enum listing_mode mode_of(const struct annotation_style *style,
                                 const struct annotate_options *options)
{
    return options->mode ?: style->layout == LAYOUT_STDIO ? LISTING_MIXED : LISTING_ASSEMBLY;
}

bool annotation_style_needs_source(const struct annotation_style *style,
                                   const struct annotate_options *options)
{
    return style->line_summary || mode_of(style, options) != LISTING_ASSEMBLY;
}

void print_annotation(const struct annotation *annotation, const struct annotation_style *style,
                      const struct annotate_options *options, FILE *out)
{
    struct printer printer = {.annotation = annotation, .out = out, .colors = style->colors};
    printer.writer = listing_plain_writer(&printer.line);
    listing_init(&printer.listing, annotation, options, mode_of(style, options));
    printer.listing.as_perf = true;
    bool like_screen = style->layout == LAYOUT_STDIO2 || printer.listing.mode == LISTING_SOURCE;
    if (style->line_summary)
        print_summary(&printer);
    (like_screen ? print_stdio2_heading : print_stdio_heading)(&printer);
    vec_each (row, &printer.listing.rows) {
        /* perf's layouts have a column only for Self. */
        if (row->kind == ROW_UNPLACED && printer.listing.mode != LISTING_SOURCE &&
            !listing_row_sum(&printer.listing, row).self.samples)
            continue;
        (like_screen ? append_stdio2_row : append_stdio_row)(&printer, row);
        if (style->line_summary && row->kind == ROW_INSTRUCTION && row->line != NO_ID &&
            annotation_costs(annotation, row->instruction)->self.samples) {
            text_append(&printer.line, " // ");
            listing_append_location(&printer.listing, row->source, row->number, &printer.line);
        }
        end_line(&printer);
    }
    listing_deinit(&printer.listing);
    listing_writer_deinit(&printer.writer);
    text_deinit(&printer.line);
}
