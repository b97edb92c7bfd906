/* Names that the recording itself holds, as simpleperf's do. They serve an object whose own files
 * are lost or stripped. */
#pragma once

#include "base/string_pool.h"
#include "symbols/names/symbol_table.h"
#include "symbols/objects/objects.h"

/* What a stored symbol's start counts from. */
enum stored_base { FROM_FILE_START, FROM_MAPPING_START, FROM_ADDRESS_ZERO };

/* Before any object is asked a question. NAME is not copied. */
void objects_note_symbol(struct objects *objects, uint32_t list, uint64_t start, uint64_t size,
                         const char *name);
/* The list for the objects with that path. */
uint32_t objects_symbol_list(struct objects *objects, const char *path, enum stored_base base);

/* For the files of this folder. Zeroed is empty. */
struct stored_names {
    struct string_pool paths;
    VEC(struct stored_list) lists; /* by path */
};

void object_add_stored_names(struct object *object);
void stored_names_deinit(struct stored_names *names);
