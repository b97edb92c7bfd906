/* Every sampled place of a selection, gathered into the functions that can be annotated. It is
 * made in one pass, so that listing all functions does not cost one pass for each. */
#pragma once

#include "annotate/function_code.h"
#include "model/stacks/frame_costs.h"

struct hot_place {
    struct code_place place;
    uint32_t code; /* equal for objects that share their code */
    function_id function;
    uint32_t series;
    struct cost self;
    bool is_unplaced; /* of one of its calls: `place` only names the function */
};

struct hot_function {
    struct code_place place; /* its hottest */
    function_id function;
    const struct hot_place *places;
    size_t place_count;
    struct cost self; /* of the first series */
};

struct hot_places {
    VEC(struct hot_place) places;
    VEC(struct hot_function) functions; /* the hottest first */
};

void hot_places_init(struct hot_places *hot, const struct selection *selection,
                     const struct series *series, size_t series_count);
/* Only the functions called NAME, which may also be an address as the report shows it. They need
 * not have any Self cost, as long as they are on some stack. For an inlined function, once those
 * are loaded, the result is its places in each host. */
void hot_places_init_named(struct hot_places *hot, const struct selection *selection,
                           const struct series *series, size_t series_count, const char *name);
void hot_places_deinit(struct hot_places *hot);

/* Where FUNCTION has most of its cost in SERIES, which settles the binary if inputs differ, the
 * version if a JIT made several, and the host if it is inlined. Its start if it has no cost. */
struct code_place function_place(const struct selection *selection, struct series series,
                                 function_id function);

/* Whether an offset means the same instruction in both, as for one binary in two inputs. */
bool objects_share_code(const struct object *a, const struct object *b);
