#include "model/load/chain_callers.h"

#include "model/machine/stack_repair.h"

enum { MOST_TAILS_TRIED = 24, TAILS_PREFETCHED = 3 };

struct tail_search {
    struct chain_key missed[MOST_TAILS_TRIED]; /* the longest first */
    size_t missed_count;
    size_t length; /* of the tail that was found, or 0 */
    struct found_callers found;
};

void chain_prefetch(const struct stack_finder *finder, const struct chain_cache *cache,
                    const struct plain_chain *chain, const struct chain_key *key)
{
    struct chain_key shorter = *key;
    for (int i = 0; i < TAILS_PREFETCHED && shorter.tail_length; i++) {
        chain_cache_prefetch(cache, &shorter.tail);
        chain_key_shorten(cache, chain, &shorter);
    }
    for (size_t i = 2; i < MIN(chain->count, 2 + TAILS_PREFETCHED); i++)
        prefetch(recent_slot(finder, chain->words[i]));
}

static void seek_tail(struct tail_search *search, struct chain_cache *cache,
                      const struct plain_chain *chain, struct chain_key key)
{
    size_t longest = stack_longest_tail(chain);
    search->missed_count = search->length = 0;
    for (; key.tail_length && longest && search->missed_count < MOST_TAILS_TRIED;
         chain_key_shorten(cache, chain, &key)) {
        if (key.tail_length > longest)
            continue;
        if (chain_cache_find(cache, &key.tail, key.additions, &search->found)) {
            search->length = key.tail_length;
            return;
        }
        search->missed[search->missed_count++] = key;
    }
}

/* BEYOND is what lies outside the stack that was read. */
static void keep_tails(const struct tail_search *search, struct chain_cache *cache,
                       const struct chain_reading *reading, const recent_callers *path,
                       const struct found_callers *beyond)
{
    size_t unread = search->length ? search->length - 1 : 0;
    for (const struct chain_key *key = search->missed; key < search->missed + search->missed_count;
         key++) {
        const struct repaired_callers *rest = &reading->rests[key->tail_length - 1 - unread];
        /* How a stack ends is judged by its last two frames. */
        if (!rest->is_known || rest->count >= path->count || (!reading->goes_on && rest->count < 2))
            continue;
        const struct recent_caller *head = &path->items[rest->count];
        uint8_t end = stack_is_cut(reading->stack.end) ? reading->stack.end : rest->gap;
        struct found_callers tail = {head->stack, head->path_hash, MAX(end, beyond->end),
                                     head->all_mapped && !rest->heeds_all_mappings, false};
        chain_cache_add(cache, &key->tail, key->additions, &tail);
    }
}

struct found_callers callers_of_chain(struct stack_finder *finder, struct chain_cache *cache,
                                      const struct thread_state *thread, recent_callers *recent,
                                      const struct plain_chain *chain, const struct chain_key *key)
{
    struct tail_search search;
    seek_tail(&search, cache, chain, *key);
    struct chain_reading reading = stack_read_chain(finder->reader, chain, thread, search.length);
    struct found_callers beyond = {.end = STACK_NONE};
    if (reading.goes_on) {
        beyond = search.found;
        recent->count = 0;
        vec_push(recent, {reading.stack.entries[reading.stack.count - 1], beyond.path_hash, NO_ID,
                          beyond.stack, beyond.all_mapped});
    }
    struct found_callers found =
        callers_in(finder, thread, recent, reading.stack, chain->words[1], chain->time);
    found.end = MAX(found.end, beyond.end);
    if (!found.is_timed)
        chain_cache_add(cache, &key->whole, key->additions, &found);
    if (reading.rests)
        keep_tails(&search, cache, &reading, recent, &beyond);
    /* Its first entry is not an outermost frame. */
    if (reading.goes_on)
        recent->count = 0;
    return found;
}
