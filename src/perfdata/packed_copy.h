/* Bytes that cannot be read again from where they came: a pipe's, or what zstd unpacked. They are
 * kept in packed blocks, which can be read in any order. Blocks lie in memory while an allowance
 * lasts that all copies share, and after that in a scratch file.
 *
 * Any number of threads may read a copy, but none while it is added to. */
#pragma once

#include "base/error.h"
#include "perfdata/word_packing.h"

enum { COPY_SPARE_ROOM = PACKED_BLOCK_SIZE / 2 };

struct packed_copy;

/* NAME is what it stands for, in messages. */
struct packed_copy *packed_copy_create(const char *name);
struct packed_copy *packed_copy_hold(struct packed_copy *copy);
/* Takes NULL. */
void packed_copy_release(struct packed_copy *copy);

uint64_t packed_copy_size(const struct packed_copy *copy);
/* The copy must have those bytes. The cost is that of reading from the start of OFFSET's block. */
bool packed_copy_read(const struct packed_copy *copy, uint64_t offset, void *bytes, size_t size,
                      struct error *error);

/* Where the next bytes go. *SIZE, which is not 0, fills the block; COPY_SPARE_ROOM more may follow.
 */
void *packed_copy_room(struct packed_copy *copy, size_t *size);
/* Takes in so many bytes from the room. After a failure, the copy can only be released. */
bool packed_copy_advance(struct packed_copy *copy, size_t size, struct error *error);
bool packed_copy_append(struct packed_copy *copy, const void *bytes, size_t size,
                        struct error *error);
/* Has a second thread pack what is added. Until the copy is settled or has ended, it may only be
 * added to. */
void packed_copy_pack_aside(struct packed_copy *copy);
bool packed_copy_settle(struct packed_copy *copy, struct error *error);
/* Says that nothing more will come, which frees the room. */
bool packed_copy_end(struct packed_copy *copy, struct error *error);

/* Appends to a scratch file; NAME is what it stands for. */
bool scratch_write(int fd, const void *bytes, size_t size, const char *name, struct error *error);
