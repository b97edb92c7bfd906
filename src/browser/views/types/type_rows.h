/* The state of the Types view, and its three lists: types, one type's layout, one field's code. */
#pragma once

#include "browser/kit/browser.h"
#include "model/memory/type_costs.h"
#include "symbols/data/type_layout.h"

enum type_level { OF_TYPES, OF_FIELDS, OF_CODE, TYPE_LEVELS };

struct code_row {
    const struct access_site *site;
    const struct caller_cost *caller; /* NULL for the instruction itself */
    bool is_last;
};

/* Where the cursors were, in terms that outlast an answer. */
struct types_place {
    enum type_level level;
    struct list lists[TYPE_LEVELS];
    uint64_t field_offset, site_distance;
    unsigned field_depth, field_kind, site_line;
    size_t rows_below_site;
};

struct types_view {
    struct view view;
    struct scene *shown; /* NULL until there is an answer */
    struct type_costs costs;
    enum type_level level;
    struct list lists[TYPE_LEVELS];
    const struct type_cost *type; /* that is open */
    layout_rows layout;
    VEC(struct code_row) code;
    unsigned line_size;
    bool opens_all; /* also the nested fields that cost nothing */
    char *wanted;   /* the name of a type to open when the answer comes, or a row's label of one */
    bool opens_wanted;
    struct types_place place; /* within the wanted type */
};

extern const struct list_class type_lists[TYPE_LEVELS];

/* Makes the costliest instruction under the cursor the selected one. CONTEXT is the view. */
void types_select(void *context);
