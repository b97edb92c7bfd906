/* A type as the rows of a table: its fields and theirs, the holes between them, and the places
 * where cache lines begin if the object starts at one. */
#pragma once

#include "base/vec.h"
#include "symbols/dwarf/data_type.h"

enum { MOST_LAYOUT_ROWS = 1 << 14 };

enum layout_kind {
    LAYOUT_FIELD,
    LAYOUT_OPEN, /* a field whose own fields follow, until its LAYOUT_CLOSE */
    LAYOUT_CLOSE,
    LAYOUT_HOLE,
    LAYOUT_LINE,
};

struct layout_row {
    enum layout_kind kind;
    unsigned depth;
    uint64_t offset, size;
    uint64_t end; /* of the offsets that belong to it; without limit for a flexible array */
    const struct data_type *type;
    const struct type_member *member; /* NULL for the whole type */
};

typedef VEC(struct layout_row) layout_rows;

struct layout_request {
    unsigned line_size; /* 0 leaves out cache lines and holes */
    /* Optional: whether to list the fields of this field. */
    bool (*opens)(const void *context, const struct layout_row *row);
    const void *context;
};

/* The first row is the whole type. Past the most rows, no more fields are opened. */
layout_rows type_layout(const struct data_type *type, const struct layout_request *request);
