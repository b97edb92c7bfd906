/* Where a sampled memory access was served: the bits of PERF_SAMPLE_DATA_SRC, and perf's words for
 * them. The layout is declared here because the host's kernel headers may be older than the
 * recording's. */
#pragma once

#include "base/text.h"
#include "perfdata/sample.h"

#include <stdbool.h>

/* The value of a sample that says nothing about memory. */
#define DATA_SOURCE_NONE 0x1e05080021ULL

/* Masks and numbers are those of the PERF_MEM_* constants, unshifted. */
struct data_source {
    unsigned operation, level, snoop, lock, tlb, level_number;
    bool remote;
    unsigned snoop_extended, blocked, hops;
};

/* DATA_SOURCE_NONE if it was not recorded. */
uint64_t sample_data_source(const struct sample *sample);
struct data_source data_source_decode(uint64_t value);

/* Each appends one part, such as "LOAD", "L1 hit", "HitM", "L1 or L2 hit", "No" or " Data". */
void data_source_operation(uint64_t value, struct text *out);
void data_source_level(uint64_t value, struct text *out);
void data_source_snoop(uint64_t value, struct text *out);
void data_source_tlb(uint64_t value, struct text *out);
void data_source_locked(uint64_t value, struct text *out);
void data_source_blocked(uint64_t value, struct text *out);

/* All the parts: "|OP LOAD|LVL L1 hit|SNP None|...". */
void data_source_describe(uint64_t value, struct text *out);
