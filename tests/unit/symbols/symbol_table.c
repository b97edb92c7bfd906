#include "symbols/names/symbol_table.h"

#include "../unit.h"

static const struct symbol *last_covering(const symbol_list *symbols, uint64_t address)
{
    for (size_t i = symbols->count; i--;)
        if (address - symbols->items[i].start < symbols->items[i].size)
            return &symbols->items[i];
    return NULL;
}

/* As a JIT does: mostly after the last, now and then elsewhere, and so over older code. */
static void emit_code(struct symbol_table *table, unsigned *seed, unsigned span, unsigned run)
{
    uint64_t at = 0;
    for (int i = 0; i < 100; i++) {
        at = rand_r(seed) % run ? at + rand_r(seed) % 3 : (uint64_t)rand_r(seed) % span;
        struct symbol symbol = {at, rand_r(seed) % 8, "code"};
        symbol_table_add(table, symbol);
        at += symbol.size;
    }
}

UNIT_TEST(the_last_jit_entry_names_an_address)
{
    unsigned seed = 1;
    for (unsigned round = 0; round < 60; round++) {
        unsigned span = 500 << round % 4, run = 2 + round * 2;
        struct symbol_table table = {0};
        for (int finished = 0; finished < 2; finished++) {
            emit_code(&table, &seed, span, run);
            symbol_table_finish(&table, LAST_ENTRY_WINS);
            for (uint64_t address = 0; address < span + 1000; address++)
                assert_ptr_equal(symbol_table_find(&table, address),
                                 last_covering(&table.symbols, address));
        }
        symbol_table_deinit(&table);
    }
}
