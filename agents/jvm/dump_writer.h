/* Writes jit-PID.dump, with the records of src/symbols/jit/jitdump_format.h. Each is written whole
 * as it ends, so a JVM that is killed loses none. One thread at a time. */
#pragma once

#include "symbols/jit/jitdump_format.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Also maps the file, which is how a recording comes to know of it. */
bool dump_open(void);

void dump_begin(enum jitdump_record type);
void dump_u32(uint32_t value);
void dump_u64(uint64_t value);
void dump_bytes(const void *bytes, size_t size);
/* Without its NUL. */
void dump_text(const char *text);
void dump_end(void);
