#include "annotate/accessed_data.h"

#include "base/escape.h"
#include "model/memory/sampled_accesses.h"
#include "symbols/objects/object_data.h"

/* Finding the globals takes a pass over all units, which must not hold up a listing. */
enum { LARGEST_UNASKED = 256 << 20 };

void annotation_name_data(struct annotation *annotation, bool as_perf)
{
    const struct function_code *code = &annotation->code;
    uint64_t size = code->bytes ? object_debug_size(code->object) : 0;
    bool is_wanted =
        as_perf ||
        event_is_exact(&annotation->selection->profile->events[annotation->series->event]);
    if (!size || (!is_wanted && size > LARGEST_UNASKED))
        return;
    data_accesses accesses = function_accesses(code->object, code->bounds.start);
    struct text raw = {0}, name = {0};
    for (size_t i = 0; i < annotation->count; i++) {
        const struct data_access *access = accesses_find(&accesses, function_code_offset(code, i));
        text_clear(&raw);
        text_clear(&name);
        if (as_perf && access && access->kind != DATA_UNKNOWN) {
            text_append(&raw, "data-type: ");
            access_describe(access, &raw);
        } else if (access && access->kind == DATA_TYPED) {
            type_place_path(&access->place, access->size, &raw);
        }
        text_append_escaped(&name, text_string(&raw));
        if (name.length)
            annotation->instructions[i].data_name =
                arena_string(&annotation->strings, name.bytes, name.length);
    }
    text_deinit(&raw);
    text_deinit(&name);
    vec_deinit(&accesses);
}
