/* Takes each key and mouse event to whatever has the focus. */
#pragma once

#include "browser/shell/explorer.h"

void explorer_take_input(void *context, const struct input_event *input);
enum chore_verdict explorer_judge_key(void *context, uint32_t key);
void explorer_quit(struct view *view, int value);
void explorer_move(struct view *view, int movement);
