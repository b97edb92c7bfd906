/* The explorer's part of the configuration: [ui], and then [colors] and [keys] on top of the theme
 * and the keymap that it chose. */
#pragma once

#include "browser/shell/explorer.h"

void keymap_init_default(struct keymap *keymap);
bool explorer_read_preferences(struct explorer *explorer, bool *use_mouse, struct error *error);
void explorer_apply_theme(struct explorer *explorer);
