#include "script/fields/format_origin.h"

#include "base/escape.h"

#include <time.h>

enum { COMM_WIDTH = 16, NARROW_COMM_WIDTH = 8, ID_WIDTH = 7, MISC_WIDTH = 6 };

static void append_id(struct text *out, int32_t id, int width, char fill)
{
    if (id >= 0)
        text_append_decimal(out, id, width, fill);
    else
        text_printf(out, fill == '0' ? "%0*d" : "%*d", width, id);
}

void append_comm(const struct sample_line *line)
{
    struct formatter *formatter = line->formatter;
    struct text *comm = &formatter->comm_text;
    if (!formatter->comm || formatter->comm != line->full->thread.comm) {
        char buffer[COMM_BUFFER_SIZE];
        formatter->comm = line->full->thread.comm;
        text_clear(comm);
        text_append_escaped(comm, sample_comm(line->full, buffer));
        formatter->comm_width = escaped_width(text_string(comm), comm->length);
        text_append_char(comm, ' ');
    }
    if (formatter->options.narrow) {
        size_t length = escaped_prefix(comm->bytes, comm->length - 1, NARROW_COMM_WIDTH);
        text_repeat(line->out, ' ', NARROW_COMM_WIDTH - (long)escaped_width(comm->bytes, length));
        text_printf(line->out, "%.*s ", (int)length, comm->bytes);
        return;
    }
    if (!line->with_stack)
        text_repeat(line->out, ' ', COMM_WIDTH - (long)formatter->comm_width);
    text_append_bytes(line->out, comm->bytes, comm->length);
}

void append_pid(const struct sample_line *line)
{
    append_id(line->out, line->sample->pid, ID_WIDTH, ' ');
    text_append_char(line->out, line->fields & FIELD(TID) ? '/' : ' ');
}

void append_tid(const struct sample_line *line)
{
    size_t start = line->out->length;
    append_id(line->out, line->sample->tid, line->fields & FIELD(PID) ? 0 : ID_WIDTH, ' ');
    text_repeat(line->out, ' ', ID_WIDTH - (long)(line->out->length - start));
    text_append_char(line->out, ' ');
}

void append_cpu(const struct sample_line *line)
{
    if (line->formatter->options.narrow) {
        text_printf(line->out, "%3d ", line->sample->cpu);
        return;
    }
    text_append_char(line->out, '[');
    append_id(line->out, line->sample->cpu, 3, '0');
    text_append(line->out, "] ");
}

void append_misc(const struct sample_line *line)
{
    static const char *const modes[MISC_CPUMODE_MASK + 1] = {"", "K", "U", "H", "G", "g", "", ""};
    static const struct {
        uint32_t record_type;
        uint16_t bit;
        char letter;
    } marks[] = {
        {RECORD_MMAP, MISC_MMAP_DATA, 'M'},
        {RECORD_MMAP2, MISC_MMAP_DATA, 'M'},
        {RECORD_COMM, MISC_COMM_EXEC, 'E'},
        {RECORD_SWITCH, MISC_SWITCH_OUT, 'S'},
        {RECORD_SWITCH, MISC_SWITCH_OUT_PREEMPT, 'p'},
        {RECORD_SWITCH_CPU_WIDE, MISC_SWITCH_OUT, 'S'},
        {RECORD_SWITCH_CPU_WIDE, MISC_SWITCH_OUT_PREEMPT, 'p'},
    };
    size_t start = line->out->length;
    text_append(line->out, modes[line->sample->misc & MISC_CPUMODE_MASK]);
    for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
        if (marks[i].record_type == line->record_type && line->sample->misc & marks[i].bit)
            text_append_char(line->out, marks[i].letter);
    pad_since(line->out, start, MISC_WIDTH);
}

static void append_fraction(const struct sample_line *line, uint64_t time)
{
    text_append_char(line->out, '.');
    if (line->formatter->options.nanoseconds)
        text_append_decimal(line->out, time % BILLION, 9, '0');
    else
        text_append_decimal(line->out, time % BILLION / 1000, 6, '0');
}

void append_time_of_day(const struct sample_line *line)
{
    const struct features *features = &line->full->input->recording->features;
    uint64_t time = features_time_of_day(features, line->sample->time);
    time_t seconds = (time_t)(time / BILLION);
    struct tm parts;
    char date[64];
    if (localtime_r(&seconds, &parts))
        text_append_bytes(line->out, date, strftime(date, sizeof date, "%F %T", &parts));
    append_fraction(line, time);
    text_append_char(line->out, ' ');
}

void append_time(const struct sample_line *line)
{
    struct formatter *formatter = line->formatter;
    enum time_style style = formatter->options.time_style;
    uint64_t time = line->sample->time;
    if (style != TIME_ABSOLUTE) {
        uint64_t base = formatter->time_base ?: time;
        formatter->time_base = style == TIME_FROM_PREVIOUS ? time : base;
        time -= MIN(time, base);
    }
    text_append_decimal(line->out, time / BILLION, 5, ' ');
    append_fraction(line, time);
    text_append(line->out, ": ");
}

void append_period(const struct sample_line *line)
{
    text_append_decimal(line->out, line->sample->period, 10, ' ');
    text_append_char(line->out, ' ');
}

void append_event(const struct sample_line *line)
{
    const struct event_layout *layout = formatter_layout(line->formatter, line->sample->event);
    if (layout->name_width < line->formatter->event_width)
        text_repeat(line->out, ' ', (long)(line->formatter->event_width - layout->name_width));
    text_append(line->out, layout->name);
    text_append(line->out, ": ");
}
