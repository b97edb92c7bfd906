/* Prints the view, or the pager over it, to a text file. */
#pragma once

#include "browser/shell/explorer.h"

void print_view(struct view *view, int value);
