/* What goes into a bundle: gathered first, then written. Zeroed is empty. */
#pragma once

#include "base/error.h"
#include "base/string_pool.h"
#include "base/vec.h"
#include "symbols/objects/object.h"

struct bundle_member {
    const char *name;  /* in the archive */
    const char *path;  /* where it came from */
    const void *bytes; /* the verified image, which lasts as long as its object; NULL: read PATH */
    size_t size;
};

struct bundle_contents {
    VEC(struct bundle_member) members;
    struct string_pool names, paths;
};

/* PATH is a file or a directory. */
bool bundle_add_recording(struct bundle_contents *contents, const char *path, struct error *error);
/* FOLDER is the one that belongs to the recording; see perfdata/side_folder.h. */
bool bundle_add_side_folder(struct bundle_contents *contents, const char *folder,
                            struct error *error);
/* Whatever was found for the object: binary, debug files, kernel symbols or JIT files. */
void bundle_add_object(struct bundle_contents *contents, struct object *alias);
/* FILE is a path from the object's debug information. False if it cannot be read. */
bool bundle_add_source(struct bundle_contents *contents, struct object *object, const char *file);
void bundle_contents_deinit(struct bundle_contents *contents);

/* Writes a tar archive compressed with zstd, whole or not at all. */
bool bundle_write(const struct bundle_contents *contents, const char *path, struct error *error);
