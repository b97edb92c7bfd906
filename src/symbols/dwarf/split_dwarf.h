/* The .dwo files of -gsplit-dwarf. libdw opens them by itself, whatever lies at their paths, so
 * each place that it would try is looked at first. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

enum { SPLIT_PLACES = 2 };

struct split_file {
    const char *name;          /* as the skeleton gives it */
    char *paths[SPLIT_PLACES]; /* beside the file that names it, and in the build folder */
};

/* HOLDER is the real path of the file that has SKELETON. False if that names no .dwo file. */
bool split_file_init(struct split_file *file, const char *holder, Dwarf_Die *skeleton);
void split_file_deinit(struct split_file *file);

/* The root of the unit that SKELETON stands for. False if it is missing or unsafe to read. */
bool split_unit_root(const char *holder, Dwarf_Die *skeleton, Dwarf_Die *root);
