#include "perfdata/history/segment.h"

#include "base/file.h"
#include "perfdata/packed_copy.h"

#include <errno.h>
#include <unistd.h>

enum { WORD = sizeof(uint64_t) };

struct segment *segment_create(void)
{
    static atomic_uint serials;
    struct segment *segment = NEW(struct segment, 1);
    segment->holders = 1;
    segment->serial = ++serials;
    segment->records.fd = segment->stacks.fd = -1;
    pthread_mutex_init(&segment->memo_lock, NULL);
    return segment;
}

struct segment *segment_hold(struct segment *segment)
{
    segment->holders++;
    return segment;
}

static void file_deinit(struct segment_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    text_deinit(&file->pending);
}

void segment_release(struct segment *segment)
{
    if (!segment || --segment->holders)
        return;
    file_deinit(&segment->records);
    file_deinit(&segment->stacks);
    stable_deinit(&segment->dumps);
    arena_deinit(&segment->memo_arena);
    intern_deinit(&segment->memo_hashes);
    vec_deinit(&segment->memos);
    pthread_mutex_destroy(&segment->memo_lock);
    free(segment);
}

uint64_t segment_weight(const struct segment *segment)
{
    return segment->records.size + segment->records.pending.length + segment->stacks.size +
           segment->stacks.pending.length + segment->dumps.count * sizeof(struct dump) +
           segment->memo_bytes;
}

uint8_t *append_with_stack(struct text *out, const struct record *record,
                           const struct sample *sample, uint32_t room, uint32_t filled,
                           bool swapped)
{
    size_t start = out->length;
    size_t before = (size_t)(sample->stack - record->bytes) - WORD;
    size_t after = before + WORD + sample->stack_requested + WORD;
    text_append_bytes(out, record->bytes, before);
    append_u64(out, room, swapped);
    text_extend(out, room);
    append_u64(out, filled, swapped);
    text_append_bytes(out, record->bytes + after, record->size - after);
    store_record_size(out->bytes + start, out->length - start, swapped);
    return (uint8_t *)out->bytes + start + before + WORD;
}

void segment_add(struct segment *segment, const struct record *record, const struct sample *sample,
                 bool swapped)
{
    struct text *records = &segment->records.pending;
    if (!sample || !sample->stack || sample->stack_requested % WORD) {
        text_append_bytes(records, record->bytes, record->size);
        return;
    }
    struct dump dump = {segment, segment->stacks.size + segment->stacks.pending.length,
                        sample->time, sample->stack_size, sample->stack_requested};
    struct ticket ticket = {segment->serial, stable_append(&segment->dumps, &dump, sizeof dump)};
    text_append_bytes(&segment->stacks.pending, sample->stack, sample->stack_size);
    memcpy(append_with_stack(records, record, sample, sizeof ticket, sizeof ticket, swapped),
           &ticket, sizeof ticket);
}

static bool flush_file(struct segment_file *file, const char *name, struct error *error)
{
    size_t size = file->pending.length;
    if (!size)
        return true;
    text_clear(&file->pending);
    if ((file->fd < 0 && (file->fd = file_open_scratch(error)) < 0) ||
        !scratch_write(file->fd, file->pending.bytes, size, name, error))
        return false;
    file->size += size;
    return true;
}

/* The dumps go first, so that no ticket is without its own. */
bool segment_flush(struct segment *segment, const char *name, struct error *error)
{
    if (flush_file(&segment->stacks, name, error))
        return flush_file(&segment->records, name, error);
    text_clear(&segment->records.pending);
    return false;
}

bool sample_ticket(const struct sample *sample, struct ticket *ticket)
{
    if (!sample->stack || sample->stack_requested != sizeof *ticket)
        return false;
    memcpy(ticket, sample->stack, sizeof *ticket);
    return true;
}

struct dump *segment_dump(const struct segment *segment, uint32_t index)
{
    return index < segment->dumps.count ? stable_at(&segment->dumps, index, sizeof(struct dump))
                                        : NULL;
}

bool dump_read(const struct dump *dump, void *bytes)
{
    const struct segment_file *file = &dump->segment->stacks;
    if (!dump->size)
        return true;
    if (file->fd < 0)
        return memcpy(bytes, file->pending.bytes, dump->size);
    return TEMP_FAILURE_RETRY(pread(file->fd, bytes, dump->size, (off_t)dump->offset)) ==
           (ssize_t)dump->size;
}

void dump_remember(struct dump *dump, const void *bytes, size_t size)
{
    struct segment *segment = dump->segment;
    uint64_t hash = hash_bytes(bytes, size);
    pthread_mutex_lock(&segment->memo_lock);
    uint32_t id = intern_u64(&segment->memo_hashes, hash);
    if (id == segment->memos.count)
        vec_push(&segment->memos, NULL);
    const struct dump_memo **known = &segment->memos.items[id];
    if (!*known || (*known)->size != size || memcmp((*known)->words, bytes, size) != 0) {
        struct dump_memo *memo = arena_alloc(&segment->memo_arena, sizeof *memo + size);
        memo->size = size;
        memcpy(memo->words, bytes, size);
        segment->memo_bytes += sizeof *memo + size;
        *known = memo;
    }
    dump->memo = *known;
    pthread_mutex_unlock(&segment->memo_lock);
}

void segment_forget_memos(struct segment *segment, uint64_t time)
{
    for (uint32_t i = 0; i < segment->dumps.count; i++)
        if (segment_dump(segment, i)->time >= time)
            segment_dump(segment, i)->memo = NULL;
}

struct segment *segment_of_dump(const struct dump *dump)
{
    struct segment *segment = segment_create();
    struct dump copy = {segment, 0, 0, dump->size, dump->requested};
    if (!dump_read(dump, text_extend(&segment->stacks.pending, dump->size)))
        copy.size = 0;
    stable_append(&segment->dumps, &copy, sizeof copy);
    const struct dump_memo *memo = dump->memo;
    if (memo)
        dump_remember(segment_dump(segment, 0), memo->words, memo->size);
    return segment;
}
