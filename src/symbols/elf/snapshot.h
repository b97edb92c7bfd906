/* `cp new app` changes the bytes under every mapping of that file, and under its hard link in the
 * build-id cache. A program that stays open puts a nameless copy in the mapping's place, at the
 * same address. Large DWARF sections are left out, since most of them is never read. */
#pragma once

#include "symbols/elf/elf_file.h"

/* Copies FILE, which may be NULL; only its names if there is no room, or if it is root's and this
 * user cannot write to it. Until this is called, nothing counts as lost. */
void snapshot_take(struct elf_file *file);
/* Lays the copy under AGAIN too, a second mapping of the same file. */
void snapshot_share(const struct elf_file *file, const struct elf_file *again);

/* Whether the file has been overwritten, and the copy lacks these. Any thread may ask. */
bool snapshot_lost_code(const struct elf_file *file);
bool snapshot_lost_dwarf(const struct elf_file *file);
