/* A sample's stack dump in a history. The sample is loaded with each refresh, but unwound once:
 * what came of that stays with the dump as a memo, and its bytes are not read again. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct dump;

struct dump_memo {
    uint64_t size;
    uint64_t words[];
};

/* Copies SIZE bytes, unless a dump nearby has the same memo. Safe in any thread. */
void dump_remember(struct dump *dump, const void *bytes, size_t size);
