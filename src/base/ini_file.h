/* The one reader of configuration, themes and keymaps: INI text as people save it, with any line
 * ending, a BOM, indents, comments, quotes and lines of any length. A value that starts with `~/`
 * starts with $HOME. Errors name the file and the line. */
#pragma once

#include "base/error.h"

#include <stddef.h>

enum { INI_FILE_LIMIT = 1 << 20 };

struct ini_entry {
    const char *file;
    int line;
    const char *section, *name, *value; /* in the letter case of the file */
    /* With its quotes and its `#` comment, for a value in which those characters mean themselves.
     */
    const char *literal;
};

/* Takes one entry, or sets ERROR to the bare cause and returns false. */
typedef bool (*ini_entry_handler)(void *context, const struct ini_entry *entry,
                                  struct error *error);

/* Stops at the first wrong line. FILE is only for messages. */
bool ini_file_parse(const char *file, const char *bytes, size_t size, ini_entry_handler handler,
                    void *context, struct error *error);
/* The same in the syntax of ~/.perfconfig, which is git's: `"` quotes any part of a line, `#` and
 * `;` need no space before them, and a bare name is true. A line of no such form is perf's to
 * refuse. */
bool ini_file_parse_perfs(const char *file, const char *bytes, size_t size,
                          ini_entry_handler handler, void *context, struct error *error);
