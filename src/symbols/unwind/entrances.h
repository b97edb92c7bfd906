/* The ways into a function: the calls and jumps that name it, and whether a pointer to it exists.
 * They come from one pass over the whole file, which is made on first use, and only for x86-64 code
 * of a moderate size that is not Go's. Any thread may ask. */
#pragma once

#include "base/vec.h"
#include "symbols/unwind/code_functions.h"

#include <pthread.h>
#include <stdatomic.h>

enum { MOST_ENTRANCES = 16 };

struct entrance {
    struct code_function from;
    uint64_t site; /* the offset after the instruction */
    bool is_call, has_other_sites;
};

struct entrances {
    struct entrance items[MOST_ENTRANCES];
    size_t count;
    bool
        by_pointer; /* its address is taken or exported, so any indirect call or jump may lead in */
};

/* False at once where no function's can be told. */
bool has_entrances(struct object *object);
/* The quickest test: false if it is known that no pointer leads to it. */
bool may_be_pointed_at(const struct code_function *function);
/* False if they cannot be told, or are too many. A function's jumps to itself are left out. */
bool entrances_of(const struct code_function *function, bool with_calls, struct entrances *found);

/* A function, and then all whose tail calls lead to it. */
struct tail_callers {
    struct code_function functions[MOST_ENTRANCES];
    size_t count;
};

/* False unless they are all known, and no pointer leads to any of them. */
bool find_closed_tail_callers(const struct code_function *function, struct tail_callers *callers);

/* Positions count from `start`. */
struct indexed_branch {
    uint32_t end : 24;
    uint32_t target_in_stretch : 7;
    uint32_t is_call : 1;
    uint32_t next; /* with a target in the same stretch, plus one; or 0 */
};

/* One file's. Zeroed is empty, but for the lock. */
struct entrance_index {
    pthread_mutex_t lock;
    _Atomic enum { INDEX_UNASKED, INDEX_UNREAD, INDEX_READ, INDEX_NONE } state;
    uint64_t start, size; /* of all its code, as ELF addresses */
    VEC(struct indexed_section) sections;
    uint8_t *pointed_at; /* a bit for each position */
    uint32_t *last_branches;
    VEC(struct indexed_branch) branches;
};

void entrance_index_deinit(struct entrance_index *index);
