/* Opening files that untrusted input names, and scratch files that cannot be left behind. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <sys/stat.h>

/* A descriptor for reading, or -1 with errno set. Anything but a regular file is refused (EISDIR
 * or ENXIO) without being opened, since opening a FIFO blocks and opening a device acts on it. So
 * are the files of /proc and /sys, but for the few that describe the kernel's code. */
int file_open_regular(const char *path, struct stat *status);

static inline bool file_is_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Whether two looks at one file show that it was not written to in between. */
static inline bool file_is_unchanged(const struct stat *a, const struct stat *b)
{
    return a->st_size == b->st_size && a->st_mtim.tv_sec == b->st_mtim.tv_sec &&
           a->st_mtim.tv_nsec == b->st_mtim.tv_nsec;
}

/* Inputs are never replaced by an output_file. file_open_regular notes what it opens. */
void file_note_input(const struct stat *status);
bool file_is_input(const struct stat *status);

/* A regular file's bytes and a NUL, for the caller to free. Refuses more than LIMIT bytes. */
char *file_read_whole(const char *path, size_t limit, size_t *size, struct error *error);

/* $TMPDIR, or else /var/tmp, which unlike /tmp is rarely held in memory. */
const char *file_scratch_folder(void);
/* A descriptor of a new file that has no name, or -1. */
int file_open_scratch(struct error *error);

/* False, with errno set, unless all was written. */
bool file_write_all(int fd, const void *bytes, size_t size);
