/* An object whose functions, lines and inlined calls are not read from a binary but supplied, by
 * another tool's profile. It knows only the places that it was told of. One thread supplies them
 * all before the object is first asked a question. Strings are copied. */
#pragma once

#include "symbols/objects/objects.h"

#define NO_OFFSET UINT64_MAX
/* Beyond any file, so that made-up offsets never meet a binary's. */
#define FIRST_MADE_UP_OFFSET (1ULL << 62)
/* Of an object, or of a command, that a profile does not name. */
#define UNKNOWN_NAME "[unknown]"

struct supplied_function {
    const char *name;      /* may be mangled */
    const char *file;      /* or NULL */
    uint32_t line, column; /* where it starts; 0 if unknown */
};

struct supplied_line {
    uint32_t function; /* from supply_function */
    struct source_line at;
};

/* For an object of the kind OBJECT_SUPPLIED. Offsets in it are those of BINARY. */
void supply_binary(struct object *object, struct object *binary);
/* Functions of one name are one, unless they are known to start at different places. */
uint32_t supply_function(struct object *object, struct supplied_function function);
/* Describes the code at OFFSET by one or more lines, from the innermost inlined function to the
 * real one. Returns its offset, which is made up if that was NO_OFFSET or is described otherwise
 * already. */
uint64_t supply_place(struct object *object, uint64_t offset, const struct supplied_line *lines,
                      size_t count);

/* That binary, found or not. NULL if there is none, as for any other kind of object. */
struct object *supplied_binary(const struct object *object);
/* By the names of its sources. False for any other kind of object. */
bool supplied_is_go(const struct object *object);
/* Where to read code from: that binary if it is found, or else OBJECT, which may be NULL. */
struct object *object_code_holder(struct object *object);
/* The offsets that are known to lie in one of its symbols, ascending. There is at least one. */
const uint64_t *supplied_places(const struct object *object, const struct symbol *symbol,
                                size_t *count);

/* For the other files of this folder. */
struct supplied *supplied_create(void);
void supplied_destroy(struct supplied *supplied);
void supplied_load_symbols(struct object *object);
bool supplied_has_lines(const struct object *object);
struct source_line supplied_line_at(const struct object *object, uint64_t offset);
size_t supplied_inlines_at(struct object *object, uint64_t offset,
                           struct inline_frame frames[MAX_INLINE_DEPTH]);
uint32_t supplied_origin_at(const struct object *object, uint64_t offset);
struct definition supplied_definition(const struct object *object, uint32_t origin);
