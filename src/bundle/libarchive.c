#include "bundle/libarchive.h"

#ifdef HAVE_LIBARCHIVE

#include <dlfcn.h>
#include <pthread.h>

struct libarchive libarchive;
static bool loaded;

static void load(void)
{
    void *handle = dlopen("libarchive.so.13", RTLD_NOW);
#define LOAD(name) &&(libarchive.archive_##name = dlsym(handle, "archive_" #name))
    loaded = handle LIBARCHIVE_FUNCTIONS(LOAD);
}

bool libarchive_load(struct error *error)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return loaded || error_set(error, "archives need libarchive.so.13; install libarchive13");
}

#else

bool libarchive_load(struct error *error)
{
    return error_set(error, "archives need libarchive, and this perfdrill was built without it");
}

#endif
