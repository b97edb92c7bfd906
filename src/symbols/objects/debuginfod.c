#include "symbols/objects/debuginfod.h"

#include "config.h"

#ifdef HAVE_DEBUGINFOD

#include "base/current_job.h"
#include "base/job.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* clang-format off */
#define FUNCTIONS(X) \
    X(begin) X(end) X(find_debuginfo) X(find_executable) X(find_source) \
    X(set_progressfn) X(set_user_data) X(get_user_data)
/* clang-format on */

#define DECLARE(name) __typeof__(debuginfod_##name) *name;
static struct {
    FUNCTIONS(DECLARE)
    bool loaded;
} library;

static void load_library(void)
{
    void *handle = dlopen("libdebuginfod.so.1", RTLD_NOW);
#define LOAD(name) &&(library.name = dlsym(handle, "debuginfod_" #name))
    library.loaded = handle FUNCTIONS(LOAD);
}

struct watcher {
    struct job *job;
    bool announce, announced;
    char id[BUILD_ID_TEXT_SIZE];
};

static int show_progress(debuginfod_client *client, long done, long total)
{
    struct watcher *watcher = library.get_user_data(client);
    job_begin_stage(watcher->job, "Downloading from debuginfod", total > 0 ? total : 0);
    job_advance(watcher->job, done > 0 ? done : 0);
    if (watcher->announce) {
        fprintf(stderr, "\rperfdrill: downloading %.12s from debuginfod: %ld of %ld KiB ",
                watcher->id, done / 1024, total / 1024);
        watcher->announced = true;
    }
    return job_cancelled(watcher->job);
}

static char *download(enum fetch_kind kind, const struct build_id *id, const char *source_path,
                      struct watcher *watcher)
{
    debuginfod_client *client = library.begin();
    if (!client)
        return NULL;
    library.set_user_data(client, watcher);
    library.set_progressfn(client, show_progress);
    char *path = NULL;
    int fd = kind == FETCH_SOURCE
                 ? library.find_source(client, id->bytes, id->size, source_path, &path)
             : kind == FETCH_BINARY ? library.find_executable(client, id->bytes, id->size, &path)
                                    : library.find_debuginfo(client, id->bytes, id->size, &path);
    library.end(client);
    if (fd < 0)
        return NULL;
    close(fd);
    return path;
}

char *debuginfod_fetch(enum fetch_kind kind, const struct build_id *id, const char *source_path,
                       bool announce)
{
    /* One download at a time, since the job has one progress bar. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !*urls || !id->size || pthread_once(&once, load_library) || !library.loaded)
        return NULL;
    struct job *job = job_of_thread;
    struct watcher watcher = {.job = job, .announce = announce};
    build_id_format(id, watcher.id);
    pthread_mutex_lock(&turn);
    const char *stage = job ? job->stage : NULL;
    uint64_t total = job ? job->total : 0;
    uint64_t done = job ? job->done : 0;
    char *path = job_cancelled(job) ? NULL : download(kind, id, source_path, &watcher);
    if (watcher.announced)
        fputc('\n', stderr);
    job_begin_stage(job, stage, total);
    job_advance(job, done);
    pthread_mutex_unlock(&turn);
    return path;
}

#else

char *debuginfod_fetch(enum fetch_kind kind, const struct build_id *id, const char *source_path,
                       bool announce)
{
    (void)kind, (void)id, (void)source_path, (void)announce;
    return NULL;
}

#endif
