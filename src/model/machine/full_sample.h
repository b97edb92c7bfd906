/* A sample with what is needed to make sense of its addresses. */
#pragma once

#include "model/machine/input.h"

struct full_sample {
    const struct sample *sample; /* with the profile's event and period, where a group was read */
    struct thread_state thread;
    const struct input *input;
};
