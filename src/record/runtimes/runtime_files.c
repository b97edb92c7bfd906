#include "record/runtimes/runtime_files.h"

#include "base/file.h"
#include "perfdata/side_format.h"
#include "symbols/jit/runtimes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <stdio.h>
#include <sys/sendfile.h>
#include <unistd.h>

enum file_kind { MAP, DUMP, V8_LOG, IMAGE_LIST };

static const struct written_file {
    enum file_kind kind;
    enum runtime runtime;
    enum runtime_setting cause;
    const char *sign; /* early in the file; for a runtime whose binary has another name */
} written_files[] = {
    {MAP, RUNTIME_PYTHON, PYTHON_MAP, " py::"},
    {MAP, RUNTIME_NODE, NODE_MAP, " Builtin:"},
    {MAP, RUNTIME_DOTNET, DOTNET_FILES, "[System.Private.CoreLib]"},
    {DUMP, RUNTIME_NODE, NODE_DUMP, "Builtin:"},
    {DUMP, RUNTIME_JVM, JVM_DUMP, "Interpreter"},
    {DUMP, RUNTIME_DOTNET, DOTNET_FILES, "[System.Private.CoreLib]"},
    {V8_LOG, RUNTIME_NODE, NODE_DUMP, "v8-version,"},
    {IMAGE_LIST, RUNTIME_DOTNET, DOTNET_FILES, "ImageLoad;"},
};

enum { SIGN_WITHIN = 1 << 20 };

void runtime_files_init(struct runtime_files *files, setting_set added, const char *output)
{
    *files = (struct runtime_files){
        .added = added,
        .store = output ? xasprintf("%s" SIDE_SUFFIX ".%d", output, getpid()) : NULL};
    clock_gettime(CLOCK_REALTIME_COARSE, &files->start); /* the clock of files */
}

static bool is_ours(const struct runtime_files *files, const struct runtime_process *process,
                    enum file_kind kind, int fd)
{
    char *head = xmalloc(SIGN_WITHIN);
    size_t size = (size_t)MAX(pread(fd, head, SIGN_WITHIN, 0), 0);
    bool ours = false;
    for (size_t i = 0; i < ARRAY_SIZE(written_files) && !ours; i++) {
        const struct written_file *row = &written_files[i];
        if (row->kind != kind || !((files->added & ~process->asked) >> row->cause & 1))
            continue;
        /* An old Python writes no map, but a library of its may. */
        ours = (row->runtime != RUNTIME_PYTHON && process->runtimes >> row->runtime & 1) ||
               memmem(head, size, row->sign, strlen(row->sign));
    }
    free(head);
    return ours;
}

static bool is_since(struct statx_timestamp time, struct timespec start)
{
    return time.tv_sec != start.tv_sec ? time.tv_sec > start.tv_sec : time.tv_nsec >= start.tv_nsec;
}

static bool copy_file(int from, const char *path)
{
    int to = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600);
    if (to < 0)
        return false;
    ssize_t sent;
    for (off_t offset = 0; (sent = sendfile(to, from, &offset, 1 << 30)) > 0;)
        continue;
    return !close(to) && !sent;
}

/* Anybody may have made something of that name, in a folder such as /tmp. */
static bool make_store(const char *store)
{
    struct stat status;
    return !mkdir(store, 0700) || (errno == EEXIST && !lstat(store, &status) &&
                                   S_ISDIR(status.st_mode) && status.st_uid == geteuid());
}

struct taking {
    struct runtime_files *files;
    const struct runtime_process *process;
    bool is_early; /* the process may write more, so a copy will not do */
};

/* One that was there before, from an earlier process of that id, is only copied. */
static void keep(const struct taking *taking, enum file_kind kind, const char *path, int fd,
                 bool is_new)
{
    struct runtime_files *files = taking->files;
    char *kept = xasprintf(kind == MAP ? "%s/perf-%d.map" : "%s/jit-%d.dump", files->store,
                           taking->process->pid);
    bool has_store = make_store(files->store);
    bool is_moved = has_store && is_new && !rename(path, kept);
    if (!is_moved && !taking->is_early) {
        if (!has_store || !copy_file(fd, kept))
            files->trouble = errno;
        else if (is_new)
            unlink(path);
    }
    free(kept);
}

