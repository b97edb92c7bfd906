/* Our probes in the kernel's list, which all users of the machine share. Their group is named after
 * a byte of that list's file that we keep locked. The lock ends with its owner, in any container,
 * so whoever can take it may remove what was left behind. There is one set at a time. */
#pragma once

#include "base/error.h"
#include "record/spans/span_places.h"

enum { MOST_SPANS = 64 };

/* Removes the probes of runs that were killed, if there are any and we may. */
void probes_sweep(void);

/* False if this user or kernel cannot add probes. */
bool probes_open(const char *tracefs);
/* Adds the two events of perfdata/span_probe.h, and appends their names as perf's -e takes them. */
bool probes_add(const struct span_places *places, struct text *events, struct error *error);
/* Removes them all, once perf has ended. It also happens if a signal ends us. */
void probes_close(void);
