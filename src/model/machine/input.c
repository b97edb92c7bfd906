#include "model/machine/input.h"

#include "model/machine/lbr_stitches.h"
#include "model/machine/stack_reader.h"
#include "perfdata/ordered.h"
#include "perfdata/side_folder.h"
#include "symbols/objects/stored_names.h"
#include "symbols/unwind/unwind.h"

#include <libgen.h>
#include <sys/stat.h>

static void note_stored_symbols(struct objects *objects, const struct stored_file *file)
{
    bool is_placed = file->kind == STORED_ELF || file->kind == STORED_MODULE;
    enum stored_base base = is_placed ? FROM_MAPPING_START : FROM_ADDRESS_ZERO;
    if (file->kind == STORED_DEX || (file->kind == STORED_ELF && file->has_first_offset))
        base = FROM_FILE_START;
    uint32_t list = objects_symbol_list(objects, file->path, base);
    uint64_t shift = is_placed ? file->first_offset - file->first_address : 0;
    vec_each (symbol, &file->symbols)
        objects_note_symbol(objects, list, symbol->address + shift, symbol->size, symbol->name);
}

static struct objects *create_objects(const struct recording *recording,
                                      const struct symbol_options *options)
{
    char *path = xstrdup(recording->path);
    struct recorded_host host = {
        .arch = recording->features.arch,
        .kernel_release = recording->features.release,
        .hostname = recording->features.hostname,
        .folder = dirname(path),
        .side_folder = recording->side ? recording->side->path : NULL,
        .last_sample_time = recording->features.last_sample_time,
        .has_clockid = recording->events.count &&
                       event_flag(recording->events.items[0], ATTR_USE_CLOCKID) &&
                       recording->events.items[0]->attr.clockid == CLOCK_MONOTONIC,
    };
    struct stat status;
    bool is_stdin = !strcmp(recording->path, "-");
    if (!(is_stdin ? fstat(0, &status) : stat(recording->path, &status)) &&
        (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)))
        host.modified = status.st_mtim;
    char *kcore_dir = xasprintf("%s/kcore_dir", recording->path);
    if (recording->is_directory) {
        /* A folder's own time is that of its last new entry, at the start of the recording. */
        char *header = xasprintf("%s/data", recording->path);
        if (!stat(header, &status))
            host.modified = status.st_mtim;
        free(header);
        host.kcore_dir = stat(kcore_dir, &status) ? NULL : kcore_dir;
    }
    struct objects *objects = objects_create(options, &host);
    vec_each (function, &recording->features.bpf_functions)
        if (function->code)
            objects_note_bpf_code(objects, function->address, function->code, function->size);
    vec_each (file, &recording->features.stored_files)
        note_stored_symbols(objects, file);
    free(kcore_dir);
    free(path);
    return objects;
}

static bool replay_sideband(struct input *input, struct job *job)
{
    const struct recording *recording = input->recording;
    for (size_t i = 0; i < recording->sideband_count && !job_cancelled(job); i++) {
        if (!machine_heeds(recording_sideband_type(recording, i)))
            continue;
        struct sideband record;
        recording_sideband(recording, i, &record);
        machine_apply(input->machine, &record);
    }
    return !job_cancelled(job);
}

static bool prepare(struct input *input, const struct input_options *options, struct job *job,
                    struct error *error)
{
    const struct recording *recording = input->recording;
    input->name = recording->name;
    input->first_time = recording->first_time;
    input->last_time = recording->last_time;
    /* Old and unfinished recordings do not say where they were made. */
    input->arch =
        recording->features.arch ? arch_by_name(recording->features.arch) : arch_of_host();
    input->libunwind_only = options->libunwind_only;
    input->no_inference = options->no_inference;
    input->stitches = options->stitches_lbr ? lbr_stitches_create(recording, job) : NULL;
    input->branch_history = options->branch_history;
    if (input->libunwind_only && !unwind_method_handles(UNWIND_LIBUNWIND, input->arch))
        return error_set(error,
                         "%s: libunwind cannot unwind another architecture; leave out --unwinder",
                         recording->name);
    input->objects =
        input->lender ? input->lender->objects : create_objects(recording, &options->symbols);
    input->machine = machine_create(recording, input->objects, input->live_cursor != NULL);
    return replay_sideband(input, job) || error_set(error, "cancelled");
}

struct input *input_open(const char *path, const struct input_options *options, struct job *job,
                         struct error *error)
{
    struct input *input = NEW(struct input, 1);
    if (options->live && ordered_can_stream(path)) {
        input->live_cursor = ordered_create_live(path, &input->recording, error);
        /* What cannot be streamed was read whole, and is no different from a file. */
        if (input->live_cursor &&
            (input->recording->chunks.count || input->recording->sideband_count)) {
            ordered_destroy(input->live_cursor);
            input->live_cursor = NULL;
        }
    } else {
        input->recording = recording_open(path, &options->recording, job, error);
    }
    if (input->recording && prepare(input, options, job, error))
        return input;
    input_destroy(input);
    return NULL;
}

struct input *input_adopt(struct recording *recording, const struct input_options *options,
                          struct input *lender, struct job *job, struct error *error)
{
    struct input *input = NEW(struct input, 1);
    input->recording = recording;
    input->lender = lender ? input_hold(lender) : NULL;
    if (prepare(input, options, job, error))
        return input;
    input_destroy(input);
    return NULL;
}

struct input *input_create_imported(const char *path, const char *format,
                                    const struct input_options *options)
{
    struct input *input = NEW(struct input, 1);
    input->name = strcmp(path, "-") ? path : "standard input";
    input->imported_from = format;
    input->recording = NEW(struct recording, 1);
    *input->recording = (struct recording){.path = path, .name = input->name};
    input->arch = arch_of_host();
    input->objects = create_objects(input->recording, &options->symbols);
    input->machine = machine_create(input->recording, input->objects, false);
    return input;
}

struct input *input_hold(struct input *input)
{
    input->other_holders++;
    return input;
}

void input_destroy(struct input *input)
{
    if (!input || input->other_holders--)
        return;
    vec_each (source, &input->sources)
        (*source)->destroy(*source);
    vec_deinit(&input->sources);
    text_deinit(&input->imported_header);
    if (input->live_cursor)
        ordered_destroy(input->live_cursor);
    machine_destroy(input->machine);
    lbr_stitches_destroy(input->stitches);
    if (input->objects && !(input->lender && input->lender->objects == input->objects))
        objects_destroy(input->objects);
    input_destroy(input->lender);
    if (input->imported_from)
        free(input->recording);
    else if (input->recording)
        recording_close(input->recording);
    free(input);
}

bool input_has_stacks(const struct input *input)
{
    vec_each (event, &input->recording->events)
        if (event_has_stacks(*event))
            return true;
    return input->imported_from;
}

bool input_unchanged(const struct input *input, struct error *error)
{
    return input->imported_from || recording_unchanged(input->recording, error);
}
