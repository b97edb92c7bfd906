/* Where a part of a history begins. An edge only moves on, and carries over what it passes. Each
 * CPU's records come in runs of their own, so it may lie across several blocks. */
#pragma once

#include "perfdata/history/carry.h"

/* A run of records in one segment. */
struct block {
    struct segment *segment;
    uint64_t begin, end;       /* in its records */
    uint64_t position;         /* of BEGIN among all records ever */
    uint64_t earliest, latest; /* of record_facts.time, where there is one */
    bool has_state;            /* something that a carry takes */
};

struct blocks {
    VEC(struct block) list;
    size_t dropped; /* blocks are numbered from the first ever */
    struct recording *described;
    uint64_t settled; /* no older record is still to come; UINT64_MAX if there are no rounds */
    bool has_switches;
    struct arena arena;
    struct record_scratch scratch;
};

#define NO_RECORD_TIME UINT64_MAX

/* Its pointers last until the next record's. */
struct record_facts {
    uint64_t time; /* 0 for a name or mapping that is older than the recording */
    bool is_sample, is_sideband, has_state;
    struct sample sample;
    struct sideband sideband;
};

void record_facts_init(struct record_facts *facts, struct blocks *blocks,
                       const struct record *record);

/* Zeroed is at the start. */
struct edge {
    uint64_t since;
    size_t first;  /* the first block that it has not wholly passed */
    uint64_t seen; /* the position up to which it has passed all records before SINCE */
    struct carry carry;
};

/* Passes the records before SINCE, and all of those in the blocks before FIRST. *INTACT is the
 * block from which on none was passed. What is left of those before is appended to SURVIVORS,
 * unless that is NULL. */
bool edge_advance(struct edge *edge, struct blocks *blocks, uint64_t since, size_t first,
                  struct text *survivors, size_t *intact, struct error *error);

static inline struct block *block_at(const struct blocks *blocks, size_t number)
{
    return &blocks->list.items[number - blocks->dropped];
}

static inline size_t blocks_end(const struct blocks *blocks)
{
    return blocks->dropped + blocks->list.count;
}

/* A failed write leaves the last blocks short. */
static inline uint64_t block_size(const struct block *block)
{
    return MAX(MIN(block->end, block->segment->records.size), block->begin) - block->begin;
}
