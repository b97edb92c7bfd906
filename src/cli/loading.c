#include "cli/loading.h"

#include "bundle/bundle.h"
#include "cli/filter_advice.h"
#include "import/import.h"
#include "model/branch/branches.h"
#include "model/health/health_profile.h"
#include "model/load/loader.h"
#include "model/rows/events.h"
#include "perfdata/ordered.h"
#include "print/text/header.h"
#include "script/dlfilter/dlfilter.h"
#include "script/dlfilter/dlfilter_mask.h"
#include "symbols/objects/canonical.h"
#include "trace/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

struct unpacked_input {
    const char *path;
    struct bundle bundle;
};

void unpacked_input_destroy(struct unpacked_input *unpacked)
{
    bundle_deinit(&unpacked->bundle);
    free(unpacked);
}

static const struct bundle *unpack(struct settings *settings, const char *path, struct job *job,
                                   struct error *error)
{
    vec_each (known, &settings->unpacked)
        if ((*known)->path == path)
            return &(*known)->bundle;
    struct bundle bundle;
    if (!bundle_init(&bundle, path, job, error))
        return NULL;
    struct unpacked_input *unpacked = NEW(struct unpacked_input, 1);
    *unpacked = (struct unpacked_input){path, bundle};
    vec_push(&settings->unpacked, unpacked);
    return &unpacked->bundle;
}

static struct input *open_input(struct settings *settings, const char *path, uint64_t byte_limit,
                                struct job *job, struct error *error)
{
    struct input_options options = settings->input;
    options.recording.byte_limit = byte_limit;
    options.live &=
        !options.stitches_lbr && !(filters_needs(&settings->question.filters) & NEEDS_WHOLE);
    options.symbols.keep_copies = settings->exploring;
    options.symbols.announce_downloads =
        !settings->exploring && !settings->quiet && isatty(STDERR_FILENO);
    /* Before bundles, which are compressed alike. A live pipe cannot be looked at beforehand. */
    struct input *input = NULL;
    bool is_live = options.live && ordered_can_stream(path);
    if (!is_live && (!import_open(path, NULL, &options, &input, job, error) || input))
        return input;
    const struct bundle *bundle = unpack(settings, path, job, error);
    if (!bundle)
        return NULL;
    options.symbols.bundle_dir = bundle->folder;
    bool is_bundle = strcmp(bundle->recording, path);
    if (!(input = input_open(bundle->recording, &options, job, error))) {
        if (is_live || is_bundle)
            import_open(bundle->recording, is_bundle ? path : NULL, &options, &input, job, error);
        return input;
    }
    /* A bundle goes by its own name, not by that of a temporary file. */
    if (is_bundle)
        input->name = input->recording->name = path;
    return input;
}

struct input *load_input(struct settings *settings, const char *path, struct error *error)
{
    struct input *input = open_input(settings, path, 0, &settings->job, error);
    if (!input ||
        (!input->imported_from && filters_suit(&settings->question.filters, input, error)))
        return input;
    if (input->imported_from)
        error_format(
            error,
            "%s holds %s, and no perf records; `perfdrill export --samples --format jsonl` "
            "lists its samples",
            input->name, input->imported_from);
    input_destroy(input);
    return NULL;
}

void load_print_header(const struct settings *settings, const struct input *input)
{
    if (!settings->header && !settings->header_only)
        return;
    struct text text = {0};
    print_header(&text, input, settings->full_header);
    fputs(text_string(&text), stdout);
    text_deinit(&text);
}

void load_print_headers(const struct settings *settings, const struct profile *profile)
{
    for (size_t i = 0; i < profile->input_count; i++)
        load_print_header(settings, profile->inputs[i]);
}

/* Takes INPUT over. Another tool's file has no header that could be read by itself. */
static bool print_header_of(struct settings *settings, struct input *input, struct error *error)
{
    struct profile_options least = {.skip_stacks = true, .skip_samples = true};
    struct input *held = input->imported_from ? input_hold(input) : NULL;
    struct profile *profile = held ? profile_load(&held, 1, &least, &settings->job, error) : NULL;
    bool sound = profile || !input->imported_from;
    if (sound)
        load_print_header(settings, input);
    profile_destroy(profile);
    input_destroy(input);
    return sound;
}

int load_header_only(struct settings *settings)
{
    settings_input(settings);
    settings->input.recording.header_only = true;
    vec_each (path, &settings->inputs) {
        struct error error;
        struct input *input = open_input(settings, *path, 0, &settings->job, &error);
        if (!input || !print_header_of(settings, input, &error))
            return command_failed(&error);
    }
    return STATUS_OK;
}

void input_list_deinit(input_list *inputs)
{
    vec_each (input, inputs)
        input_destroy(*input);
    vec_deinit(inputs);
}

static bool check_contents(const struct settings *settings, const input_list *inputs,
                           struct error *error)
{
    bool has_branches = false;
    bool has_memory = false;
    vec_each (input, inputs) {
        if (!filters_suit(&settings->question.filters, *input, error))
            return false;
        has_branches |= recording_has_branches((*input)->recording);
        vec_each (event, &(*input)->recording->events)
            has_memory |= event_has(*event, SAMPLE_DATA_SRC | SAMPLE_ADDR);
    }
    const struct question *question = &settings->question;
    bool wants_branches =
        question->branch_stack == CHOICE_YES || question->total_cycles || question->branch_history;
    const char *name = inputs->items[0]->name;
    if (question->memory && !has_memory)
        return error_set(error, "%s has no memory accesses: record with `perf mem record COMMAND`",
                         name);
    if (wants_branches && !has_branches)
        return error_set(error, "%s has no branch stacks: record with `perf record -b COMMAND`",
                         name);
    return true;
}

