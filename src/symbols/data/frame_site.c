#include "symbols/data/frame_site.h"

#include "arch/calling_convention.h"
#include "arch/data_step.h"
#include "symbols/objects/object_data.h"
#include "symbols/unwind/unwind.h"
#include "symbols/unwind/unwind_tables.h"

#include <dwarf.h>

/* x86's rules go on naming the slot of a register that has been popped. One that was saved below
 * the stack pointer looks the same, but was never pushed. */
static bool is_pushed(const struct frame_site *site, unsigned number)
{
    uint8_t bytes[1024];
    struct code_function function = code_function_at(site->object, site->offset);
    if (!function.object)
        return false;
    struct machine_code code =
        read_machine_code(site->object, function.symbol, function.start, bytes,
                          MIN(sizeof bytes, function.end - function.start));
    struct code_step step;
    for (size_t at = 0; at < code.code.size && code_step_at(&code, at, &step); at += step.length) {
        struct data_step effect = data_step_at(&code, at, step.length);
        if (effect.memory.kind == OPERAND_STACK && effect.stored[0] == number)
            return true;
    }
    return false;
}

static bool is_slot(struct recovery recovery)
{
    return recovery.kind == RECOVER_SAVED_AT && recovery.formula.base == BASE_CFA &&
           !recovery.formula.indirect &&
           recovery.formula.offset == (int16_t)recovery.formula.offset;
}

static bool is_register(struct recovery recovery)
{
    return recovery.kind == RECOVER_VALUE && recovery.formula.base < UNWIND_REGISTERS &&
           !recovery.formula.indirect;
}

static bool simplify(struct frame_site *site, const struct arch *arch,
                     const struct unwind_rule *rule)
{
    const struct arch_unwinding *unwinding = arch->unwinding;
    site->return_address = rule->return_address;
    if (rule->is_signal_frame || !is_register(rule->cfa) ||
        rule->registers[unwinding->sp].kind != RECOVER_UNCHANGED ||
        !(is_slot(rule->return_address) || is_register(rule->return_address)))
        return false;
    for (unsigned i = 0; i < unwinding->register_count; i++) {
        struct recovery recovery = rule->registers[i];
        if (!(site->preserved >> i & 1) || recovery.kind == RECOVER_UNCHANGED)
            continue;
        if (!is_slot(recovery) || site->saved_count == MOST_SAVED_REGISTERS)
            return false;
        bool may_be_below = !site->is_return && unwinding->link == UNWIND_NO_REGISTER &&
                            (rule->cfa.formula.base != unwinding->sp ||
                             recovery.formula.offset < -(int64_t)rule->cfa.formula.offset);
        site->saved[site->saved_count++] = (struct saved_register){
            (int16_t)recovery.formula.offset, i, may_be_below && is_pushed(site, i)};
    }
    return true;
}

static void find_rule(struct frame_site *site, const struct arch *arch)
{
    struct unwind_tables *tables = unwind_tables_of(site->object);
    struct unwind_rule rule;
    enum rule_search search = unwind_tables_rule(tables, site->offset, site->is_return, &rule);
    site->kind = search == RULE_OUTERMOST ? SITE_OUTERMOST : SITE_NO_RULE;
    if (search != RULE_FOUND || tables->arch != arch)
        return;
    /* A rule that was read from the code follows only the frame pointer. */
    uint64_t start;
    const struct symbol *symbol = object_symbol_at(site->object, site->offset - site->is_return);
    bool is_complete = (symbol && symbol->is_plt) ||
                       unwind_function_start(site->object, site->offset - site->is_return, &start);
    site->preserved = rule.is_signal_frame
                          ? UINT64_MAX
                          : calling_convention_of(arch, tables->is_go || !is_complete).preserved;
    site->cfa = rule.cfa;
    site->kind = rule.return_address.kind == RECOVER_UNDEFINED ? SITE_OUTERMOST
                 : simplify(site, arch, &rule)                 ? SITE_SIMPLE
                                                               : SITE_COMPLEX;
    if (site->kind != SITE_SIMPLE || tables->is_go || !is_complete)
        return;
    struct calling_convention convention = calling_convention_of(arch, false);
    site->spared =
        ~(site->preserved | 1ULL << convention.result | 1ULL << convention.second_result);
    for (unsigned i = 0; i < UNWIND_REGISTERS; i++)
        if (rule.registers[i].kind != RECOVER_UNCHANGED || i == arch->unwinding->link)
            site->spared &= ~(1ULL << i);
}

void frame_site_init(struct frame_site *site, const struct arch *arch, struct object *object,
                     uint64_t offset, bool is_return)
{
    *site = (struct frame_site){.object = object,
                                .offset = offset,
                                .is_return = is_return,
                                .address = object_offset_to_address(object, offset - is_return),
                                .cfa.kind = RECOVER_UNDEFINED};
    find_rule(site, arch);
    site->function = variables_at(object_debug_data(object), site->address);
    if (site->function)
        site->scope = innermost_scope(site->function, site->address);
    else
        site->spared = 0;
}

/* How far the CFA lies above the stack pointer in most of the function, once it has a frame. */
static int64_t usual_frame_size(const struct frame_site *site, unsigned sp)
{
    enum { PROBES = 48 };
    struct unwind_tables *tables = unwind_tables_of(site->object);
    const struct range *range = site->function->scopes->ranges;
    int64_t sizes[PROBES], usual = -1;
    unsigned count = 0, most = 0;
    for (unsigned i = 0; range && i < PROBES; i++) {
        uint64_t address = range->start + (range->end - range->start) * i / PROBES;
        struct unwind_rule rule;
        if (unwind_tables_rule(tables, object_address_to_offset(site->object, address), false,
                               &rule) == RULE_FOUND &&
            rule.cfa.formula.base == sp)
            sizes[count++] = rule.cfa.formula.offset;
    }
    for (unsigned i = 0; i < count; i++) {
        unsigned same = 0;
        for (unsigned j = 0; j < count; j++)
            same += sizes[j] == sizes[i];
        if (!i || (sizes[i] != sizes[0] && same > most)) {
            usual = sizes[i];
            most = i ? same : 0;
        }
    }
    return usual;
}

static bool base_is_set(const struct frame_site *site, uint64_t base)
{
    const struct arch_unwinding *unwinding = unwind_tables_of(site->object)->arch->unwinding;
    if (site->cfa.kind != RECOVER_VALUE)
        return site->is_return;
    if (site->cfa.formula.base != unwinding->sp)
        return true;
    if (base == unwinding->sp)
        return site->cfa.formula.offset == usual_frame_size(site, unwinding->sp);
    return site->is_return || base != unwinding->fp;
}

bool frame_site_trusts(const struct frame_site *site, const struct locations *locations)
{
    struct expression expression = locations_at(locations, site->address);
    if (!expression.count || site->kind == SITE_NO_RULE)
        return expression.count && locations->is_list;
    bool in_frame = false;
    for (size_t i = 0; i < expression.count; i++) {
        const struct operation *operation = &expression.operations[i];
        struct expression base = {0};
        if (operation->code == DW_OP_fbreg)
            base = locations_at(&site->function->frame_base, site->address);
        else if (operation->code == DW_OP_bregx && !locations->is_list)
            base = (struct expression){operation, 1};
        in_frame |= base.count > 0;
        if (base.count && base.operations->code != DW_OP_call_frame_cfa &&
            !site->function->frame_base.is_list && !base_is_set(site, base.operations->operand))
            return false;
    }
    uint64_t entry = site->function->entry;
    return !in_frame || locations->is_list || site->is_return || site->address < entry ||
           site->address >= end_of_prologue(site->function);
}
