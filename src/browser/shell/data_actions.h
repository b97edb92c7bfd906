/* The keys that ask which data is slow: a function's variables, and a row's value or type. */
#pragma once

#include "browser/kit/view.h"

void show_variables(struct view *view, int value);
bool offers_variables(struct view *view);
void zoom_to_value(struct view *view, int value);
bool is_on_value(struct view *view);
bool is_on_type(struct view *view);
void show_types(struct view *view, int value);
bool offers_types(struct view *view);
