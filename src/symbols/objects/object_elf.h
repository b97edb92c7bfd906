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

/* The first member of what a later part has read of an object, which goes when that does. */
struct object_extension {
    void (*destroy)(struct object_extension *extension);
};

/* Where the unwinder keeps its tables. */
_Atomic(struct object_extension *) *object_unwind_slot(struct object *object);
