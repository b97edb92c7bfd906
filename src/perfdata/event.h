/* An event: one thing that was counted or sampled, with the attributes that it was opened with. */
#pragma once

#include "perfdata/format.h"

#include <stdbool.h>
#include <stddef.h>

/* The kernel's perf_event_attr, field for field, in host order. What an older perf did not write
 * is zero. */
struct event_attr {
    uint32_t type, size;
    uint64_t config;
    uint64_t sample_period; /* the frequency under ATTR_FREQ */
    uint64_t sample_type, read_format;
    uint64_t flags; /* by enum attr_flag, on any host */
    uint32_t wakeup_events, bp_type;
    uint64_t config1, config2;
    uint64_t branch_sample_type, sample_regs_user;
    uint32_t sample_stack_user;
    int32_t clockid;
    uint64_t sample_regs_intr;
    uint32_t aux_watermark;
    uint16_t sample_max_stack, reserved;
    uint32_t aux_sample_size, aux_action;
    uint64_t sig_data, config3, config4;
};

struct event {
    uint32_t index; /* in the recording's list */
    const char *name;
    struct event_attr attr;
    const void *native_attr; /* as this host's C would lay it out, for plugins */
    size_t native_attr_size; /* at least sizeof attr */
    const uint64_t *ids;
    size_t id_count;

    const struct event *leader; /* itself, if it leads or stands alone */
    uint32_t member_count;      /* of a leader: itself and the events right after it; else 0 */
    const char *group_name;     /* NULL unless it leads a named group */

    const char *unit; /* "" if none */
    double scale;
    const uint16_t *cpus; /* where it counted, if the recording says */
    uint32_t cpu_count;
    bool synthesized; /* by recording_add_event */
    /* Of `perf record --off-cpu`: a period is a wait, in nanoseconds, that ended at the sample's
     * time. A sample of time 0 is a total of many waits. */
    bool is_off_cpu;
    bool has_branch_counters; /* any event of its group asked for them */
    uint64_t fields;          /* SAMPLE_ bits: the attr's, and those that lie in the raw data */

    uint8_t head_size;      /* of a sample, up to its first field of varying size */
    uint8_t time_offset;    /* of the time in its samples, or 0 */
    uint8_t sample_id_size; /* of the fields that end its other records */

    /* Its records, by type; and what its LOST_SAMPLES records add up to. */
    uint64_t record_counts[RECORD_CALLCHAIN_DEFERRED + 1];
    uint64_t lost_samples, dropped_samples;
};

static inline bool event_flag(const struct event *event, enum attr_flag flag)
{
    return event->attr.flags >> flag & 1;
}

static inline unsigned event_precise_ip(const struct event *event)
{
    return event->attr.flags >> ATTR_PRECISE_IP & 3;
}

/* Whether its samples have any of FIELDS, which are SAMPLE_ bits. */
static inline bool event_has(const struct event *event, uint64_t fields)
{
    return event->fields & fields;
}

static inline bool event_has_lbr_call_stack(const struct event *event)
{
    return event_has(event, SAMPLE_BRANCH_STACK) &&
           event->attr.branch_sample_type & BRANCH_SAMPLE_CALL_STACK;
}

/* Its periods are nanoseconds. */
static inline bool event_is_clock(const struct event *event)
{
    return event->attr.type == EVENT_TYPE_SOFTWARE && event->attr.config <= SOFTWARE_TASK_CLOCK;
}

/* It exists only to carry sideband records. */
static inline bool event_is_dummy(const struct event *event)
{
    return event->attr.type == EVENT_TYPE_SOFTWARE && event->attr.config == SOFTWARE_DUMMY;
}

static inline bool event_is_bpf_output(const struct event *event)
{
    return event->attr.type == EVENT_TYPE_SOFTWARE && event->attr.config == SOFTWARE_BPF_OUTPUT;
}
