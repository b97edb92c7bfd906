#include "script/records/sample_dump.h"

#include "base/escape.h"
#include "model/machine/place.h"
#include "model/memory/data_address.h"
#include "script/records/branch_flags.h"

#include <inttypes.h>

static void dump_address(size_t index, uint64_t address, struct text *out)
{
    static const struct {
        uint64_t value;
        const char *name;
    } contexts[] = {
        {CONTEXT_HV, "HV"},
        {CONTEXT_KERNEL, "KERNEL"},
        {CONTEXT_USER, "USER"},
        {CONTEXT_USER_DEFERRED, "USER_DEFERRED"},
        {CONTEXT_GUEST, "GUEST"},
        {CONTEXT_GUEST_KERNEL, "GUEST_KERNEL"},
        {CONTEXT_GUEST_USER, "GUEST_USER"},
    };
    text_append(out, "..... ");
    text_append_decimal(out, index, 2, ' ');
    text_append(out, ": ");
    text_append_hex(out, address, 16, '0');
    for (size_t i = 0; address >= CONTEXT_MAX && i < ARRAY_SIZE(contexts); i++)
        if (address == contexts[i].value)
            text_printf(out, " (PERF_CONTEXT_%s)", contexts[i].name);
    text_append_char(out, '\n');
}

static void dump_chain(const uint64_t *chain, size_t count, size_t unlisted, struct text *out)
{
    text_printf(out, "... FP chain: nr:%zu\n", count + unlisted);
    for (size_t i = 0; i < count; i++)
        dump_address(i, chain[i], out);
}

void dump_deferred_chain(const struct sideband *record, struct text *out)
{
    text_printf(out, "PERF_RECORD_CALLCHAIN_DEFERRED(IP, %#x): %d/%d: %#" PRIx64 "\n", record->misc,
                record->pid, record->tid, record->deferred.cookie);
    dump_chain(record->deferred.callchain, record->deferred.count, 0, out);
}

/* The kernel's part of the callchain, and then the calls that the branch stack holds. */
static void dump_call_stack(const struct sample *sample, struct text *out)
{
    size_t count = 0;
    while (count < sample->callchain_count && sample->callchain[count] != CONTEXT_USER)
        count++;
    if (count == sample->callchain_count || !sample->branch_count)
        return;
    text_printf(out, "... LBR call chain: nr:%zu\n", ++count + 1 + sample->branch_count);
    for (size_t i = 0; i < count; i++)
        dump_address(i, sample->callchain[i], out);
    dump_address(count++, sample->branches->to, out);
    for (size_t i = 0; i < sample->branch_count; i++)
        dump_address(count++, sample->branches[i].from, out);
}

static void dump_callchain(const struct full_sample *full, struct text *out)
{
    const struct sample *sample = full->sample;
    if (event_has_lbr_call_stack(sample->event))
        dump_call_stack(sample, out);
    dump_chain(sample->callchain, sample->callchain_count, sample->deferred ? 2 : 0, out);
    if (!sample->deferred)
        return;
    dump_address(sample->callchain_count, CONTEXT_USER_DEFERRED, out);
    dump_address(sample->callchain_count + 1, sample->deferred_cookie, out);
    text_append(out, "...... (deferred)\n");
}

