/* `cp new app` changes the bytes under every mapping of that file, and under its hard link in the
 * build-id cache. A program that stays open puts a nameless copy in the mapping's place, at the
 * same address. Large DWARF sections are left out, since most of them is never read. */
#pragma once

#include "symbols/elf/elf_file.h"

/* Copies FILE, which may be NULL, if this user could overwrite it and there is room. From now on
 * the two questions below are answered; until then nothing counts as lost. */
void snapshot_take(struct elf_file *file);
/* Lays the copy under AGAIN too, a second mapping of the same file. */
void snapshot_share(const struct elf_file *file, const struct elf_file *again);

/* Whether the file has been overwritten, and the copy lacks these. Any thread may ask. */
bool snapshot_lost_code(const struct elf_file *file);
bool snapshot_lost_dwarf(const struct elf_file *file);
