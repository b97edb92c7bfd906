#include "bundle/private_folder.h"

#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static const char name_start[] = "perfdrill-unpacked.";

static _Atomic(char *) folders[256];
/* Each is locked while it is in use. The kernel lets go however the program ends. */
static int locks[ARRAY_SIZE(folders)];

/* Uses system calls only, so that a signal handler may call it. */
static void remove_tree(int parent, const char *name)
{
    int fd = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0) {
        unlinkat(parent, name, 0);
        return;
    }
    _Alignas(struct dirent64) char entries[512];
    for (ssize_t size; (size = getdents64(fd, entries, sizeof entries)) > 0;) {
        for (ssize_t at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            if (strcmp(entry->d_name, ".") && strcmp(entry->d_name, ".."))
                remove_tree(fd, entry->d_name);
            at += entry->d_reclen;
        }
    }
    close(fd);
    unlinkat(parent, name, AT_REMOVEDIR);
}

static void remove_all(void)
{
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
        const char *folder = folders[i];
        /* Another thread may still be adding files. */
        for (int tries = 0; folder && tries < 100 && !access(folder, F_OK); tries++)
            remove_tree(AT_FDCWD, folder);
    }
}

void private_folders_remove_abandoned(void)
{
    DIR *scratch = opendir(file_scratch_folder());
    if (!scratch)
        return;
    for (const struct dirent *entry; (entry = readdir(scratch));) {
        if (strncmp(entry->d_name, name_start, strlen(name_start)))
            continue;
        int fd =
            openat(dirfd(scratch), entry->d_name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (fd < 0)
            continue;
        struct stat status;
        if (!fstat(fd, &status) && status.st_uid == geteuid() &&
            (status.st_mode & ACCESSPERMS) == S_IRWXU && !flock(fd, LOCK_EX | LOCK_NB))
            remove_tree(dirfd(scratch), entry->d_name);
        close(fd);
    }
    closedir(scratch);
}

/* Completes the template FOLDER, and returns its lock or -1. */
static int make_locked(char *folder)
{
    static const char blank[] = "XXXXXX";
    /* Until it is locked, another run may take it for abandoned. */
    while (mkdtemp(folder)) {
        int fd = open(folder, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
        if (fd < 0 && errno != ENOENT) {
            rmdir(folder);
            return -1;
        }
        if (fd >= 0) {
            TEMP_FAILURE_RETRY(flock(fd, LOCK_SH));
            if (!access(folder, F_OK))
                return fd;
            close(fd);
        }
        memcpy(folder + strlen(folder) - strlen(blank), blank, sizeof blank);
    }
    return -1;
}

char *private_folder_create(struct error *error)
{
    cleanup_register(remove_all);
    char *folder = xasprintf("%s/%sXXXXXX", file_scratch_folder(), name_start);
    int lock = make_locked(folder);
    if (lock < 0) {
        error_format(error, "cannot make a temporary folder in %s: %s; set TMPDIR to another",
                     file_scratch_folder(), strerror(errno));
        free(folder);
        return NULL;
    }
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
        if (atomic_compare_exchange_strong(&folders[i], &(char *){NULL}, folder)) {
            locks[i] = lock;
            return folder;
        }
    }
    close(lock);
    error_format(error, "at most %zu archives can be open at once", ARRAY_SIZE(folders));
    private_folder_destroy(folder);
    return NULL;
}

void private_folder_destroy(char *folder)
{
    if (!folder)
        return;
    remove_tree(AT_FDCWD, folder);
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
        if (folders[i] == folder) {
            close(locks[i]);
            folders[i] = NULL;
        }
    }
    free(folder);
}

bool is_confined_name(const char *name)
{
    if (!*name || *name == '/')
        return false;
    for (int depth = 0; *name; depth++) {
        size_t length = strcspn(name, "/");
        if (depth == DEEPEST_PRIVATE_NAME || (length == 2 && !strncmp(name, "..", 2)))
            return false;
        name += length + strspn(name + length, "/");
    }
    return true;
}

char *private_folder_prepare(const char *folder, const char *name, size_t *made)
{
    char *path = xasprintf("%s/%s", folder, name);
    for (char *slash = path + strlen(folder); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        *made += !mkdir(path, 0700);
        *slash = '/';
    }
    return path;
}
