/* A type of the program's, without its qualifiers. Any thread may ask. Each unit has its own copy
 * of a type, so types are compared by name and size. */
#pragma once

#include <elfutils/libdw.h>
#include <stdatomic.h>
#include <stdbool.h>

struct debug_data;

enum type_kind {
    TYPE_OPAQUE, /* void, a function, or what is only declared */
    TYPE_SIGNED,
    TYPE_UNSIGNED,
    TYPE_BOOLEAN,
    TYPE_FLOAT,
    TYPE_ENUM,
    TYPE_POINTER,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_UNION,
    TYPE_OTHER, /* it has a size, but no form that we can show */
};

enum member_role {
    MEMBER_FIELD,
    MEMBER_BASE,         /* a base class */
    MEMBER_ENUMERATOR,   /* it has only a name and a value */
    MEMBER_TAG,          /* of a Rust enum: its value chooses among the variants */
    MEMBER_VARIANT,      /* it holds when the tag has its value */
    MEMBER_LAST_VARIANT, /* it holds when no other does */
};

struct type_member {
    const char *name; /* "" if it has none */
    const struct data_type *type;
    uint64_t offset, value;
    uint8_t first_bit, bits; /* of a bit field; the first is counted from `offset`, as in DWARF */
    enum member_role role;
};

struct data_type {
    const char *name; /* such as `struct order`, `char*` or `size_t` */
    uint64_t size;    /* 0 if unknown, as for a flexible array */
    enum type_kind kind;
    bool is_character, is_signed, is_reference;

    /* Private. */
    atomic_bool is_whole;
    struct debug_data *data;
    Dwarf_Die die;
    const struct data_type *target;
    const struct type_member *members;
    size_t member_count;
};

/* What a pointer points at, or an array's element. Never NULL. */
const struct data_type *type_target(const struct data_type *type);
/* Those of a structure, by offset; or of a union or an enum, as declared. */
const struct type_member *type_members(const struct data_type *type, size_t *count);

static inline bool type_has_fields(const struct data_type *type)
{
    return type->kind == TYPE_STRUCT || type->kind == TYPE_UNION;
}

/* The bytes that it touches. */
static inline uint64_t member_size(const struct type_member *member)
{
    return member->bits ? (member->first_bit + member->bits + 7U) / 8 : member->type->size;
}

/* Within the guard: the type that DIE has or returns. Never NULL. */
const struct data_type *type_of_entry(struct debug_data *data, Dwarf_Die *die);
