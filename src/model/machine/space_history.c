#include "model/machine/space_history.h"

/* On the way to a version, every so many are kept, so that no later question goes far back. */
enum { KEPT_EVERY = 32 };

void space_history_init(struct space_history *history)
{
    *history = (struct space_history){.builders = NEW(struct space_builder, SPACE_BUILDERS)};
    for (size_t i = 0; i < SPACE_BUILDERS; i++)
        pthread_mutex_init(&history->builders[i].lock, NULL);
}

void space_history_deinit(struct space_history *history)
{
    for (size_t i = 0; i < SPACE_BUILDERS; i++) {
        pthread_mutex_destroy(&history->builders[i].lock);
        arena_deinit(&history->builders[i].arena);
    }
    free(history->builders);
    versions_deinit(&history->versions);
}

static struct space_builder *builder_of(const struct space_history *history, int32_t pid)
{
    return &history->builders[(uint32_t)pid % SPACE_BUILDERS];
}

void space_history_restart(struct space_history *history, int32_t pid, struct version version,
                           bool copies)
{
    struct space_editor editor = {&builder_of(history, pid)->arena};
    if (copies)
        version.space = space_with(version.space, *space_next(version.space, 0), &editor);
    version.stamp = (struct space_stamp){++history->lineages, 0};
    versions_add(&history->versions, pid, version);
}

void space_history_lay(struct space_history *history, int32_t pid, struct moment moment,
                       const struct mapping *mapping)
{
    const struct version *latest = versions_latest(&history->versions, pid);
    versions_add(&history->versions, pid,
                 (struct version){moment, .stamp = {++history->lineages, 0},
                                  .jit = latest ? latest->jit : NULL, .unlaid = mapping});
}

static bool mean_the_same(const struct mapping *a, const struct mapping *b)
{
    return b && a->object == b->object && a->path == b->path && a->absolute == b->absolute &&
           a->protection == b->protection && !a->as_generated && !b->as_generated &&
           mapping_offset(a, 0) == mapping_offset(b, 0);
}

enum novelty { NOTHING_NEW, ONLY_ADDS, CHANGES_ADDRESSES };

/* The kernel reports a heap anew whenever it grows, which must not void all that was learnt. */
static enum novelty novelty_of(const struct space *space, struct region region)
{
    enum { MOST_COMPARED = 64 };
    enum novelty novelty = NOTHING_NEW;
    for (uint64_t at = region.start, compared = 0; at < region.end; compared++) {
        const struct region *old = space_next(space, at);
        if (!old || old->start >= region.end)
            return ONLY_ADDS;
        if (compared == MOST_COMPARED || !mean_the_same(old->mapping, region.mapping))
            return CHANGES_ADDRESSES;
        if (old->start > at)
            novelty = ONLY_ADDS;
        at = old->end;
    }
    return novelty;
}

/* An unbuilt version's stamp is the one to take if it changes addresses. */
static void build_up_to(struct version *first, struct version *wanted, int32_t pid,
                        struct arena *arena)
{
    struct version *next = wanted + 1;
    while (next > first && next[-1].unlaid)
        next--;
    const struct space *space = next > first ? next[-1].space : NULL;
    const struct space *files = next > first ? next[-1].files : NULL;
    struct space_stamp stamp = next > first ? next[-1].stamp : first->stamp;
    for (struct space_editor editor = {arena}; next <= wanted; next++) {
        const struct mapping *mapping = next->unlaid;
        struct region region = {mapping->start, mapping->end, mapping};
        /* The kernel's image also answers for addresses that no region holds. */
        enum novelty novelty =
            next == first || pid == KERNEL_SPACE ? CHANGES_ADDRESSES : novelty_of(space, region);
        if (novelty == CHANGES_ADDRESSES)
            stamp = next->stamp;
        else if (novelty == ONLY_ADDS)
            stamp.additions++;
        bool changes_files =
            novelty == CHANGES_ADDRESSES || (novelty == ONLY_ADDS && !mapping->absolute);
        if (!changes_files && files == space)
            editor = (struct space_editor){arena};
        space = space_with(space, region, &editor);
        files = changes_files ? space : files;
        if (next == wanted || (next - first + 1) % KEPT_EVERY == 0) {
            next->space = space;
            next->files = files;
            next->stamp = stamp;
            atomic_store_explicit(&next->unlaid, NULL, memory_order_release);
            editor = (struct space_editor){arena};
        }
    }
}

const struct version *space_history_built(const struct space_history *history, int32_t pid,
                                          const struct version *version)
{
    if (!version || !atomic_load_explicit(&version->unlaid, memory_order_acquire))
        return version;
    struct space_builder *builder = builder_of(history, pid);
    pthread_mutex_lock(&builder->lock);
    build_up_to((struct version *)versions_first(&history->versions, pid),
                (struct version *)version, pid, &builder->arena);
    pthread_mutex_unlock(&builder->lock);
    return version;
}