bool load_inputs(struct settings *settings, uint64_t byte_limit, input_list *inputs,
                 struct job *job, struct error *error)
{
    settings_input(settings);
    if (settings->inputs.count > MAX_INPUTS)
        return error_set(error, "at most %d recordings can be merged", MAX_INPUTS);
    settings->input.recording.leaves_switches = true;
    vec_each (path, &settings->inputs) {
        struct input *input = open_input(settings, *path, byte_limit, job, error);
        if (!input) {
            input_list_deinit(inputs);
            return false;
        }
        if (inputs->count)
            objects_join(input->objects, inputs->items[0]->objects);
        enum trace_use use = settings->exploring ? TRACE_FOR_EXPLORER : TRACE_FOR_PROFILE;
        trace_attach(input, &settings->itrace, byte_limit ? TRACE_FOR_PREVIEW : use, job);
        vec_push(inputs, input);
    }
    if (check_contents(settings, inputs, error))
        return true;
    input_list_deinit(inputs);
    return false;
}

static bool check_unchanged(const struct profile *profile, struct error *error)
{
    for (size_t i = 0; i < profile->input_count; i++)
        if (!input_unchanged(profile->inputs[i], error))
            return false;
    return true;
}

static bool run_plugin(const struct settings *settings, struct loaded *loaded, struct job *job,
                       struct error *error)
{
    if (!settings->dlfilter)
        return true;
    struct dlfilter_request request = {settings->dlfilter, settings->dlfilter_arguments.items,
                                       settings->dlfilter_arguments.count};
    /* What the plugin prints must not spoil a report or an export. The explorer holds it back. */
    fflush(stdout);
    int output = settings->exploring ? -1 : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    if (output >= 0)
        dup2(STDERR_FILENO, STDOUT_FILENO);
    loaded->sample_mask =
        dlfilter_mask(loaded->profile, &settings->question.filters, &request, job, error);
    if (output >= 0) {
        fflush(stdout);
        dup2(output, STDOUT_FILENO);
        close(output);
    }
    return loaded->sample_mask;
}

bool load_profile(struct settings *settings, input_list *inputs, unsigned needs,
                  struct loaded *loaded, struct job *job, struct error *error)
{
    needs |= filters_needs(&settings->question.filters) | (settings->dlfilter ? NEEDS_SAMPLES : 0);
    struct profile_options options = settings->profile;
    options.derives_waits =
        needs & NEEDS_WAITS || settings->exploring || event_is_derived(settings->question.event);
    options.skip_stacks = !(needs & NEEDS_STACKS);
    options.skip_samples = !(needs & (NEEDS_SAMPLES | NEEDS_RECORD));
    *loaded = (struct loaded){.rereads = needs & NEEDS_RECORD};
    loaded->profile = profile_load(inputs->items, inputs->count, &options, job, error);
    vec_deinit(inputs);
    if (loaded->profile && check_unchanged(loaded->profile, error) &&
        run_plugin(settings, loaded, job, error))
        return true;
    if (loaded->profile)
        profile_destroy(loaded->profile);
    *loaded = (struct loaded){0};
    return false;
}

bool load_selection_of(struct settings *settings, input_list *inputs, unsigned needs,
                       struct loaded *loaded, struct error *error)
{
    if (!load_profile(settings, inputs, needs, loaded, &settings->job, error))
        return false;
    struct selection_request request = question_selection(&settings->question);
    request.sample_mask = loaded->sample_mask;
    loaded->selection = selection_create(loaded->profile, &request, &settings->job);
    return true;
}

bool load_selection(struct settings *settings, unsigned needs, struct loaded *loaded,
                    struct error *error)
{
    input_list inputs = {0};
    return load_inputs(settings, 0, &inputs, &settings->job, error) &&
           load_selection_of(settings, &inputs, needs, loaded, error);
}

void load_warn(const struct settings *settings, const struct selection *selection)
{
    if (settings->quiet)
        return;
    int write_error = errno; /* main may yet report it */
    for (size_t i = 0; i < selection->profile->input_count; i++) {
        const struct recording *recording = selection->profile->inputs[i]->recording;
        if (recording->features.sections[FEATURE_STAT].present)
            complain("%s holds the counts of `perf stat`; `perfdrill script` prints them",
                     recording->name);
    }
    struct health *health = health_of_profile(selection->profile);
    (settings->verbose ? health_warn_verbosely : health_warn)(health);
    health_destroy(health);
    advise_on_filters(selection, NULL);
    errno = write_error;
}

bool loaded_confirm(const struct loaded *loaded, struct error *error)
{
    return !loaded->rereads || check_unchanged(loaded->profile, error);
}

/* A sanitizer's runtime defines this. */
extern void __sanitizer_print_stack_trace(void) __attribute__((weak));

void input_abandon(struct input *input)
{
    if (__sanitizer_print_stack_trace)
        input_destroy(input);
}

void loaded_abandon(struct loaded *loaded)
{
    if (!__sanitizer_print_stack_trace)
        return;
    if (loaded->selection)
        selection_destroy(loaded->selection);
    if (loaded->profile)
        profile_destroy(loaded->profile);
    free(loaded->sample_mask);
}

struct profile *load_waits(struct settings *settings, struct error *error)
{
    input_list inputs = {0};
    if (!load_inputs(settings, 0, &inputs, &settings->job, error))
        return NULL;
    struct profile_options options = {.skip_samples = true, .derives_waits = true};
    struct profile *profile =
        profile_load(inputs.items, inputs.count, &options, &settings->job, error);
    vec_deinit(&inputs);
    settings->input.recording.leaves_switches = false;
    return profile;
}
