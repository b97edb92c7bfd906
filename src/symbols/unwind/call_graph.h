/* Which functions a function calls and jumps to, by its machine code and through the dynamic
 * linker. Each function is read once. One thread uses a graph. Zeroed is empty. */
#pragma once

#include "base/intern.h"
#include "symbols/unwind/code_functions.h"

struct call_edge {
    uint64_t site;   /* the offset after the instruction */
    uint64_t target; /* an offset, or a slot's ELF address */
    bool is_call;    /* or else a jump out of the function */
    bool by_slot;
};

struct call_node_edges {
    struct code_function function;
    uint32_t first_edge, edge_count;
    bool calls_unknown, jumps_unknown;
};

struct call_graph {
    struct intern_table keys;
    VEC(struct call_node_edges) nodes;
    VEC(struct call_edge) edges;
    struct intern_table programs;
    VEC(struct code_function) mains; /* by program */
};

/* The files that one process has mapped. Listing them is put off until a name has to be sought. */
struct libraries {
    struct object *const *(*list)(void *context, size_t *count);
    void *context;
};

/* The node's index. Adding a node moves the nodes and the edges. */
uint32_t call_graph_node(struct call_graph *graph, const struct code_function *function);
void call_graph_deinit(struct call_graph *graph);

struct callee {
    struct code_function function; /* without an object if it cannot be told */
    bool is_chosen; /* by the processor's features, and it is not GOAL: `function` only chooses */
};

/* Where an edge of OBJECT's leads, past any stub. A name that several libraries export is settled
 * only if one of them gives GOAL, which is known to run. */
struct callee call_graph_callee(struct call_graph *graph, struct object *object,
                                struct call_edge edge, const struct code_function *goal,
                                const struct libraries *libraries);

/* The program's `main`, if CALLER is the C library's function that calls it through a pointer. */
struct code_function call_graph_main(struct call_graph *graph, const struct code_function *caller,
                                     const struct libraries *libraries);
