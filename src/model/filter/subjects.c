#include "model/filter/subjects.h"

#include "model/profile/labels.h"
#include "model/profile/profile.h"

enum { MAX_SUGGESTIONS = 3 };

/* The shortest names that hold a word, in an order that is the same in every run. */
struct suggestions {
    const char *word;
    const char *names[MAX_SUGGESTIONS];
};

static void consider(struct suggestions *best, const char *name)
{
    if (!name || !strcasestr(name, best->word))
        return;
    for (size_t i = 0; name && i < MAX_SUGGESTIONS; i++) {
        const char *held = best->names[i];
        int order = held ? COMPARE(strlen(name), strlen(held)) ?: strcmp(name, held) : -1;
        if (!order)
            return;
        if (order < 0) {
            best->names[i] = name;
            name = held;
        }
    }
}

static void append_suggestions(const struct suggestions *best, struct text *out)
{
    for (size_t i = 0; i < MAX_SUGGESTIONS && best->names[i]; i++)
        text_printf(out, "%s'%s'", i ? " or " : "; did you mean ", best->names[i]);
    if (best->names[0])
        text_append_char(out, '?');
}

void append_similar_functions(const struct profile *profile, const char *name, struct text *out)
{
    /* Some builds of perf print a C++ function with its parameters. */
    const char *parameters = strrchr(name, '(');
    size_t length = parameters && parameters > name ? (size_t)(parameters - name) : strlen(name);
    char *stem = xasprintf("%.*s", (int)length, name);
    struct suggestions best = {.word = stem};
    for (function_id id = 0; id < profile->functions.count; id++)
        consider(&best, function_name(profile_function(profile, id)));
    append_suggestions(&best, out);
    free(stem);
}

static void advise_on_command(const struct profile *profile, const char *name, struct text *out)
{
    struct suggestions best = {.word = name};
    for (context_id id = 0; id < profile->context_count; id++)
        consider(&best, profile_string(profile, profile->contexts[id].comm));
    append_suggestions(&best, out);
}

static void advise_on_object(const struct profile *profile, const char *name, struct text *out)
{
    struct suggestions best = {.word = name};
    for (function_id id = 0; id < profile->functions.count; id++)
        consider(&best, profile_string(profile, profile_function(profile, id)->object_name));
    if (best.names[0] && !strcmp(best.names[0], name))
        text_append(out, "; it only calls others, so try --focus-dso");
    else
        append_suggestions(&best, out);
}

static void advise_on_function(const struct profile *profile, const char *name, struct text *out)
{
    if (profile_find_function(profile, name, NULL) != NO_ID)
        text_append(out, "; it only calls others, so try --focus");
    else
        append_similar_functions(profile, name, out);
}

static void advise_on_cpu(const struct profile *profile, const char *list UNUSED, struct text *out)
{
    if (!profile->samples.cpu)
        text_append(out, "; samples have a CPU only from `perf record --sample-cpu COMMAND`");
}

static void advise_on_label(const struct profile *profile, const char *text UNUSED,
                            struct text *out)
{
    bool any = false;
    for (context_id i = 0; i < profile->context_count; i++)
        any |= profile->contexts[i].labels != NO_LABELS;
    text_append(out, any ? "; `--sort labels` lists them" : "; these samples have no labels");
}

static void advise_on_time(const struct profile *profile, const char *text UNUSED, struct text *out)
{
    if (!profile->last_time) {
        text_append(out, "; these samples have no times");
        return;
    }
    text_append(out, "; the recording lasts ");
    duration_format(profile->last_time - profile->first_time, out);
    text_printf(out,
                " from %.6f; a bare number is seconds since boot, and 1.2s counts from the start",
                (double)profile->first_time / 1e9);
}

const struct filter_subject command_subject = {"command", advise_on_command};
const struct filter_subject label_subject = {"label", advise_on_label};
const struct filter_subject object_subject = {"object", advise_on_object};
const struct filter_subject function_subject = {"function", advise_on_function};
const struct filter_subject cpu_subject = {NULL, advise_on_cpu};
const struct filter_subject time_subject = {NULL, advise_on_time};
