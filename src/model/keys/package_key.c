#include "model/keys/package_key.h"

#include "model/owners/packages.h"

/* Code without one goes by its object, in brackets. */
static uint64_t package_group(const struct sort_key *key UNUSED, struct profile *profile,
                              const struct key_input *input)
{
    const struct frame *frame = profile_frame(profile, input->frame);
    struct written_code code = written_code_of(profile, frame->function);
    const char *object =
        profile_string(profile, profile_function(profile, frame->function)->object_name);
    struct text name = {0};
    if (!code.object && code.name)
        text_append(&name, code.name);
    else if (!append_package(&code, &name))
        text_printf(&name, *object == '[' ? "%s" : "[%s]", object);
    return profile_intern_text(profile, &name);
}

const struct sort_key package_keys[] = {
    {"package", "namespace", "Package", "the crate, package or namespace", KEY_FRAME,
     .group = package_group, .label = label_string},
    {0},
};
