/* What this user may record with this kernel. It is found by trying, since that depends on
 * capabilities, sysctls, seccomp filters and the permissions of tracefs. */
#pragma once

#include "base/error.h"

#include <linux/perf_event.h>
#include <stdint.h>
#include <sys/types.h>

struct abilities {
    bool kernel;             /* its samples and stacks */
    bool build_ids_in_mmaps; /* since Linux 5.12 */
    uint64_t lockable_bytes; /* for buffers, beyond perf's own allowance */
    /* Only if tracing was asked about. */
    const char *tracefs; /* NULL if it cannot be read */
    bool scheduler, system_calls;
    bool compression; /* perf has zstd */
};

struct abilities abilities_find(bool with_tracing);
/* False, saying how to mend that, if nothing at all may be recorded. */
bool abilities_check_any(struct error *error);

/* perf_event_open, for a descriptor that no program inherits. */
int open_perf_event(struct perf_event_attr *attr, pid_t tid, int cpu);
