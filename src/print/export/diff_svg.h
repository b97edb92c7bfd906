/* A diff's flame graph. Each stack is as wide as on the side where it costs more, so that what is
 * gone shows beside what is new, and a box's colour is its verdict. */
#pragma once

#include "print/export/export_diff.h"

void write_diff_svg(const struct diff_export *request);
