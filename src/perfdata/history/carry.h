/* What must be known of the records before some time to make sense of those after it: the names
 * and mappings of the processes that live on, and each thread's last switch. Zeroed is empty. */
#pragma once

#include "perfdata/history/segment.h"

typedef VEC(struct segment *) segment_list;

struct carry {
    VEC(struct carried_record) records;
    uint64_t records_taken;
    size_t count_when_pruned;
    struct intern_table tids;
    VEC(struct carried_thread) threads; /* by the ids of those */
};

/* Whether records of this type change names or mappings. */
bool record_type_is_lasting(uint32_t type);
/* Whether the event's samples hold the stacks of waits, which the records of switches time. */
bool event_marks_waits(const struct event *event);

/* These take records in any order, and pass over those that do not matter. */
void carry_take_sideband(struct carry *carry, const struct record *record,
                         const struct sideband *parsed, bool swapped);
void carry_take_switch_sample(struct carry *carry, const struct record *record,
                              const struct sample *sample, struct segment *segment);
/* After each run of records, once it has taken all up to the time SETTLED: drops what nothing later
 * needs, and lets go of the segments. */
void carry_settle(struct carry *carry, uint64_t settled);

/* Appends the records. Names and mappings have time 0, as when perf attaches, and the switches
 * have SINCE. HELD gains the segments that their tickets name. */
void carry_write(const struct carry *carry, uint64_t since, bool swapped, struct text *out,
                 segment_list *held);
void carry_deinit(struct carry *carry);
