#include "script/fields/format_branch_counters.h"

#include "base/escape.h"
#include "script/records/branch_flags.h"

enum { LETTERS = 26 };

static bool is_counted(const struct event *event)
{
    return event->attr.branch_sample_type & BRANCH_SAMPLE_COUNTERS;
}

/* A to Z, then A0 to Z0, and so on. */
static void append_letter(unsigned number, struct text *out)
{
    text_append_char(out, (char)('A' + number % LETTERS));
    if (number >= LETTERS)
        text_append_decimal(out, number / LETTERS - 1, 0, ' ');
}

void describe_counter_letters(const struct recording *recording, struct text *out)
{
    unsigned number = 0;
    vec_each (event, &recording->events) {
        if (!is_counted(*event))
            continue;
        text_append(out, number ? "# " : "# Branch counter abbr list:\n# ");
        text_append_escaped(out, (*event)->name);
        text_append(out, " = ");
        append_letter(number++, out);
        text_append_char(out, '\n');
    }
    if (number)
        text_append(out, "# '-' No event occurs\n"
                         "# '+' Event occurrences may be lost due to branch counter saturated\n");
}

void append_branch_counters(const struct sample_line *line, const struct branch_entry *branch)
{
    const struct sample *sample = line->sample;
    const struct recording *recording = line->full->input->recording;
    const struct formatter *formatter = line->formatter;
    unsigned width = formatter->counter_width, most = (1U << width) - 1;
    if (!sample->branch_counters || !width)
        return;
    uint64_t packed = sample->branch_counters[branch - sample->branches];
    const struct event *leader = sample->event->leader;
    unsigned number = formatter->layouts.items[leader->index].counted_before;
    text_append(line->out, " br_cntr: ");
    size_t start = line->out->length;
    for (size_t i = 0; i < MIN(MAX(leader->member_count, 1), 64); i++) {
        const struct event *event = recording->events.items[leader->index + i];
        if (!is_counted(event))
            continue;
        unsigned count = packed & most;
        packed >>= width;
        if (formatter->options.verbose) {
            text_append_escaped(line->out, event->name);
            text_printf(line->out, " %u%s ", count, count == most ? "+" : "");
        }
        for (unsigned done = 0; !formatter->options.verbose && done < count; done++)
            append_letter(number, line->out);
        if (!formatter->options.verbose && count == most)
            text_append_char(line->out, '+');
        number++;
    }
    text_append(line->out, line->out->length == start ? "- " : " ");
}
