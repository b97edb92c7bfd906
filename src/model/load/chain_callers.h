/* The callers of a plain callchain that is not in the cache. Most such chains are a few new
 * addresses on a tail that is, and only those are read. */
#pragma once

#include "model/load/chain_cache.h"

/* Readies the CPU's cache for the following. */
void chain_prefetch(const struct stack_finder *finder, const struct chain_cache *cache,
                    const struct plain_chain *chain, const struct chain_key *key);
/* Adds the chain and its new tails to CACHE. */
struct found_callers callers_of_chain(struct stack_finder *finder, struct chain_cache *cache,
                                      const struct thread_state *thread, recent_callers *recent,
                                      const struct plain_chain *chain, const struct chain_key *key);
