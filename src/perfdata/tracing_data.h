/* The tracing data of a recording: copies of the kernel's `format` files, and its table of constant
 * strings. This finds the pieces, and does not read them. */
#pragma once

#include "base/intern.h"
#include "perfdata/recording.h"

struct format_file {
    const char *system;
    const char *text; /* not terminated */
    size_t size;
    uint64_t id; /* an event's `config`; UINT64_MAX if the text names none */
};

/* Points into the recording. */
struct tracing_data {
    bool big_endian;
    uint8_t long_size;
    VEC(struct format_file) formats; /* the first with each id */
    struct intern_table ids;         /* theirs, in the same order */
    const char *strings;             /* printk_formats, not terminated */
    size_t strings_size;
};

/* On failure it keeps the formats that came before the damage. */
bool tracing_data_init(struct tracing_data *data, const struct recording *recording,
                       struct error *error);
void tracing_data_deinit(struct tracing_data *data);
