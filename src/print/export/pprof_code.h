/* The code in a pprof profile: its mappings, functions and locations. A location is an address with
 * all the functions that are inlined there. */
#pragma once

#include "print/export/export_stacks.h"
#include "print/export/pprof_writer.h"

struct pprof_step {
    uint32_t location; /* an id; 0 for none */
    uint32_t caller;   /* the node where the stack goes on, or NO_ID */
};

/* STACKS is by address and has roots, which become frames only if the selection asks for roots.
 * Returns each node's step, for the caller to free. */
struct pprof_step *pprof_write_code(struct pprof_writer *writer, const struct stack_export *stacks);
