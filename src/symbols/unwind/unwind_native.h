/* One step by libunwind, which runs any DWARF expression but knows only the host's architecture
 * and .eh_frame. One thread uses one of these. */
#pragma once

#include "symbols/unwind/unwind_frame.h"
#include "symbols/unwind/unwind_tables.h"

struct native_unwinder;

bool native_unwinder_handles(const struct arch *arch);
struct native_unwinder *native_unwinder_create(void);
void native_unwinder_destroy(struct native_unwinder *native);

/* OFFSET is that of the frame's program counter in the file of TABLES. STEP_TOO_HARD if libunwind
 * has nothing to go on. */
enum unwind_step native_unwinder_step(struct native_unwinder *native, struct unwind_frame *frame,
                                      const struct unwind_tables *tables, uint64_t offset);
