#include "script/records/record_dump.h"

#include "base/escape.h"
#include "script/records/record_line.h"
#include "script/records/sample_dump.h"

#include <inttypes.h>

enum { BYTES_PER_LINE = 16, PIPE_HEADER_BYTES = 16 };

void dump_record_bytes(const struct record *record, struct text *out)
{
    for (size_t start = 0; start < record->size; start += BYTES_PER_LINE) {
        size_t count = MIN(record->size - start, BYTES_PER_LINE);
        text_append(out, ".  ");
        text_append_hex(out, start, 4, '0');
        text_append(out, ": ");
        char *digits =
            memset(text_extend(out, 4 * BYTES_PER_LINE + 2), ' ', 4 * BYTES_PER_LINE + 2);
        char *letters = digits + 3 * (size_t)BYTES_PER_LINE + 2;
        for (size_t i = 0; i < count; i++) {
            uint8_t byte = record->bytes[start + i];
            digits[3 * i + 1] = "0123456789abcdef"[byte >> 4];
            digits[3 * i + 2] = "0123456789abcdef"[byte & 15];
            letters[i] = (char)(byte >= ' ' && byte <= '~' ? byte : '.');
        }
        text_append_char(out, '\n');
    }
}

static void append_cpu_and_time(const struct recording *recording, const struct raw_record *raw,
                                struct text *out)
{
    uint64_t fields = 0;
    vec_each (event, &recording->events) {
        fields |= (*event)->attr.sample_type;
        if (fields & SAMPLE_CPU || event - recording->events.items == UINT8_MAX)
            break;
    }
    bool has_id = raw->sample || (recording->events.count &&
                                  event_flag(recording->events.items[0], ATTR_SAMPLE_ID_ALL));
    if (!has_id) {
        text_append(out, "-1 -1 ");
        return;
    }
    bool is_kernels = raw->sideband && raw->record.type < RECORD_ATTR;
    if (fields & SAMPLE_CPU)
        text_printf(out, "%u ",
                    raw->sample  ? raw->sample->cpu
                    : is_kernels ? raw->sideband->cpu
                                 : 0);
    if (fields & SAMPLE_TIME)
        text_printf(out, "%" PRIu64 " ",
                    raw->sample  ? raw->sample->time
                    : is_kernels ? raw->sideband->time
                                 : 0);
}

/* As in perf, a pipe's offsets start after its header. */
static uint64_t offset_of(const struct recording *recording, const struct record *record)
{
    bool is_piped = recording->is_pipe && !locator_stream(record->locator);
    return locator_offset(record->locator) - (is_piped ? PIPE_HEADER_BYTES : 0);
}

void dump_record_fields(const struct input *input, const struct raw_record *raw, struct text *out)
{
    const struct recording *recording = input->recording;
    const struct record *record = &raw->record;
    append_cpu_and_time(recording, raw, out);
    text_printf(out, "%#" PRIx64 " [%#x]: ", offset_of(recording, record), record->size);
    if (raw->sample) {
        dump_sample(input, raw->sample, out);
    } else if (raw->sideband && record->type == RECORD_CALLCHAIN_DEFERRED) {
        dump_deferred_chain(raw->sideband, out);
    } else {
        describe_record(input, record, raw->sideband, out);
        text_append_char(out, '\n');
    }
}

void dump_record(const struct input *input, const struct raw_record *raw, struct text *out)
{
    const struct record *record = &raw->record;
    text_printf(out, "\n%#" PRIx64 "@", offset_of(input->recording, record));
    text_append_escaped(out, input->recording->is_pipe ? "pipe" : raw->file);
    text_printf(out, "%s [%#x]: event: %u\n.\n. ... raw event: size %u bytes\n",
                locator_stream(record->locator) % 2 ? "(unpacked)" : "", record->size, record->type,
                record->size);
    dump_record_bytes(record, out);
    text_append_char(out, '\n');
    dump_record_fields(input, raw, out);
}
