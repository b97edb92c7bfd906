/* Sort keys that come from a recording's tracepoints: `trace`, and the names of their fields. */
#pragma once

#include "model/keys/sort_key.h"

/* The inputs must outlive it, and it must outlive the queries that use its keys. Formats are read
 * when a key is first asked for. One thread at a time may ask. */
struct trace_keys *trace_keys_create(struct input *const *inputs, size_t count);
void trace_keys_destroy(struct trace_keys *keys);

/* The key for `trace`, `FIELD`, `EVENT.FIELD` or `SYSTEM:EVENT.FIELD`, each also with `/raw` for
 * the bare number; or NULL. Its needs are NEEDS_RECORD. */
const struct sort_key *trace_keys_find(struct trace_keys *keys, const char *name);
/* Whether every event is a tracepoint, so that perf would sort by `trace`. */
bool trace_keys_are_default(const struct trace_keys *keys);
