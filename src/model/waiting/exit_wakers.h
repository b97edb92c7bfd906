/* A thread's events are closed before its exit wakes anyone, so that wake-up is never recorded. It
 * is inferred here, from what the sleeper waited in and how soon it ran. */
#pragma once

#include "model/waiting/tracked.h"

/* LIFE is being switched in with no wake-up. Ends its wait at an exit, if one explains that. */
void blame_an_exit(struct tracker *tracker, uint32_t life);
