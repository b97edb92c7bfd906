/* The text of a sheet's heading, rows and callchains. */
#pragma once

#include "browser/views/report/sheet.h"

void sheet_format_heading(const struct sheet *sheet, struct line *out);
void sheet_format_row(struct sheet *sheet, const struct tree_node *node, uint32_t first_depth,
                      int width, struct line *out);
