#include "perfdata/scratch_writer.h"

#include "base/thread.h"
#include "base/vec.h"
#include "perfdata/spool.h"

#include <errno.h>
#include <semaphore.h>
#include <string.h>
#include <unistd.h>

enum { BLOCK_SIZE = 1 << 19, BLOCKS = 4 };

struct scratch_writer {
    int fd;
    const char *name;
    bool may_have_thread, has_thread;
    pthread_t thread;
    sem_t filled, free;
    size_t filling;
    atomic_bool failed;
    struct error error;
    struct block {
        size_t size; /* only the last is not full */
        uint8_t bytes[BLOCK_SIZE];
    } blocks[BLOCKS];
};

/* Returns whether more will come. */
static bool write_block(struct scratch_writer *writer, struct block *block)
{
    if (!writer->failed &&
        !spool_write(writer->fd, block->bytes, block->size, writer->name, &writer->error))
        writer->failed = true;
    bool was_full = block->size == BLOCK_SIZE;
    block->size = 0;
    return was_full;
}

static void *write_blocks(void *argument)
{
    struct scratch_writer *writer = argument;
    for (size_t next = 0;; next = (next + 1) % BLOCKS) {
        TEMP_FAILURE_RETRY(sem_wait(&writer->filled));
        if (!write_block(writer, &writer->blocks[next]))
            return NULL;
        sem_post(&writer->free);
    }
}

struct scratch_writer *scratch_writer_create(int fd, const char *name, const struct job *job)
{
    struct scratch_writer *writer = xmalloc(sizeof *writer);
    memset(writer, 0, offsetof(struct scratch_writer, blocks));
    for (size_t i = 0; i < BLOCKS; i++)
        writer->blocks[i].size = 0;
    writer->fd = fd;
    writer->name = name;
    writer->may_have_thread = job_workers(job) > 1;
    sem_init(&writer->filled, 0, 0);
    sem_init(&writer->free, 0, BLOCKS - 1);
    return writer;
}

static void pass_on_block(struct scratch_writer *writer)
{
    if (writer->may_have_thread)
        writer->has_thread = thread_start(&writer->thread, write_blocks, writer);
    writer->may_have_thread = false;
    if (!writer->has_thread) {
        write_block(writer, writer->blocks);
        return;
    }
    sem_post(&writer->filled);
    TEMP_FAILURE_RETRY(sem_wait(&writer->free));
    writer->filling = (writer->filling + 1) % BLOCKS;
}

bool scratch_writer_append(struct scratch_writer *writer, const void *bytes, size_t size,
                           struct error *error)
{
    for (size_t done = 0; done < size;) {
        struct block *block = &writer->blocks[writer->filling];
        size_t piece = MIN(size - done, BLOCK_SIZE - block->size);
        memcpy(block->bytes + block->size, (const uint8_t *)bytes + done, piece);
        block->size += piece;
        done += piece;
        if (block->size == BLOCK_SIZE)
            pass_on_block(writer);
    }
    return !writer->failed || error_set(error, "%s", writer->error.message);
}

bool scratch_writer_finish(struct scratch_writer *writer, struct error *error)
{
    if (writer->has_thread) {
        sem_post(&writer->filled);
        pthread_join(writer->thread, NULL);
    } else {
        write_block(writer, writer->blocks);
    }
    bool written = !writer->failed || error_set(error, "%s", writer->error.message);
    sem_destroy(&writer->filled);
    sem_destroy(&writer->free);
    free(writer);
    return written;
}
