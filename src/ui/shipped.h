/* Finding a theme or keymap by name: the user's own file, or one that was compiled in. */
#pragma once

#include "base/ini_file.h"

/* The Nth name shipped in FOLDER ("themes" or "keymaps"), or NULL after the last. */
const char *shipped_name(const char *folder, size_t index);
bool shipped_parse(const char *folder, const char *name, ini_entry_handler handler, void *context,
                   struct error *error);
/* NAME is a path if it has a slash. Otherwise it is looked for in FOLDER beside the user's
 * configuration, and then among the shipped ones. */
bool named_file_parse(const char *folder, const char *name, ini_entry_handler handler,
                      void *context, struct error *error);
