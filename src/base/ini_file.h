/* INI text as people save it: any line ending, a BOM, indented and blank lines. Errors name the
 * file and the line. */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { INI_FILE_LIMIT = 1 << 20 };

struct ini_entry {
    const char *file;
    int line;
    const char *section, *name, *value; /* in the letter case of the file */
};

/* Takes one entry, or sets ERROR to the bare cause and returns false. */
typedef bool (*ini_entry_handler)(void *context, const struct ini_entry *entry,
                                  struct error *error);

/* Stops at the first wrong line. FILE is only for messages. */
bool ini_file_parse(const char *file, const char *bytes, size_t size, ini_entry_handler handler,
                    void *context, struct error *error);
