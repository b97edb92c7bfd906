#include "symbols/debuginfod.h"

#include "config.h"

#ifdef HAVE_DEBUGINFOD

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#define FUNCTIONS(X)                                                                               \
    X(begin)                                                                                       \
    X(end)                                                                                         \
    X(find_debuginfo)                                                                              \
    X(find_executable) X(find_source) X(set_progressfn) X(set_user_data) X(get_user_data)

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

static int show_progress(debuginfod_client *client, long done, long total)
{
    struct job *job = library.get_user_data(client);
    job_begin_stage(job, "Downloading from debuginfod", total > 0 ? total : 0);
    job_advance(job, done > 0 ? done : 0);
    return job_cancelled(job);
}

static char *download(enum fetch_kind kind, const struct build_id *id, const char *source_path,
                      struct job *job)
{
    debuginfod_client *client = library.begin();
    if (!client)
        return NULL;
    library.set_user_data(client, job);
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
                       struct job *job)
{
    /* One download at a time, since the job has one progress bar. */
    static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const char *urls = getenv("DEBUGINFOD_URLS");
    if (!urls || !*urls || !id->size || pthread_once(&once, load_library) || !library.loaded)
        return NULL;
    pthread_mutex_lock(&turn);
    const char *stage = job ? job->stage : NULL;
    uint64_t total = job ? job->total : 0;
    uint64_t done = job ? job->done : 0;
    char *path = job_cancelled(job) ? NULL : download(kind, id, source_path, job);
    job_begin_stage(job, stage, total);
    job_advance(job, done);
    pthread_mutex_unlock(&turn);
    return path;
}

#else

char *debuginfod_fetch(enum fetch_kind kind, const struct build_id *id, const char *source_path,
                       struct job *job)
{
    (void)kind, (void)id, (void)source_path, (void)job;
    return NULL;
}

#endif
