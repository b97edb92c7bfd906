/* Turns samples and other records into the text of `perf script`. A formatter serves one input and
 * one thread. All its text is escaped. */
#pragma once

#include "model/profile/sample_reader.h"
#include "script/fields/fields.h"

enum time_style { TIME_ABSOLUTE, TIME_FROM_FIRST, TIME_FROM_PREVIOUS };

/* How stacks are read. */
struct stack_options {
    bool hidden;        /* -G */
    unsigned max_depth; /* 0 for all */
    bool with_inlines;
    const char *stop_at; /* functions whose callers are left out, between commas; or NULL */
    const struct matcher *matcher; /* the filters, some of which may rewrite stacks; or NULL */
};

struct format_options {
    struct field_choice fields;
    struct stack_options stacks;
    enum time_style time_style;
    bool nanoseconds, full_source_path, kernel_paths, verbose;
    bool narrow;         /* -L: less room for the name and the CPU */
    bool split_deferred; /* a deferred callchain stays with its own record */
    bool pad_objects;    /* --call-trace lines its calls up */
    unsigned max_blocks; /* of brstackinsn; 0 for all */
};

struct tracepoints;

/* The input and the tracepoints must outlive it. */
struct formatter *formatter_create(const struct input *input, struct tracepoints *tracepoints,
                                   const struct format_options *options);
void formatter_destroy(struct formatter *formatter);

/* Appends the sample's lines. */
void format_sample(struct formatter *formatter, const struct full_sample *full, struct text *out);
/* Appends one field as perf pads it. The other FIELDS decide its form. */
void format_field(struct formatter *formatter, const struct full_sample *full, enum field field,
                  field_set fields, struct text *out);

/* Appends what comes before the first sample. */
void format_preamble(struct formatter *formatter, struct text *out);

/* Whether a line's text can depend on the lines before it. */
bool formatter_has_memory(struct formatter *formatter);
/* What was doubtful about the samples so far. */
const struct health_tally *formatter_tally(const struct formatter *formatter);

/* Pads what was appended since START with spaces, up to WIDTH cells. */
void pad_since(struct text *out, size_t start, size_t width);
/* Escapes the bytes, but for the characters in KEPT. */
void append_escaped_except(struct text *out, const char *bytes, size_t size, const char *kept);
