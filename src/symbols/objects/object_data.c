#include "symbols/objects/object_data.h"

#include "symbols/objects/object_private.h"

uint64_t object_debug_size(struct object *object)
{
    if (object->supplied)
        return 0;
    object_load(object, STAGE_DWARF);
    return object->has_dwarf ? object->dwarf_file->inflated_size : 0;
}
