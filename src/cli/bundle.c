#include "bundle/bundle_contents.h"
#include "cli/loading.h"
#include "cli/process.h"
#include "model/profile/used_objects.h"
#include "perfdata/side_folder.h"
#include "symbols/objects/canonical.h"

struct bundle_options {
    const char *output;
    bool sources;
};

/* Branches, data addresses and traces lead into objects that no frame names. */
static bool needs_every_mapping(const struct recording *recording)
{
    bool needed = recording->record_counts[RECORD_AUXTRACE];
    vec_each (event, &recording->events)
        needed |= ((*event)->attr.sample_type & SAMPLE_BRANCH_STACK) ||
                  ((*event)->attr.sample_type & SAMPLE_ADDR);
    return needed;
}

struct source_finder {
    struct bundle_contents *contents;
    struct intern_table seen;
    size_t missing;
};

static void add_source(struct source_finder *finder, struct object *object, const char *file)
{
    uint32_t count = finder->seen.count;
    if (file && intern_u64(&finder->seen, (uintptr_t)file) == count)
        finder->missing += !bundle_add_source(finder->contents, object, file);
}

/* Returns the number of files that could not be read. */
static size_t add_sources(struct bundle_contents *contents, const struct profile *profile)
{
    struct source_finder finder = {.contents = contents};
    for (frame_id id = 0; id < profile->frame_count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        if (!frame->object)
            continue;
        uint64_t offset = frame_lookup_offset(frame);
        struct inline_frame inlined[MAX_INLINE_DEPTH];
        add_source(&finder, frame->object, object_line_at(frame->object, offset).file);
        for (size_t i = object_inlines_at(frame->object, offset, inlined); i--;)
            add_source(&finder, frame->object, inlined[i].call_site.file);
    }
    intern_deinit(&finder.seen);
    return finder.missing;
}

static void add_objects(const struct settings *settings, struct bundle_contents *contents,
                        const struct profile *profile)
{
    object_list objects = {0};
    profile_used_objects(profile, needs_every_mapping(profile->inputs[0]->recording), &objects);
    vec_each (object, &objects)
        bundle_add_object(contents, *object);
    objects.count = 0;
    profile_used_objects(profile, false, &objects);
    vec_each (object, &objects) {
        const struct object_status *status = object_status(object_canonical(*object));
        if (!settings->quiet && status->state != OBJECT_FINE && status->state != OBJECT_STRIPPED)
            complain("warning: the bundle may not name the samples of %s: %s",
                     object_long_name(*object), status->reason);
    }
    vec_deinit(&objects);
}

static bool pack(struct settings *settings, const struct bundle_options *options,
                 const struct profile *profile, struct bundle_contents *contents,
                 struct error *error)
{
    const struct recording *recording = profile->inputs[0]->recording;
    if (!bundle_add_recording(contents, recording->path, error) ||
        (recording->side && !bundle_add_side_folder(contents, recording->side->path, error)))
        return false;
    add_objects(settings, contents, profile);
    size_t missing_sources = options->sources ? add_sources(contents, profile) : 0;
    vec_each (member, &contents->members)
        if (settings->verbose)
            complain("adding %s", member->path);
    if (!bundle_write(contents, options->output, error))
        return false;
    if (missing_sources && !settings->quiet)
        complain("%zu source files were not found, and are left out", missing_sources);
    if (!settings->quiet)
        complain("wrote %zu files to %s; open it with -i", contents->members.count,
                 options->output);
    return true;
}

static int run(struct settings *settings, void *context)
{
    const struct bundle_options *options = context;
    const char *input = settings_input(settings);
    if (settings->header_only)
        return load_header_only(settings);
    if (settings->inputs.count > 1)
        return command_misused(settings, "a bundle holds one recording");
    if (!strcmp(input, "-"))
        return command_misused(settings, "standard input cannot be bundled; save it to a file");
    if (settings_names_input(settings, options->output))
        return command_misused(settings, "-o names the input");
    process_owes_file(options->output);
    struct error error;
    struct loaded loaded = {0};
    struct bundle_contents contents = {0};
    bool packed = load_selection(settings, NEEDS_STACKS | NEEDS_ADDRESSES, &loaded, &error) &&
                  pack(settings, options, loaded.profile, &contents, &error);
    if (packed)
        load_print_headers(settings, loaded.profile);
    bundle_contents_deinit(&contents);
    loaded_abandon(&loaded);
    return packed ? STATUS_OK : command_failed(&error);
}

static void init(void *options)
{
    ((struct bundle_options *)options)->output = "perf.tar.zst";
}

static const struct option_spec rows[] = {
    {"output", 'o', "FILE", "where to write (default: perf.tar.zst)",
     OPTION_FIELD(option_string, struct bundle_options, output)},
    {"sources", 0, NULL, "add the source files of the sampled code",
     OPTION_FIELD(option_bool, struct bundle_options, sources)},
    {0},
};

const struct command bundle_command = {
    .name = "bundle",
    .summary = "Pack a recording with its binaries, for another machine",
    .usage = "[OPTIONS]",
    .description = "The bundle holds the recording and the binaries, debug files, kernel symbols "
                   "and JIT maps that its samples need. Every command opens it with -i.",
    .shared = SHARED_INPUT | SHARED_SYMBOLS,
    .tables = {{"Bundle", rows}},
    .options_size = sizeof(struct bundle_options),
    .init = init,
    .run = run,
};
