#include "model/profile/used_objects.h"
#include "symbols/objects/canonical.h"
#include "symbols/objects/supplied.h"

static int compare_objects(const void *left, const void *right)
{
    const struct object *a = *(struct object *const *)left;
    const struct object *b = *(struct object *const *)right;
    return strcmp(object_long_name(a), object_long_name(b)) ?: COMPARE(object_id(a), object_id(b));
}

void profile_used_objects(const struct profile *profile, bool every_mapped, object_list *list)
{
    const struct objects *objects = profile->inputs[0]->objects;
    uint32_t count = objects_count(objects);
    bool *used = NEW(bool, count + 1);
    for (frame_id id = 0; id < profile->frame_count; id++) {
        const struct object *object = profile_frame(profile, id)->object;
        if (object && supplied_binary(object))
            object = object_canonical(supplied_binary(object));
        if (object && object_id(object) < count && objects_at(objects, object_id(object)) == object)
            used[object_id(object)] = true;
    }
    for (uint32_t id = 0; id < count; id++) {
        struct object *object = objects_at(objects, id);
        const struct object *canonical = object_known_canonical(object);
        if (every_mapped || (canonical ? used[object_id(canonical)] : used[id]))
            vec_push(list, object);
    }
    vec_sort(list, compare_objects);
    free(used);
}
