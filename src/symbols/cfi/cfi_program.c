/* Running an entry's DW_CFA instructions, which build the rule row by row. */
#include "symbols/cfi/cfi.h"
#include "symbols/cfi/leb128.h"

#include <dwarf.h>

/* Compilers nest one deep, and the longest programs seen take tens of kilobytes. */
enum { MAX_REMEMBERED = 8, MAX_PROGRAM_SIZE = 1 << 18 };

struct machine {
    const struct cfi_table *table;
    const struct cfi_entry *entry;
    struct cursor code;
    uint64_t location, target;
    struct unwind_rule *rule;
    const struct unwind_rule *initial; /* what the common part built; NULL while it runs */
    struct unwind_rule *remembered;
    unsigned remembered_count;
};

static const struct recovery too_hard = {.kind = RECOVER_TOO_HARD};

/* Most of a rule is room for the registers of larger architectures. */
static void copy_rule(const struct machine *machine, struct unwind_rule *to,
                      const struct unwind_rule *from)
{
    memcpy(to, from,
           offsetof(struct unwind_rule, registers) +
               machine->table->arch->unwinding->register_count * sizeof *from->registers);
}

static inline void set_column(struct machine *machine, uint64_t column, struct recovery recovery)
{
    unsigned number = unwind_register(machine->table->arch, column);
    if (number != UNWIND_NO_REGISTER)
        machine->rule->registers[number] = recovery;
    if (column == machine->entry->return_column)
        machine->rule->return_address = recovery;
}

static void restore_column(struct machine *machine, uint64_t column)
{
    unsigned number = unwind_register(machine->table->arch, column);
    if (!machine->initial)
        cursor_fail(&machine->code);
    else if (column == machine->entry->return_column)
        set_column(machine, column, machine->initial->return_address);
    else if (number != UNWIND_NO_REGISTER)
        set_column(machine, column, machine->initial->registers[number]);
}

static int32_t read_factored(struct machine *machine, bool is_signed)
{
    uint64_t number = cursor_leb128(&machine->code, is_signed);
    return (int32_t)(number * (uint64_t)machine->entry->data_factor);
}

static struct recovery read_register(struct machine *machine)
{
    unsigned number = unwind_register(machine->table->arch, cursor_uleb(&machine->code));
    machine->rule->is_suspect |= number == UNWIND_NO_REGISTER;
    return number == UNWIND_NO_REGISTER ? too_hard : recovery_value(number, 0);
}

static struct recovery read_expression(struct machine *machine, enum recovery_kind kind,
                                       bool starts_with_cfa)
{
    uint64_t size = cursor_uleb(&machine->code);
    const void *bytes = cursor_bytes(&machine->code, size);
    struct recovery recovery = {.kind = (uint8_t)kind};
    if (bytes &&
        cfi_reduce_expression(machine->table->arch, cursor_over(bytes, size, machine->code.swapped),
                              starts_with_cfa, machine->entry->return_column, machine->target,
                              &recovery.formula))
        return recovery;
    machine->rule->is_suspect |= bytes && memchr(bytes, DW_OP_div, size); /* it can trap */
    return too_hard;
}

/* The instructions whose first operand is a register. False if OPCODE is none of them. */
static bool run_register_instruction(struct machine *machine, unsigned opcode)
{
    uint64_t column = cursor_uleb(&machine->code);
    struct recovery recovery = {.kind = RECOVER_UNCHANGED};
    switch (opcode) {
    case DW_CFA_offset_extended:
    case DW_CFA_offset_extended_sf:
        recovery = recovery_saved_at(BASE_CFA,
                                     read_factored(machine, opcode == DW_CFA_offset_extended_sf));
        break;
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf:
        recovery = recovery_value(BASE_CFA, read_factored(machine, opcode == DW_CFA_val_offset_sf));
        break;
    case DW_CFA_register:
        recovery = read_register(machine);
        break;
    case DW_CFA_expression:
        recovery = read_expression(machine, RECOVER_SAVED_AT, true);
        break;
    case DW_CFA_val_expression:
        recovery = read_expression(machine, RECOVER_VALUE, true);
        break;
    case DW_CFA_undefined:
        recovery.kind = RECOVER_UNDEFINED;
        break;
    case DW_CFA_same_value:
        break;
    case DW_CFA_restore_extended:
        restore_column(machine, column);
        return true;
    default:
        return false;
    }
    set_column(machine, column, recovery);
    return true;
}

static void set_cfa_register(struct machine *machine)
{
    int32_t offset = machine->rule->cfa.formula.offset;
    machine->rule->cfa = read_register(machine);
    machine->rule->cfa.formula.offset = offset;
}

static void advance(struct machine *machine, uint64_t steps)
{
    machine->location += steps * machine->entry->code_factor;
}

