/* The fields that `script` can print of a sample: one table, and the meaning of -F. */
#pragma once

#include "base/text.h"
#include "perfdata/recording.h"

/* In the order that they are printed in. */
enum field {
    FIELD_COMM,
    FIELD_PID,
    FIELD_TID,
    FIELD_CPU,
    FIELD_MISC,
    FIELD_TOD,
    FIELD_TIME,
    FIELD_PERIOD,
    FIELD_EVENT,
    FIELD_FLAGS,
    FIELD_CALLINDENT,
    FIELD_TRACE,
    FIELD_SYNTH,
    FIELD_ADDR,
    FIELD_DATA_SRC,
    FIELD_WEIGHT,
    FIELD_INS_LAT,
    FIELD_RETIRE_LAT,
    FIELD_CGROUP,
    FIELD_IP,
    FIELD_SYM,
    FIELD_SYMOFF,
    FIELD_DSO,
    FIELD_DSOFF,
    FIELD_SRCLINE,
    FIELD_IREGS,
    FIELD_UREGS,
    FIELD_BRSTACK,
    FIELD_BRSTACKSYM,
    FIELD_BRSTACKOFF,
    FIELD_BPF_OUTPUT,
    FIELD_INSNLEN,
    FIELD_INSN,
    FIELD_DISASM,
    FIELD_BRSTACKINSN,
    FIELD_BRSTACKINSNLEN,
    FIELD_BRSTACKDISASM,
    FIELD_BRCNTR,
    FIELD_PHYS_ADDR,
    FIELD_DATA_PAGE_SIZE,
    FIELD_CODE_PAGE_SIZE,
    FIELD_IPC,
    FIELD_SRCCODE,
    FIELD_METRIC,
    FIELD_COUNT
};

typedef uint64_t field_set;

#define FIELD_BIT(field) ((field_set)1 << (field))
#define FIELD(name) FIELD_BIT(FIELD_##name)

struct sample_line;

struct field_spec {
    const char *name;
    const char *help;
    /* NULL for a field that only changes how others look. */
    void (*append)(const struct sample_line *line);
    uint64_t recorded_by;    /* SAMPLE_ bits, of which an event must have one; or 0 */
    const char *record_flag; /* the flag of `perf record` that adds them */
};

extern const struct field_spec field_specs[FIELD_COUNT];

/* The kinds of event that have their own default fields. */
enum event_kind {
    KIND_HARDWARE,
    KIND_SOFTWARE,
    KIND_TRACEPOINT,
    KIND_RAW,
    KIND_BREAKPOINT,
    KIND_SYNTHETIC,
    KIND_OTHER,
    KIND_COUNT
};

/* What the -F flags have said so far. Zeroed is perf's defaults. */
struct field_choice {
    struct kind_choice {
        bool replaced; /* the defaults are gone */
        field_set added, removed;
    } kinds[KIND_COUNT];
};

/* Applies one -F: `comm,tid`, `+pid,-cpu` or `trace:time,trace`. */
bool field_choice_apply(struct field_choice *choice, const char *list, struct error *error);
/* Fails if a field was asked for that none of the events it was meant for has recorded. */
bool field_choice_check(const struct field_choice *choice, const struct recording *recording,
                        struct error *error);
/* The fields to print for EVENT. WITH_STACK says that its callchains are to be shown. */
field_set field_choice_for(const struct field_choice *choice, const struct event *event,
                           bool with_stack);

/* Whether the field can say anything about the event's samples. */
bool event_has_field(const struct event *event, enum field field);
