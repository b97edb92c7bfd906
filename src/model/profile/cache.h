/* Tables that a module works out from a profile when first needed, and keeps for as long as the
 * profile lives. Each module describes its own:
 *
 *     static const struct cache_class order_cache = {sizeof(struct order), order_deinit};
 *     struct order *order = profile_cache(profile, &order_cache);
 *
 * Whoever reads or fills a cache holds the profile's lock, which a thread may take again. */
#pragma once

#include "model/profile/profile.h"

struct cache_class {
    size_t size;
    void (*deinit)(void *cache); /* frees what it holds; the profile is still whole */
};

/* The profile's cache of that class, which starts zeroed and never moves. This call needs no lock.
 */
void *profile_cache(const struct profile *profile, const struct cache_class *class);
void profile_lock(const struct profile *profile);
void profile_unlock(const struct profile *profile);

/* For the profile itself. */
struct caches *caches_create(void);
void caches_destroy(struct caches *caches);
