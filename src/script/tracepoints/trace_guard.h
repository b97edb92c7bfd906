/* libtraceevent takes its formats to come from the running kernel, and ours come from a file. These
 * checks stand between the two. */
#pragma once

#include "base/text.h"
#include "perfdata/tracing_data.h"

struct tep_event;
struct tep_handle;
struct tep_record;

enum {
    MAX_FORMAT_SIZE = 256 << 10,
    MAX_FORMAT_CRASHES = 8,
    MAX_FORMAT_FIELDS = 512,
    MAX_EXPRESSION_DEPTH = 200,
    /* No format that passes the checks reads further from the start of a sample's raw bytes. */
    RAW_REACH = 16 << 16,
};

/* The longest text of a sample. An honest byte of raw data becomes at most "0xff, ". */
static inline size_t trace_text_limit(size_t raw_size)
{
    return 4096 + 8 * raw_size;
}

/* Appends the text of the record, whose bytes are followed by zeroes up to RAW_REACH. False, with
 * nothing appended, if that might read further, divide by zero or pass the limit on text. */
bool format_print(const struct tep_event *format, struct tep_record *record, struct text *out);
