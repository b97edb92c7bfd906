/* The .dwo and .dwp files of -gsplit-dwarf. libdw opens them by itself, whatever lies at their
 * paths, so each place that it would try is looked at first. */
#pragma once

#include "symbols/dwarf/package.h"

enum { SPLIT_PLACES = 2 };

struct split_file {
    const char *name;          /* as the skeleton gives it */
    char *paths[SPLIT_PLACES]; /* beside the file that names it, and in the build folder */
};

/* HOLDER is the real path of the file that has SKELETON. False if that names no .dwo file. */
bool split_file_init(struct split_file *file, const char *holder, Dwarf_Die *skeleton);
void split_file_deinit(struct split_file *file);

/* Where one file's split units are sought. */
struct split_units {
    char *holder;           /* its real path, as libdw sees it */
    char *package_paths[2]; /* beside it, and beside the recorded binary */
    size_t packages_sought;
    struct package *packages[2];
    char *strings; /* a copy of its .debug_str, with room to spare */
    size_t strings_size;
};

void split_units_init(struct split_units *units, const char *holder, const char *recorded_path);
/* Not before the holder's DWARF has had its last use. */
void split_units_deinit(struct split_units *units);

/* The path of the package that has SKELETON's unit, or NULL. */
const char *split_units_package(struct split_units *units, Dwarf_Die *skeleton);
/* The root of the unit that SKELETON stands for. False if it is missing or unsafe to read. */
bool split_unit_root(struct split_units *units, Dwarf_Die *skeleton, Dwarf_Die *root);
