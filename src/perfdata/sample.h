/* A sample, with every field in host order. Its pointers lead into the reader that gave it, and
 * last until that reader's next call. A field that the event does not record is zero, except as
 * noted. */
#pragma once

#include "perfdata/event.h"
#include "perfdata/moment.h"

/* A record as it lies in the file, with its header decoded. */
struct record {
    uint32_t type;
    uint16_t misc, size;
    const uint8_t *bytes; /* SIZE of them, header included, in the file's byte order */
    uint64_t locator;
};

struct branch_entry {
    uint64_t from, to;
    uint64_t flags; /* for the accessors below */
};

#define BRANCH_FIELD(name, shift, bits)                                                            \
    static inline unsigned branch_##name(const struct branch_entry *entry)                         \
    {                                                                                              \
        return entry->flags >> (shift) & ((1U << (bits)) - 1);                                     \
    }
BRANCH_FIELD(mispredicted, 0, 1)
BRANCH_FIELD(predicted, 1, 1)
BRANCH_FIELD(in_tx, 2, 1)
BRANCH_FIELD(aborted, 3, 1)
BRANCH_FIELD(cycles, 4, 16)
BRANCH_FIELD(type, 20, 4)
BRANCH_FIELD(speculation, 24, 2)
BRANCH_FIELD(new_type, 26, 4)
BRANCH_FIELD(privilege, 30, 3)
BRANCH_FIELD(not_taken, 33, 1)
#undef BRANCH_FIELD

struct sample_regs {
    uint64_t abi, mask;     /* both zero if there are none */
    const uint64_t *values; /* one for each bit of MASK */
};

/* The register with perf's NUMBER, if it was recorded. */
static inline bool sample_reg(const struct sample_regs *regs, unsigned number, uint64_t *value)
{
    if (number >= 64 || !(regs->mask >> number & 1))
        return false;
    *value = regs->values[__builtin_popcountll(regs->mask & ((1ULL << number) - 1))];
    return true;
}

/* The counters of SAMPLE_READ. */
struct sample_read {
    uint64_t time_enabled, time_running;
    uint64_t format; /* READ_ bits */
    const uint64_t *words;
    uint32_t count; /* for sample_read_value */
};

struct read_value {
    uint64_t value, id, lost;
};

struct read_value sample_read_value(const struct sample_read *read, uint32_t index);

enum { SAMPLE_MAX_INSN = 16 };

struct sample {
    const struct event *event;
    struct moment moment;
    uint64_t ip, time, addr;
    uint64_t period;       /* the attr's, if not recorded */
    uint64_t id;           /* all ones if not recorded */
    uint64_t stream_id;    /* likewise */
    int32_t pid, tid, cpu; /* -1 if not recorded */
    uint16_t misc;
    uint8_t cpumode;
    bool deferred; /* the user callchain follows in a record with DEFERRED_COOKIE */
    uint64_t deferred_cookie;

    /* With its CONTEXT_ entries. A deferred one stops before CONTEXT_USER_DEFERRED. */
    const uint64_t *callchain;
    const struct branch_entry *branches; /* the newest first */
    const uint8_t *raw;                  /* in the file's byte order */
    uint32_t callchain_count, branch_count, raw_size;
    uint64_t branch_hw_index;
    const uint64_t *branch_counters; /* one for each branch, or NULL */
    struct sample_read read;

    struct sample_regs user_regs, intr_regs;
    const uint8_t *stack;                 /* in the file's byte order */
    uint32_t stack_size, stack_requested; /* what the kernel filled, and what it had room for */

    /* In a live recording, a memo stands for the stack, or else DUMP may take one. */
    struct dump *dump;
    const struct dump_memo *memo;

    uint64_t weight;
    uint16_t weight2, weight3; /* instruction latency; pipeline stage or retirement latency */
    uint32_t aux_size;
    const uint8_t *aux;
    uint64_t data_src, transaction, phys_addr, cgroup, data_page_size, code_page_size;

    /* Only synthesised samples have these. */
    uint32_t flags; /* IP_FLAG_ bits */
    uint8_t insn_length;
    uint8_t insn[SAMPLE_MAX_INSN];
    uint32_t call_depth; /* of its thread, once the branch is taken */
    uint64_t insn_count, cycle_count;
};

struct recording;

/* Room for a record that must be swapped or aligned before it can be pointed into. */
struct record_scratch {
    uint64_t words[RECORD_MAX_SIZE / sizeof(uint64_t)];
};

/* False if the record is of no known event, or shorter than its fields. */
bool sample_parse(const struct recording *recording, const struct record *record,
                  struct record_scratch *scratch, struct sample *sample);
