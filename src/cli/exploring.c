#include "cli/exploring.h"

#include "cli/loading.h"
#include "script/tracepoints/trace_keys.h"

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
        *(const struct view_class **)field = explorer_view_named(names.items[place]);
    vec_deinit(&names);
    return place >= 0;
}

/* The explorer loads at most a preview and then the whole. */
struct loader {
    struct settings *settings;
    struct {
        _Atomic(struct profile *) profile;
        struct trace_keys *keys;
    } loads[2];
    pthread_mutex_t keys_lock;
};

static const struct sort_key *find_key(void *context, struct profile *profile, const char *name)
{
    struct loader *loader = context;
    /* The whole may lie where the preview once did. */
    struct trace_keys *keys = loader->loads[loader->loads[1].profile == profile].keys;
    pthread_mutex_lock(&loader->keys_lock);
    const struct sort_key *key = trace_keys_find(keys, name);
    pthread_mutex_unlock(&loader->keys_lock);
    return key;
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
        trace_keys_create(loaded.profile->inputs, loaded.profile->input_count);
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

static void push_flag(word_list *words, const char *flag, const char *value)
{
    if (value) {
        vec_push(words, flag);
        vec_push(words, value);
    }
}

/* The command line that opens the same inputs in the same way. */
static word_list opening_words(const struct settings *settings, bool is_diff, const char *max_stack)
{
    const struct symbol_options *symbols = &settings->input.symbols;
    word_list words = {0};
    vec_push(&words, is_diff ? "diff" : "report");
    vec_each (path, &settings->inputs) {
        if (!is_diff)
            vec_push(&words, "-i");
        vec_push(&words, *path);
    }
    push_flag(&words, "--buildid-dir", symbols->buildid_dir);
    push_flag(&words, "--symfs", symbols->symfs);
    push_flag(&words, "--vmlinux", symbols->vmlinux);
    push_flag(&words, "--kallsyms", symbols->kallsyms);
    push_flag(&words, "--max-stack", settings->max_stack ? max_stack : NULL);
    push_flag(&words, "--parent", settings->profile.parent_pattern);
    push_flag(&words, "--time-quantum", settings->time_quantum);
    push_flag(&words, "--dlfilter", settings->dlfilter);
    vec_each (argument, &settings->dlfilter_arguments)
        push_flag(&words, "--dlarg", *argument);
    const char *switches[] = {
        settings->input.recording.force ? "--force" : NULL,
        symbols->no_demangle ? "--no-demangle" : NULL,
        symbols->skip_identity_check ? "--no-identity-check" : NULL,
        settings->input.libunwind_only ? "--unwinder=libunwind" : NULL,
        settings->input.branch_history ? "--branch-history" : NULL,
        settings->profile.full_source_path ? "--full-source-path" : NULL,
        settings->itrace_flag,
    };
    for (size_t i = 0; i < ARRAY_SIZE(switches); i++)
        if (switches[i])
            vec_push(&words, switches[i]);
    vec_push(&words, NULL);
    return words;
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

int run_explorer(struct settings *settings, struct explore_request request)
{
    const char *first = settings_input(settings);
    char max_stack[16];
    snprintf(max_stack, sizeof max_stack, "%u", settings->max_stack);
    word_list words = opening_words(settings, request.is_diff, max_stack);
    settings->exploring = true;
    keep_freed_memory();
    settings->profile.inlines_stand_alone = true;
    request.title = title_of(first);
    request.load = load;
    struct loader loader = {settings, .keys_lock = PTHREAD_MUTEX_INITIALIZER};
    request.find_key = find_key;
    request.context = &loader;
    request.input_size = previewable_size(settings);
    request.workers = settings->job.workers;
    request.selection = load_selection_request(settings, &(struct loaded){0});
    request.view = settings->view ? settings->view : request.view;
    request.function = settings->function ? settings->function : request.function;
    request.event = settings->event;
    request.bottom_up = settings->bottom_up;
    request.annotate = &settings->annotate;
    request.command = words.items;
    request.config = settings->config.explorers.items;
    request.config_count = settings->config.explorers.count;
    struct error error;
    int status = explore(&request, &error) ? STATUS_OK : command_failed(&error);
    for (size_t i = 0; i < ARRAY_SIZE(loader.loads); i++)
        if (loader.loads[i].keys)
            trace_keys_destroy(loader.loads[i].keys);
    vec_deinit(&words);
    return status;
}
