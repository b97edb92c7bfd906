#include "perfdata/packed_copy.h"

#include "base/conveyor.h"
#include "base/file.h"
#include "base/reserve.h"
#include "base/vec.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { MOST_IN_MEMORY = 128 << 20, SHARE_OF_LIMIT = 8 };
/* Slabs grow with the copy, so that a small one stays small and a large one gets huge pages. */
enum { LARGEST_SLAB = 8 << 20 };

struct packed_block {
    const uint8_t *bytes; /* NULL if it lies in the file */
    uint64_t position;    /* in the file */
    size_t size;
};

enum { FILLINGS_ASIDE = 6 };

struct filling {
    uint64_t words[(PACKED_BLOCK_SIZE + COPY_SPARE_ROOM) / sizeof(uint64_t)];
};

/* While it runs, it alone adds blocks. */
struct packer {
    struct conveyor conveyor;
    struct filling fillings[FILLINGS_ASIDE];
    struct filling *usual; /* the copy's own */
    atomic_bool failed;
    struct error error;
};

struct packed_copy {
    atomic_uint holders;
    char *name;
    uint64_t size;
    VEC(struct packed_block) blocks;
    struct filling *filling; /* the block after those; NULL once it has ended */
    uint8_t *packed;         /* room for one block, until then */
    struct packer *packer;   /* or NULL */
    VEC(uint8_t *) slabs;
    uint8_t *unused; /* in the last slab */
    size_t unused_size, memory;
    int file; /* -1 until it is needed */
    uint64_t file_size;
};

static atomic_size_t memory_of_all;

bool scratch_write(int fd, const void *bytes, size_t size, const char *name, struct error *error)
{
    return file_write_all(fd, bytes, size) ||
           error_set(error,
                     "%s: cannot write its temporary copy in %s: %s; set TMPDIR to a folder "
                     "with more room",
                     name, file_scratch_folder(), strerror(errno));
}

struct packed_copy *packed_copy_create(const char *name)
{
    struct packed_copy *copy = NEW(struct packed_copy, 1);
    *copy = (struct packed_copy){.holders = 1, .name = xstrdup(name), .file = -1};
    copy->filling = xmalloc(sizeof *copy->filling);
    copy->packed = xmalloc(PACKED_BLOCK_BOUND);
    return copy;
}

struct packed_copy *packed_copy_hold(struct packed_copy *copy)
{
    copy->holders++;
    return copy;
}

void packed_copy_release(struct packed_copy *copy)
{
    if (!copy || --copy->holders)
        return;
    memory_of_all -= copy->memory;
    vec_each (slab, &copy->slabs)
        free(*slab);
    vec_deinit(&copy->slabs);
    vec_deinit(&copy->blocks);
    if (copy->file >= 0)
        close(copy->file);
    free(copy->filling);
    free(copy->packed);
    free(copy->name);
    free(copy);
}

uint64_t packed_copy_size(const struct packed_copy *copy)
{
    return copy->size;
}

/* Whether a slab has room for SIZE bytes, or a new one is allowed. */
static bool find_memory(struct packed_copy *copy, size_t size)
{
    if (size <= copy->unused_size)
        return true;
    size_t slab_size = MAX(size, MIN(copy->memory / 2, LARGEST_SLAB));
    if (memory_of_all + slab_size > MIN(memory_limit() / SHARE_OF_LIMIT, MOST_IN_MEMORY))
        return false;
    memory_of_all += slab_size;
    copy->memory += slab_size;
    copy->unused = *vec_push(&copy->slabs, NULL) = xreallocarray(NULL, slab_size, 1);
    copy->unused_size = slab_size;
    return true;
}

static bool keep(struct packed_copy *copy, const uint8_t *packed, struct packed_block *block,
                 struct error *error)
{
    if (find_memory(copy, block->size)) {
        block->bytes = memcpy(copy->unused, packed, block->size);
        copy->unused += block->size;
        copy->unused_size -= block->size;
        return true;
    }
    if (copy->file < 0 && (copy->file = file_open_scratch(error)) < 0)
        return false;
    block->position = copy->file_size;
    copy->file_size += block->size;
    return scratch_write(copy->file, packed, block->size, copy->name, error);
}

/* Of the first SIZE bytes that were filled in. */
static bool add_block(struct packed_copy *copy, struct filling *filling, size_t size,
                      struct error *error)
{
    memset((uint8_t *)filling->words + size, 0, -size % sizeof(uint64_t));
    size = words_pack(filling->words, howmany(size, sizeof(uint64_t)), copy->packed);
    return keep(copy, copy->packed, vec_push(&copy->blocks, {.size = size}), error);
}

