#include "bundle/bundle.h"

#include "base/file.h"
#include "base/memory.h"
#include "bundle/private_folder.h"
#include "bundle/unpack.h"
#include "symbols/objects/bundle_layout.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char PERF_ARCHIVE_SUFFIX[] = ".tar.bz2";

static bool check_format(const char *folder, struct error *error)
{
    enum { LARGEST_MANIFEST = 4096 };
    char *path = xasprintf("%s/" BUNDLE_MANIFEST, folder);
    bool is_bundle = !access(path, F_OK);
    size_t size;
    char *manifest = is_bundle ? file_read_whole(path, LARGEST_MANIFEST, &size, error) : NULL;
    unsigned long format =
        manifest && !strncmp(manifest, "format ", 7) ? strtoul(manifest + 7, NULL, 10) : 0;
    free(manifest);
    free(path);
    if (is_bundle && !format)
        return error_set(error, "its member " BUNDLE_MANIFEST " does not give a format");
    if (format > BUNDLE_FORMAT)
        return error_set(error,
                         "it is a bundle of format %lu, and this perfdrill reads up to %d; "
                         "use a newer perfdrill",
                         format, BUNDLE_FORMAT);
    return true;
}

static bool unpack(struct bundle *bundle, const char *path, struct job *job, struct error *error)
{
    bundle->folder = private_folder_create(error);
    if (!bundle->folder)
        return false;
    /* `perf archive --all` puts the binaries in an archive within the archive. */
    char *inner = xasprintf("%s/perf.symbols%s", bundle->folder, PERF_ARCHIVE_SUFFIX);
    struct unpack_budget budget = {0};
    bool unpacked =
        unpack_archive(path, bundle->folder, &budget, job, error) &&
        check_format(bundle->folder, error) &&
        (!is_archive(inner) || unpack_archive(inner, bundle->folder, &budget, job, error));
    free(inner);
    return unpacked || error_prefix(error, "%s", path);
}

static bool find_recording(struct bundle *bundle, const char *path, struct error *error)
{
    bundle->recording = xasprintf("%s/" BUNDLE_RECORDING, bundle->folder);
    if (!access(bundle->recording, F_OK))
        return true;
    return error_set(error,
                     "%s: the archive holds no " BUNDLE_RECORDING "; if `perf archive` made "
                     "it, put it beside the recording as RECORDING%s and open that",
                     path, PERF_ARCHIVE_SUFFIX);
}

bool bundle_init(struct bundle *bundle, const char *path, struct job *job, struct error *error)
{
    static pthread_once_t tidied = PTHREAD_ONCE_INIT;
    pthread_once(&tidied, private_folders_remove_abandoned);
    *bundle = (struct bundle){0};
    bool ready = true;
    if (strcmp(path, "-") && is_archive(path)) {
        ready = unpack(bundle, path, job, error) && find_recording(bundle, path, error);
    } else {
        char *beside = xasprintf("%s%s", path, PERF_ARCHIVE_SUFFIX);
        bundle->recording = xstrdup(path);
        if (is_archive(beside))
            ready = unpack(bundle, beside, job, error);
        free(beside);
    }
    if (!ready)
        bundle_deinit(bundle);
    return ready;
}

void bundle_deinit(struct bundle *bundle)
{
    private_folder_destroy(bundle->folder);
    free(bundle->recording);
    *bundle = (struct bundle){0};
}
