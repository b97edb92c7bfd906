#include "symbols/objects/rereading.h"

void rereading_init(struct rereading *rereading)
{
    *rereading = (struct rereading){0};
    pthread_mutex_init(&rereading->lock, NULL);
}

void rereading_deinit(struct rereading *rereading)
{
    intern_deinit(&rereading->seen);
    pthread_mutex_destroy(&rereading->lock);
}

void rereading_note(struct rereading *rereading, enum reread_part part, const struct stat *file,
                    uint64_t bytes)
{
    uint64_t key[] = {part, file->st_dev, file->st_ino};
    pthread_mutex_lock(&rereading->lock);
    uint32_t known = rereading->seen.count;
    if (intern(&rereading->seen, key, sizeof key) < known)
        rereading->bytes[part] += bytes;
    pthread_mutex_unlock(&rereading->lock);
}