static void pack_slot(void *context, size_t slot)
{
    struct packed_copy *copy = context;
    struct packer *packer = copy->packer;
    packer->failed = packer->failed ||
                     !add_block(copy, &packer->fillings[slot], PACKED_BLOCK_SIZE, &packer->error);
}

static void change_filling(struct packed_copy *copy, struct filling *next)
{
    copy->filling = memcpy(next, copy->filling, copy->size % PACKED_BLOCK_SIZE);
}

void packed_copy_pack_aside(struct packed_copy *copy)
{
    if (!copy->filling)
        return;
    struct packer *packer = copy->packer = xreallocarray(NULL, 1, sizeof *packer);
    packer->conveyor = (struct conveyor){FILLINGS_ASIDE, pack_slot, copy};
    packer->usual = copy->filling;
    packer->failed = false;
    if (conveyor_start(&packer->conveyor)) {
        change_filling(copy, packer->fillings);
        return;
    }
    free(packer);
    copy->packer = NULL;
}

static bool packer_is_sound(const struct packer *packer, struct error *error)
{
    return !packer->failed || error_set(error, "%s", packer->error.message);
}

bool packed_copy_settle(struct packed_copy *copy, struct error *error)
{
    struct packer *packer = copy->packer;
    if (!packer)
        return true;
    conveyor_stop(&packer->conveyor);
    change_filling(copy, packer->usual);
    bool sound = packer_is_sound(packer, error);
    free(packer);
    copy->packer = NULL;
    return sound;
}

void *packed_copy_room(struct packed_copy *copy, size_t *size)
{
    size_t filled = copy->size % PACKED_BLOCK_SIZE;
    *size = PACKED_BLOCK_SIZE - filled;
    return (uint8_t *)copy->filling->words + filled;
}

bool packed_copy_advance(struct packed_copy *copy, size_t size, struct error *error)
{
    size_t filled = copy->size % PACKED_BLOCK_SIZE + size;
    copy->size += size;
    if (filled < PACKED_BLOCK_SIZE)
        return true;
    struct packer *packer = copy->packer;
    struct filling *full = copy->filling;
    if (packer)
        copy->filling = &packer->fillings[conveyor_hand_over(&packer->conveyor)];
    bool sound =
        packer ? packer_is_sound(packer, error) : add_block(copy, full, PACKED_BLOCK_SIZE, error);
    memcpy(copy->filling, (uint8_t *)full + PACKED_BLOCK_SIZE, filled - PACKED_BLOCK_SIZE);
    return sound;
}

bool packed_copy_append(struct packed_copy *copy, const void *bytes, size_t size,
                        struct error *error)
{
    for (size_t done = 0, piece; done < size; done += piece) {
        void *room = packed_copy_room(copy, &piece);
        piece = MIN(piece, size - done);
        memcpy(room, (const uint8_t *)bytes + done, piece);
        if (!packed_copy_advance(copy, piece, error))
            return false;
    }
    return true;
}

bool packed_copy_end(struct packed_copy *copy, struct error *error)
{
    bool added = packed_copy_settle(copy, error) &&
                 add_block(copy, copy->filling, copy->size % PACKED_BLOCK_SIZE, error);
    free(copy->filling);
    free(copy->packed);
    copy->filling = NULL;
    copy->packed = NULL;
    return added;
}

static bool read_start(const struct packed_copy *copy, size_t index, uint8_t *out, size_t size,
                       struct error *error)
{
    if (index == copy->blocks.count) {
        memcpy(out, copy->filling->words, size);
        return true;
    }
    const struct packed_block *block = &copy->blocks.items[index];
    if (block->bytes) {
        words_unpack(block->bytes, out, size);
        return true;
    }
    uint8_t *packed = xmalloc(block->size);
    ssize_t got =
        TEMP_FAILURE_RETRY(pread(copy->file, packed, block->size, (off_t)block->position));
    bool whole =
        (size_t)got == block->size || error_set(error, "%s: cannot read its temporary copy: %s",
                                                copy->name, strerror(got < 0 ? errno : EIO));
    if (whole)
        words_unpack(packed, out, size);
    free(packed);
    return whole;
}

bool packed_copy_read(const struct packed_copy *copy, uint64_t offset, void *bytes, size_t size,
                      struct error *error)
{
    bool whole = true;
    for (size_t done = 0, piece; whole && done < size; done += piece) {
        size_t skipped = (offset + done) % PACKED_BLOCK_SIZE;
        piece = MIN(size - done, PACKED_BLOCK_SIZE - skipped);
        uint8_t *out = (uint8_t *)bytes + done;
        uint8_t *start = skipped ? xmalloc(skipped + piece) : out;
        whole =
            read_start(copy, (offset + done) / PACKED_BLOCK_SIZE, start, skipped + piece, error);
        if (skipped) {
            memcpy(out, start + skipped, whole ? piece : 0);
            free(start);
        }
    }
    return whole;
}
