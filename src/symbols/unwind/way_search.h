/* A way leads from a called function to the frame below by jumps and, if a return address was
 * skipped, exactly one call. The search follows the code forwards and counts ways, up to two. */
#pragma once

#include "symbols/unwind/entrances.h"
#include "symbols/unwind/hidden_callers.h"

enum { MAX_VISITS = 128, MANY = 2 };

struct visit {
    const struct function_edges *node;
    bool may_call;
    bool is_open; /* it is still being searched */
    bool is_in_cycle;
    unsigned ways;
    /* The first edge that leads on. */
    uint32_t next; /* a visit, or NO_ID for the frame below */
    uint64_t site;
    bool has_other_sites;
    bool is_direct;                           /* an edge of its own ends at the frame below */
    bool calls_unknown;                       /* only while it may call */
    const struct function_edges *after_calls; /* once they are needed */
};

/* Functions take long to read, so a search may pass over some. */
enum skimming {
    SKIM_NONE,
    SKIM_ALL,        /* it reads none, and only learns whether one is the frame below */
    SKIM_FOR_RIVALS, /* it reads those whose direct jumps may lead to the frame below */
};

/* Set `question` and clear `is_closed`. The first visit is where the last search began. */
struct way_search {
    const struct caller_question *question;
    struct visit visits[MAX_VISITS];
    uint64_t starts[MAX_VISITS]; /* of their functions */
    uint32_t count;
    /* No pointer leads to the frame below, or to its tail callers. So after the call, or where
     * there is none, only the edges to these count. */
    bool is_closed;
    struct tail_callers closed;
    enum skimming skimming;
    bool has_passed_over;
    uint64_t passed_over; /* the bytes of those that are no small wrappers */
    bool met_unknown;     /* some way may have been missed */
};

/* Where an edge of OBJECT's leads. */
struct callee search_callee(struct way_search *search, struct object *object,
                            struct call_edge edge);
/* Sets `is_closed` if that holds. */
void search_try_to_close(struct way_search *search);
/* Whether the function has a tail call, or a call after which those may lead to the frame below. */
bool search_may_lead_on(const struct way_search *search, const struct function_edges *node);
/* Whether the calls and jumps that NODE names cannot have led to the frame below. Unless IS_STRICT,
 * their callees may still have jumped through a pointer. */
bool search_names_no_way(struct way_search *search, const struct function_edges *node,
                         bool is_strict);
/* Whether the edges of NODE lead to the frame below in exactly one way. */
bool search_has_only_way(struct way_search *search, const struct function_edges *node,
                         bool may_call);
/* Whether the last search saw every way. It may read DWARF, so ask it last, when the answer hangs
 * on it. */
bool search_missed_no_way(const struct way_search *search);
/* Counts the ways from CALLED that have one call, reading no more than the answer needs. */
const struct visit *search_past_call(struct way_search *search, const struct code_function *called);
