/* The text of `report --tasks` and `--mmaps`: the recorded threads as a family tree. */
#pragma once

#include "model/machine/input.h"

#include <stdio.h>

void print_tasks(FILE *out, const struct input *input, bool mappings);
