/* Searches for files, and finds an object's binary. Every candidate is verified, and the search
 * remembers why the most telling one was rejected. These run under the object's lock. */
#pragma once

#include "symbols/objects/object_private.h"

/* Zeroed but for the object and whatever is required. */
struct search {
    struct object *object;
    const struct object *alias; /* whose path and recording say where to look; NULL: the object */
    struct build_id required_id;
    /* Another test, used when no id is required: returns the objection, or NULL. */
    const char *(*objection)(const struct search *search, const struct elf_file *file);
    bool (*is_useful)(const struct elf_file *file);
    uint32_t crc; /* for the objection to a debug link */

    struct elf_file *found;
    struct elf_file *doubtful; /* the first that failed only the identity check */
    struct object_status failure;
};

/* Considers one path, unless the search has succeeded. */
void search_try(struct search *search, const char *path_format, ...)
    __attribute__((format(printf, 2, 3)));
/* Considers the entry for the required id in each build-id cache. MEMBER is elf, debug or vdso. */
void search_caches(struct search *search, const char *member);
/* Takes what a bundle holds for an object without a build id: it was verified when packed. */
void search_unidentified(struct search *search, const char *member);
/* Considers the required id's file under /usr/lib/debug/.build-id. */
void search_debug_tree(struct search *search);
void search_debuginfod(struct search *search, bool want_debug_file);
/* Ends the search, and returns the file to use, or NULL. */
struct elf_file *search_result(struct search *search);
/* Makes the result the object's binary, or else its status. */
void search_settle_binary(struct search *search);

/* CACHE/.build-id/ab/cdef..., for the caller to free. */
char *cache_entry_path(const char *cache, const struct build_id *id);
/* The --symfs folder, or "". */
const char *symfs_of(const struct object *object);

/* The recorded id, unless it is known to be that of another file. */
struct build_id trusted_build_id(const struct object *object);
/* Whether a bundle has the object's file, because its build id was absent or wrong. */
bool is_bundled_without_id(const struct object *object);
/* The recorded path without the mark of an unlinked file, for the caller to free. */
char *path_on_disk(const struct object *object);
/* The recorded path as it is sought here, for the caller to free. */
char *path_under_symfs(const struct object *object);
/* The size of whatever lies at the recorded path, or 0. */
uint64_t size_at_path(const struct object *object);
/* For a file, a module or the vdso. */
void find_binary(struct object *object);
/* What that would find without the aliases, or NULL. It takes the object's lock itself. */
struct elf_file *peek_at_binary(struct object *object);
