/* Where each instruction leads: to another in the function, to another function, or to a variable.
 */
#include "annotate/annotation.h"
#include "base/escape.h"

/* Appends "name+0x8", if a symbol covers ADDRESS. */
static bool append_symbol(const struct function_code *code, uint64_t address, struct text *out)
{
    uint64_t offset = object_address_to_offset(code->object, address);
    const struct symbol *symbol = object_symbol_at(code->object, offset);
    if (!symbol || object_offset_to_address(code->object, offset) != address)
        return false;
    text_append_escaped(out, symbol_name(code->object, symbol));
    if (offset != symbol->start) {
        text_append(out, "+0x");
        text_append_hex(out, offset - symbol->start, 0, '0');
    }
    return true;
}

static void set_callee(const struct function_code *code, uint64_t address,
                       struct annotated_instruction *annotated)
{
    annotated->has_callee = true;
    annotated->callee = object_address_to_offset(code->object, address);
}

/* Code built with -fno-plt, and most Rust, calls through the global offset table. */
static void name_table_slot(const struct function_code *code, const struct instruction *instruction,
                            const struct relocation_note *slot,
                            struct annotated_instruction *annotated, struct text *name)
{
    if (slot->name)
        text_append_escaped(name, slot->name);
    else if (!append_symbol(code, slot->addend, name))
        return;
    text_append(name, "@got");
    if (!slot->name && instruction->flow != FLOW_NEXT)
        set_callee(code, slot->addend, annotated);
}

static void name_target(struct annotation *annotation, size_t index, struct text *name)
{
    const struct function_code *code = &annotation->code;
    const struct instruction *instruction = annotation_instruction(annotation, index);
    struct annotated_instruction *annotated = &annotation->instructions[index];
    uint64_t target =
        instruction->role == TARGET_PAGE ? instruction->page_user : instruction->target;
    if (instruction_has_destination(instruction)) {
        size_t inside = disassembly_find(&code->disassembly, target);
        if (inside != SIZE_MAX && (instruction->flow == FLOW_JUMP || inside)) {
            annotated->jump_to = inside;
            annotation->instructions[inside].jump_sources++;
        } else {
            set_callee(code, target, annotated);
        }
    }
    const struct relocation_note *slot = elf_notes_relocation(code->notes, target, 1);
    if (slot)
        name_table_slot(code, instruction, slot, annotated, name);
    else if (target)
        append_symbol(code, target, name);
}

void annotation_name_targets(struct annotation *annotation)
{
    struct text name = {0};
    for (size_t i = 0; i < annotation->count; i++) {
        if (annotation_instruction(annotation, i)->role == TARGET_NONE)
            continue;
        text_clear(&name);
        name_target(annotation, i, &name);
        if (name.length)
            annotation->instructions[i].target_name =
                arena_string(&annotation->strings, name.bytes, name.length);
    }
    text_deinit(&name);
}
