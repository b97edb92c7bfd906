/* The number that libtraceevent will make of a format's expression, so that a length or a width can
 * be judged before the library acts on it. */
#pragma once

#include <stdint.h>

struct tep_event;
struct tep_print_arg;
struct tep_record;

/* Too large to pass as any length. */
#define UNKNOWN_NUMBER UINT64_MAX

/* UNKNOWN_NUMBER if it is negative or above INT32_MAX on the way, or if versions of the library may
 * differ on it. The expression must be whole, and of bounded depth. */
uint64_t trace_number(const struct tep_event *format, const struct tep_print_arg *arg,
                      const struct tep_record *record);
