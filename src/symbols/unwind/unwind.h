/* Turns a sample's registers and stack dump into its callers. Each thread has its own unwinder,
 * which remembers the rule for every (object, offset) that it has met, so that a frame usually
 * costs one probe and two reads. Results do not depend on what it has seen before. */
#pragma once

#include "arch/arch.h"
#include "symbols/unwind/stack_end.h"

#include <stddef.h>

struct object;
struct unwinder;

enum unwind_method {
    UNWIND_CACHED,    /* cached rules, and libunwind for native frames that they cannot express */
    UNWIND_LIBUNWIND, /* libunwind alone: the host's architecture only */
};

/* The mapping that holds an address. */
struct unwind_mapping {
    struct object *object; /* NULL for generated code without unwind rules */
    uint64_t start, end;
    uint64_t offset; /* in the object's file, of START (not of the address asked for) */
    bool is_lasting; /* it holds for all samples of this space */
};

struct unwind_sample {
    const struct arch *arch; /* the recording's; a 32-bit ABI selects its compat */
    uint64_t abi, register_mask;
    const uint64_t *registers; /* one for each bit of the mask, in the host's byte order */
    const void *stack;
    size_t stack_size; /* the bytes that the kernel really copied */
    bool stack_filled; /* they are as many as were asked for */
    bool swapped;      /* the stack is not in the host's byte order */
    /* False if no code is mapped at ADDRESS. */
    bool (*find_mapping)(void *context, uint64_t address, struct unwind_mapping *mapping);
    void *context;
    /* Equal for samples whose files lie in the same places, or NULL. */
    const void *space;
};

struct unwound_frame {
    uint64_t address;
    bool is_return; /* false for the sampled address and for a frame that a signal interrupted */
    /* Where in the dump its frame pointer points, in generated code without rules; or else 0. */
    uint32_t frame_offset;
};

struct unwinder *unwinder_create(enum unwind_method method);
void unwinder_destroy(struct unwinder *unwinder);

/* Whether METHOD can unwind recordings of ARCH on this host. */
bool unwind_method_handles(enum unwind_method method, const struct arch *arch);

/* Fills up to LIMIT frames, the sampled user address first. Without user registers there are
 * none, and the result is STACK_NONE. */
enum stack_end unwind_stack(struct unwinder *unwinder, const struct unwind_sample *sample,
                            struct unwound_frame *frames, size_t limit, size_t *count);

/* A frame-pointer chain skips the caller of a function that has not saved its link register yet.
 * True if the rules for the sampled instruction, at file OFFSET, say that the return address is
 * still in the link register, and so that the register names the caller. */
bool unwind_caller_is_in_link_register(struct unwinder *unwinder, struct object *object,
                                       uint64_t offset);
/* The sample's link register as a code address, or 0. Needs no stack. */
uint64_t unwind_link_register(const struct unwind_sample *sample);

/* The file offsets [START, END) of the function at file OFFSET, by the object's unwind tables. */
bool unwind_function_bounds(struct object *object, uint64_t offset, uint64_t *start, uint64_t *end);
/* The same from only those tables whose entries never hold several functions. */
bool unwind_function_start(struct object *object, uint64_t offset, uint64_t *start);
