/* Finds the files that hold what was stripped from an object's binary, at any of its paths. These
 * run under the object's lock. */
#pragma once

#include "symbols/objects/object_private.h"

/* A separate debug file that has what IS_USEFUL asks for, or NULL. */
struct elf_file *find_debug_file(struct object *object, bool (*is_useful)(const struct elf_file *));
/* The file that FILE shares its DWARF with, as dwz leaves it, or NULL. */
struct elf_file *find_alternate_file(struct object *object, const struct elf_file *file);
