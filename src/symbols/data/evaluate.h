/* Runs DWARF expressions in a frame. Whatever needs a register or memory that is not known fails.
 */
#pragma once

#include "symbols/data/frame_walker.h"

/* Copies bytes from OFFSET within the variable that LOCATION describes, in the program's byte
 * order. WHOLE is the variable's size. False unless all SIZE are known. */
bool read_located(const struct live_frame *frame, struct expression location, uint64_t whole,
                  uint64_t offset, void *buffer, size_t size);
/* False unless the whole variable lies in memory. */
bool address_of_located(const struct live_frame *frame, struct expression location,
                        uint64_t *address);

static inline bool live_frame_is_big_endian(const struct live_frame *frame)
{
    return frame->state.swapped != HOST_BIG_ENDIAN;
}

/* SIZE bytes, at most 8, in the program's byte order. */
uint64_t live_frame_number(const struct live_frame *frame, const uint8_t *bytes, size_t size);
