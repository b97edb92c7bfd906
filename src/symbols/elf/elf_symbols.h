/* Reads the symbols of ELF files, and makes up those of their PLT stubs. Symbols are added with
 * their ELF addresses, and their names point into the files. */
#pragma once

#include "symbols/elf/elf_image.h"
#include "symbols/names/symbol_table.h"

/* Adds what BINARY has, and the .symtab of DEBUG, which may be NULL. */
void elf_read_symbols(struct symbol_table *table, const struct elf_file *binary,
                      const struct elf_file *debug);
/* Whether a debug file may have more symbols, as after `strip -x`. */
bool elf_symtab_may_be_thinned(const struct elf_file *binary);
/* Adds NAME@plt for each stub. Call it last: stubs of indirect functions take their names. */
void elf_read_plt(struct symbol_table *table, const struct elf_file *binary);

/* The value of the first symbol with that name. */
bool elf_symbol_value(const struct elf_file *file, const char *name, uint64_t *value);

/* A symbol table section with its strings. */
struct elf_symtab {
    Elf_Data *entries;
    const char *strings;
    size_t count, strings_size;
};

bool elf_symtab_init(struct elf_symtab *symtab, const struct elf_file *file, size_t section_index);
/* The first COUNT symbols of the table that the dynamic segment gives. */
bool elf_symtab_init_dynamic(struct elf_symtab *symtab, const struct elf_image *image,
                             uint64_t count);
/* Fills SYMBOL and returns its name, which is "" if it has none or is damaged. */
const char *elf_symtab_get(const struct elf_symtab *symtab, size_t index, GElf_Sym *symbol);