static void dump_branches(const struct full_sample *full, struct text *out)
{
    const struct sample *sample = full->sample;
    size_t count = sample->branch_count;
    if (event_has_lbr_call_stack(sample->event)) {
        text_printf(out, "... branch callstack: nr:%zu\n", count + 1);
        for (size_t i = 0; count && i <= count; i++)
            dump_address(i, i ? sample->branches[i - 1].from : sample->branches->to, out);
        return;
    }
    text_printf(out, "... branch stack: nr:%zu\n", count);
    for (size_t i = 0; i < count; i++) {
        const struct branch_entry *branch = &sample->branches[i];
        text_printf(out,
                    "..... %2zu: %016" PRIx64 " -> %016" PRIx64 " %u cycles %c%c%c%c %x %s %s\n", i,
                    branch->from, branch->to, branch_cycles(branch),
                    branch_mispredicted(branch) ? 'M' : ' ', branch_predicted(branch) ? 'P' : ' ',
                    branch_aborted(branch) ? 'A' : ' ', branch_in_tx(branch) ? 'T' : ' ',
                    (unsigned)(branch->flags >> 34), branch_type_name(branch),
                    branch_speculation_name(branch) ?: "");
    }
    if (!sample->branch_counters)
        return;
    struct counter_packing packing = branch_counter_packing(full->input->recording);
    text_printf(out, "... branch stack counters: nr:%zu (counter width: %u max counter nr:%u)\n",
                count, packing.width, packing.count);
    for (size_t i = 0; i < count; i++)
        text_printf(out, "..... %2zu: %016" PRIx64 "\n", i, sample->branch_counters[i]);
}

static void dump_registers(const struct full_sample *full, const char *kind,
                           const struct sample_regs *registers, struct text *out)
{
    if (!registers->abi)
        return;
    text_printf(out, "... %s regs: mask 0x%" PRIx64 " ABI %s\n", kind, registers->mask,
                registers->abi == 1   ? "32-bit"
                : registers->abi == 2 ? "64-bit"
                                      : "unknown");
    const uint64_t *value = registers->values;
    for (uint64_t mask = registers->mask; mask; mask &= mask - 1)
        text_printf(out, ".... %-5s 0x%016" PRIx64 "\n",
                    arch_register_name(full->input->arch, __builtin_ctzll(mask)), *value++);
}

static void dump_user_registers(const struct full_sample *full, struct text *out)
{
    dump_registers(full, "user", &full->sample->user_regs, out);
}

static void dump_interrupt_registers(const struct full_sample *full, struct text *out)
{
    dump_registers(full, "intr", &full->sample->intr_regs, out);
}

static size_t count_read_words(const struct sample_read *read)
{
    return __builtin_popcountll(read->format &
                                (READ_TIME_ENABLED | READ_TIME_RUNNING | READ_GROUP)) +
           (size_t)read->count * (1 + __builtin_popcountll(read->format & (READ_ID | READ_LOST)));
}

/* The offset is that of the dump's size in the record, which the fields before it give. */
static void dump_stack(const struct full_sample *full, struct text *out)
{
    const struct sample *sample = full->sample;
    const struct event_attr *attr = &sample->event->attr;
    size_t words =
        count_read_words(&sample->read) + sample->callchain_count + (sample->deferred ? 2 : 0) +
        (size_t)sample->branch_count * (sample->branch_counters ? 4 : 3) +
        __builtin_popcountll(sample->user_regs.mask) +
        __builtin_popcountll(attr->sample_type &
                             (SAMPLE_CALLCHAIN | SAMPLE_BRANCH_STACK | SAMPLE_REGS_USER)) +
        (attr->sample_type & SAMPLE_BRANCH_STACK &&
         attr->branch_sample_type & BRANCH_SAMPLE_HW_INDEX);
    size_t raw = attr->sample_type & SAMPLE_RAW ? sizeof(uint32_t) + sample->raw_size : 0;
    text_printf(out, "... ustack: size %u, offset %#zx\n", sample->stack_size,
                sample->event->head_size + words * sizeof(uint64_t) + raw);
}

static void dump_weight(const struct full_sample *full, struct text *out)
{
    const struct sample *sample = full->sample;
    text_printf(out, "... weight: %" PRIu64, sample->weight);
    if (event_has(sample->event, SAMPLE_WEIGHT_STRUCT))
        text_printf(out, ",0x%x,0x%x", sample->weight2, sample->weight3);
    text_append_char(out, '\n');
}

