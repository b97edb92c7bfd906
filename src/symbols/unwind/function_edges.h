/* The calls and jumps that leave a function, and a file's store of those that have been read. */
#pragma once

#include "base/vec.h"
#include "symbols/unwind/code_functions.h"

/* Functions of up to this size are always decoded. */
enum { LARGEST_WRAPPER = 64 };

struct call_edge {
    uint64_t site;   /* the offset after the instruction */
    uint64_t target; /* an offset, or a slot's ELF address */
    bool is_call;    /* or else a jump out of the function */
    bool by_slot;
    bool is_one_of_table;           /* the instruction has an edge for each function in it */
    bool is_link;                   /* through a slot, or known to go to a stub */
    struct code_function at_target; /* if it has been looked up */
};

struct function_edges {
    struct code_function function;
    VEC(struct call_edge) edges;
    bool calls_unknown;
    uint64_t only_unknown_call; /* its site, if there is exactly one */
    bool jumps_indirectly;      /* where the code does not show that it stays within */
    bool surely_leaves;         /* such a jump follows the end of its frame */
    bool is_cut;                /* not all of its code could be read */
    /* Private. */
    uint8_t reading;
    struct function_edges *next;
};

/* Its chains only grow at their heads, so reading takes no lock. */
struct edge_store {
    _Atomic(struct function_edges *) *chains;
    size_t chain_count;
    bool main_sought;
    const struct symbol *main;
};

/* Read on first use, for any thread. They last as long as the object. With
 * UNTIL_UNKNOWN_CALL, reading stops at an indirect call. */
const struct function_edges *function_edges_of(const struct code_function *function,
                                               bool until_unknown_call);
/* The same without the calls, which is quicker. */
const struct function_edges *tail_calls_of(const struct code_function *function);
/* The tail calls that may follow once FUNCTION is entered, as far as links; and those that may
 * follow each of its calls, under that call's site. Large functions are only skimmed, so a few may
 * be false. An edge without a target stands for more than could be listed. */
const struct function_edges *jumps_onward_of(const struct code_function *function);
const struct function_edges *jumps_after_calls_of(const struct code_function *function);

struct edge_span {
    const struct call_edge *items;
    size_t count;
};

/* Those of the instruction that ends at SITE. */
struct edge_span edges_at(const struct function_edges *node, uint64_t site);
/* The same for an indirect call or jump that is one of constant_calls.h. */
struct edge_span constant_edges_at(const struct code_function *function, uint64_t site,
                                   bool with_tables);
/* As call_site_before, which knows no registers, for a return address in FUNCTION. */
struct call_site call_site_in(const struct code_function *function, uint64_t offset);

/* The name that a stub stands for, up to an @; or NULL. */
const char *stub_name(const struct code_function *function);
/* Whether it may leave by a jump that is none of its edges. This can load DWARF. */
bool may_jump_anywhere(const struct function_edges *node);
/* The function `main` of a program, if it can be found. */
struct code_function main_function_of(struct object *object);
void edge_store_init(struct edge_store *store, size_t file_size);
void edge_store_deinit(struct edge_store *store);
