/* A growable array. `VEC(int) numbers = {0};` is empty; growing moves the items. */
#pragma once

#include "base/memory.h"

#include <stdlib.h>
#include <sys/param.h> /* MIN, MAX */

#define VEC(type)                                                                                  \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Makes room for MORE items beyond the present ones. */
#define vec_reserve(vec, more)                                                                     \
    ({                                                                                             \
        __auto_type reserved_ = (vec);                                                             \
        size_t needed_ = reserved_->count + (more);                                                \
        if (__builtin_expect(needed_ > reserved_->capacity, 0)) {                                  \
            reserved_->capacity = MAX(needed_, 2 * reserved_->capacity + 4);                       \
            reserved_->items =                                                                     \
                xreallocarray(reserved_->items, reserved_->capacity, sizeof *reserved_->items);    \
        }                                                                                          \
    })

/* Appends a value and yields its address. */
#define vec_push(vec, ...)                                                                         \
    ({                                                                                             \
        __auto_type pushed_ = (vec);                                                               \
        __typeof__(*pushed_->items) value_ = __VA_ARGS__;                                          \
        vec_reserve(pushed_, 1);                                                                   \
        pushed_->items[pushed_->count] = value_;                                                   \
        &pushed_->items[pushed_->count++];                                                         \
    })

#define vec_last(vec) (&(vec)->items[(vec)->count - 1])

/* Runs the body with ITEM pointing at each item. */
#define vec_each(item, vec)                                                                        \
    for (__auto_type item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#define vec_sort(vec, compare)                                                                     \
    ((vec)->count > 1 ? qsort((vec)->items, (vec)->count, sizeof *(vec)->items, compare) : (void)0)

#define vec_deinit(vec)                                                                            \
    (free((vec)->items), (vec)->items = NULL, (void)((vec)->count = (vec)->capacity = 0))

/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