static void dump_counters(const struct full_sample *full, struct text *out)
{
    const struct sample_read *read = &full->sample->read;
    text_append(out, "... sample_read:\n");
    if (read->format & READ_TIME_ENABLED)
        text_printf(out, "...... time enabled %016" PRIx64 "\n", read->time_enabled);
    if (read->format & READ_TIME_RUNNING)
        text_printf(out, "...... time running %016" PRIx64 "\n", read->time_running);
    if (read->format & READ_GROUP)
        text_printf(out, ".... group nr %u\n", read->count);
    for (uint32_t i = 0; i < read->count; i++) {
        struct read_value value = sample_read_value(read, i);
        text_printf(out, "..... id %016" PRIx64 ", value %016" PRIx64, value.id, value.value);
        if (read->format & READ_LOST)
            text_printf(out, ", lost %" PRIu64, value.lost);
        text_append_char(out, '\n');
    }
}

#define NUMBER(label, member) .heading = (label), .offset = offsetof(struct sample, member)

/* Each is printed by its function, or else is one number. */
static const struct {
    uint64_t recorded_by;
    void (*dump)(const struct full_sample *full, struct text *out);
    const char *heading;
    size_t offset;
} parts[] = {
    {SAMPLE_CALLCHAIN, dump_callchain},
    {SAMPLE_BRANCH_STACK, dump_branches},
    {SAMPLE_REGS_USER, dump_user_registers},
    {SAMPLE_REGS_INTR, dump_interrupt_registers},
    {SAMPLE_STACK_USER, dump_stack},
    {SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT, dump_weight},
    {SAMPLE_DATA_SRC, NUMBER(" . data_src: 0x", data_src)},
    {SAMPLE_PHYS_ADDR, NUMBER(" .. phys_addr: 0x", phys_addr)},
    {SAMPLE_DATA_PAGE_SIZE, NUMBER(" .. data page size: ", data_page_size)},
    {SAMPLE_CODE_PAGE_SIZE, NUMBER(" .. code page size: ", code_page_size)},
    {SAMPLE_TRANSACTION, NUMBER("... transaction: ", transaction)},
    {SAMPLE_READ, dump_counters},
};

static void dump_part(const struct full_sample *full, size_t index, struct text *out)
{
    if (parts[index].dump) {
        parts[index].dump(full, out);
        return;
    }
    uint64_t value;
    memcpy(&value, (const char *)full->sample + parts[index].offset, sizeof value);
    text_append(out, parts[index].heading);
    if (parts[index].recorded_by & (SAMPLE_DATA_PAGE_SIZE | SAMPLE_CODE_PAGE_SIZE))
        page_size_format(value, out);
    else
        text_append_hex(out, value, 0, ' ');
    text_append_char(out, '\n');
}

void dump_sample(const struct input *input, const struct sample *sample, struct text *out)
{
    struct full_sample full = {
        sample, machine_thread(input->machine, sample->pid, sample->tid, sample->moment), input};
    text_printf(out,
                "PERF_RECORD_SAMPLE(IP, 0x%x): %d/%d: %#" PRIx64 " period: %" PRIu64
                " addr: %#" PRIx64 "\n",
                sample->misc, sample->pid, sample->tid, sample->ip, sample->period, sample->addr);
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
        if (sample->event->attr.sample_type & parts[i].recorded_by)
            dump_part(&full, i, out);
    char comm[COMM_BUFFER_SIZE];
    struct location at =
        thread_locate(&full.thread, sample->cpumode, sample->ip, false, sample->time);
    text_append(out, " ... thread: ");
    text_append_escaped(out, sample_comm(&full, comm));
    text_printf(out, ":%d\n ...... dso: ", sample->tid);
    text_append_escaped(out, at.mapping ? object_long_name(at.mapping->object)
                             : sample->cpumode == CPUMODE_HYPERVISOR ? "[hypervisor]"
                                                                     : "<not found>");
    text_append_char(out, '\n');
}
