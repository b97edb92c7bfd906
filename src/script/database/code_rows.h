/* The tables of objects, symbols and call paths. A row is added when it is first needed. */
#pragma once

#include "base/string_pool.h"
#include "model/machine/place.h"
#include "script/database/rows.h"

/* Zeroed but for its sink is empty. */
struct code_rows {
    struct row_sink *sink;
    struct intern_table objects, symbols, paths;
    struct string_pool inlined_names;
    VEC(struct path_row) path_rows;
    uint32_t added_paths;
};

/* An address, by the ids of its rows. */
struct code_ids {
    uint64_t object, symbol;
    uint64_t offset; /* in the symbol */
};

/* A call path, which need not have a row yet. */
typedef uint32_t call_path;

#define NO_PATH NO_ID

void code_rows_deinit(struct code_rows *rows);
/* An address without a name gets a symbol of its own. INLINED names a function inlined there, or is
 * NULL. */
struct code_ids code_rows_place(struct code_rows *rows, const struct place *place,
                                const char *inlined);
/* With NO_PATH as PARENT, it is the root's child. The address counts only where there is no symbol.
 */
call_path code_rows_path(struct code_rows *rows, call_path parent, uint64_t symbol,
                         uint64_t address);
/* Adds its row, after its parents'. */
uint64_t code_rows_path_id(struct code_rows *rows, call_path path);
uint64_t code_rows_parent_id(struct code_rows *rows, call_path path);
