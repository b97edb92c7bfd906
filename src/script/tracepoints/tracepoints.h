/* The tracepoint formats that a recording carries, and what they make of a sample's raw bytes.
 * Formats and bytes are both untrusted: an event whose format cannot be followed safely is shown as
 * its bare fields, or else not at all. Every call is thread-safe. */
#pragma once

#include "base/text.h"
#include "model/profile/sample_reader.h"

struct tracepoints;

struct trace_field {
    const char *name;
    uint32_t offset, size;
    bool is_signed, is_array, is_string;
    bool is_dynamic, is_relative; /* the field says where its bytes are; relative to its own end */
};

/* A value that the format gives a name to, through __print_flags or __print_symbolic. */
struct trace_constant {
    const char *field, *name;
    const char *delimiter; /* of flags; NULL for a symbolic value */
    uint64_t value;
};

struct tracepoint {
    const char *system, *name;
    VEC(struct trace_field) common_fields, fields;
    VEC(struct trace_constant) constants;
    struct tep_event *format;
};

struct trace_value {
    enum { TRACE_NUMBER, TRACE_STRING, TRACE_BYTES } kind;
    uint64_t number; /* extended by its sign, if it has one */
    const char *bytes;
    size_t size; /* without a string's NUL */
};

/* Reads the formats of the recording's tracepoint events, if it has any. */
struct tracepoints *tracepoints_create(const struct recording *recording);
void tracepoints_destroy(struct tracepoints *tracepoints);
/* Why some tracepoint event has no format, or NULL. */
const char *tracepoints_trouble(const struct tracepoints *tracepoints);
/* NULL for any other kind of event, and where the format is missing. */
const struct tracepoint *tracepoints_find(const struct tracepoints *tracepoints,
                                          const struct event *event);
/* Appends the sample as the kernel would print it, not escaped. */
void tracepoints_print(struct tracepoints *tracepoints, const struct full_sample *full,
                       struct text *out);
/* Appends one field of that text, such as the GFP_KERNEL of `gfp_flags=GFP_KERNEL`; or else its
 * bare value. Not escaped. */
void tracepoints_print_field(struct tracepoints *tracepoints, const struct trace_field *field,
                             const struct full_sample *full, struct text *out);
