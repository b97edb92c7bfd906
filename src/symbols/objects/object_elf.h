/* Direct access to an object's verified ELF files. libelf and libdw handles must not be shared
 * between threads, so each caller opens its own. A handle holds no descriptor. */
#pragma once

#include "symbols/dwarf/elf_handle.h"
#include "symbols/objects/object.h"

enum elf_role {
    ELF_BINARY, /* what was mapped: code, .eh_frame, .ARM.exidx */
    ELF_DEBUG,  /* the separate debug file if there is one, or else the binary */
};

/* False, leaving HANDLE zeroed, if there is no such file. WITH_DWARF decompresses the debug
 * sections, which is slow for a large file: use it only when .eh_frame has no answer. */
bool object_open_elf(struct object *object, enum elf_role role, bool with_dwarf,
                     struct elf_handle *handle);

/* Where the unwinder keeps what it has read of the object, until that is destroyed. */
struct unwind_tables;
_Atomic(struct unwind_tables *) *object_unwind_slot(struct object *object);
void unwind_tables_destroy(struct unwind_tables *tables);
