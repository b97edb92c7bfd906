#include "model/profile/cache.h"

struct cache {
    const struct cache_class *class;
    _Atomic(struct cache *) next;
    max_align_t data[];
};

struct caches {
    pthread_mutex_t lock;
    _Atomic(struct cache *) first; /* a short list that only grows at its end */
};

struct caches *caches_create(void)
{
    struct caches *caches = NEW(struct caches, 1);
    pthread_mutexattr_t recursive;
    pthread_mutexattr_init(&recursive);
    pthread_mutexattr_settype(&recursive, PTHREAD_MUTEX_RECURSIVE);
    pthread_mutex_init(&caches->lock, &recursive);
    pthread_mutexattr_destroy(&recursive);
    return caches;
}

void caches_destroy(struct caches *caches)
{
    for (struct cache *cache = caches->first, *next; cache; cache = next) {
        next = cache->next;
        cache->class->deinit(cache->data);
        free(cache);
    }
    pthread_mutex_destroy(&caches->lock);
    free(caches);
}

void *profile_cache(const struct profile *profile, const struct cache_class *class)
{
    for (_Atomic(struct cache *) *link = &profile->caches->first;;) {
        struct cache *cache = *link;
        if (!cache) {
            struct cache *made = xcalloc(1, sizeof *made + class->size);
            made->class = class;
            if (atomic_compare_exchange_strong(link, &cache, made))
                return made->data;
            free(made);
        }
        if (cache->class == class)
            return cache->data;
        link = &cache->next;
    }
}

void profile_lock(const struct profile *profile)
{
    pthread_mutex_lock(&profile->caches->lock);
}

void profile_unlock(const struct profile *profile)
{
    pthread_mutex_unlock(&profile->caches->lock);
}
