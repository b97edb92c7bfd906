/* What the dynamic linker knows of a file: the functions that it exports, and what the slots of its
 * global offset table are to hold. Each is read on first use, by one thread at a time. */
#pragma once

#include "base/intern.h"
#include "base/vec.h"

#include <gelf.h>

struct link_target {
    const char *name; /* that the linker looks up; NULL if the address is settled */
    uint64_t address; /* the ELF file's; 0 if there is no single one */
    bool is_chooser;  /* an indirect function: the code there picks the real one */
};

struct link_table {
    bool is_read;
    struct intern_table keys;
    VEC(struct link_target) targets;
};

struct dynamic_symbols {
    Elf_Data *symbols, *versions, *hashes; /* each may be NULL */
    size_t strings;
};

/* Zeroed is empty. */
struct linkage {
    struct dynamic_symbols dynamic;
    struct link_table exports; /* left empty where the file has hashes of its own */
    struct link_table slots, pointers;
};

/* False if NAME is not exported. */
bool linkage_export(struct linkage *linkage, Elf *elf, const char *name, size_t length,
                    struct link_target *target);
/* False unless the linker alone writes the slot at that ELF address. */
bool linkage_slot(struct linkage *linkage, Elf *elf, uint64_t slot, struct link_target *target);
/* What a relocation writes at any other ELF address of an x86-64 file, where the program may later
 * write too. */
bool linkage_pointer(struct linkage *linkage, Elf *elf, uint64_t address,
                     struct link_target *target);
void linkage_deinit(struct linkage *linkage);
