/* libtraceevent takes its formats to come from the running kernel, and ours come from a file. These
 * checks stand between the two. */
#pragma once

#include "script/tracing_data.h"

struct tep_event;
struct tep_handle;
struct tep_record;

enum {
    MAX_FORMAT_SIZE = 256 << 10,
    MAX_FORMAT_CRASHES = 8,
    MAX_EXPRESSION_DEPTH = 200,
    /* No format that passes the checks reads further from the start of a sample's raw bytes. */
    RAW_REACH = 8 << 16,
};

/* Parses the format into the handle. NULL if it gives no event. */
struct tep_event *format_parse(struct tep_handle *handle, const struct format_file *file);
/* Tries the formats in a child process, and removes those that crash or hang the parser. */
void formats_remove_fatal(struct tep_handle *handle, struct tracing_data *data);
/* Whether printing the record, whose bytes are followed by zeroes up to RAW_REACH, stays within
 * that, divides by no zero and gives text of a bounded length. */
bool format_can_print(const struct tep_event *format, struct tep_record *record);
