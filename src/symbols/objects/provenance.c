#include "symbols/objects/provenance.h"

#include "base/file.h"
#include "symbols/objects/search.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/sysmacros.h>
#include <unistd.h>

static const int64_t SECOND = 1000000000;

static int64_t nanoseconds(struct timespec time)
{
    return MAX(MIN(time.tv_sec, INT64_MAX / SECOND - 1), 0) * SECOND + time.tv_nsec;
}

static int64_t now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return nanoseconds(time);
}

/* A time by which the recording was over. */
static int64_t latest_end(const struct objects *objects)
{
    return nanoseconds(objects->host.modified) ?: now(CLOCK_REALTIME);
}

/* The same, but tighter for a recording that has been copied since. Sample times count from a
 * boot, which was no later than the present one; the slack covers the drift between clocks. */
static int64_t likely_end(const struct objects *objects)
{
    int64_t uptime = now(CLOCK_MONOTONIC);
    uint64_t last = objects->host.last_sample_time;
    if (!last || last > (uint64_t)uptime)
        return latest_end(objects);
    int64_t slack = 60 * SECOND + (int64_t)last / 1000;
    return MIN(latest_end(objects), now(CLOCK_REALTIME) - uptime + (int64_t)last + slack);
}

static bool same_device(const struct object *object, const struct elf_file *file)
{
    const struct object_identity *identity = &object->identity;
    return identity->inode && major(file->status.st_dev) == identity->device_major &&
           minor(file->status.st_dev) == identity->device_minor;
}

/* `perf inject --jit` makes its files after the fact, and gives each this generation. */
static bool is_injected(const struct object *object)
{
    return object->identity.generation == 1;
}

bool provenance_same_inode(const struct object *object, const struct elf_file *file)
{
    uint32_t generation = is_injected(object) ? 0 : object->identity.generation;
    return file->status.st_ino == object->identity.inode &&
           (!generation || !file->generation || generation == file->generation);
}

/* The build-id cache links to the file whose id it took, and linking changes the file's ctime. */
static bool was_cached(const struct object *object, const struct elf_file *file, int64_t end)
{
    struct statx born;
    if (!file->build_id.size || statx(AT_FDCWD, file->path, 0, STATX_BTIME, &born) ||
        !(born.stx_mask & STATX_BTIME) ||
        nanoseconds((struct timespec){born.stx_btime.tv_sec, born.stx_btime.tv_nsec}) >= end)
        return false;
    bool linked = false;
    vec_each (cache, &object->registry->caches) {
        char *entry = cache_entry_path(*cache, &file->build_id);
        char *member = xasprintf("%s/elf", entry);
        struct stat status;
        linked |= !stat(member, &status) && file_is_same(&status, &file->status);
        free(entry);
        free(member);
    }
    return linked;
}

/* Whether FILE lay at the path during the recording, while another inode was mapped. */
static bool is_bystander(const struct object *object, const struct elf_file *file)
{
    if (!object->registry->recorded_here || !same_device(object, file) ||
        provenance_same_inode(object, file))
        return false;
    int64_t end = likely_end(object->registry);
    return nanoseconds(file->status.st_ctim) < end || was_cached(object, file, end);
}

/* perf reads the header's build ids at the end, and so takes that of the new content. */
static bool was_overwritten_meanwhile(const struct object *object, const struct elf_file *file)
{
    int64_t changed = nanoseconds(file->status.st_mtim);
    return object->registry->recorded_here && object->identity.mapped_at && !is_injected(object) &&
           same_device(object, file) && provenance_same_inode(object, file) &&
           (uint64_t)changed > object->identity.mapped_at &&
           changed <= likely_end(object->registry);
}

const char *provenance_objection(const struct object *object, const struct elf_file *file)
{
    if (is_bystander(object, file))
        return "another file ran from that path, in a container or before a rebuild";
    if (was_overwritten_meanwhile(object, file))
        return "it was changed during the recording, after it had been mapped";
    if (object->registry->recorded_here && object->identity.inode &&
        nanoseconds(file->status.st_mtim) > latest_end(object->registry))
        return "it was changed after the recording, which has no build id for it";
    return NULL;
}

bool provenance_taints_build_id(const struct object *object, const char *path,
                                const struct build_id *id)
{
    if (!id->size || object->identity.build_id.size || !object->registry->recorded_here)
        return false;
    struct elf_file *file = elf_file_open(path);
    bool tainted = file && build_id_equal(&file->build_id, id) &&
                   (is_bystander(object, file) || was_overwritten_meanwhile(object, file));
    elf_file_destroy(file);
    return tainted;
}

/* All of a file in /proc/PID, for the caller to free, or NULL. */
static char *read_process_file(int32_t pid, const char *name)
{
    char *path = xasprintf("/proc/%d/%s", pid, name);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file)
        return NULL;
    char *text = NULL;
    if (getdelim(&text, &(size_t){0}, '\0', file) <= 0) {
        free(text);
        text = NULL;
    }
    fclose(file);
    return text;
}

static bool started_before(int32_t pid, int64_t time)
{
    enum { FIELDS_FROM_NAME_TO_START = 20 };
    char *fields = read_process_file(pid, "stat");
    const char *at = fields ? strrchr(fields, ')') : NULL;
    for (int i = 0; at && i < FIELDS_FROM_NAME_TO_START; i++)
        at = strchr(at + 1, ' ');
    /* Both the start and a file's time are rounded down to a tick. */
    int64_t tick = SECOND / sysconf(_SC_CLK_TCK);
    int64_t boot = now(CLOCK_REALTIME) - now(CLOCK_BOOTTIME);
    bool before = at && boot + strtoll(at, NULL, 10) * tick <= time + tick;
    free(fields);
    return before;
}

int32_t provenance_living_pid(const struct object *object)
{
    static const char key[] = "\nNSpid:";
    int32_t pid = object->identity.pid;
    if (!object->registry->recorded_here || !started_before(pid, likely_end(object->registry)))
        return 0;
    char *status = read_process_file(pid, "status");
    char *at = status ? strstr(status, key) : NULL;
    /* The line has a PID for each namespace, the innermost last. */
    for (at = at ? at + strlen(key) : NULL; at && *at == '\t';)
        pid = (int32_t)strtol(at, &at, 10);
    free(status);
    return pid;
}
