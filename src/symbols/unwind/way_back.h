/* The callers that an indirect call hides. It can only have entered a function whose address is
 * taken, so the ways are followed backwards, from the frame below to such functions. */
#pragma once

#include "symbols/unwind/hidden_callers.h"

struct hidden_callers find_way_back(const struct code_function *below, bool skips_call);

/* Whether find_way_back can have anything to say of a function that has made its frame. */
bool is_tail_called(const struct code_function *function);
