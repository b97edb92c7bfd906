/* An address space at one moment. Spaces are immutable and share structure, so a version costs a
 * few nodes, a fork costs nothing, and equal pointers mean equal contents. NULL is empty. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

struct object;
struct space;

/* What one record mapped. Later mappings may hide parts of it. */
struct mapping {
    uint64_t start, end, file_offset;
    struct object *object;
    const char *path; /* as recorded */
    /* For a file that may hold a JIT's code instead of a binary: the same place as a JIT's. */
    const struct mapping *as_generated;
    uint64_t inode;
    uint32_t protection, flags;
    bool absolute; /* the object's offsets are run-time addresses */
};

/* A process that has generated code. A forked child runs its parent's, and may add its own in the
 * same memory. */
struct jit_process {
    struct object *object;
    const struct jit_process *parent; /* or NULL */
    uint64_t fork_time;
    struct mapping bytecodes; /* for the addresses of model/machine/interpreted_frames.h */
};

/* The part of a mapping that is still visible. */
struct region {
    uint64_t start, end;
    const struct mapping *mapping;
};

/* Names a version of a space. Within one lineage, later versions only map addresses that were free,
 * as a JIT does all the time; what was learnt about mapped addresses then stays true. */
struct space_stamp {
    uint32_t lineage, additions;
};

static inline bool stamp_still_holds(struct space_stamp then, bool was_mapped,
                                     struct space_stamp now)
{
    return then.lineage == now.lineage &&
           (then.additions == now.additions || (was_mapped && then.additions < now.additions));
}

static inline uint64_t mapping_offset(const struct mapping *mapping, uint64_t address)
{
    return mapping->absolute ? address : address - mapping->start + mapping->file_offset;
}

/* The nodes that one editor makes lie in a row. It changes them in place, so of the spaces that it
 * returns only the last one lasts. Set `arena` and zero the rest. */
struct space_editor {
    struct arena *arena;
    uintptr_t fresh_start, fresh_end;
};

/* SPACE with REGION laid over it; a region without a mapping makes a hole. */
const struct space *space_with(const struct space *space, struct region region,
                               struct space_editor *editor);
const struct region *space_find(const struct space *space, uint64_t address);
/* Calls VISIT for each region in order, until it returns false. Returns whether none did. */
bool space_each(const struct space *space, bool (*visit)(void *context, const struct region *),
                void *context);
/* The first region that ends after ADDRESS, or NULL: for listing a space. */
const struct region *space_next(const struct space *space, uint64_t address);
