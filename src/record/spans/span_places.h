/* Where a function's calls begin and end. A return probe would replace the return address, which
 * cuts stacks and aborts a C++ throw, so each instruction that can leave the function is probed. */
#pragma once

#include "base/error.h"
#include "base/string_pool.h"
#include "base/text.h"
#include "record/system/request.h"

typedef VEC(uint64_t) offset_list;

struct span_places {
    char *function, *file;
    offset_list entries, exits; /* in the file; clones and overloads each have an entry */
    bool is_also_inlined, loops_to_entry;
};

/* WANTED is FUNCTION, which is sought in the first of FILES that has it, or FUNCTION@FILE. Deinit
 * it either way. */
bool span_places_init(struct span_places *places, const char *wanted,
                      const struct string_pool *files, const struct symbol_options *options,
                      struct error *error);
void span_places_deinit(struct span_places *places);
