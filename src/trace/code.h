/* The traced code, as blocks that end where a branch may leave them. Each is decoded once, and then
 * shared by all threads. */
#pragma once

#include "model/machine/machine.h"
#include "trace/setup.h"

enum { MAX_BLOCK_INSTRUCTIONS = 64 };

/* What the decoder needs to know to get past a block's last instruction. */
enum block_exit {
    EXIT_FALL,        /* nothing: it is no branch */
    EXIT_DIRECT,      /* nothing: the target is in the code */
    EXIT_CONDITIONAL, /* a TNT bit */
    EXIT_RETURN,      /* a TNT bit or an address */
    EXIT_INDIRECT,    /* an address */
};

struct block {
    struct object *object;
    uint64_t offset;
    int32_t distance; /* from its end to the target of a direct or conditional branch */
    uint16_t size;
    uint16_t flags; /* the IP_FLAG_ bits of its last instruction */
    uint8_t count;  /* of instructions; 0 if there is no code to be had */
    uint8_t last_length;
    uint8_t exit; /* enum block_exit */
    bool is_64_bit;
    uint8_t data[]; /* each instruction's length, then the code */
};

static inline const uint8_t *block_code(const struct block *block)
{
    return block->data + block->count;
}

struct code_map *code_map_create(void);
void code_map_destroy(struct code_map *map);

/* One thread's way to the map, without a lock. Zeroed is empty. */
struct code_cache {
    struct code_cache_entry {
        uint64_t address;
        const struct space *space;
        const struct block *block;
    } entries[1 << 13];
};

static inline struct code_cache_entry *code_cache_slot(struct code_cache *cache, uint64_t address)
{
    return &cache->entries[(address ^ address >> 13) % ARRAY_SIZE(cache->entries)];
}

static inline const struct space *space_holding(const struct thread_state *thread, uint64_t address)
{
    return address >= KERNEL_START ? thread->kernel : thread->user;
}

/* NULL unless code_find has lately given the block. */
static inline const struct block *code_recall(struct code_cache *cache,
                                              const struct thread_state *thread, uint64_t address,
                                              bool is_64_bit)
{
    const struct code_cache_entry *entry = code_cache_slot(cache, address);
    return entry->address == address && entry->space == space_holding(thread, address) &&
                   entry->block && entry->block->is_64_bit == is_64_bit
               ? entry->block
               : NULL;
}

struct code_request {
    const struct thread_state *thread;
    uint64_t address, time;
    bool is_64_bit;
};

/* The block that starts at the address. Where nothing is mapped, it has no object and no code. */
const struct block *code_find(struct code_map *map, struct code_cache *cache,
                              const struct code_request *request);
