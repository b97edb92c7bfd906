/* Where a tracepoint's numeric fields lie in its samples' raw bytes. It needs no libtraceevent. */
#pragma once

#include "perfdata/tracing_data.h"

/* Zeroed, it reads as 0. */
struct trace_slot {
    uint16_t offset;
    uint8_t size;
    bool is_signed;
};

/* NULL for any other kind of event, and where the format is missing. */
const struct format_file *tracing_data_format(const struct tracing_data *data,
                                              const struct event *event);
bool format_is_named(const struct format_file *format, const char *name);
/* False unless the format has a number called FIELD. */
bool format_slot(const struct format_file *format, const char *field, struct trace_slot *slot);

/* What lies outside the sample reads as 0. */
static inline int64_t slot_read(struct trace_slot slot, const struct sample *sample,
                                bool big_endian)
{
    if (!slot.size || (size_t)slot.offset + slot.size > sample->raw_size)
        return 0;
    const uint8_t *bytes = sample->raw + slot.offset;
    uint64_t value = 0;
    for (unsigned i = 0; i < slot.size; i++)
        value = value << 8 | bytes[big_endian ? i : slot.size - 1 - i];
    unsigned spare = 64 - 8 * slot.size;
    return slot.is_signed ? (int64_t)(value << spare) >> spare : (int64_t)value;
}
