#include "record/side/side_writer.h"

#include "base/file.h"
#include "perfdata/side_format.h"
#include "record/system/proc.h"

#include <dirent.h>
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static void put_u32(struct text *out, uint32_t value)
{
    text_append_bytes(out, &(uint32_t){htole32(value)}, sizeof value);
}

static void put_u64(struct text *out, uint64_t value)
{
    text_append_bytes(out, &(uint64_t){htole64(value)}, sizeof value);
}

/* Returns where its fields start, for end_note. */
static size_t begin_note(struct text *out, enum side_note kind)
{
    put_u32(out, kind);
    put_u32(out, 0);
    return out->length;
}

static void end_note(struct text *out, size_t start)
{
    enum { ROOM_FOR_HEAD = 4096 };
    uint32_t size = htole32((uint32_t)(out->length - start));
    memcpy(out->bytes + start - sizeof size, &size, sizeof size);
    if (out->length > SIDE_MAX_SIZE - ROOM_FOR_HEAD)
        out->length = start - 2 * sizeof size;
}

void side_write_span(struct side_writer *writer, const char *function)
{
    size_t start = begin_note(&writer->notes, SIDE_SPAN);
    text_append_bytes(&writer->notes, function, strlen(function) + 1);
    end_note(&writer->notes, start);
}

void side_write_runtime_settings(struct side_writer *writer)
{
    end_note(&writer->notes, begin_note(&writer->notes, SIDE_RUNTIME_SETTINGS));
}

void side_write_command(struct side_writer *writer, const struct side_command *command)
{
    struct text *out = &writer->notes;
    size_t start = begin_note(out, SIDE_COMMAND);
    put_u32(out, (uint32_t)command->pid);
    put_u64(out, command->time);
    put_u32(out, command->size);
    text_append_bytes(out, command->words, command->size);
    end_note(out, start);
}

void side_write_snapshot(struct side_writer *writer, const struct side_snapshot *snapshot)
{
    struct text *out = &writer->notes;
    size_t start = begin_note(out, SIDE_SNAPSHOT);
    put_u32(out, (uint32_t)snapshot->pid);
    put_u32(out, (uint32_t)snapshot->tid);
    put_u64(out, snapshot->time);
    put_u32(out, (uint32_t)snapshot->state);
    put_u32(out, (uint32_t)snapshot->system_call);
    put_u32(out, (uint32_t)snapshot->regs.abi);
    put_u64(out, snapshot->regs.mask);
    for (int i = 0; i < __builtin_popcountll(snapshot->regs.mask); i++)
        put_u64(out, snapshot->regs.values[i]);
    put_u32(out, snapshot->stack_requested);
    put_u32(out, snapshot->stack_size);
    text_append_bytes(out, snapshot->stack, snapshot->stack_size);
    end_note(out, start);
}

void side_write_outcome(const struct side_writer *writer, struct text *out)
{
    size_t start = begin_note(out, SIDE_OUTCOME);
    put_u64(out, writer->start_time);
    put_u64(out, writer->end_time);
    put_u32(out, writer->exit_status);
    put_u32(out, writer->fatal_signal);
    put_u32(out, writer->lacks);
    end_note(out, start);
}

/* perf's own clock cannot be read from here. It is near the monotonic one, but not the same. */
static uint64_t shift_to_clock_of(const struct recording *recording)
{
    struct timespec now;
    clockid_t clock = (clockid_t)recording->features.clock.id;
    if (!recording->features.clock.present || clock == CLOCK_MONOTONIC ||
        clock_gettime(clock, &now))
        return 0;
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec - monotonic_ns();
}

static void put_head(struct text *out, const struct side_writer *writer,
                     const struct recording *recording)
{
    struct side_identity identity = side_identity_of(recording);
    text_append_bytes(out, SIDE_MAGIC, sizeof SIDE_MAGIC);
    put_u32(out, SIDE_VERSION);
    size_t start = begin_note(out, SIDE_RECORDING);
    put_u64(out, identity.event_id);
    put_u64(out, identity.stamp);
    put_u64(out, shift_to_clock_of(recording));
    end_note(out, start);
    side_write_outcome(writer, out);
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
}

/* The user may have something else of that name. */
static bool is_side_folder(const char *path)
{
    char magic[sizeof SIDE_MAGIC] = "";
    int folder = open_folder(path);
    if (folder < 0)
        return false;
    int fd = openat(folder, SIDE_RUN_FILE, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (fd >= 0) {
        (void)!read(fd, magic, sizeof magic);
        close(fd);
    }
    close(folder);
    return !memcmp(magic, SIDE_MAGIC, sizeof magic);
}

/* It holds only files. */
static void remove_folder(const char *path)
{
    int fd = open_folder(path);
    DIR *folder = fd < 0 ? NULL : fdopendir(fd);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        unlinkat(fd, entry->d_name, 0);
    closedir(folder);
    rmdir(path);
}

static bool replace_folder(const char *from, const char *to)
{
    if (is_side_folder(to))
        remove_folder(to);
    return !rename(from, to);
}

void side_folder_make_old(const char *path)
{
    char *folder = xasprintf("%s" SIDE_SUFFIX, path);
    char *old = xasprintf("%s.old" SIDE_SUFFIX, path);
    if (is_side_folder(folder))
        replace_folder(folder, old);
    free(folder);
    free(old);
}

static bool write_run_file(const char *folder, const struct text *head, const struct text *notes)
{
    char *path = xasprintf("%s/" SIDE_RUN_FILE, folder);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    free(path);
    if (fd < 0)
        return false;
    bool written = file_write_all(fd, head->bytes, head->length) &&
                   file_write_all(fd, notes->bytes, notes->length);
    return !close(fd) && written;
}

bool side_writer_save(const struct side_writer *writer, const struct recording *recording,
                      struct error *error)
{
    struct text head = {0};
    put_head(&head, writer, recording);
    char *folder = xasprintf("%s" SIDE_SUFFIX, recording->path);
    char *draft = xasprintf("%s.XXXXXX", folder);
    bool has_draft = mkdtemp(draft);
    bool saved =
        has_draft && write_run_file(draft, &head, &writer->notes) && replace_folder(draft, folder);
    if (!saved)
        error_format(error, "cannot write %s: %s", folder,
                     errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR
                         ? "something else has that name"
                         : strerror(errno));
    if (!saved && has_draft)
        remove_folder(draft);
    free(draft);
    free(folder);
    text_deinit(&head);
    return saved;
}

void side_writer_deinit(struct side_writer *writer)
{
    text_deinit(&writer->notes);
}
