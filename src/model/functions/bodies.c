#include "model/functions/bodies.h"

#include "model/functions/clone_suffix.h"
#include "model/functions/template_name.h"
#include "symbols/names/demangle.h"

struct body_facts {
    struct definition definition;
    bool has_definition;
    uint32_t origin;
    unsigned known; /* a bit for each trait */
    const char *traits[TRAITS];
};

static struct body_facts *facts_of(struct body *body)
{
    body->facts = body->facts ?: NEW(struct body_facts, 1);
    return body->facts;
}

void body_deinit(struct body *body)
{
    free(body->facts);
}

/* With only line tables, clang describes no function that has nothing to do with inlining. */
static struct definition place_of_entry(const struct body *body)
{
    struct source_line entry = object_line_at(body->object, body->symbol->start);
    return (struct definition){.file = entry.file, .line = entry.line, .last_line = entry.line};
}

const struct definition *body_definition(struct body *body)
{
    struct body_facts *facts = facts_of(body);
    if (!facts->has_definition) {
        facts->origin =
            body->symbol ? object_origin_at(body->object, body->symbol->start) : body->origin;
        if (facts->origin != NO_ID)
            facts->definition = object_definition(body->object, facts->origin);
        else if (body->symbol)
            facts->definition = place_of_entry(body);
        facts->has_definition = true;
    }
    return &facts->definition;
}

static void append_made(struct text *out, char *made)
{
    text_append(out, made ?: "");
    free(made);
}

static void append_base_name(struct text *out, const char *path)
{
    const char *slash = path ? strrchr(path, '/') : NULL;
    text_append(out, slash ? slash + 1 : path ?: "");
}

/* Rust's older scheme of names leaves them out. */
static void append_instance(struct profile *profile, struct body *body, struct text *out)
{
    if (!body->symbol || strncmp(body->symbol->raw_name, "_ZN", 3) ||
        body_trait(profile, body, TRAIT_SIGNATURE))
        return;
    const char *arguments = strchr(body_definition(body)->name ?: "", '<');
    if (arguments)
        text_printf(out, "%s%s", body->name, arguments);
}

static void append_scoped(struct body *body, struct text *out)
{
    const struct definition *definition = body_definition(body);
    if (!definition->name || definition->linkage_name)
        return;
    /* One definition stands for all instances of the templates around it. */
    const char *scoped = object_scoped_name(body->object, body->facts->origin);
    char *scope = xstrndup(scoped, strlen(scoped) - strlen(definition->name));
    strip_template_arguments(scope, out);
    text_append(out, definition->name);
    free(scope);
}

static void append_trait(struct profile *profile, struct body *body, enum trait trait,
                         struct text *out)
{
    const struct symbol *symbol = body->symbol;
    const char *raw = symbol ? symbol->raw_name : body_definition(body)->linkage_name ?: "";
    switch (trait) {
    case TRAIT_LINKAGE:
        text_append_bytes(out, raw, (size_t)(clone_suffix(raw) - raw));
        break;
    case TRAIT_SIGNATURE:
        append_made(out, demangle_signature(body_trait(profile, body, TRAIT_LINKAGE) ?: ""));
        break;
    case TRAIT_VARIANT:
        text_append(out, demangle_variant(body_trait(profile, body, TRAIT_LINKAGE) ?: "") ?: "");
        break;
    case TRAIT_CLONE:
        append_clone_kind(clone_suffix(raw), out);
        break;
    case TRAIT_UNIT:
        append_base_name(out, symbol ? symbol->file : NULL);
        break;
    case TRAIT_SIZE:
        if (symbol)
            text_append_decimal(out, symbol->size, 0, ' ');
        break;
    case TRAIT_SCOPED:
        append_scoped(body, out);
        break;
    case TRAIT_INSTANCE:
        append_instance(profile, body, out);
        break;
    case TRAIT_FILE:
        append_base_name(out, body_definition(body)->file);
        break;
    default:
        if (body_definition(body)->line)
            text_append_decimal(out, body_definition(body)->line, 0, ' ');
    }
}

const char *body_trait(struct profile *profile, struct body *body, enum trait trait)
{
    struct body_facts *facts = facts_of(body);
    if (!(facts->known & 1U << trait)) {
        struct text text = {0};
        append_trait(profile, body, trait, &text);
        if (text.length || trait == TRAIT_CLONE)
            facts->traits[trait] =
                profile_string(profile, profile_intern(profile, text_string(&text)));
        text_deinit(&text);
        facts->known |= 1U << trait;
    }
    return facts->traits[trait];
}

bool body_is_unique(struct profile *profile, struct body *body)
{
    if (!body_trait(profile, body, TRAIT_SIGNATURE))
        return false;
    /* The marks of a static name, of an anonymous namespace, and of clang's local types. */
    const char *linkage = body_trait(profile, body, TRAIT_LINKAGE);
    for (const char *at = linkage; (at = strchr(at, 'L')); at++)
        if (at[1] >= '1' && at[1] <= '9')
            return false;
    return !strstr(linkage, "_GLOBAL__N") && !strstr(linkage, "$_");
}

static int object_order(struct object *a, struct object *b)
{
    if (a == b)
        return 0;
    struct build_id first = object_status(a)->build_id, second = object_status(b)->build_id;
    return strcmp(object_long_name(a), object_long_name(b))
               ?: COMPARE(first.size, second.size)
               ?: memcmp(first.bytes, second.bytes, first.size)
               ?: COMPARE(object_id(a), object_id(b))
               ?: COMPARE((uintptr_t)a, (uintptr_t)b);
}

int body_order(const void *left, const void *right)
{
    struct body *a = *(struct body *const *)left, *b = *(struct body *const *)right;
    int order = object_order(a->object, b->object) ?: COMPARE(!a->symbol, !b->symbol);
    if (order || a->symbol)
        return order ?: COMPARE(a->symbol->start, b->symbol->start) ?: COMPARE(a->symbol, b->symbol);
    const struct definition *first = body_definition(a), *second = body_definition(b);
    return strcmp(first->file ?: "", second->file ?: "")
               ?: COMPARE(first->line, second->line)
               ?: COMPARE(first->column, second->column)
               ?: COMPARE(first->last_line, second->last_line)
               ?: strcmp(first->linkage_name ?: "", second->linkage_name ?: "")
               ?: strcmp(first->name ?: "", second->name ?: "");
}

static int by_trait(const void *left, const void *right, void *context)
{
    enum trait trait = *(const enum trait *)context;
    const struct body *a = *(struct body *const *)left, *b = *(struct body *const *)right;
    return COMPARE((uintptr_t)a->facts->traits[trait], (uintptr_t)b->facts->traits[trait])
               ?: body_order(left, right);
}

void bodies_gather(struct profile *profile, struct body **bodies, size_t count, enum trait trait)
{
    for (size_t i = 0; i < count; i++)
        body_trait(profile, bodies[i], trait);
    qsort_r(bodies, count, sizeof *bodies, by_trait, &trait);
}

size_t bodies_alike(struct profile *profile, struct body **bodies, size_t count, enum trait trait)
{
    size_t alike = 1;
    while (alike < count &&
           body_trait(profile, bodies[alike], trait) == body_trait(profile, bodies[0], trait))
        alike++;
    return alike;
}
