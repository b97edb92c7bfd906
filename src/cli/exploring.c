#include "cli/exploring.h"

#include "browser/shell/tabs.h"
#include "cli/found_keys.h"
#include "cli/loading.h"
#include "cli/reproducing.h"

#include <malloc.h>
#include <stdio.h>
#include <sys/stat.h>

void list_views(struct text *out)
{
    const char *name;
    for (size_t i = 0; (name = explorer_view_name(i)); i++)
        text_printf(out, "%s ", name);
}

bool option_view(void *field, const char *value, struct error *error)
{
    word_list names = {0};
    while (*vec_push(&names, explorer_view_name(names.count)))
        continue;
    int place = option_pick(names.items, value, error);
    if (place >= 0)
        *(const char **)field = names.items[place];
    vec_deinit(&names);
    return place >= 0;
}

/* The explorer loads at most a preview and then the whole. */
struct loader {
    struct settings *settings;
    struct {
        _Atomic(struct profile *) profile;
        struct found_keys *keys;
    } loads[2];
};

static const struct sort_key *find_key(void *context, struct profile *profile, const char *name)
{
    struct loader *loader = context;
    /* The whole may lie where the preview once did. */
    return found_keys_find(loader->loads[loader->loads[1].profile == profile].keys, name);
}

static bool load(void *context, uint64_t byte_limit, struct loaded_profile *out, struct job *job,
                 struct error *error)
{
    struct loader *loader = context;
    struct settings *settings = loader->settings;
    input_list inputs = {0};
    struct loaded loaded;
    if (!load_inputs(settings, byte_limit, &inputs, job, error) ||
        !load_profile(settings, &inputs, NEEDS_STACKS | NEEDS_SAMPLES, &loaded, job, error))
        return false;
    loader->loads[!byte_limit].keys =
        found_keys_create(loaded.profile->inputs, loaded.profile->input_count);
    loader->loads[!byte_limit].profile = loaded.profile;
    *out = (struct loaded_profile){loaded.profile, loaded.sample_mask};
    return true;
}

/* 0 where a preview cannot be had. */
static uint64_t previewable_size(const struct settings *settings)
{
    uint64_t size = 0;
    vec_each (path, &settings->inputs) {
        struct stat status;
        if (settings->dlfilter || !strcmp(*path, "-") || stat(*path, &status))
            return 0;
        size += S_ISDIR(status.st_mode) ? UINT32_MAX : (uint64_t)status.st_size;
    }
    return size;
}

static void describe(void *context, const struct question *question,
                     const struct annotate_options *listing, struct text *command)
{
    command_for_question(((struct loader *)context)->settings, question, listing, command);
}

/* The end of the path: the file's name, after its folder's if that name is the usual one. */
static const char *title_of(const char *path)
{
    if (!strcmp(path, "-"))
        return "standard input";
    const char *start = basename(path);
    if (start > path && (!*start || !strcmp(start, "perf.data")))
        for (start--; start > path && start[-1] != '/'; start--)
            continue;
    return start;
}

/* Each query allocates about what the last one freed, and fresh pages would take a third of its
 * time. */
static void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 128 << 20);
    mallopt(M_TOP_PAD, 32 << 20);
}

bool wants_explorer(const struct settings *settings, bool has_text_flags)
{
    return choice_or(settings->explorer,
                     !has_text_flags && !settings->header && explorer_is_wanted());
}

int run_explorer(struct settings *settings, const char *view)
{
    struct question *question = &settings->question;
    struct loader loader = {settings};
    const char *first = settings_input(settings);
    view = question->view ?: view;
    question->form = FORM_SCREEN;
    settings->profile.joins_core_kinds = true;
    settings->exploring = true;
    settings->profile.inlines_stand_alone = question_charges_inlined(question, NULL);
    keep_freed_memory();
    struct explore_request request = {
        .title = title_of(first),
        .load = load,
        .input_size = previewable_size(settings),
        .find_key = find_key,
        .describe = describe,
        .context = &loader,
        .workers = settings->job.workers,
        .question = question,
        .view = view ? explorer_view_named(view) : NULL,
        .annotate = &settings->annotate,
        .config = settings->config.explorers.items,
        .config_count = settings->config.explorers.count,
    };
    struct error error;
    int status = explore(&request, &error) ? STATUS_OK : command_failed(&error);
    for (size_t i = 0; i < ARRAY_SIZE(loader.loads); i++)
        found_keys_destroy(loader.loads[i].keys);
    return status;
}
