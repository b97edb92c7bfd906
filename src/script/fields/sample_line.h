/* The inside of a formatter, shared by the files that print its fields. */
#pragma once

#include "model/health/health_tally.h"
#include "script/fields/format.h"
#include "script/fields/frame_text.h"
#include "script/fields/source_text.h"
#include "script/fields/stack_text.h"

#define BRANCH_STACK_FIELDS (FIELD(BRSTACK) | FIELD(BRSTACKSYM) | FIELD(BRSTACKOFF))
#define BRANCH_CODE_FIELDS (FIELD(BRSTACKINSN) | FIELD(BRSTACKINSNLEN) | FIELD(BRSTACKDISASM))

enum { BILLION = 1000000000, MAX_METRICS = 16 };

/* What was decided once for an event. */
struct event_layout {
    field_set fields;
    bool with_stack;
    char *name; /* escaped */
    size_t name_width;
    unsigned counted_before; /* the earlier events that have branch counters */
};

/* By metric: the counts that one sample's group has given so far. */
struct metric_terms {
    struct moment moment;
    uint64_t counted[MAX_METRICS], per[MAX_METRICS];
};

struct formatter {
    const struct input *input;
    struct tracepoints *tracepoints;
    struct format_options options;
    VEC(struct event_layout) layouts;
    size_t event_width;
    unsigned counter_width, counted_events; /* of branch counters */
    struct stack_reader *stacks;
    struct stack_judge *rewriter; /* NULL unless a filter rewrites stacks */
    struct frame_texts frames;
    struct stack_texts stack_texts;
    struct source_texts sources;
    struct text scratch;
    struct health_tally tally;
    struct health_sample health; /* of the sample being printed */

    const struct arch *disassembled_arch;
    struct disassembler *disassembler;

    /* What earlier lines left behind. */
    const char *comm; /* the last one, and the same escaped */
    struct text comm_text;
    size_t comm_width;
    uint64_t time_base;
    struct metric_terms metric_terms;
    size_t data_source_width, call_width;
    struct intern_table source_threads;
    VEC(struct source_line) last_source_lines; /* by those threads */
};

struct sample_line {
    struct formatter *formatter;
    const struct full_sample *full;
    const struct sample *sample;
    field_set fields;
    bool with_stack;
    uint32_t record_type;
    struct text *out;
    size_t start; /* of the line in `out` */
};

/* Lists stop here. Each of their thousands of entries could have a name of 64 KiB. */
static inline bool line_is_full(const struct sample_line *line)
{
    return line->out->length - line->start > MAX_SAMPLE_TEXT;
}

const struct event_layout *formatter_layout(struct formatter *formatter, const struct event *event);
void append_fields(const struct sample_line *line, field_set fields);

typedef void field_appender(const struct sample_line *line);
