#include "base/output_file.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_SAFE_NAME = 200 };

static char *draft_name(const char *path)
{
    return xasprintf("%s.%d.part", path, getpid());
}

static int open_draft(struct output_file *file)
{
    struct stat status;
    if (file->naming == OUTPUT_REPLACE && !stat(file->path, &status)) {
        file->in_place = !S_ISREG(status.st_mode);
        if (file->in_place)
            return open(file->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
        /* Replace what a link points at, not the link. */
        char *target = realpath(file->path, NULL);
        if (target) {
            free(file->path);
            file->path = target;
        }
    }
    char *copy = xstrdup(file->path);
    int fd = open(dirname(copy), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    free(copy);
    if (fd >= 0 || errno != EOPNOTSUPP)
        return fd;
    char *draft = draft_name(file->path);
    fd = open(draft, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
    if (fd >= 0)
        file->draft_path = draft;
    else
        free(draft);
    return fd;
}

bool output_file_init(struct output_file *file, const char *path, enum output_naming naming,
                      struct error *error)
{
    *file = (struct output_file){.path = xstrdup(path), .naming = naming};
    int fd = open_draft(file);
    if (fd < 0) {
        error_format(error, "cannot write %s: %s", path, strerror(errno));
        output_file_deinit(file);
        return false;
    }
    file->stream = fdopen(fd, "w");
    if (!file->stream)
        out_of_memory();
    return true;
}

/* Gives the draft the name PATH, unless that is taken. */
static bool name_draft(const struct output_file *file, const char *path)
{
    if (file->draft_path)
        return !link(file->draft_path, path);
    char nameless[32];
    snprintf(nameless, sizeof nameless, "/proc/self/fd/%d", fileno(file->stream));
    return !linkat(AT_FDCWD, nameless, AT_FDCWD, path, AT_SYMLINK_FOLLOW);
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
        char *draft = draft_name(file->path);
        if (!name_draft(file, draft)) {
            free(draft);
            return false;
        }
        file->draft_path = draft;
    }
    return !rename(file->draft_path, file->path);
}

bool output_file_commit(struct output_file *file, struct error *error)
{
    bool whole = !fflush(file->stream) && !ferror(file->stream);
    if (whole && !file->in_place)
        whole = !fsync(fileno(file->stream)) &&
                (file->naming == OUTPUT_REPLACE ? replace_old_file : take_next_free_name)(file);
    return whole || error_set(error, "cannot write %s: %s", file->path, strerror(errno));
}

void output_file_deinit(struct output_file *file)
{
    if (file->stream)
        fclose(file->stream);
    if (file->draft_path)
        unlink(file->draft_path);
    free(file->draft_path);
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
