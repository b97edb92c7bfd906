/* Reading /proc, and the clock by which we note what we read there. */
#pragma once

#include "base/text.h"
#include "base/vec.h"

#include <stdbool.h>
#include <sys/types.h>

typedef VEC(pid_t) pid_list;

/* Replaces OUT with the file at that path below /proc. False, with errno set, if it cannot. */
bool proc_read(struct text *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* What follows "NAME:" in the text of a `status` file, or "". */
const char *proc_status_field(const char *status, const char *name);
/* Appends the process's threads. False if it is gone. */
bool proc_list_threads(pid_t pid, pid_list *threads);

uint64_t monotonic_ns(void);
