#include "dump_writer.h"

#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start; /* NOLINT(bugprone-reserved-identifier) */

static int fd = -1;
static char *record;
static size_t length, capacity;
static bool has_failed; /* for good: records refer to earlier ones */

void dump_bytes(const void *bytes, size_t size)
{
    if (!has_failed && length + size > capacity) {
        capacity = 2 * (length + size);
        char *larger = realloc(record, capacity);
        has_failed = !larger;
        record = larger ?: record;
    }
    if (has_failed || !size)
        return;
    memcpy(record + length, bytes, size);
    length += size;
}

void dump_u32(uint32_t value)
{
    dump_bytes(&value, sizeof value);
}

void dump_u64(uint64_t value)
{
    dump_bytes(&value, sizeof value);
}

void dump_text(const char *text)
{
    dump_bytes(text, strlen(text));
}

static void dump_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    dump_u64((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
}

static void flush(void)
{
    has_failed = has_failed || write(fd, record, length) != (ssize_t)length;
    length = 0;
}

void dump_begin(enum jitdump_record type)
{
    dump_u32(type);
    dump_u32(0);
    dump_time();
}

void dump_end(void)
{
    if (!has_failed)
        memcpy(record + sizeof(uint32_t), &(uint32_t){(uint32_t)length}, sizeof(uint32_t));
    flush();
}

static bool open_in(const char *folder)
{
    char path[64];
    snprintf(path, sizeof path, "%s/jit-%d.dump", folder, getpid());
    fd = open(path, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return false;
    if (mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) != MAP_FAILED)
        return true;
    unlink(path);
    close(fd);
    return false;
}

bool dump_open(void)
{
    /* A folder may be mounted noexec, or hold the dump of an earlier process with this id. */
    if (!open_in("/tmp") && !open_in("/var/tmp") && !open_in("."))
        return false;
    uint32_t header[] = {JITDUMP_MAGIC,          1, JITDUMP_HEADER_SIZE,
                         __ehdr_start.e_machine, 0, (uint32_t)getpid()};
    dump_bytes(header, sizeof header);
    dump_time();
    dump_u64(0); /* flags */
    flush();
    return !has_failed;
}
