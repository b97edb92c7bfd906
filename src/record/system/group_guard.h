/* A small process that ends a process group once we let go of it, or end in any way at all. */
#pragma once

#include "base/error.h"

#include <sys/types.h>

/* Zeroed guards nothing. */
struct group_guard {
    pid_t group, pid;
    int lifeline;
};

bool group_guard_init(struct group_guard *guard, pid_t group, struct error *error);
/* Call it often: once the group is empty, its number may become another's. */
void group_guard_tend(struct group_guard *guard);
/* The group gets SIGTERM, and two seconds later SIGKILL. Returns at once. */
void group_guard_let_go(struct group_guard *guard);
/* After that: waits until the group has ended. Our own children in it must have been reaped. */
void group_guard_deinit(struct group_guard *guard);
