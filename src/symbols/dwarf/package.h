/* A .dwp file: the .dwo files of one binary, packed. libdw reads these only from 0.191, and then
 * only beside the file that it has opened. So a unit is made a .dwo file again, in memory. */
#pragma once

#include "symbols/dwarf/elf_handle.h"

/* NULL if PATH is no package. */
struct package *package_open(const char *path);
void package_destroy(struct package *package);

bool package_has_unit(const struct package *package, uint64_t id);
/* A descriptor of the unit's .dwo file, for the caller to close; or -1. OFFSET_SIZE is 4 or 8. */
int package_extract(struct package *package, uint64_t id, size_t offset_size);
