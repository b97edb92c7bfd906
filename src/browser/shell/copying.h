/* Puts the command that shows the view again on the clipboard. */
#pragma once

#include "browser/shell/explorer.h"

void copy_command(struct view *view, int value);
