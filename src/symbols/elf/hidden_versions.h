/* The symbols that a library keeps only for programs linked against its older versions, as glibc
 * keeps cfree. Some linkers mark them in .symtab too, as NAME@VERSION; others do not. */
#pragma once

#include "base/intern.h"
#include "symbols/elf/elf_symbols.h"

/* Zeroed is empty. */
struct hidden_versions {
    struct intern_table addresses;
    struct intern_table names; /* with their addresses */
    VEC(bool) is_hidden;       /* by name: false if it is the default version as well */
};

/* VERSIONS has one entry for each of EXPORTED, and may be NULL. */
void hidden_versions_init(struct hidden_versions *hidden, const struct elf_symtab *exported,
                          Elf_Data *versions);
void hidden_versions_deinit(struct hidden_versions *hidden);

bool is_hidden_version(const struct hidden_versions *hidden, uint64_t value, const char *name);
