/* The files that a unit's entries refer to by number. They are read from the header of its line
 * table, since libdw runs the whole line program first, which takes longer than all else that
 * naming inlined functions needs. */
#pragma once

#include "base/cursor.h"
#include "base/intern.h"
#include "base/vec.h"

#include <elfutils/libdw.h>

struct file_entry {
    const char *name;
    uint64_t folder;
};

typedef VEC(struct file_entry) file_entries;

struct file_table {
    file_entries folders, files;
};

struct line_sections {
    struct cursor lines, line_strings, strings;
};

/* Zeroed is empty. */
struct unit_files {
    struct intern_table dwarfs, headers;
    VEC(struct line_sections) sections; /* by Dwarf */
    VEC(struct file_table) tables;      /* by header */
    size_t bytes_read;
};

/* The path of UNIT's file NUMBER without `.` and `..`, for the caller to free; or NULL. */
char *unit_file_path(struct unit_files *files, Dwarf_CU *unit, uint64_t number);
void unit_files_deinit(struct unit_files *files);

/* NAME within FOLDER, which may be NULL, without `.` and `..`. The caller frees it. */
char *tidy_path(const char *folder, const char *name);
