/* The value of a variable, or of a part of one, in a frame. It is right or it is unavailable. */
#pragma once

#include "base/text.h"
#include "symbols/data/frame_walker.h"
#include "symbols/data/value_path.h"

enum { LONGEST_VALUE_STRING = 200 };

enum value_kind {
    VALUE_ABSENT,      /* there is no such variable or member */
    VALUE_UNAVAILABLE, /* there is, or may be, but it cannot be read */
    VALUE_COMPOUND,    /* only its parts have values */
    VALUE_SIGNED,
    VALUE_UNSIGNED,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_POINTER,
    VALUE_CHARACTER,
    VALUE_NAME, /* of an enumerator, a truth or a Rust variant */
    VALUE_STRING,
};

struct value {
    enum value_kind kind;
    uint64_t bits;    /* of a number, pointer, character or enumerator */
    const char *name; /* lasts as long as the object */
    size_t length;    /* of a string; beyond the longest if it was cut */
    char string[LONGEST_VALUE_STRING + 1];
};

/* A variable at one site. Zeroed cannot be read. */
struct placed_variable {
    const struct data_type *type;
    struct expression location;
    bool outlasts_call; /* it is in the same place when the call has returned */
};

struct placed_variable place_variable(const struct frame_site *site,
                                      const struct variable *variable);
/* Of PATH, which may be NULL, only the steps count. Pointers are followed where a step needs it. */
void value_read(const struct live_frame *frame, const struct placed_variable *variable,
                const struct value_path *path, struct value *value);

static inline bool value_is_known(enum value_kind kind)
{
    return kind > VALUE_COMPOUND;
}

/* False unless it is a finite number, or stands for one. */
bool value_number(enum value_kind kind, uint64_t bits, long double *number);
/* Not escaped. A string is in double quotes. */
void value_format(const struct value *value, struct text *out);
