/* Holds a stack's user frames against the code: it ends the stack before the first frame that can
 * be no caller, and adds the callers that are certain though they left no return address. One
 * thread uses a repairer. Zeroed is ready. */
#pragma once

#include "model/machine/inferred_frames.h"

/* What a repair made of the callers of one entry. */
struct repaired_callers {
    uint64_t address; /* the entry's */
    uint32_t count;
    uint8_t gap; /* enum stack_end */
    bool is_known, heeds_all_mappings;
};

/* The next stack mostly has the same outer frames as the last one. */
struct last_repair {
    struct space_stamp stamp;
    const struct space *files;
    bool all_mapped; /* no answer depended on what is not mapped */
    bool took_all;   /* it did not end before its outermost entry */
    unsigned manner;
    enum stack_end end;                   /* without regard to gaps */
    VEC(struct repaired_callers) callers; /* by recorded entry, outermost first */
    stack_entries entries;
};

struct stack_repairer {
    struct stack_sites sites;
    struct frame_inferrer inferrer;
    stack_entries entries;
    struct last_repair last;
};

/* Which functions hide their caller when they have made no frame. */
enum frameless_reach { NONE_HIDES_CALLER, LEAF_HIDES_CALLER, ANY_HIDES_CALLER };

struct repair_request {
    const struct thread_state *thread;
    size_t first_user; /* the index of the first user entry; there must be one */
    enum frameless_reach reach;
    bool is_unwound; /* from a dump, and not a chain of frame pointers */
    bool infers;
};

struct raw_stack stack_repair(struct stack_repairer *repairer, struct raw_stack stack,
                              const struct repair_request *request);
/* All that a repair depends on of the sampled user ADDRESS, whose next entry is the return address
 * CALLER. */
uint64_t stack_repair_leaf_key(struct stack_repairer *repairer, const struct thread_state *thread,
                               uint64_t address, uint64_t caller);
void stack_repairer_deinit(struct stack_repairer *repairer);
