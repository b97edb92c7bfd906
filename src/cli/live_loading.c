#include "cli/live_loading.h"

#include "model/profile/rates.h"
#include "record/session/background.h"
#include "symbols/objects/canonical.h"
#include "symbols/objects/object_jit.h"
#include "ui/task.h"

#include <sys/stat.h>

enum {
    /* Each renewal keeps the names that it replaces, until all binaries are read afresh. */
    MOST_RENEWALS = 256,
    MOST_RENEWED_BYTES = 128 << 20,
    SHORTEST_RENEWAL_MS = 1000,
    MOST_NEW_OBJECTS = 20000,
    RENEWAL_SHARE = 20, /* at most one part in so many of the time goes into renewals */
    SAMPLES_PER_WORKER = 20000,
};

bool live_open(struct settings *settings, struct feed **feed, struct job *job, struct error *error)
{
    const struct live_settings *live = &settings->live;
    const char *path = settings_input(settings);
    struct feed_options options = {live->limits, live->follows == CHOICE_YES,
                                   settings->input.recording.force};
    if (live->top)
        return (live->top->recorder = background_start(live->top->request, error)) &&
               (*feed = feed_of_recorder(live->top->recorder, path, &options, job, error));
    /* A plugin expects to see each sample once. */
    if (settings->inputs.count > 1 || settings->dlfilter || settings->question.is_diff)
        return live->follows != CHOICE_YES ||
               error_set(error, "--live follows one recording, and without --dlfilter");
    return live->follows == CHOICE_NO || feed_open(path, &options, feed, job, error);
}

/* NULL unless it is generated code whose names have been sought. */
static const struct object_status *jit_status(struct object *object)
{
    struct object *canonical = object_known_canonical(object);
    return canonical && object_kind(object) == OBJECT_JIT ? object_known_status(canonical) : NULL;
}

/* A JIT adds to its map or dump while it runs. Returns the size of those that were read, or 0 if
 * none has changed since. */
static uint64_t stale_jit_bytes(const struct live_loader *loader)
{
    const struct objects *objects = loader->lender->objects;
    uint64_t bytes = 0;
    bool has_changed = false;
    for (uint32_t id = 0; id < objects_count(objects); id++) {
        struct object *object = objects_at(objects, id);
        const struct object_status *status = jit_status(object);
        struct stat file;
        if (!status || stat(status->path ?: object_jit_path(object), &file))
            continue;
        bytes += (uint64_t)file.st_size;
        has_changed |= !status->path ||
                       (COMPARE(file.st_mtim.tv_sec, loader->lender_made.tv_sec)
                            ?: COMPARE(file.st_mtim.tv_nsec, loader->lender_made.tv_nsec)) >= 0;
    }
    return has_changed ? bytes : 0;
}

/* The last cut may be the first to tell of its dump, as a JVM begins that after its first samples.
 */
static bool lacks_jit_file(const struct objects *objects)
{
    for (uint32_t id = 0; id < objects_count(objects); id++) {
        const struct object_status *status = jit_status(objects_at(objects, id));
        if (status && !status->path)
            return true;
    }
    return false;
}

static bool has_too_many_objects(const struct live_loader *loader)
{
    return objects_count(loader->lender->objects) > 2 * loader->objects_at_first + MOST_NEW_OBJECTS;
}

static bool needs_new_lender(const struct live_loader *loader, const struct cut *cut)
{
    return !loader->lender || has_too_many_objects(loader) ||
           (cut->is_last && lacks_jit_file(loader->lender->objects)) ||
           ((cut->is_last || monotonic_ms() >= loader->renewable_ms) && stale_jit_bytes(loader));
}

static bool renew_lender(struct live_loader *loader, const struct cut *cut,
                         const struct input_options *options, struct job *job, struct error *error)
{
    struct input *earlier = loader->lender;
    bool joins = earlier && !has_too_many_objects(loader) && ++loader->renewals < MOST_RENEWALS &&
                 (loader->renewed_bytes += stale_jit_bytes(loader)) < MOST_RENEWED_BYTES;
    struct recording *header = cut_open_header(cut, error);
    struct input *lender = header ? input_adopt(header, options, NULL, job, error) : NULL;
    if (!lender)
        return false;
    if (joins) {
        objects_join(lender->objects, earlier->objects);
        lender->lender = earlier;
    } else {
        input_destroy(earlier);
        loader->renewed_bytes = loader->renewals = 0;
    }
    /* Generated code brings its unwind rules along. */
    if (earlier)
        cut_forget_stacks(cut, loader->known_until);
    loader->known_until = cut->until;
    loader->lender = lender;
    clock_gettime(CLOCK_REALTIME_COARSE, &loader->lender_made); /* which files are dated by */
    return true;
}

static bool load_cuts(struct live_loader *loader, struct settings *settings,
                      const struct input_options *options, struct cut *const *cuts, size_t count,
                      struct loaded *loaded, struct job *job, struct error *error)
{
    input_list inputs = {0};
    uint64_t samples = 0;
    for (size_t i = 0; i < count; i++) {
        struct recording *recording = cut_open(cuts[i], job, error);
        struct input *input =
            recording ? input_adopt(recording, options, loader->lender, job, error) : NULL;
        if (!input) {
            input_list_deinit(&inputs);
            return false;
        }
        if (count > 1)
            input->name = i ? "now" : "before";
        samples += recording->sample_count;
        vec_push(&inputs, input);
    }
    /* Each worker has tables of its own to fill, which a refresh does not repay. */
    unsigned workers = job->workers;
    job->workers = (unsigned)MIN(workers, samples / SAMPLES_PER_WORKER / 2 + 1);
    bool sound = load_profile(settings, &inputs, NEEDS_STACKS | NEEDS_SAMPLES, loaded, job, error);
    job->workers = workers;
    return sound;
}

bool live_load(struct live_loader *loader, struct settings *settings, struct cut *const *cuts,
               size_t count, struct loaded *loaded, struct job *job, struct error *error)
{
    struct input_options options = settings->input;
    options.symbols.keep_copies = true;
    int64_t start = monotonic_ms();
    bool is_first = !loader->lender;
    bool renews = needs_new_lender(loader, cuts[count - 1]);
    if ((renews && !renew_lender(loader, cuts[count - 1], &options, job, error)) ||
        !load_cuts(loader, settings, &options, cuts, count, loaded, job, error))
        return false;
    if (renews) {
        loader->objects_at_first = objects_count(loader->lender->objects);
        loader->renewable_ms = start + MAX(is_first ? 0 : (monotonic_ms() - start) * RENEWAL_SHARE,
                                           SHORTEST_RENEWAL_MS);
    }
    if (count > 1)
        profile_make_rates(loaded->profile, (const uint64_t[]){cuts[0]->until - cuts[0]->since,
                                                               cuts[1]->until - cuts[1]->since});
    return true;
}

void live_loader_deinit(struct live_loader *loader)
{
    input_destroy(loader->lender);
}
