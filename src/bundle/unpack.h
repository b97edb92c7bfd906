/* Unpacks an untrusted tar archive. Only plain files are made, and only inside the folder. */
#pragma once

#include "base/error.h"
#include "base/job.h"

/* What an archive, with any archive inside it, may make and has made. Zeroed, the first one sets
 * it. */
struct unpack_budget {
    uint64_t allowed, used; /* bytes */
    size_t entries;         /* members met, and folders made */
};

/* Whether PATH is a regular file that begins like a tar archive, compressed or not. */
bool is_archive(const char *path);
/* FOLDER is a private folder. Members of a build-id cache are put where its links would lead. */
bool unpack_archive(const char *path, const char *folder, struct unpack_budget *budget,
                    struct job *job, struct error *error);
