#include "base/output_file.h"

#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

enum { LONGEST_SAFE_NAME = 200, MAX_LINKS = 40 };

static _Atomic(char *) named_drafts[16];

static void remove_named_drafts(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(named_drafts); i++) {
        const char *path = atomic_exchange(&named_drafts[i], NULL);
        if (path)
            unlink(path);
    }
}

static char *beside(const char *path, const char *name)
{
    return xasprintf("%.*s%s", *name == '/' ? 0 : (int)(basename(path) - path), path, name);
}

/* The name is hard to guess, and the cleanups remove whatever has it. */
static void choose_draft_path(struct output_file *file)
{
    static atomic_uint serial;
    char name[40];
    snprintf(name, sizeof name, ".perfdrill-%016" PRIx64 ".part", hash_u64(serial++));
    file->draft_path = beside(file->path, name);
    cleanup_register(remove_named_drafts);
    for (size_t i = 0; i < ARRAY_SIZE(named_drafts); i++)
        if (atomic_compare_exchange_strong(&named_drafts[i], &(char *){NULL}, file->draft_path))
            return;
}

static void remove_draft_path(struct output_file *file)
{
    unlink(file->draft_path);
    for (size_t i = 0; i < ARRAY_SIZE(named_drafts); i++)
        atomic_compare_exchange_strong(&named_drafts[i], &(char *){file->draft_path}, NULL);
    free(file->draft_path);
}

static bool is_another_users(const struct stat *status)
{
    const char *caller = geteuid() ? NULL : getenv("SUDO_UID");
    return status->st_uid && status->st_uid != geteuid() &&
           !(caller && status->st_uid == strtoul(caller, NULL, 10));
}

/* Moves the file's path along symbolic links, and describes what lies at its end: mode 0 if nothing
 * does, and a link if that stands for an open descriptor. Another user may have laid a link or a
 * FIFO in a shared folder for us to write through; the cause of that refusal is returned. */
static const char *follow_links(struct output_file *file, struct stat *status)
{
    for (int links = 0; links < MAX_LINKS; links++) {
        int fd = open(file->path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
        *status = (struct stat){0};
        if (fd < 0)
            return errno == ENOENT ? NULL : strerror(errno);
        struct statfs system;
        char target[PATH_MAX] = "";
        bool leads_on = !fstat(fd, status) && S_ISLNK(status->st_mode) && !fstatfs(fd, &system) &&
                        system.f_type != PROC_SUPER_MAGIC &&
                        readlinkat(fd, "", target, sizeof target - 1) > 0;
        close(fd);
        if ((leads_on || S_ISFIFO(status->st_mode)) && is_another_users(status))
            return "it is a link or a FIFO of another user's; choose another name";
        if (!leads_on)
            return NULL;
        char *next = beside(file->path, target);
        free(file->path);
        file->path = next;
    }
    return strerror(ELOOP);
}

static int open_draft(struct output_file *file)
{
    char *folder = beside(file->path, ".");
    /* A nameless file can be given a name only through /proc. */
    bool nameless = !access("/proc/self/fd", F_OK);
    int fd = nameless ? open(folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666) : -1;
    free(folder);
    if (nameless && (fd >= 0 || errno != EOPNOTSUPP))
        return fd;
    choose_draft_path(file);
    return open(file->draft_path, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
}

static const char *refuse_input(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && file_is_input(&status)
               ? "it is one of the inputs; choose another name"
               : NULL;
}

/* Returns the cause of a failure, or NULL. */
static const char *open_stream(struct output_file *file)
{
    struct stat old = {0};
    const char *cause = NULL;
    if (file->naming == OUTPUT_REPLACE &&
        (cause = follow_links(file, &old) ?: refuse_input(file->path)))
        return cause;
    file->in_place = old.st_mode && !S_ISREG(old.st_mode);
    int flags =
        O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY | (S_ISLNK(old.st_mode) ? 0 : O_NOFOLLOW);
    int fd = file->in_place ? open(file->path, flags) : open_draft(file);
    if (fd < 0)
        return strerror(errno);
    /* What was private stays so. */
    if (S_ISREG(old.st_mode) && old.st_uid == geteuid())
        fchmod(fd, old.st_mode & ACCESSPERMS);
    file->stream = fdopen(fd, "w");
    if (!file->stream)
        out_of_memory();
    return NULL;
}

bool output_file_init(struct output_file *file, const char *path, enum output_naming naming,
                      struct error *error)
{
    *file = (struct output_file){.path = xstrdup(path), .naming = naming};
    const char *cause = open_stream(file);
    if (cause) {
        error_format(error, "cannot write %s: %s", path, cause);
        output_file_deinit(file);
    }
    return !cause;
}

static bool link_nameless_draft(const struct output_file *file, const char *path)
{
    char nameless[32];
    snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", fileno(file->stream));
    return !linkat(AT_FDCWD, nameless, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
}

/* Gives the draft the name PATH, unless that is taken. NFS can do so only by a link, and FAT only
 * by renaming. */
static bool name_draft(const struct output_file *file, const char *path)
{
    if (!file->draft_path)
        return link_nameless_draft(file, path);
    return !link(file->draft_path, path) ||
           (errno != EEXIST &&
            !renameat2(AT_FDCWD, file->draft_path, AT_FDCWD, path, RENAME_NOREPLACE));
}

static bool take_next_free_name(struct output_file *file)
{
    const char *dot = strrchr(file->path, '.');
    int stem = (int)(dot && !strchr(dot, '/') ? (size_t)(dot - file->path) : strlen(file->path));
    char *path = xstrdup(file->path);
    for (unsigned number = 1; !name_draft(file, path); number++) {
        free(path);
        if (errno != EEXIST)
            return false;
        path = xasprintf("%.*s.%u%s", stem, file->path, number, file->path + stem);
    }
    free(file->path);
    file->path = path;
    return true;
}

static bool replace_old_file(struct output_file *file)
{
    if (!file->draft_path) {
        choose_draft_path(file);
        if (!link_nameless_draft(file, file->draft_path))
            return false;
    }
    return !rename(file->draft_path, file->path);
}

bool output_file_commit(struct output_file *file, struct error *error)
{
    /* Inputs may have been opened since the draft was. */
    const char *cause = file->naming == OUTPUT_REPLACE ? refuse_input(file->path) : NULL;
    bool whole = !cause && !fflush(file->stream) && !ferror(file->stream);
    if (whole && !file->in_place)
        whole = !fsync(fileno(file->stream)) &&
                (file->naming == OUTPUT_REPLACE ? replace_old_file : take_next_free_name)(file);
    return whole ||
           error_set(error, "cannot write %s: %s", file->path, cause ?: strerror(errno ?: EIO));
}

void output_file_deinit(struct output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->draft_path)
        remove_draft_path(file);
    free(file->path);
    *file = (struct output_file){0};
}

char *safe_file_name(const char *name)
{
    char *safe = xstrndup(*name ? name : "_", LONGEST_SAFE_NAME);
    for (char *at = safe; *at; at++) {
        bool plain = (isascii(*at) && isalnum(*at)) || (at > safe && strchr(".-+@", *at));
        if (!plain)
            *at = '_';
    }
    return safe;
}
