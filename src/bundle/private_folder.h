/* Temporary folders that only this user can enter, and that are removed however the program ends.
 * They never hold a symbolic link, so no name can lead out of one. */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { DEEPEST_PRIVATE_NAME = 40 };

char *private_folder_create(struct error *error);
/* Removes the folder and frees its path. Takes NULL. */
void private_folder_destroy(char *folder);
/* Removes those of this user that a killed run left behind. */
void private_folders_remove_abandoned(void);

/* Whether NAME is relative, free of "..", and no deeper than the limit. */
bool is_confined_name(const char *name);
/* FOLDER/NAME, with the folders between made, for the caller to free. NAME must be confined.
 * Adds their number to MADE. */
char *private_folder_prepare(const char *folder, const char *name, size_t *made);
