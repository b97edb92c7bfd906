/* Where an access falls within a type, and what that place is called. */
#pragma once

#include "base/text.h"
#include "symbols/dwarf/data_type.h"

struct type_place {
    const struct data_type *type; /* never an array: that of its elements */
    uint64_t offset;
    uint64_t span; /* if an index into an array of the type's is unknown, that array's size */
    uint64_t element_size; /* and that of its elements */
};

bool same_type(const struct data_type *a, const struct data_type *b);

/* For an access at OFFSET plus any multiple of STRIDE from an object of TYPE. With IS_ALONE nothing
 * follows that object; behind a pointer, others like it may. False if it cannot be told. */
bool type_place_find(const struct data_type *type, int64_t offset, uint64_t stride, bool is_alone,
                     struct type_place *place);
/* What the word at that place points at, or NULL if it is no pointer or may be several. */
const struct data_type *type_place_pointee(const struct type_place *place);
/* Appends the field as `header.length`, or nothing. SIZE, that of the access or 0, chooses among a
 * union's members; where it cannot, the name ends at the union. */
void type_place_field(const struct type_place *place, unsigned size, struct text *out);
/* Appends `order.price`, without the type's keyword, scope and template arguments; or nothing if
 * there is no field. */
void type_place_path(const struct type_place *place, unsigned size, struct text *out);
