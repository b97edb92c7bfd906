#include "perfdata/recording.h"

#include "base/file.h"
#include "base/text.h"
#include "perfdata/history/cut.h"
#include "perfdata/side_folder.h"
#include "perfdata/spool.h"
#include "perfdata/store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static const char *keep_string(struct recording *recording, const char *string)
{
    return arena_string(&recording->store->arena, string, strlen(string));
}

struct recording *recording_create(const char *path)
{
    struct recording *recording = NEW(struct recording, 1);
    recording->store = NEW(struct recording_store, 1);
    recording->path = keep_string(recording, path);
    recording->name = strcmp(path, "-") ? recording->path : "standard input";
    recording->mtime = time(NULL);
    return recording;
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    struct recording_store *store = recording->store;
    vec_each (stream, &store->streams)
        stream_deinit(stream);
    vec_each (arena, &store->scan_arenas)
        arena_deinit(arena);
    vec_deinit(&store->streams);
    vec_deinit(&store->scan_arenas);
    vec_deinit(&store->id_owners);
    intern_deinit(&store->ids);
    arena_deinit(&store->arena);
    chunk_order_deinit(&store->chunk_order);
    cut_release(store->cut);
    free(store->sideband);
    free(store);
    side_folder_destroy(recording->side);
    features_deinit(&recording->features);
    vec_deinit(&recording->events);
    vec_deinit(&recording->chunks);
    vec_deinit(&recording->damage);
    free(recording);
}

struct stream *recording_add_stream(struct recording *recording)
{
    vec_push(&recording->store->streams, {.fd = -1});
    return vec_push(&recording->store->streams, {.fd = -1}) - 1;
}

static bool refuse_unopened(const char *path, struct error *error)
{
    int cause = errno;
    if (cause == ENXIO)
        return error_set(error, "%s: not a perf recording: it is a device or a socket", path);
    const char *advice = cause == ENOENT
                             ? "; make a recording with `perf record COMMAND`, or name one with -i"
                         : cause == EACCES ? "; run as its owner, or make it readable with chmod"
                         : cause == EMFILE ? "; raise the limit with `ulimit -n`"
                                           : "";
    return error_set(error, "%s: %s%s", path, strerror(cause), advice);
}

static void note_time(struct recording *recording, const struct stat *status)
{
    struct timespec *newest = &recording->modified;
    if (!recording->store->streams.count)
        recording->mtime = status->st_mtime;
    if (status->st_mtim.tv_sec > newest->tv_sec ||
        (status->st_mtim.tv_sec == newest->tv_sec && status->st_mtim.tv_nsec > newest->tv_nsec))
        *newest = status->st_mtim;
}

static bool add_file(struct recording *recording, const char *path, bool force, struct error *error)
{
    struct stat status;
    int fd = file_open_regular(path, &status);
    if (fd < 0)
        return refuse_unopened(path, error);
    note_time(recording, &status);
    stream_init(recording_add_stream(recording), keep_string(recording, path), fd,
                (uint64_t)status.st_size);
    if (!force && status.st_uid && status.st_uid != geteuid())
        return error_set(error, "%s: owned by neither you nor root; use -f to open it anyway",
                         path);
    return true;
}

static int is_data_file(const struct dirent *entry)
{
    const char *name = entry->d_name;
    return !strncmp(name, "data.", 5) && name[5] && !name[5 + strspn(name + 5, "0123456789")];
}

static void note_missing_file(struct recording *recording, int number, const char *advice)
{
    recording_note_damage(recording, DAMAGE_CUT, 0, 0,
                          "the recording is incomplete: its samples lie in the files data.0, "
                          "data.1... of a directory, and data.%d is missing%s",
                          number, advice);
}

/* Adds data.0, data.1... from beside the first file. */
static bool add_data_files(struct recording *recording, bool force, struct error *error)
{
    if (!strcmp(recording->path, "-")) {
        note_missing_file(recording, 0, "; name the directory with -i");
        return true;
    }
    const char *first = recording->store->streams.items->name;
    int folder_length = (int)(basename(first) - first);
    char *folder = xasprintf("%.*s.", folder_length, first);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_data_file, versionsort);
    bool sound = count >= 0 || refuse_unopened(folder, error);
    if (count > MAX_DATA_FILES)
        sound = error_set(error, "%s: more than the limit of %d data files", recording->name,
                          MAX_DATA_FILES);
    int in_sequence = 0;
    for (int i = 0; i < count; i++) {
        in_sequence += strtol(entries[i]->d_name + strlen("data."), NULL, 10) == in_sequence;
        char *path = xasprintf("%.*s%s", folder_length, first, entries[i]->d_name);
        sound = sound && add_file(recording, path, force, error);
        free(path);
        free(entries[i]);
    }
    if (sound && (!count || in_sequence < count))
        note_missing_file(recording, in_sequence, "");
    free(entries);
    free(folder);
    recording->is_directory = true;
    return sound;
}

static bool add_directory(struct recording *recording, bool force, struct error *error)
{
    char *path = xasprintf("%s/data", recording->path);
    bool sound = access(path, F_OK) && errno == ENOENT
                     ? error_set(error,
                                 "%s: a directory, but not one that perf made; "
                                 "name the recording in it",
                                 recording->name)
                     : add_file(recording, path, force, error);
    free(path);
    recording->is_directory = true;
    return sound;
}

