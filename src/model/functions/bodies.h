/* A body is one binary's code for a function: a symbol, or what one unit inlined of it. Its traits
 * are the evidence by which bodies of one name are joined or told apart. Most names are unique, so
 * a trait is only worked out when it is asked for. The caller holds the profile's lock. */
#pragma once

#include "model/profile/profile.h"

struct body {
    struct object *object;
    const struct symbol *symbol; /* NULL if it is inlined */
    uint32_t origin;             /* if it is inlined: see inline_frame */
    uint32_t object_name;
    uint8_t tier; /* see jit_function_name */
    const char *name;
    struct identity *identity;
    struct body *delegate; /* an inlined body of the same definition, which is matched for it */
    struct body *next;     /* of the same name */
    struct body_facts *facts;
};

typedef VEC(struct body *) body_list;

enum trait {
    /* From the symbol table. */
    TRAIT_LINKAGE,   /* the raw name without compiler-made suffixes */
    TRAIT_SIGNATURE, /* the name with its parameters */
    TRAIT_VARIANT,   /* of a constructor or destructor */
    TRAIT_CLONE,     /* which copy or piece of the function it is; "" for the function itself */
    TRAIT_UNIT,      /* the base name of the file that was compiled, for a static function */
    TRAIT_SIZE,
    /* From debug information. */
    TRAIT_SCOPED,   /* the name with its scope, where there is no linkage name to hold that */
    TRAIT_INSTANCE, /* a symbol's name with the generic arguments that it lacks */
    TRAIT_FILE,     /* the base name of the file that defines it */
    TRAIT_LINE,
    TRAITS
};

/* A string of the profile, so equal ones have equal pointers; NULL if it is not known. */
const char *body_trait(struct profile *profile, struct body *body, enum trait trait);
/* Zeroed without debug information. */
const struct definition *body_definition(struct body *body);
/* Whether its linkage name alone says which function it is, as for most of C++. */
bool body_is_unique(struct profile *profile, struct body *body);
void body_deinit(struct body *body);

/* For qsort of pointers to bodies: an order that is the same in every run. Within one binary it is
 * symbols by address, and then inlined bodies by where they were written. */
int body_order(const void *left, const void *right);

/* Sorts BODIES so that those with the same TRAIT lie together, in body_order. */
void bodies_gather(struct profile *profile, struct body **bodies, size_t count, enum trait trait);
/* After that, how many from the first on share it. */
size_t bodies_alike(struct profile *profile, struct body **bodies, size_t count, enum trait trait);
