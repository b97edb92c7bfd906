#include "symbols/objects/object_go.h"

#include "symbols/elf/go_source.h"
#include "symbols/objects/object_private.h"

bool object_is_go(struct object *object)
{
    object_load(object, STAGE_BINARY);
    pthread_mutex_lock(&object->lock);
    bool is_go = object->binary && is_marked_as_go(object->binary);
    pthread_mutex_unlock(&object->lock);
    return is_go;
}

const struct go_table *object_go_table(struct object *object)
{
    object_load(object, STAGE_DWARF);
    return object->go_source ? &object->go_source->table : NULL;
}
