#include "script/fields/format_hardware_trace.h"

#include <inttypes.h>

enum { FLAGS_WIDTH = 21, SYNTH_WIDTH = 34 };
enum { STATE_FLAGS = IP_FLAG_IN_TX | IP_FLAG_INTR_DISABLE | IP_FLAG_INTR_TOGGLE };

void spell_branch_flags(uint32_t flags, struct text *out)
{
    for (const char *letter = "bcrosyiABExghDt"; *letter; letter++, flags >>= 1)
        if (flags & 1)
            text_append_char(out, *letter);
}

static const char *branch_name(uint32_t flags)
{
    static const struct {
        uint32_t flags;
        const char *name;
    } names[] = {
        {IP_FLAG_CALL, "call"},
        {IP_FLAG_RETURN, "return"},
        {IP_FLAG_CONDITIONAL, "jcc"},
        {0, "jmp"},
        {IP_FLAG_CALL | IP_FLAG_INTERRUPT, "int"},
        {IP_FLAG_RETURN | IP_FLAG_INTERRUPT, "iret"},
        {IP_FLAG_CALL | IP_FLAG_SYSCALLRET, "syscall"},
        {IP_FLAG_RETURN | IP_FLAG_SYSCALLRET, "sysret"},
        {IP_FLAG_ASYNC, "async"},
        {IP_FLAG_CALL | IP_FLAG_ASYNC | IP_FLAG_INTERRUPT, "hw int"},
        {IP_FLAG_TX_ABORT, "tx abrt"},
        {IP_FLAG_CALL | IP_FLAG_VMENTRY, "vmentry"},
        {IP_FLAG_CALL | IP_FLAG_VMEXIT, "vmexit"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (flags == (names[i].flags | IP_FLAG_BRANCH))
            return names[i].name;
    return NULL;
}

void describe_branch_flags(uint32_t flags, struct text *out)
{
    const char *name =
        branch_name(flags & ~(STATE_FLAGS | IP_FLAG_TRACE_BEGIN | IP_FLAG_TRACE_END));
    if (!name) {
        spell_branch_flags(flags, out);
        return;
    }
    size_t start = out->length;
    if (flags & (IP_FLAG_TRACE_BEGIN | IP_FLAG_TRACE_END))
        text_append(out, flags & IP_FLAG_TRACE_BEGIN ? "tr strt " : "tr end  ");
    text_append(out, name);
    if (flags & STATE_FLAGS) {
        pad_since(out, start, FLAGS_WIDTH - 2 - __builtin_popcount(flags & STATE_FLAGS));
        text_append_char(out, '(');
        spell_branch_flags(flags & STATE_FLAGS, out);
        text_append_char(out, ')');
    }
}

void append_flags(const struct sample_line *line)
{
    text_append(line->out, "  ");
    size_t start = line->out->length;
    describe_branch_flags(line->sample->flags, line->out);
    text_repeat(line->out, ' ', FLAGS_WIDTH - (long)(line->out->length - start));
    text_append_char(line->out, ' ');
}

void append_ipc(const struct sample_line *line)
{
    uint64_t instructions = line->sample->insn_count, cycles = line->sample->cycle_count;
    if (!instructions || !cycles)
        return;
    uint64_t hundredths = 100 * instructions / cycles;
    text_printf(line->out, " \t IPC: %" PRIu64 ".%02" PRIu64 " (%" PRIu64 "/%" PRIu64 ") ",
                hundredths / 100, hundredths % 100, instructions, cycles);
}

/* Intel PT's events hold a word of flags, and all but one then a payload. */

static void describe_ptwrite(uint32_t flags, uint64_t payload, struct text *out)
{
    char letters[sizeof payload + 1] = "";
    uint64_t rest = payload;
    for (char *letter = letters; (uint8_t)rest >= ' ' && (uint8_t)rest <= '~'; rest >>= 8)
        *letter++ = (char)rest;
    text_printf(out, " IP: %u payload: %#" PRIx64 " %s ", flags & 1, payload, rest ? "" : letters);
}

static void describe_mwait(uint32_t flags, uint64_t payload, struct text *out)
{
    (void)flags;
    text_printf(out, " hints: %#x extensions: %#x ", (unsigned)payload & 0xff,
                (unsigned)(payload >> 32) & 3);
}

static void describe_power_entry(uint32_t flags, uint64_t payload, struct text *out)
{
    (void)flags;
    unsigned bits = payload;
    text_printf(out, " hw: %u cstate: %u sub-cstate: %u ", bits >> 7 & 1, bits >> 12 & 15,
                bits >> 8 & 15);
}

static void describe_execution_stop(uint32_t flags, uint64_t payload, struct text *out)
{
    (void)payload;
    text_printf(out, " IP: %u ", flags & 1);
}

static void describe_power_exit(uint32_t flags, uint64_t payload, struct text *out)
{
    (void)flags;
    unsigned bits = payload;
    text_printf(out, " deepest cstate: %u last cstate: %u wake reason: %#x ", bits & 15,
                bits >> 4 & 15, bits >> 8 & 15);
}

static void describe_frequency(uint32_t flags, uint64_t payload, struct text *out)
{
    unsigned ratio = flags & 0xff, base_ratio = flags >> 16 & 0xff, kilohertz = payload;
    text_printf(out, " cbr: %2u freq: %4u MHz ", ratio, (kilohertz + 500) / 1000);
    if (base_ratio)
        text_printf(out, "(%3u%%) ", (1000 * ratio / base_ratio + 5) / 10);
}

static void describe_sync_point(uint32_t flags, uint64_t payload, struct text *out)
{
    (void)flags;
    text_printf(out, " psb offs: %#" PRIx64, payload);
}

void append_synth(const struct sample_line *line)
{
    static void (*const by_config[])(uint32_t flags, uint64_t payload, struct text * out) = {
        describe_ptwrite,    describe_mwait,     describe_power_entry, describe_execution_stop,
        describe_power_exit, describe_frequency, describe_sync_point,
    };
    const struct sample *sample = line->sample;
    struct cursor raw = cursor_over(sample->raw, sample->raw_size, HOST_BIG_ENDIAN);
    uint32_t flags = cursor_u32(&raw);
    if (raw.failed || sample->event->attr.config >= ARRAY_SIZE(by_config))
        return;
    size_t start = line->out->length;
    by_config[sample->event->attr.config](flags, cursor_u64(&raw), line->out);
    pad_since(line->out, start, SYNTH_WIDTH);
}
