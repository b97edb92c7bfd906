/* The wire format of a pprof profile. Its messages are written one by one and compressed as they
 * come, so a large profile is never whole in memory. */
#pragma once

#include "base/string_pool.h"
#include "base/text.h"

#include <stdio.h>
#define ZLIB_CONST
#include <zlib.h>

/* Field numbers, by message. */
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING,
    PROFILE_TIME = 9,
    PROFILE_DURATION,
    PROFILE_PERIOD_TYPE,
    PROFILE_PERIOD,
    PROFILE_DEFAULT_TYPE = 14,
};
enum { VALUE_TYPE = 1, VALUE_UNIT };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum { LABEL_KEY = 1, LABEL_STRING, LABEL_NUMBER };
enum {
    MAPPING_ID = 1,
    MAPPING_START,
    MAPPING_END,
    MAPPING_OFFSET,
    MAPPING_FILE,
    MAPPING_BUILD_ID,
    MAPPING_HAS_FUNCTIONS,
    MAPPING_HAS_FILES,
    MAPPING_HAS_LINES,
    MAPPING_HAS_INLINES,
};
enum { LOCATION_ID = 1, LOCATION_MAPPING, LOCATION_ADDRESS, LOCATION_LINE };
enum { LINE_FUNCTION = 1, LINE_NUMBER };
enum { FUNCTION_ID = 1, FUNCTION_NAME, FUNCTION_LINKAGE_NAME, FUNCTION_FILE, FUNCTION_FIRST_LINE };

struct pprof_writer {
    FILE *stream;
    z_stream gzip;
    struct string_pool strings;
    struct text profile, message, part; /* by depth of nesting */
    struct text escaped;
};

void pprof_writer_init(struct pprof_writer *writer, FILE *stream);
/* Writes the strings, and ends the file. */
void pprof_writer_deinit(struct pprof_writer *writer);

/* The index of a string, which is escaped here. NULL stands for "". */
uint32_t pprof_add_string(struct pprof_writer *writer, const char *raw);
void pprof_put_varint(struct text *out, uint64_t value);
void pprof_put_number(struct text *out, unsigned field, uint64_t value);
void pprof_put_string(struct pprof_writer *writer, struct text *out, unsigned field,
                      const char *raw);
/* Moves INNER into a field of OUT. */
void pprof_put_nested(struct text *out, unsigned field, struct text *inner);
/* Moves writer->message into a field of the profile. */
void pprof_end_message(struct pprof_writer *writer, unsigned field);
