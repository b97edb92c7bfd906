/* The help screen and the `:` prompt, both made from the action tables. */
#pragma once

#include "browser/shell/explorer.h"

void show_help(struct view *view, int value);
void show_command_prompt(struct view *view, int value);
