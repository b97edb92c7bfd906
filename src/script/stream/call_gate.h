/* --graph-function: lets a thread's samples through from a call of one of some functions until that
 * call has returned. Zeroed, it has seen no sample. */
#pragma once

#include "model/machine/full_sample.h"

struct call_gate {
    struct intern_table threads;
    VEC(uint32_t) depths; /* by thread: that of the call it is in, or NO_ID */
};

/* FUNCTIONS are separated by commas. */
bool call_gate_passes(struct call_gate *gate, const char *functions,
                      const struct full_sample *full);
void call_gate_deinit(struct call_gate *gate);
