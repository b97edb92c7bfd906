#include "cli/exploring.h"

#include "browser/shell/tabs.h"
#include "cli/found_keys.h"
#include "cli/live_loading.h"
#include "cli/reproducing.h"
#include "model/profile/cache.h"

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

struct loader {
    struct settings *settings;
    struct live_loader live;
};

static void keys_deinit(void *keys)
{
    found_keys_destroy(*(struct found_keys **)keys);
}

static struct found_keys **keys_of(const struct profile *profile)
{
    static const struct cache_class keys_cache = {sizeof(struct found_keys *), keys_deinit};
    return profile_cache(profile, &keys_cache);
}

static const struct sort_key *find_key(void *context UNUSED, struct profile *profile,
                                       const char *name)
{
    return found_keys_find(*keys_of(profile), name);
}

static bool hand_out(const struct loaded *loaded, struct loaded_profile *out)
{
    struct profile *profile = loaded->profile;
    *keys_of(profile) = found_keys_create(profile->inputs, profile->input_count);
    *out = (struct loaded_profile){profile, loaded->sample_mask};
    return true;
}

static bool load(void *context, uint64_t byte_limit, struct loaded_profile *out, struct job *job,
                 struct error *error)
{
    struct settings *settings = ((struct loader *)context)->settings;
    input_list inputs = {0};
    struct loaded loaded;
    return load_inputs(settings, byte_limit, &inputs, job, error) &&
           load_profile(settings, &inputs, NEEDS_STACKS | NEEDS_SAMPLES, &loaded, job, error) &&
           hand_out(&loaded, out);
}

static bool follow(void *context, struct feed **feed, struct job *job, struct error *error)
{
    return live_open(((struct loader *)context)->settings, feed, job, error);
}

static bool load_cuts(void *context, struct cut *const *cuts, size_t count,
                      struct loaded_profile *out, struct job *job, struct error *error)
{
    struct loader *loader = context;
    struct loaded loaded;
    return live_load(&loader->live, loader->settings, cuts, count, &loaded, job, error) &&
           hand_out(&loaded, out);
}

/* 0 where a preview cannot be had. A pipe's copy could not grow while the preview reads it. */
static uint64_t previewable_size(const struct settings *settings)
{
    uint64_t size = 0;
    vec_each (path, &settings->inputs) {
        struct stat status;
        if (settings->dlfilter || !strcmp(*path, "-") || stat(*path, &status) ||
            S_ISFIFO(status.st_mode))
            return 0;
        size += S_ISDIR(status.st_mode) ? UINT32_MAX : (uint64_t)status.st_size;
    }
    return size;
}

static void describe(void *context, const char *path, const struct question *question,
                     const struct annotate_options *listing, struct text *command)
{
    struct settings settings = *((struct loader *)context)->settings;
    if (path)
        settings.inputs = (word_list){.items = &path, .count = 1};
    command_for_question(&settings, question, listing, command);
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
        .title = settings->live.top ? first : title_of(first),
        .load = load,
        .follow = follow,
        .load_cuts = load_cuts,
        .input_size = previewable_size(settings),
        .find_key = find_key,
        .describe = describe,
        .context = &loader,
        .workers = settings->job.workers,
        .question = question,
        .view = view ? explorer_view_named(view) : NULL,
        .annotate = &settings->annotate,
        .shows_hosts = settings->live.top,
        .config = settings->config.explorers.items,
        .config_count = settings->config.explorers.count,
    };
    struct error error;
    int status = explore(&request, &error) ? STATUS_OK : command_failed(&error);
    live_loader_deinit(&loader.live);
    return status;
}
