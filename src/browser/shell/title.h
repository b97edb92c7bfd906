/* The line under the tabs: what is counted, under which filters, and how far to trust it. */
#pragma once

#include "browser/shell/explorer.h"

void explorer_draw_title(struct explorer *explorer, struct canvas *canvas);
/* It says less where WIDTH is small, but may exceed it. */
void line_add_summary(struct line *line, const struct explorer *explorer, int width);
void line_add_breadcrumbs(struct line *line, const struct explorer *explorer, int width);