static bool add_input(struct recording *recording, const struct recording_options *options,
                      struct job *job, struct error *error)
{
    bool is_stdin = !strcmp(recording->path, "-");
    struct stat status;
    if (is_stdin ? fstat(STDIN_FILENO, &status) : stat(recording->path, &status))
        return refuse_unopened(recording->name, error);
    if (is_stdin && isatty(STDIN_FILENO))
        return error_set(error,
                         "standard input is a terminal; pipe a recording in, or name one with -i");
    if (is_stdin && S_ISREG(status.st_mode)) {
        note_time(recording, &status);
        file_note_input(&status);
        stream_init(recording_add_stream(recording), recording->name,
                    fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), (uint64_t)status.st_size);
        return true;
    }
    if (is_stdin || S_ISFIFO(status.st_mode)) {
        bool whole = false;
        bool sound = spool_open(recording_add_stream(recording), recording->path, recording->name,
                                options->byte_limit, &whole, job, error);
        recording->partial = !whole;
        return sound;
    }
    return S_ISDIR(status.st_mode) ? add_directory(recording, options->force, error)
                                   : add_file(recording, recording->path, options->force, error);
}

static void add_side_folder(struct recording *recording, bool force)
{
    struct error trouble;
    recording->side = side_folder_read(recording, force, &trouble);
    if (!recording->side && *trouble.message)
        recording->side_trouble = keep_string(recording, trouble.message);
}

static bool load(struct recording *recording, const struct recording_options *options,
                 struct job *job, struct error *error)
{
    struct recording_store *store = recording->store;
    store->leaves_switches = options->leaves_switches;
    if (!add_input(recording, options, job, error) ||
        !header_read(recording, store->streams.items, error))
        return false;
    if (store->has_data_files && !add_data_files(recording, options->force, error))
        return false;
    vec_each (stream, &store->streams)
        recording->size += stream->size;
    if ((!options->header_only || recording->is_pipe) &&
        !scan_records(recording, options->byte_limit, job, error))
        return false;
    if (!recording->events.count && !recording->partial)
        return error_set(error,
                         "%s: ends at byte %ju before it describes any event; see what "
                         "the recorder said",
                         recording->name, (uintmax_t)recording->size);
    events_name(recording);
    recording_note_skipped(recording);
    if (!options->header_only)
        add_side_folder(recording, options->force);
    return true;
}

struct recording *recording_open(const char *path, const struct recording_options *options,
                                 struct job *job, struct error *error)
{
    static const struct recording_options defaults;
    struct recording *recording = recording_create(path);
    bool loaded = load(recording, options ? options : &defaults, job, error);
    if (job_cancelled(job))
        loaded = error_set(error, "%s: reading was cancelled", recording->name);
    if (loaded)
        return recording;
    recording_close(recording);
    return NULL;
}

void recording_note_damage(struct recording *recording, enum damage_kind kind, uint64_t offset,
                           uint64_t bytes_lost, const char *format, ...)
{
    struct text sentence = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&sentence, format, arguments);
    va_end(arguments);
    vec_push(&recording->damage,
             {kind, offset, bytes_lost, keep_string(recording, text_string(&sentence))});
    text_deinit(&sentence);
}

void recording_note_skipped(struct recording *recording)
{
    const struct {
        uintmax_t count;
        const char *what;
    } kinds[] = {
        {recording->store->malformed_records, "records that are shorter than their fields"},
        {recording->orphan_samples, "samples of no known event"},
        {recording->features.malformed_count, "damaged sections of the header"},
    };
    for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
        if (kinds[i].count)
            recording_note_damage(recording, DAMAGE_MALFORMED, 0, 0, "%s were skipped: %ju",
                                  kinds[i].what, kinds[i].count);
}

void recording_count_sideband(struct recording *recording, const struct sideband *sideband)
{
    if (sideband->type >= RECORD_ATTR || !sideband->event)
        return;
    struct event *event = recording->events.items[sideband->event->index];
    event->record_counts[sideband->type]++;
    if (sideband->type == RECORD_LOST) {
        recording->lost_records += sideband->lost.count;
    } else if (sideband->type == RECORD_LOST_SAMPLES && sideband->misc & MISC_LOST_SAMPLES_BPF) {
        event->dropped_samples += sideband->lost.count;
    } else if (sideband->type == RECORD_LOST_SAMPLES) {
        event->lost_samples += sideband->lost.count;
        recording->lost_samples += sideband->lost.count;
    }
}

void recording_sideband(const struct recording *recording, size_t index, struct sideband *sideband)
{
    const struct kept_record *kept = &recording->store->sideband[index];
    sideband_parse(recording, kept->bytes, kept->moment.locator, sideband);
}

uint32_t recording_sideband_type(const struct recording *recording, size_t index)
{
    return record_at(recording->store->sideband[index].bytes, recording->swapped, 0).type;
}

struct moment recording_sideband_moment(const struct recording *recording, size_t index)
{
    return recording->store->sideband[index].moment;
}

bool recording_unchanged(const struct recording *recording, struct error *error)
{
    vec_each (stream, &recording->store->streams)
        if (!stream_unchanged(stream, error))
            return false;
    return true;
}

const struct stream *recording_stream(const struct recording *recording, uint64_t locator,
                                      uint64_t size, struct error *error)
{
    uint64_t offset = locator_offset(locator);
    if (locator_stream(locator) < recording->store->streams.count) {
        const struct stream *stream = &recording->store->streams.items[locator_stream(locator)];
        if (offset <= stream->size && size <= stream->size - offset)
            return stream;
    }
    error_format(error, "%s: has no %ju bytes at byte %ju", recording->name, (uintmax_t)size,
                 (uintmax_t)offset);
    return NULL;
}

bool recording_read(const struct recording *recording, uint64_t locator, void *bytes, size_t size,
                    struct error *error)
{
    const struct stream *stream = recording_stream(recording, locator, size, error);
    return stream && stream_read(stream, locator_offset(locator), bytes, size, error) &&
           stream_unchanged(stream, error);
}
