/* One function's instructions: its bounds by its symbol or its unwind table, its bytes, and their
 * disassembly. When there are none, the error says why and what would bring them. */
#pragma once

#include "annotate/annotator.h"
#include "annotate/options.h"

enum { MAX_FUNCTION_SIZE = 4 << 20 };

struct code_place {
    struct object *object;
    uint64_t offset;
};

struct function_bounds {
    const struct symbol *symbol; /* NULL in a stripped binary */
    uint64_t start, size;        /* in offsets */
};

struct function_code {
    struct object *object;
    struct function_bounds bounds;
    uint64_t address; /* of its start, as objdump has it */
    const struct arch *arch;
    const struct elf_notes *notes;
    uint8_t *bytes; /* NULL if only source lines are known; then so are the arch and the notes */
    struct disassembly disassembly;
    char *trouble; /* why some instructions are shown as bytes, or NULL */
};

bool function_bounds_at(struct code_place place, struct function_bounds *bounds);

/* The function around PLACE. OPTIONS is NULL if only lengths and flow matter. */
bool function_code_init(struct function_code *code, struct annotator *annotator,
                        struct code_place place, const struct annotate_options *options,
                        struct error *error);
void function_code_deinit(struct function_code *code);

/* The index of the instruction that holds OFFSET, or SIZE_MAX. */
static inline size_t function_code_find(const struct function_code *code, uint64_t offset)
{
    return disassembly_find(&code->disassembly, offset - code->bounds.start + code->address);
}

static inline uint64_t function_code_offset(const struct function_code *code, size_t index)
{
    return code->disassembly.instructions.items[index].address - code->address + code->bounds.start;
}
