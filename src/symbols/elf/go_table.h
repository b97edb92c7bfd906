/* The table that Go's runtime prints its own stacks from, .gopclntab, which outlasts stripping.
 * This finds it and reads its functions; go_source.h has their lines. It changes nothing once it
 * is made, so threads share it. Addresses are those of the ELF file, and strings point into it. */
#pragma once

#include "symbols/elf/elf_image.h"
#include "symbols/names/symbol_table.h"

/* By the release that brought each in. */
enum go_format { GO_1_2, GO_1_16, GO_1_18, GO_1_20 };

struct go_table {
    struct elf_image image;
    enum go_format format;
    uint8_t instruction_unit;
    uint64_t function_count;
    /* Where its parts lie. */
    uint64_t index, records, names, units, files, programs;
    uint64_t text;   /* from Go 1.18, functions are placed from here */
    uint64_t module; /* the runtime's description of the binary, from Go 1.18 */
    /* The pointers of a position-independent file, if its linker left them blank. */
    struct intern_table blank_pointers;
    VEC(uint64_t) pointer_values;
};

/* A program gives a value for each instruction of its function. 0 stands for none. */
struct go_function {
    uint64_t start, end;
    const char *name;
    uint32_t frame_program, file_program, line_program;
    uint32_t unit;          /* where its files begin */
    uint32_t program_count; /* of the further programs, which are listed at EXTRAS */
    uint32_t data_count;    /* of the data that are listed after those */
    uint64_t extras;
};

/* By the names of its sections, or by the note that is left when those are gone. */
bool is_marked_as_go(const struct elf_file *file);
/* False, leaving nothing to end, if BINARY has no such table. */
bool go_table_init(struct go_table *table, const struct elf_file *binary);
void go_table_deinit(struct go_table *table);
void go_table_add_symbols(const struct go_table *table, struct symbol_table *symbols);

/* False if the record is damaged, or ADDRESS lies in no function. */
bool go_function_numbered(const struct go_table *table, uint64_t number,
                          struct go_function *function);
bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function);
/* What PROGRAM says of ADDRESS, or -1. */
int32_t go_value_at(const struct go_table *table, const struct go_function *function,
                    uint32_t program, uint64_t address);

uint32_t go_u32_at(const struct go_table *table, uint64_t address);
uint64_t go_pointer_at(const struct go_table *table, uint64_t address);
/* NULL if it is empty or has no end. */
const char *go_string_at(const struct go_table *table, uint64_t address);
