/* The two symbol lists that come as text: kallsyms, and a JIT's perf-PID.map. Both parsers work
 * in place on a terminated buffer, which must outlive the symbols, and pass over a BOM, carriage
 * returns and blank lines. */
#pragma once

#include "base/string_pool.h"
#include "symbols/names/symbol_table.h"

/* Zeroed is empty. The tables are not yet finished. */
struct kallsyms {
    struct symbol_table kernel;
    struct string_pool module_names; /* with their brackets */
    VEC(struct symbol_table) modules;
    size_t hidden_count; /* lines whose address is zero */
    size_t wrong_line;   /* the first that is not `ADDRESS TYPE NAME`, or 0 */
};

/* Whether TEXT begins with that encoding's BOM. Ask before parsing. */
bool is_utf_16(const char *text);

void kallsyms_parse(struct kallsyms *kallsyms, char *text, size_t size);
/* NULL if the module has no symbols there. */
const struct symbol_table *kallsyms_module(const struct kallsyms *kallsyms, const char *name);
void kallsyms_deinit(struct kallsyms *kallsyms);

/* Adds each `START SIZE NAME`. Returns the number of the first line that is anything else, or 0.
 * The names are moved together, and the memory after them is given back. */
size_t jit_map_parse(struct symbol_table *table, char *text, size_t size);
