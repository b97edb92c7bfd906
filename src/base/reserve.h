/* Lets a job fail by itself where `ulimit` bounds our memory. While it runs, some memory is held
 * back. When an allocation fails, that is given up and the job is cancelled, so that it has room
 * to reach its next check. */
#pragma once

#include "base/job.h"

/* The tighter of `ulimit -v` and `ulimit -d`; SIZE_MAX without either. */
size_t memory_limit(void);

/* Jobs that run at once, as a query and a chore do, share it and are cancelled together. */
void reserve_hold_for(struct job *job);
/* Returns whether memory ran out meanwhile. */
bool reserve_let_go(struct job *job);
/* For an allocation that failed, before it is tried again. */
void reserve_give_up(void);
