/* The keys that work in a prompt, a menu or a pager. */
#pragma once

#include "browser/shell/explorer.h"

extern const struct action_table dialog_actions, prompt_actions;

/* Answers the open prompt or menu with TEXT. */
void explorer_answer_dialog(struct explorer *explorer, const char *text);
void dialog_take_mouse(struct explorer *explorer, struct mouse mouse);
