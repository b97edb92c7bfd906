/* The arguments of each frame of one sample's stack. */
#pragma once

#include "model/machine/full_sample.h"

struct frame_arguments {
    const struct object *object;
    uint64_t offset;
    unsigned inline_depth; /* as in a profile's frame */
    char *text;            /* `format=CSV, rows=9`; not escaped; empty if it has none */
};

typedef VEC(struct frame_arguments) stack_arguments;

/* Innermost first, of the frames that have debug information. Empty without registers. */
stack_arguments read_stack_arguments(const struct full_sample *sample);
void stack_arguments_deinit(stack_arguments *arguments);
