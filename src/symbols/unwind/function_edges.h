/* The calls and jumps that leave a function, and a file's store of those that have been read. */
#pragma once

#include "base/intern.h"
#include "base/vec.h"
#include "symbols/unwind/code_functions.h"

struct call_edge {
    uint64_t site;   /* the offset after the instruction */
    uint64_t target; /* an offset, or a slot's ELF address */
    bool is_call;    /* or else a jump out of the function */
    bool by_slot;
    struct code_function at_target; /* if it has been looked up */
};

struct function_edges {
    struct code_function function;
    VEC(struct call_edge) edges;
    bool calls_unknown;
    bool jumps_indirectly; /* where the code does not show that it stays within */
    bool is_cut;           /* not all of its code could be read */
};

/* Zeroed is empty. */
struct edge_store {
    struct intern_table bounds;
    VEC(struct function_edges *) functions;
    bool main_sought;
    const struct symbol *main;
};

/* Read on first use, for any thread. They last as long as the object. With
 * UNTIL_UNKNOWN_CALL, reading stops at an indirect call. */
const struct function_edges *function_edges_of(const struct code_function *function,
                                               bool until_unknown_call);
/* Whether it may leave by a jump that is none of its edges. This can load DWARF. */
bool may_jump_anywhere(const struct function_edges *node);
/* The function called `main`, if the object has one. */
struct code_function main_function_of(struct object *object);
void edge_store_deinit(struct edge_store *store);
