#include "script/fields/format_values.h"

#include "base/escape.h"
#include "model/memory/data_address.h"
#include "model/memory/data_source.h"
#include "script/tracepoints/tracepoints.h"

#include <inttypes.h>

enum { NUMBER_WIDTH = 16, BYTES_PER_ROW = 8 };

void append_trace(const struct sample_line *line)
{
    struct text *raw = &line->formatter->scratch;
    text_clear(raw);
    tracepoints_print(line->formatter->tracepoints, line->full, raw);
    /* Some formats end their own line. */
    size_t length = raw->length;
    while (length && raw->bytes[length - 1] == '\n')
        length--;
    text_append_escaped_bytes(line->out, text_string(raw), length);
}

void append_data_source(const struct sample_line *line)
{
    struct text *out = line->out;
    size_t start = out->length;
    uint64_t value = sample_data_source(line->sample);
    text_append_hex(out, value, NUMBER_WIDTH, ' ');
    text_append_char(out, ' ');
    data_source_describe(value, out);
    pad_since(out, start, line->formatter->data_source_width);
    line->formatter->data_source_width = out->length - start;
}

void append_weight(const struct sample_line *line)
{
    text_append_decimal(line->out, line->sample->weight, NUMBER_WIDTH, ' ');
}

void append_instruction_latency(const struct sample_line *line)
{
    text_append_decimal(line->out, line->sample->weight2, NUMBER_WIDTH, ' ');
}

void append_retire_latency(const struct sample_line *line)
{
    text_append_decimal(line->out, line->sample->weight3, NUMBER_WIDTH, ' ');
}

void append_cgroup(const struct sample_line *line)
{
    const char *path = machine_cgroup(line->full->input->machine, line->sample->cgroup);
    text_append_char(line->out, ' ');
    text_append_escaped(line->out, path ?: "unknown");
}

void describe_registers(const struct arch *arch, const struct sample_regs *registers,
                        struct text *out)
{
    const uint64_t *value = registers->values;
    for (uint64_t mask = registers->mask; mask; mask &= mask - 1) {
        const char *name = arch_register_name(arch, __builtin_ctzll(mask));
        text_repeat(out, ' ', 5 - (long)strlen(name));
        text_append(out, name);
        text_append(out, ":0x");
        text_append_hex(out, *value++, 0, ' ');
        text_append_char(out, ' ');
    }
}

static void append_registers(const struct sample_line *line, const struct sample_regs *registers)
{
    if (!registers->abi)
        return;
    text_printf(line->out, " ABI:%" PRIu64 " ", registers->abi);
    describe_registers(line->full->input->arch, registers, line->out);
}

void append_interrupt_registers(const struct sample_line *line)
{
    append_registers(line, &line->sample->intr_regs);
}

void append_user_registers(const struct sample_line *line)
{
    append_registers(line, &line->sample->user_regs);
}

static bool is_plain(uint8_t byte)
{
    return byte >= ' ' && byte <= '~';
}

static bool is_padded_string(const uint8_t *bytes, size_t size)
{
    size_t length = strnlen((const char *)bytes, size);
    for (size_t i = 0; i < size; i++)
        if (i < length ? !is_plain(bytes[i]) : bytes[i])
            return false;
    return length < size;
}

void append_bpf_output(const struct sample_line *line)
{
    const uint8_t *bytes = line->sample->raw;
    size_t size = line->sample->raw_size;
    struct text *out = line->out;
    text_append_char(out, '\n');
    for (size_t row = 0; row < size; row += BYTES_PER_ROW) {
        size_t count = MIN(size - row, BYTES_PER_ROW);
        text_printf(out, "%17s %04zx:", row ? "" : "BPF output:", row);
        for (size_t i = 0; i < count; i++)
            text_printf(out, " %02x", bytes[row + i]);
        text_repeat(out, ' ', 3 * (long)(BYTES_PER_ROW - count) + 2);
        for (size_t i = 0; i < BYTES_PER_ROW; i++)
            text_append_char(out, i >= count                 ? ' '
                                  : is_plain(bytes[row + i]) ? bytes[row + i]
                                                             : '.');
        text_append_char(out, '\n');
    }
    if (size && is_padded_string(bytes, size))
        text_printf(out, "%17s \"%s\"\n", "BPF string:", (const char *)bytes);
}

void append_physical_address(const struct sample_line *line)
{
    text_append_hex(line->out, line->sample->phys_addr, NUMBER_WIDTH, ' ');
}

static void append_page_size(struct text *out, uint64_t size)
{
    text_append_char(out, ' ');
    page_size_format(size, out);
}

void append_data_page_size(const struct sample_line *line)
{
    append_page_size(line->out, line->sample->data_page_size);
}

void append_code_page_size(const struct sample_line *line)
{
    append_page_size(line->out, line->sample->code_page_size);
}