/* Most of a long program is the pops before early returns, between remembering the rule and
 * restoring it. Passes them, unless the target is among them or they are anything else. */
static bool pass_epilogue(struct machine *machine)
{
    uint64_t location = machine->location;
    for (const uint8_t *at = machine->code.at; machine->code.end - at > 1; at++) {
        if ((*at & 0xc0) == DW_CFA_advance_loc) {
            location += (*at & 0x3f) * machine->entry->code_factor;
            if (location > machine->target)
                break;
        } else if (*at == DW_CFA_def_cfa_offset && at[1] < 0x80) {
            at++;
        } else if (*at == DW_CFA_restore_state) {
            machine->code.at = at + 1;
            machine->location = location;
            return true;
        } else if ((*at & 0xc0) != DW_CFA_restore || !machine->initial) {
            break;
        }
    }
    return false;
}

static bool run_extended_instruction(struct machine *machine, unsigned opcode)
{
    struct cursor *code = &machine->code;
    struct unwind_rule *rule = machine->rule;
    switch (opcode) {
    case DW_CFA_nop:
    case DW_CFA_GNU_window_save: /* on arm64, signing: we strip signatures from every address */
        return true;
    case DW_CFA_GNU_args_size:
        cursor_uleb(code);
        return true;
    case DW_CFA_set_loc:
        machine->location = cfi_read_pointer(code, machine->table->arch, &machine->table->frames,
                                             machine->entry->pointer_encoding);
        return true;
    case DW_CFA_advance_loc1:
        advance(machine, cursor_u8(code));
        return true;
    case DW_CFA_advance_loc2:
        advance(machine, cursor_u16(code));
        return true;
    case DW_CFA_advance_loc4:
        advance(machine, cursor_u32(code));
        return true;
    case DW_CFA_remember_state:
        if (machine->remembered_count == MAX_REMEMBERED)
            return false;
        if (!pass_epilogue(machine))
            copy_rule(machine, &machine->remembered[machine->remembered_count++], rule);
        return true;
    case DW_CFA_restore_state:
        if (!machine->remembered_count)
            return false;
        copy_rule(machine, rule, &machine->remembered[--machine->remembered_count]);
        return true;
    case DW_CFA_def_cfa_register:
        set_cfa_register(machine);
        return true;
    case DW_CFA_def_cfa:
        set_cfa_register(machine);
        __attribute__((fallthrough));
    case DW_CFA_def_cfa_offset:
        rule->cfa.formula.offset = (int32_t)cursor_uleb(code);
        return true;
    case DW_CFA_def_cfa_sf:
        set_cfa_register(machine);
        __attribute__((fallthrough));
    case DW_CFA_def_cfa_offset_sf:
        rule->cfa.formula.offset = read_factored(machine, true);
        return true;
    case DW_CFA_def_cfa_expression:
        rule->cfa = read_expression(machine, RECOVER_VALUE, false);
        return true;
    default:
        return run_register_instruction(machine, opcode);
    }
}

static bool run(struct machine *machine, struct cursor program)
{
    machine->code = program;
    if (cursor_left(&program) > MAX_PROGRAM_SIZE)
        return false;
    while (cursor_left(&machine->code) && machine->location <= machine->target) {
        unsigned opcode = cursor_u8(&machine->code);
        unsigned operand = opcode & 0x3f;
        if (opcode - operand == DW_CFA_advance_loc)
            advance(machine, operand);
        else if (opcode - operand == DW_CFA_offset)
            set_column(machine, operand,
                       recovery_saved_at(BASE_CFA, read_factored(machine, false)));
        else if (opcode - operand == DW_CFA_restore)
            restore_column(machine, operand);
        else if (!run_extended_instruction(machine, opcode))
            return false;
    }
    return !machine->code.failed;
}

bool cfi_rule_at(const struct cfi_table *table, const struct cfi_entry *entry, uint64_t address,
                 struct unwind_rule *rule)
{
    struct unwind_rule remembered[MAX_REMEMBERED];
    struct machine machine = {.table = table,
                              .entry = entry,
                              .location = entry->start,
                              .target = address,
                              .rule = rule,
                              .remembered = remembered};
    *rule = (struct unwind_rule){.is_signal_frame = entry->is_signal_frame};
    if (!run(&machine, entry->common_program))
        return false;
    struct unwind_rule initial;
    copy_rule(&machine, &initial, rule);
    machine.initial = &initial;
    if (!run(&machine, entry->program) || rule->cfa.kind == RECOVER_UNCHANGED)
        return false;
    if (rule->return_address.kind == RECOVER_UNCHANGED) {
        unsigned link = unwind_register(table->arch, entry->return_column);
        if (link == UNWIND_NO_REGISTER)
            return false;
        rule->return_address = recovery_value(link, 0);
    }
    return true;
}
