#include "bundle/private_folder.h"

#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Atomic(char *) folders[256];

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

char *private_folder_create(struct error *error)
{
    cleanup_register(remove_all);
    char *folder = xasprintf("%s/perfdrill-XXXXXX", file_scratch_folder());
    if (!mkdtemp(folder)) {
        error_format(error, "cannot make a temporary folder in %s: %s; set TMPDIR to another",
                     file_scratch_folder(), strerror(errno));
        free(folder);
        return NULL;
    }
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
        if (atomic_compare_exchange_strong(&folders[i], &(char *){NULL}, folder))
            return folder;
    error_format(error, "at most %zu archives can be open at once", ARRAY_SIZE(folders));
    private_folder_destroy(folder);
    return NULL;
}

void private_folder_destroy(char *folder)
{
    if (!folder)
        return;
    remove_tree(AT_FDCWD, folder);
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
        atomic_compare_exchange_strong(&folders[i], &(char *){folder}, NULL);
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
