/* The cost of a selection by the type of the data that it touched, down to each instruction and its
 * callers. */
#pragma once

#include "model/filter/selection.h"
#include "model/memory/sampled_accesses.h"

enum { SITE_CALLERS = 3 };

struct access_cost {
    struct cost all;
    uint64_t read, written; /* periods; an instruction may do both */
};

struct caller_cost {
    function_id functions[SITE_CALLERS]; /* innermost first; NO_ID past the stack's end */
    struct cost cost;
};

struct access_site {
    frame_id frame;
    const struct data_access *access; /* NULL if unknown */
    struct cost cost;
    VEC(struct caller_cost) callers; /* the costliest first */
    /* For a caller that wants them: where in its function and in the source it lies. */
    uint64_t distance;
    const char *file;
    unsigned line;
};

struct type_cost {
    const char *name;
    const struct data_type *type; /* NULL for (unknown) and its like */
    const struct object *object;  /* of its costliest site; may be NULL */
    struct access_cost cost;
    VEC(struct access_site) sites; /* the costliest first */
};

struct type_costs {
    VEC(struct type_cost) types; /* the costliest first */
    struct cost all, unknown;
};

/* False if cancelled. It must be deinitialised even so. */
bool type_costs_init(struct type_costs *costs, const struct selection *selection,
                     struct series series, struct job *job);
void type_costs_deinit(struct type_costs *costs);

static inline bool site_is_within(const struct access_site *site, uint64_t start, uint64_t end)
{
    uint64_t offset =
        site->access && site->access->kind == DATA_TYPED ? site->access->place.offset : 0;
    return offset >= start && offset < end;
}

/* Of the accesses that begin at an offset from START to just before END. */
struct access_cost type_cost_within(const struct type_cost *type, uint64_t start, uint64_t end);
