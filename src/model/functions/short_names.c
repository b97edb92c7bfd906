#include "model/functions/short_names.h"

#include "model/functions/binaries.h"
#include "model/functions/clone_suffix.h"
#include "model/functions/template_name.h"

/* The last name in the body's, without template arguments, which compilers spell variously. */
static const char *last_name(const struct body *body, struct text *scratch)
{
    text_clear(scratch);
    strip_template_arguments(body->name, scratch);
    const char *colon = strrchr(text_string(scratch), ':');
    char *name = scratch->bytes + (colon ? colon + 1 - scratch->bytes : 0);
    name[strcspn(name, "<.")] = '\0';
    return name;
}

static uint64_t last_name_key(const struct body *body, struct text *scratch)
{
    const char *name = last_name(body, scratch);
    return hash_step(hash_bytes(name, strlen(name)), body->object_name);
}

static bool has_short_name(const struct profile *profile, struct body *body)
{
    if (body->symbol || !profile_was_rebuilt(profile, body->object_name))
        return false;
    const struct definition *definition = body_definition(body);
    return definition->name && !definition->linkage_name && !definition->is_only_one;
}

/* It has no padding. */
struct description {
    uint64_t object_name, scoped_name, file;
};

static struct description describe(struct profile *profile, struct body *body, struct text *scratch)
{
    const char *name =
        body_trait(profile, body, TRAIT_SCOPED)
            ?: profile_string(profile, profile_intern(profile, last_name(body, scratch)));
    return (struct description){body->object_name, (uintptr_t)name,
                                (uintptr_t)body_trait(profile, body, TRAIT_FILE)};
}

void complete_short_names(struct profile *profile, struct body **bodies, size_t count)
{
    struct text scratch = {0};
    struct intern_table wanted = {0}, described = {0};
    VEC(const char *) full_names = {0}; /* by description; NULL if symbols disagree */
    for (size_t i = 0; i < count; i++)
        if (has_short_name(profile, bodies[i]))
            intern_u64(&wanted, last_name_key(bodies[i], &scratch));
    for (size_t i = 0; i < count && wanted.count; i++) {
        struct body *body = bodies[i];
        if (!body->symbol || intern_find_u64(&wanted, last_name_key(body, &scratch)) == NO_ID ||
            !body_definition(body)->file || body_definition(body)->linkage_name)
            continue;
        struct description key = describe(profile, body, &scratch);
        uint32_t id = intern(&described, &key, sizeof key);
        text_clear(&scratch);
        text_append_bytes(&scratch, body->name,
                          stem_length(body->name, clone_suffix(body->symbol->raw_name)));
        const char *name = profile_string(profile, profile_intern(profile, text_string(&scratch)));
        if (id == full_names.count)
            vec_push(&full_names, name);
        else if (full_names.items[id] != name)
            full_names.items[id] = NULL;
    }
    for (size_t i = 0; i < count && described.count; i++) {
        if (!has_short_name(profile, bodies[i]))
            continue;
        struct description key = describe(profile, bodies[i], &scratch);
        uint32_t id = intern_find(&described, &key, sizeof key);
        if (id != NO_ID && full_names.items[id])
            bodies[i]->name = full_names.items[id];
    }
    vec_deinit(&full_names);
    intern_deinit(&described);
    intern_deinit(&wanted);
    text_deinit(&scratch);
}
