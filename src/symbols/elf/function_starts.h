/* A symbol without a size would reach to the next symbol, over any functions whose own symbols were
 * stripped. The unwind tables still know where those begin. */
#pragma once

#include "symbols/elf/elf_file.h"
#include "symbols/names/symbol_table.h"

/* For a table that is not finished, and holds ELF addresses. */
void end_unsized_symbols(struct symbol_table *table, const struct elf_file *binary);
