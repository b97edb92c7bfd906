#include "symbols/objects/object_go.h"

#include "symbols/elf/go_source.h"
#include "symbols/objects/object_private.h"

const struct go_table *object_go_table(struct object *object)
{
    object_load(object, STAGE_DWARF);
    return object->go_source ? &object->go_source->table : NULL;
}
