#include "symbols/objects/object_elf.h"

#include "symbols/objects/object_private.h"

bool object_open_elf(struct object *object, enum elf_role role, bool with_dwarf,
                     struct elf_handle *handle)
{
    object_load(object, role == ELF_BINARY ? STAGE_BINARY : STAGE_DWARF);
    enum dwarf_use use = with_dwarf ? WITH_DWARF : WITHOUT_DWARF;
    if (role == ELF_BINARY)
        return elf_handle_open(handle, object->binary, NULL, use);
    return elf_handle_open(handle, object->dwarf_file, object->alternate, use);
}

_Atomic(struct object_extension *) *object_unwind_slot(struct object *object)
{
    return &object->unwind_tables;
}
