/* What a listing needs from an ELF file beyond its symbols: its sections, the marks that tell Arm
 * from Thumb from data, and the names that relocations will fill in. */
#pragma once

#include "arch/instruction.h"
#include "symbols/objects/object_elf.h"

struct mode_mark {
    uint64_t address;
    enum code_mode mode;
};

struct named_range {
    uint64_t address, size;
    const char *name;
};

typedef VEC(struct named_range) named_ranges;

/* A slot of the global offset table, or in a module a field of an instruction. */
struct relocation_note {
    uint64_t address;
    const char *name; /* NULL if it will hold the address ADDEND */
    uint64_t addend;
};

struct elf_notes {
    VEC(struct mode_mark) marks; /* by address, as are the relocations */
    VEC(struct relocation_note) relocations;
    named_ranges sections;
    named_ranges variables;                 /* of a module, whose data has no known address */
    bool is_unlinked;                       /* a module, whose relocations are still to be done */
    struct elf_handle files[ELF_DEBUG + 1]; /* by role; the names lie in them */
};

/* They stay empty if the object has no ELF file. */
void elf_notes_init(struct elf_notes *notes, struct object *object);
void elf_notes_deinit(struct elf_notes *notes);

/* The index of the first mark at or after ADDRESS. */
size_t elf_notes_first_mark(const struct elf_notes *notes, uint64_t address);
/* The first relocation within the SIZE bytes at ADDRESS, or NULL. */
const struct relocation_note *elf_notes_relocation(const struct elf_notes *notes, uint64_t address,
                                                   uint64_t size);
/* Or NULL. */
const struct named_range *named_range_at(const named_ranges *ranges, uint64_t address);
