/* The ordered cursor's other source: a pipe, read as it arrives. Only ordered.c includes this. */
#pragma once

#include "perfdata/ordered.h"

struct live;

/* Reads the start of the pipe into RECORDING. True with *LIVE left NULL if the input cannot be
 * streamed; it is then ready for recording_open. */
bool live_create(struct recording *recording, struct live **live, struct error *error);
enum ordered_step live_next(struct live *live, struct ordered_item *item, struct error *error);
void live_destroy(struct live *live);
