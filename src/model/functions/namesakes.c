#include "model/functions/namesakes.h"

#include "model/functions/clone_suffix.h"

#include <elf.h>

enum note { NO_NOTE, NOTE_VARIANT, NOTE_UNIT, NOTE_FILE, NOTE_LINE, NOTE_COLUMN };

/* A way to write a label: the name or a fuller one, and a note in brackets. */
struct form {
    enum trait name; /* TRAITS for the plain one */
    enum note note;
    unsigned folders; /* of the file's path */
};

/* Those that need no debug information come first, so that it is seldom read. */
static const struct form forms[] = {
    {TRAITS, NO_NOTE, 0},         {TRAIT_SIGNATURE, NO_NOTE, 0},
    {TRAITS, NOTE_VARIANT, 0},    {TRAIT_SIGNATURE, NOTE_VARIANT, 0},
    {TRAITS, NOTE_UNIT, 0},       {TRAIT_SIGNATURE, NOTE_UNIT, 0},
    {TRAIT_INSTANCE, NO_NOTE, 0}, {TRAIT_SCOPED, NO_NOTE, 0},
    {TRAITS, NOTE_FILE, 0},       {TRAITS, NOTE_LINE, 0},
    {TRAITS, NOTE_FILE, 1},       {TRAITS, NOTE_LINE, 1},
    {TRAITS, NOTE_FILE, 2},       {TRAITS, NOTE_FILE, 3},
    {TRAITS, NOTE_COLUMN, 0},
};

static const char *path_end(const char *path, unsigned folders)
{
    const char *end = strchr(path, '\0');
    for (unsigned i = 0; i <= folders && end; i++)
        end = memrchr(path, '/', (size_t)(end - path));
    return end ? end + 1 : path;
}

static bool append_note(struct profile *profile, struct body *body, const struct form *form,
                        struct text *out)
{
    if (form->note == NOTE_VARIANT || form->note == NOTE_UNIT) {
        const char *note =
            body_trait(profile, body, form->note == NOTE_UNIT ? TRAIT_UNIT : TRAIT_VARIANT);
        if (form->note == NOTE_UNIT && body->symbol && body->symbol->binding != STB_LOCAL)
            note = "global";
        text_append(out, note ?: "");
        return note;
    }
    const struct definition *definition = body_definition(body);
    if (!definition->file || (form->note == NOTE_COLUMN && !definition->column))
        return false;
    text_append(out, path_end(definition->file, form->folders));
    if (form->note != NOTE_FILE)
        text_printf(out, ":%u", definition->line);
    if (form->note == NOTE_COLUMN)
        text_printf(out, ":%u", definition->column);
    return true;
}

/* False if something that the form needs is not known. */
static bool write_label(struct profile *profile, const struct identity *identity,
                        const struct form *form, struct text *out)
{
    struct body *body = identity->body;
    if (form->name == TRAIT_SCOPED && body->symbol) /* its name has its scope */
        return false;
    const char *name =
        form->name == TRAITS ? identity->name : body_trait(profile, body, form->name);
    if (!name || (form->name != TRAITS && !strcmp(name, identity->name)))
        return false;
    text_clear(out);
    text_append(out, name);
    /* Rust's demangled names have no suffix, and neither has a function that joins its clones. */
    const char *suffix = body->symbol ? clone_suffix(body->symbol->raw_name) : "";
    if (form->name != TRAITS && stem_length(identity->name, suffix) < strlen(identity->name))
        text_append(out, suffix);
    if (!form->note)
        return true;
    text_append(out, " (");
    bool known = append_note(profile, body, form, out);
    text_append_char(out, ')');
    return known;
}

struct labelling {
    struct profile *profile;
    struct body **bodies;
    const char **labels;
    size_t count, left;
    struct string_pool given;
};

static void give(struct labelling *labelling, size_t index, const char *label)
{
    struct profile *profile = labelling->profile;
    string_pool_add(&labelling->given, label);
    labelling->labels[index] = strcmp(label, labelling->bodies[index]->identity->name)
                                   ? profile_string(profile, profile_intern(profile, label))
                                   : labelling->bodies[index]->identity->name;
    labelling->left--;
}

/* A label must not also be true of a namesake, even of one that is labelled otherwise. */
static void try_form(struct labelling *labelling, const struct form *form)
{
    struct string_pool texts = {0};
    struct text text = {0};
    uint32_t *text_of = NEW(uint32_t, labelling->count);
    uint32_t *uses = NEW(uint32_t, labelling->count);
    for (size_t i = 0; i < labelling->count; i++) {
        bool known = write_label(labelling->profile, labelling->bodies[i]->identity, form, &text);
        text_of[i] = known ? string_pool_add(&texts, text_string(&text)) : NO_ID;
        if (known)
            uses[text_of[i]]++;
    }
    for (size_t i = 0; i < labelling->count; i++) {
        if (labelling->labels[i] || text_of[i] == NO_ID || uses[text_of[i]] > 1)
            continue;
        const char *label = string_pool_get(&texts, text_of[i]);
        if (string_pool_find(&labelling->given, label) == NO_ID)
            give(labelling, i, label);
    }
    free(uses);
    free(text_of);
    text_deinit(&text);
    string_pool_deinit(&texts);
}

void label_namesakes(struct profile *profile, struct body **bodies, size_t count,
                     const char **labels)
{
    struct labelling labelling = {profile, bodies, labels, count, .left = count};
    memset(labels, 0, count * sizeof *labels);
    for (size_t i = 0; i < ARRAY_SIZE(forms) && labelling.left; i++)
        try_form(&labelling, &forms[i]);
    for (size_t i = 0, number = 0; i < count; i++) {
        if (!labels[i]) {
            char *label = xasprintf("%s #%zu", bodies[i]->identity->name, ++number);
            give(&labelling, i, label);
            free(label);
        }
        labels[i] = labels[i] == bodies[i]->identity->name ? NULL : labels[i];
    }
    string_pool_deinit(&labelling.given);
}
