/* Drives a session on a thread of its own, as the recorder of a feed: perf writes to a pipe, and
 * what it and its command print is kept. They have no terminal, and end when we do. */
#pragma once

#include "perfdata/history/feed.h"
#include "record/system/request.h"

/* REQUEST must outlive it. */
struct recorder *background_start(const struct record_request *request, struct error *error);
/* Ends perf and its command, and waits for that. Its feed must be gone. */
void background_stop(struct recorder *recorder);
