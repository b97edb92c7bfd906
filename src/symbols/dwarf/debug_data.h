/* The variables and types of one file's DWARF. They are turned into plain structures as they are
 * first needed, and those never change or move, so any thread may ask and may keep the answers.
 * See data_type.h, variables.h and globals.h. */
#pragma once

#include "base/arena.h"
#include "symbols/dwarf/definitions.h"
#include "symbols/dwarf/split_dwarf.h"
#include "symbols/names/range_map.h"

/* Gives one thread the use of the libdw handle. `enter` is false if the file is gone. */
struct dwarf_guard {
    bool (*enter)(void *owner);
    void (*leave)(void *owner);
    void *owner;
};

/* Private to this folder, and only touched within the guard. */
struct debug_data {
    struct dwarf_guard guard;
    struct debug_info *info;
    Dwarf *dwarf;
    struct split_units *split_units;
    struct definitions *definitions;
    bool big_endian;
    uint64_t work_left; /* any number of entries can share one long list */
    struct arena arena;
    struct intern_table type_entries, function_entries; /* by address */
    VEC(struct data_type *) types;
    VEC(struct function_variables *) functions;
    struct file_index *index;
};

static inline bool debug_data_spend(struct debug_data *data)
{
    return data->work_left && data->work_left--;
}

static inline const char *debug_data_keep(struct debug_data *data, const char *string)
{
    return string ? arena_string(&data->arena, string, strlen(string)) : NULL;
}

/* Moves a VEC's items into the arena. */
#define debug_data_keep_items(data, vec)                                                           \
    ({                                                                                             \
        void *kept_ = (vec)->count ? arena_copy(&(data)->arena, (vec)->items,                      \
                                                (vec)->count * sizeof *(vec)->items)               \
                                   : NULL;                                                         \
        vec_deinit(vec);                                                                           \
        kept_;                                                                                     \
    })

#define die_each_child(child, data, parent)                                                        \
    for (Dwarf_Die child, *child##_more = dwarf_child(parent, &child) ? NULL : &child;             \
         child##_more && debug_data_spend(data);                                                   \
         child##_more = dwarf_siblingof(&child, &child) ? NULL : child##_more)

/* Takes NULL. */
void debug_data_destroy(struct debug_data *data);
