/* The ways to break a row's memory accesses down, as perf's columns `op`, `cache`, `memory`,
 * `snoop` and `dtlb` do. Each puts an access into exactly one of its classes. */
#pragma once

#include <stdint.h>

enum breakdown { BY_OPERATION, BY_CACHE, BY_MEMORY, BY_SNOOP, BY_TLB, BREAKDOWNS };
enum { MAX_ACCESS_CLASSES = 7 };

/* NULL where BY has fewer classes. */
const char *access_class_name(enum breakdown by, unsigned index);
unsigned access_class_of(enum breakdown by, uint64_t data_source);
