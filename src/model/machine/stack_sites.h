/* What the code says about each user address of a stack. It is worked out once for a place in a
 * file, and found again by the address with one probe. One thread uses these. Zeroed is empty. */
#pragma once

#include "base/cache_lines.h"
#include "model/machine/raw_stack.h"
#include "model/machine/thread_state.h"
#include "symbols/unwind/code_functions.h"
#include "symbols/unwind/function_roles.h"

struct stack_site {
    struct code_function function; /* none in generated code, or without the file */
    struct object *object;         /* NULL unless it is a file's */
    uint64_t offset;
    struct call_site call; /* of a return address */
    uint16_t called_size;  /* as below */
    bool is_return;
    uint8_t role; /* enum stack_role */
    /* Private; 0 until they are asked for. */
    uint8_t state;       /* enum frame_state, plus one */
    uint8_t tail_called; /* a bool, plus one */
};

/* A site at its run-time address. */
struct placed_site {
    uint64_t address;
    uint64_t function; /* its start, or 0 */
    uint64_t called;   /* the start of what the call before it names; or one of the following */
    uint32_t lineage;
    uint32_t called_size : 9; /* see called_size_of; 0 if it has a role or is not known */
    uint32_t site : 18;       /* 0 if nothing is mapped there */
    uint32_t is_return : 1;
    uint32_t has_role : 1;
    uint32_t may_be_frameless : 1;   /* until it has been found not to be */
    uint32_t is_frameless : 1;       /* once it has been found to be */
    uint32_t may_be_tail_called : 1; /* until it has been found not to be */
};

/* No function starts at these. */
#define CALLS_ANYTHING UINT64_MAX
#define CALLS_DOUBTFULLY (UINT64_MAX - 1)

struct stack_sites {
    struct placed_site *placed;
    void *block;
    struct placed_site unmapped; /* the last such address */
    struct intern_table keys;
    VEC(struct stack_site) sites;
};

enum { PLACED_SITE_BITS = 15 };

const struct placed_site *stack_sites_place(struct stack_sites *sites,
                                            const struct thread_state *thread,
                                            struct stack_entry entry);
/* Call it before each stack. It may forget all sites, so that memory is bounded. */
void stack_sites_begin(struct stack_sites *sites);
void stack_sites_deinit(struct stack_sites *sites);

static inline struct placed_site *placed_site_slot(const struct stack_sites *sites,
                                                   uint64_t address)
{
    return &sites->placed[address * 0x9e3779b97f4a7c15ULL >> (64 - PLACED_SITE_BITS)];
}

static inline void stack_sites_prefetch(const struct stack_sites *sites, uint64_t address)
{
    if (sites->placed)
        prefetch(placed_site_slot(sites, address));
}

/* Valid until the next is found. */
static inline const struct placed_site *stack_sites_find(struct stack_sites *sites,
                                                         const struct thread_state *thread,
                                                         struct stack_entry entry)
{
    const struct placed_site *placed = placed_site_slot(sites, entry.address);
    if (placed->address == entry.address && placed->lineage == thread->user_stamp.lineage &&
        placed->is_return == entry.is_return && placed->site)
        return placed;
    return stack_sites_place(sites, thread, entry);
}

/* At most the size of the function called: six bits, and three that say how far to shift them. */
static inline uint64_t called_size_of(const struct placed_site *caller)
{
    return (uint64_t)(caller->called_size & 0x3f) << (caller->called_size >> 6);
}

/* Whether ADDRESS lies in the function that CALLER calls. Most sampled addresses do, and need no
 * site of their own. */
static inline bool placed_site_calls(const struct placed_site *caller, uint64_t address)
{
    return address - caller->called < called_size_of(caller);
}

/* Valid until the next is found. */
static inline struct stack_site *stack_sites_get(struct stack_sites *sites,
                                                 const struct placed_site *placed)
{
    return &sites->sites.items[placed->site];
}

/* Whether its function is known to have linked no frame into the chain of frame pointers. */
bool stack_sites_is_frameless(struct stack_sites *sites, const struct placed_site *placed);
/* Whether its function is known to be the target of a tail call. */
bool stack_sites_is_tail_called(struct stack_sites *sites, const struct placed_site *placed);
