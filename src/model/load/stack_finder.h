/* Finds the ids of one input's addresses and stacks in a loader thread's tables, and remembers the
 * recent ones. */
#pragma once

#include "base/cache_lines.h"
#include "model/build/tables.h"
#include "model/machine/stack_reader.h"

/* Saves the search of an address space and of the frame table, and for a sample without a stack
 * that of the bucket table too. */
struct recent_address {
    uint64_t address;
    struct space_stamp stamp;
    frame_id frame_plus_one;
    uint8_t cpumode;
    bool is_return, is_mapped;
    uint8_t inferred;
    context_id context; /* NO_ID until `bucket` is known */
    bucket_id bucket;
};

struct stack_finder {
    struct tables *tables;
    struct stack_reader *reader;
    struct recent_address *addresses;
    void *block;
    VEC(struct located_frame) located; /* only its room is used */
};

struct recent_caller {
    struct stack_entry entry;
    uint32_t path_hash;
    frame_id frame;
    stack_id stack;
    bool all_mapped; /* from the outermost to here */
};

/* A thread's last stack, outermost first. Its next one mostly has the same outer frames. */
typedef VEC(struct recent_caller) recent_callers;

struct found_callers {
    stack_id stack;
    uint32_t path_hash;
    uint8_t end; /* enum stack_end */
    bool all_mapped;
    bool is_timed;
};

/* Why an answer may not be kept for long. */
enum doubt {
    DOUBT_TIMED = 1 << 0,    /* the address may mean other code at another time */
    DOUBT_UNMAPPED = 1 << 1, /* a later mapping may give it a meaning */
};

enum { RECENT_ADDRESS_BITS = 16 };

void stack_finder_init(struct stack_finder *finder, const struct input *input,
                       struct tables *tables);
void stack_finder_deinit(struct stack_finder *finder);

/* The callers in a sample's stack, whose sampled address is IP. */
struct found_callers callers_in(struct stack_finder *finder, const struct thread_state *thread,
                                recent_callers *recent, struct raw_stack stack, uint64_t ip,
                                uint64_t time);
struct found_callers callers_of_sample(struct stack_finder *finder,
                                       const struct thread_state *thread, recent_callers *recent,
                                       const struct sample *sample);

/* The two steps for an address that is not recent. Other work between them hides a cache miss. */
struct located_frame {
    struct frame_key key;
    uint32_t hash;
    unsigned doubts;
};

void frame_locate(const struct stack_finder *finder, const struct thread_state *thread,
                  const struct stack_entry *entry, uint64_t time, struct located_frame *located);
frame_id frame_of_located(struct stack_finder *finder, const struct thread_state *thread,
                          const struct stack_entry *entry, const struct located_frame *located);

static inline struct recent_address *recent_slot(const struct stack_finder *finder,
                                                 uint64_t address)
{
    return &finder->addresses[address * 0x9e3779b97f4a7c15ULL >> (64 - RECENT_ADDRESS_BITS)];
}

static inline struct space_stamp stamp_of(const struct thread_state *thread, uint8_t cpumode)
{
    return cpumode == CPUMODE_USER ? thread->user_stamp : thread->kernel_stamp;
}

static inline bool is_recent(const struct recent_address *recent, const struct thread_state *thread,
                             const struct stack_entry *entry)
{
    return recent->address == entry->address && recent->frame_plus_one &&
           recent->cpumode == entry->cpumode && recent->is_return == entry->is_return &&
           recent->inferred == entry->inferred &&
           stamp_still_holds(recent->stamp, recent->is_mapped, stamp_of(thread, entry->cpumode));
}

/* The frame of a recent address, or else NO_ID and the first step. Either way it sets the doubts.
 */
static inline frame_id frame_seek(const struct stack_finder *finder,
                                  const struct thread_state *thread,
                                  const struct stack_entry *entry, uint64_t time,
                                  struct located_frame *located)
{
    const struct recent_address *recent = recent_slot(finder, entry->address);
    if (!is_recent(recent, thread, entry)) {
        frame_locate(finder, thread, entry, time, located);
        return NO_ID;
    }
    located->doubts = recent->is_mapped ? 0 : DOUBT_UNMAPPED;
    return recent->frame_plus_one - 1;
}
