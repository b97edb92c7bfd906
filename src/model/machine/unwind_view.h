/* A sample as the unwinder sees it. */
#pragma once

#include "model/machine/full_sample.h"
#include "symbols/unwind/unwind.h"

/* It points at FULL. */
struct unwind_sample unwind_view_of(const struct full_sample *full);
