#include "browser/kit/sample_origin.h"

void sample_origin_clear(struct sample_origin *origin)
{
    origin->path.count = origin->key_count = 0;
    origin->from_root = origin->to_leaf = false;
    text_clear(&origin->description);
    origin->serial++;
}

void sample_origin_aim(struct sample_origin *origin, const struct profile *profile,
                       function_id function)
{
    vec_push(&origin->path, function);
    text_append(&origin->description, "through ");
    function_label(profile_function(profile, function), &origin->description);
}

struct sample_origin sample_origin_copy(const struct sample_origin *origin)
{
    struct sample_origin copy = *origin;
    copy.path = (__typeof__(copy.path)){0};
    copy.description = (struct text){0};
    vec_each (function, &origin->path)
        vec_push(&copy.path, *function);
    text_append_bytes(&copy.description, origin->description.bytes, origin->description.length);
    return copy;
}

void sample_origin_deinit(struct sample_origin *origin)
{
    vec_deinit(&origin->path);
    text_deinit(&origin->description);
}
