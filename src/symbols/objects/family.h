/* The registries of the inputs that share their binaries, and what canonical.c knows of them. */
#pragma once

#include "base/intern.h"
#include "base/vec.h"

#include <pthread.h>

/* Objects that may be one binary, in the order of their inputs and then of their first mappings. */
struct lookalikes {
    VEC(struct object *) members;
    size_t trusted_checked, settled; /* how many members each pass has seen */
};

struct family {
    pthread_mutex_t lock; /* taken before any object's */
    VEC(struct objects *) registries;
    _Atomic size_t living;
    VEC(struct object *) unmeasured; /* files without a build id, not yet among lookalikes */
    struct intern_table looks, binaries, hashed_files;
    VEC(struct lookalikes *) lookalikes; /* by look */
    VEC(struct object *) last_alias;     /* by binary */
    VEC(uint64_t) hashes;                /* by file */
};

struct family *family_create(struct objects *first);
void family_destroy(struct family *family);
