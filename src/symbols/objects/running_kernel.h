/* The image and the modules of the kernel that this machine runs. */
#pragma once

#include "base/text.h"

/* Appends a line for each: its build id, where it starts and ends, and its name. The kernel shows
 * the addresses as 0 to a user who may not know them. */
void running_kernel_list_maps(struct text *out);