/* Frees PATH. */
static void take(const struct taking *taking, enum file_kind kind, char *path)
{
    const struct runtime_files *files = taking->files;
    const struct runtime_process *process = taking->process;
    struct statx status;
    bool is_recent = !statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_ALL, &status) &&
                     S_ISREG(status.stx_mode) && status.stx_nlink == 1 &&
                     is_since(status.stx_mtime, files->start) &&
                     (!process->end || status.stx_mtime.tv_sec <= process->end);
    int fd = is_recent ? open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC) : -1;
    if (fd >= 0 && is_ours(files, process, kind, fd)) {
        bool is_new = !(status.stx_mask & STATX_BTIME) || is_since(status.stx_btime, files->start);
        if (files->store && (kind == MAP || kind == DUMP))
            keep(taking, kind, path, fd, is_new);
        else if (is_new)
            unlink(path);
    }
    if (fd >= 0)
        close(fd);
    free(path);
}

/* V8 opens a log for each thread beside its dump, though it has nothing to say there. */
static void take_dump_and_logs(const struct taking *taking)
{
    const struct runtime_process *process = taking->process;
    if (!process->dump_path)
        return;
    take(taking, DUMP, xstrdup(process->dump_path));
    const char *name = basename(process->dump_path);
    char *folder = xstrndup(process->dump_path, (size_t)(name - process->dump_path));
    char *pattern = xasprintf("isolate-0x*-%.*s-v8.log", (int)strcspn(name + 4, "."), name + 4);
    DIR *entries = process->asked >> NODE_MAP & 1 ? NULL : opendir(folder);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (!fnmatch(pattern, entry->d_name, 0))
            take(taking, V8_LOG, xasprintf("%s%s", folder, entry->d_name));
    if (entries)
        closedir(entries);
    free(pattern);
    free(folder);
}

void runtime_files_take_early(struct runtime_files *files, const struct runtime_process *process)
{
    if (files->store)
        take_dump_and_logs(&(struct taking){files, process, .is_early = !process->end});
}

/* A JVM that is killed leaves its socket. One that was just asked may have begun a dump unseen. */
static void take_jvm_files(const struct taking *taking)
{
    const struct runtime_process *process = taking->process;
    if (!process->dump_path)
        take(taking, DUMP, xasprintf("/tmp/jit-%d.dump", process->pid));
    char *path = xasprintf(JVM_SOCKET, process->pid);
    struct statx status;
    if (!statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_ALL, &status) &&
        S_ISSOCK(status.stx_mode) && is_since(status.stx_mtime, taking->files->start) &&
        !runtime_process_is_running(&(struct runtime_process){.pid = process->pid}))
        unlink(path);
    free(path);
}

void runtime_files_take(struct runtime_files *files, const struct runtime_process *process)
{
    struct taking taking = {files, process};
    take_dump_and_logs(&taking);
    if (process->runtimes >> RUNTIME_JVM & 1 && (files->added & ~process->asked) >> JVM_DUMP & 1)
        take_jvm_files(&taking);
    take(&taking, MAP, xasprintf("/tmp/perf-%d.map", process->pid));
    /* Before 8, .NET writes into $TMPDIR as a rule. Its dump shows where. */
    const char *dump = process->dump_path;
    int length = dump ? (int)(basename(dump) - dump) : 0;
    if (dump && strncmp(dump, "/tmp/jit-", strlen("/tmp/jit-")))
        take(&taking, MAP, xasprintf("%.*sperf-%d.map", length, dump, process->pid));
    if (dump)
        take(&taking, IMAGE_LIST, xasprintf("%.*sperfinfo-%d.map", length, dump, process->pid));
}

bool runtime_files_any(const struct runtime_files *files)
{
    return files->store && !access(files->store, F_OK);
}

static bool put_file(int store, const char *name, const char *folder)
{
    char *path = xasprintf("%s/%s", folder, name);
    bool is_put = !linkat(store, name, AT_FDCWD, path, 0);
    int fd = is_put ? -1 : openat(store, name, O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    if (fd >= 0) {
        is_put = copy_file(fd, path);
        close(fd);
    }
    free(path);
    return is_put;
}

static DIR *open_store(const struct runtime_files *files)
{
    return runtime_files_any(files) && make_store(files->store) ? opendir(files->store) : NULL;
}

bool runtime_files_put(const struct runtime_files *files, const char *folder, struct error *error)
{
    DIR *entries = open_store(files);
    int trouble = files->trouble;
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if (*entry->d_name != '.' && !put_file(dirfd(entries), entry->d_name, folder))
            trouble = errno;
    if (entries)
        closedir(entries);
    return !trouble || error_set(error, "cannot keep all maps and dumps of the runtimes in %s: %s",
                                 folder, strerror(trouble));
}

void runtime_files_deinit(struct runtime_files *files)
{
    DIR *entries = files->is_left ? NULL : open_store(files);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        unlinkat(dirfd(entries), entry->d_name, 0);
    if (entries) {
        closedir(entries);
        rmdir(files->store);
    }
    free(files->store);
    files->store = NULL;
}
