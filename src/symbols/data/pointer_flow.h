/* What one instruction does to what is known of a function's registers and of the words that it
 * has put aside in its frame. Instructions are given by their index. */
#pragma once

#include "symbols/data/tracked_value.h"
#include "symbols/data/type_place.h"
#include "symbols/data/variable_facts.h"

enum { MOST_SPILLS = 24 };

struct spill {
    int64_t offset; /* from the CFA */
    struct tracked_value value;
};

struct flow_state {
    struct tracked_value registers[DATA_REGISTERS];
    size_t spill_count;
    struct spill spills[MOST_SPILLS];
};

struct pointer_flow {
    struct object *object;
    struct debug_data *data;                   /* or NULL */
    const struct function_variables *function; /* or NULL */
    uint64_t entry;
    bool has_fixed_addresses; /* so a constant may be a variable's address */
    struct decoded_function code;
    struct variable_facts facts;
    struct call_outcome *outcomes; /* by instruction */
};

/* For the function at OFFSET. */
void pointer_flow_init(struct pointer_flow *flow, struct object *object, uint64_t offset);
void pointer_flow_deinit(struct pointer_flow *flow);

/* Only what the unwind rules tell. */
void flow_state_init(const struct pointer_flow *flow, struct flow_state *state, size_t index);
/* False if STATE covered OTHER already. */
bool flow_state_join(const struct pointer_flow *flow, struct flow_state *state,
                     const struct flow_state *other);

/* Adds what the variables tell just before the instruction. */
void flow_learn(const struct pointer_flow *flow, struct flow_state *state, size_t index);
/* Where its memory operand falls. */
bool flow_find_place(const struct pointer_flow *flow, const struct flow_state *state, size_t index,
                     struct type_place *place);
/* Runs it. False if the next one in memory does not follow. */
bool flow_apply(struct pointer_flow *flow, struct flow_state *state, size_t index);
