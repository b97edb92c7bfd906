/* Where each instruction leads: to another in the function, to another function, or to a variable.
 */
#include "annotate/annotation.h"
#include "base/escape.h"
#include "symbols/names/demangle.h"

static void append_place(const char *name, uint64_t distance, struct text *out)
{
    text_append_escaped(out, name);
    if (distance) {
        text_append(out, "+0x");
        text_append_hex(out, distance, 0, '0');
    }
}

/* False if no symbol covers ADDRESS. */
static bool append_symbol(const struct function_code *code, uint64_t address, struct text *out)
{
    uint64_t offset = object_address_to_offset(code->object, address);
    const struct symbol *symbol = object_symbol_at(code->object, offset);
    if (!symbol || object_offset_to_address(code->object, offset) != address)
        return false;
    append_place(symbol_name(code->object, symbol), offset - symbol->start, out);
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
    if (slot->name) {
        char *readable = demangle(slot->name);
        text_append_escaped(name, readable ?: slot->name);
        free(readable);
    } else if (!append_symbol(code, slot->addend, name)) {
        return;
    }
    text_append(name, "@got");
    if (!slot->name && instruction->flow != FLOW_NEXT)
        set_callee(code, slot->addend, annotated);
}

static void link_destination(struct annotation *annotation, size_t index, uint64_t target)
{
    const struct instruction *instruction = annotation_instruction(annotation, index);
    size_t inside = disassembly_find(&annotation->code.disassembly, target);
    if (!instruction_has_destination(instruction))
        return;
    if (inside != SIZE_MAX && (instruction->flow == FLOW_JUMP || inside)) {
        annotation->instructions[index].jump_to = inside;
        annotation->instructions[inside].jump_sources++;
    } else {
        set_callee(&annotation->code, target, &annotation->instructions[index]);
    }
}

/* A module's file holds placeholders where the kernel will put addresses. */
static void name_pending_target(struct annotation *annotation, size_t index,
                                const struct relocation_note *pending, struct text *name)
{
    const struct function_code *code = &annotation->code;
    const struct instruction *instruction = annotation_instruction(annotation, index);
    annotation->instructions[index].is_unrelocated = true;
    if (pending->name) {
        text_append_escaped(name, pending->name);
        return;
    }
    /* x86 counts from the end of the instruction, and the addend from the field. */
    uint64_t target = pending->addend;
    if (code->arch == &arch_x86_64 && instruction->role != TARGET_NONE)
        target += instruction->address + instruction->length - pending->address;
    link_destination(annotation, index, target);
    const struct named_range *range = named_range_at(&code->notes->variables, target);
    if (range || !append_symbol(code, target, name)) {
        range = range ?: named_range_at(&code->notes->sections, target);
        append_place(range ? range->name : "?", range ? target - range->address : 0, name);
    }
}

static void name_target(struct annotation *annotation, size_t index, struct text *name)
{
    const struct function_code *code = &annotation->code;
    const struct instruction *instruction = annotation_instruction(annotation, index);
    const struct relocation_note *relocation;
    if (code->notes->is_unlinked && (relocation = elf_notes_relocation(
                                         code->notes, instruction->address, instruction->length))) {
        name_pending_target(annotation, index, relocation, name);
        return;
    }
    uint64_t target =
        instruction->role == TARGET_PAGE ? instruction->page_user : instruction->target;
    if (!target && !instruction_has_destination(instruction))
        return;
    link_destination(annotation, index, target);
    if (!code->notes->is_unlinked && (relocation = elf_notes_relocation(code->notes, target, 1)))
        name_table_slot(code, instruction, relocation, &annotation->instructions[index], name);
    else
        append_symbol(code, target, name);
}

void annotation_name_targets(struct annotation *annotation)
{
    struct text name = {0};
    for (size_t i = 0; i < annotation->count; i++) {
        text_clear(&name);
        name_target(annotation, i, &name);
        if (name.length)
            annotation->instructions[i].target_name =
                arena_string(&annotation->strings, name.bytes, name.length);
    }
    text_deinit(&name);
}
