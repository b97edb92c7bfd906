/* A private copy of an ELF file with its DWARF made readable: decompressed, relocated, and joined
 * with the file that it shares entries with. For one thread at a time. It holds no descriptor. */
#pragma once

#include "base/cursor.h"
#include "symbols/dwarf/die.h"
#include "symbols/elf/elf_file.h"

struct elf_handle {
    Elf *elf;
    Dwarf *dwarf; /* only if asked for, and NULL if the file has no DWARF */
    struct elf_handle_storage *storage;
};

enum dwarf_use {
    WITHOUT_DWARF,
    WITH_UNSPLIT_DWARF,
    /* libdw learns where to seek split units only from a mapping of its own. */
    WITH_DWARF,
};

/* False, leaving HANDLE zeroed, if FILE is NULL or gone. ALTERNATE, its dwz file, may be NULL. */
bool elf_handle_open(struct elf_handle *handle, const struct elf_file *file,
                     const struct elf_file *alternate, enum dwarf_use use);
/* Takes the pages between these out of our resident memory, if they are the file's own. Reading one
 * byte of each unit would otherwise map them all. They come back when they are read again. */
void elf_handle_pass_over(const struct elf_handle *handle, const void *from, const void *until);
void elf_handle_deinit(struct elf_handle *handle);
/* Until this is called, compressed location lists read as empty. */
void elf_handle_load_locations(struct elf_handle *handle);
/* Whether libdw would by itself open a dwz file for DWARF, whatever lies at that path. */
bool dwarf_has_alternate_link(Dwarf *dwarf);

/* .debug_NAME of a handle that was opened with its DWARF, decompressed; NULL or empty if absent. */
Elf_Data *elf_debug_data(Elf *elf, const char *name);
struct cursor elf_debug_section(Elf *elf, const char *name);
