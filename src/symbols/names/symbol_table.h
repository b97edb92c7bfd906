/* An object's symbols. A reader adds them in any order; finishing the table settles aliases and
 * overlaps, sorts them unless they are a JIT's, and makes it searchable. Zeroed is empty. */
#pragma once

#include "base/arena.h"
#include "symbols/names/range_map.h"
#include "symbols/names/symbol.h"

/* Bits of a symbol's rank, from the least to the most important. */
enum {
    RANK_GLOBAL = 1,
    RANK_NOT_WEAK = 2,
    RANK_TYPED = 4,
    RANK_SIZED = 8, /* without it, `size` is only a bound: the symbol ends where the next begins */
    RANK_DEFAULT_VERSION = 16, /* or it has no version */
    RANK_FUNCTION = 32,
    /* This has no say in the order: the code there only chooses the function of this name. */
    RANK_INDIRECT = 64,

    RANK_OF_FUNCTION = RANK_FUNCTION | RANK_DEFAULT_VERSION | RANK_TYPED | RANK_NOT_WEAK,
};

enum symbol_rivalry {
    BEST_ALIAS_WINS, /* ELF: by rank, then by name */
    LAST_ALIAS_WINS, /* kallsyms */
    LAST_ENTRY_WINS, /* JIT: a later entry covers whatever part of an earlier one it overlaps */
};

typedef VEC(struct symbol) symbol_list;

struct symbol_table {
    symbol_list symbols;
    symbol_list aliases; /* of the symbols that may be folded, those included; by start */
    struct range_map map;
    struct arena names; /* for those that lie in no file */
};

static inline void symbol_table_add(struct symbol_table *table, struct symbol symbol)
{
    symbol.size = MIN(symbol.size, UINT64_MAX - symbol.start);
    vec_push(&table->symbols, symbol);
}

/* More symbols may be added afterwards, if it is finished again. */
void symbol_table_finish(struct symbol_table *table, enum symbol_rivalry rivalry);
void symbol_table_deinit(struct symbol_table *table);
/* Those of table->aliases that have this start. */
const struct symbol *symbol_table_aliases(const struct symbol_table *table, uint64_t start,
                                          size_t *count);

static inline const struct symbol *symbol_table_find(const struct symbol_table *table,
                                                     uint64_t offset)
{
    uint32_t index = range_map_find(&table->map, offset);
    if (index == NO_ID)
        return NULL;
    const struct symbol *symbol = &table->symbols.items[index];
    if (!symbol->followers)
        return symbol;
    size_t begun = 0; /* counted, since a binary search would wait for each cache line in turn */
    for (size_t i = 1; i <= symbol->followers; i++)
        begun += symbol[i].start <= offset;
    symbol += begun;
    return offset - symbol->start < symbol->size ? symbol : NULL;
}
