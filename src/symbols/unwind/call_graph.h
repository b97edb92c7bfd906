/* Which function a call or jump reaches, through stubs and the dynamic linker. Any thread may ask.
 */
#pragma once

#include "base/intern.h"
#include "symbols/unwind/function_edges.h"

struct library_list {
    struct object *const *objects;
    size_t count;
    uint64_t hash; /* of the objects; never 0 */
};

/* What the slots and stubs that were met lead to. One thread uses it. Zeroed is empty. */
struct link_memo {
    struct intern_table edges;
    VEC(struct link) links;
};

void link_memo_deinit(struct link_memo *memo);

/* The files that one process has mapped. Listing them is put off until a name has to be sought.
 * Without `list`, names are sought only in the goal's file. */
struct libraries {
    struct library_list (*list)(void *context);
    void *context;
    struct link_memo *memo;
};

struct callee {
    struct code_function function; /* without an object if it cannot be told */
    bool is_chosen; /* by the processor's features, and it is not GOAL: `function` only chooses */
};

/* Where an edge of OBJECT's leads, past any stub. A name that several libraries export is settled
 * only if one of them gives GOAL, which is known to run. */
struct callee call_graph_callee(struct object *object, struct call_edge edge,
                                const struct code_function *goal,
                                const struct libraries *libraries);

/* Whether it is the C library's function that calls `main` through a pointer. */
bool calls_main(const struct code_function *caller);
/* The program's `main`, if CALLER is that function. GOAL is known to run. */
struct code_function call_graph_main(const struct code_function *caller,
                                     const struct code_function *goal,
                                     const struct libraries *libraries);
