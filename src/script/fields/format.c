#include "script/fields/format.h"

#include "base/escape.h"
#include "model/machine/stack_reader.h"
#include "script/fields/format_addresses.h"
#include "script/fields/format_branch_counters.h"
#include "script/fields/format_code.h"
#include "script/fields/format_metrics.h"
#include "script/fields/sample_line.h"
#include "script/fields/stack_judge.h"
#include "script/records/branch_flags.h"

enum { MAX_EVENT_NAME_PADDING = 1024 };

struct formatter *formatter_create(const struct input *input, struct tracepoints *tracepoints,
                                   const struct format_options *options)
{
    struct formatter *formatter = NEW(struct formatter, 1);
    formatter->input = input;
    formatter->tracepoints = tracepoints;
    formatter->options = *options;
    formatter->counter_width = branch_counter_packing(input->recording).width;
    formatter->stacks = stack_reader_create(input);
    formatter->rewriter = stack_judge_create_for_rewriting(input, &options->stacks);
    return formatter;
}

void formatter_destroy(struct formatter *formatter)
{
    if (!formatter)
        return;
    vec_each (layout, &formatter->layouts)
        free(layout->name);
    vec_deinit(&formatter->layouts);
    stack_reader_destroy(formatter->stacks);
    stack_judge_destroy(formatter->rewriter);
    frame_texts_deinit(&formatter->frames);
    stack_texts_deinit(&formatter->stack_texts);
    source_texts_deinit(&formatter->sources);
    text_deinit(&formatter->scratch);
    health_tally_deinit(&formatter->tally);
    text_deinit(&formatter->comm_text);
    if (formatter->disassembler)
        disassembler_destroy(formatter->disassembler);
    intern_deinit(&formatter->source_threads);
    vec_deinit(&formatter->last_source_lines);
    free(formatter);
}

static void add_layout(struct formatter *formatter, const struct event *event)
{
    struct text name = {0};
    text_append_escaped(&name, event->name);
    size_t width = escaped_width(text_string(&name), name.length);
    formatter->event_width = MAX(formatter->event_width, MIN(width, MAX_EVENT_NAME_PADDING));
    bool with_stack = !formatter->options.stacks.hidden && event_has_stacks(event);
    field_set fields = field_choice_for(&formatter->options.fields, event, with_stack);
    vec_push(&formatter->layouts,
             (struct event_layout){fields, with_stack && fields & FIELD(IP), text_take(&name),
                                   width, formatter->counted_events});
    formatter->counted_events += !!(event->attr.branch_sample_type & BRANCH_SAMPLE_COUNTERS);
}

const struct event_layout *formatter_layout(struct formatter *formatter, const struct event *event)
{
    /* A pipe may bring more events later. */
    const struct recording *recording = formatter->input->recording;
    if (event->index >= formatter->layouts.count)
        while (formatter->layouts.count < recording->events.count)
            add_layout(formatter, recording->events.items[formatter->layouts.count]);
    return &formatter->layouts.items[event->index];
}

void pad_since(struct text *out, size_t start, size_t width)
{
    size_t used = out->length > start ? escaped_width(out->bytes + start, out->length - start) : 0;
    text_repeat(out, ' ', (long)width - (long)used);
}

void append_escaped_except(struct text *out, const char *bytes, size_t size, const char *kept)
{
    size_t done = 0;
    for (size_t at = 0; at < size; at++) {
        if (bytes[at] && strchr(kept, bytes[at])) {
            text_append_escaped_bytes(out, bytes + done, at - done);
            text_append_char(out, bytes[at]);
            done = at + 1;
        }
    }
    text_append_escaped_bytes(out, bytes + done, size - done);
}

void append_fields(const struct sample_line *line, field_set fields)
{
    /* The forms of brstackinsn add up, and it is printed once. */
    if (fields & BRANCH_CODE_FIELDS)
        fields = (fields & ~BRANCH_CODE_FIELDS) | FIELD(BRSTACKINSN);
    for (; fields; fields &= fields - 1) {
        const struct field_spec *spec = &field_specs[__builtin_ctzll(fields)];
        if (spec->append)
            spec->append(line);
    }
}

/* "FROM => TO", with the source line of FROM after both. */
static void append_branch(const struct sample_line *line)
{
    struct sample_line plain = *line;
    if (!line->with_stack)
        plain.fields &= ~FIELD(SRCLINE);
    append_fields(&plain, line->fields & ((FIELD(TRACE) - 1) | FIELD(IP)));
    if (line->fields & FIELD(ADDR)) {
        text_append(line->out, " => ");
        append_addr(line);
    }
    append_fields(line, line->fields & FIELD(IPC));
    if (plain.fields != line->fields && line->fields & FIELD(IP))
        append_address(line, line->sample->ip,
                       frame_style_of(FIELD(SRCLINE), line->formatter->options.full_source_path));
    append_fields(line, line->fields &
                            (FIELD(INSNLEN) | FIELD(INSN) | FIELD(DISASM) | BRANCH_CODE_FIELDS));
}

static field_set all_fields(struct formatter *formatter)
{
    field_set fields = 0;
    vec_each (event, &formatter->input->recording->events)
        fields |= formatter_layout(formatter, *event)->fields;
    return fields;
}

void format_preamble(struct formatter *formatter, struct text *out)
{
    if (all_fields(formatter) & FIELD(BRCNTR) && !formatter->options.verbose)
        describe_counter_letters(formatter->input->recording, out);
}

bool formatter_has_memory(struct formatter *formatter)
{
    return formatter->options.time_style != TIME_ABSOLUTE ||
           all_fields(formatter) & (FIELD(DATA_SRC) | FIELD(CALLINDENT) | FIELD(SRCCODE));
}

const struct health_tally *formatter_tally(const struct formatter *formatter)
{
    return &formatter->tally;
}

void format_sample(struct formatter *formatter, const struct full_sample *full, struct text *out)
{
    const struct event *event = full->sample->event;
    const struct event_layout *layout = formatter_layout(formatter, event);
    if (!layout->fields)
        return;
    struct sample_line line = {formatter,          full,          full->sample, layout->fields,
                               layout->with_stack, RECORD_SAMPLE, out,          out->length};
    if (event_is_branches(event))
        append_branch(&line);
    else
        append_fields(&line, line.fields);
    if (line_is_full(&line))
        text_append(out, "\t... cut: this sample's text is too long\n");
    text_append_char(out, '\n');
    if (line.fields & FIELD(SRCCODE)) {
        struct place place = place_of_ip(full);
        append_source_code(&line, &place);
    }
    if (line.fields & FIELD(METRIC))
        append_metrics(&line);
    formatter->health.event = event->name;
    if (!event->synthesized)
        health_tally_add(&formatter->tally, &formatter->health, 1);
    formatter->health = (struct health_sample){0};
}

void format_field(struct formatter *formatter, const struct full_sample *full, enum field field,
                  field_set fields, struct text *out)
{
    struct sample_line line = {formatter, full,          full->sample, fields | FIELD_BIT(field),
                               false,     RECORD_SAMPLE, out,          out->length};
    append_fields(&line, FIELD_BIT(field));
}
