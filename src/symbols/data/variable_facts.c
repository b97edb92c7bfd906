#include "symbols/data/variable_facts.h"

#include "symbols/cfi/unwind_rule.h"
#include "symbols/data/type_place.h"

#include <dwarf.h>

enum { MOST_WORK = 1 << 24 };

/* One piece of one variable, over one range of addresses. */
struct gathering {
    struct variable_facts *facts;
    const struct function_variables *function;
    const struct decoded_function *code;
    const struct scope *scope;
    const struct data_type *type;
    const struct location_range *range;
    bool is_list;
    uint64_t within, size;
    size_t work_left;
};

/* Of several that a register points at, the largest tells most: the others are its first parts. */
static void note_at(struct gathering *it, size_t index, struct register_fact fact)
{
    struct variable_facts *facts = it->facts;
    for (uint32_t at = facts->first[index]; at != NO_ID; at = facts->registers.items[at].next) {
        struct register_fact *known = &facts->registers.items[at];
        if (known->number != fact.number)
            continue;
        if (fact.type->size > known->type->size ||
            (fact.type->size == known->type->size && known->offset && !fact.offset))
            *known = (struct register_fact){fact.type, fact.offset, known->next, fact.number};
        return;
    }
    fact.next = facts->first[index];
    facts->first[index] = facts->registers.count;
    vec_push(&facts->registers, fact);
}

/* All variables of the frame are reached through it, not only the one that it points at. */
static bool is_frame_register(const struct gathering *it, uint64_t number)
{
    struct expression base = locations_at(&it->function->frame_base, it->function->entry);
    return number == it->code->arch->unwinding->sp ||
           (base.count && base.operations->code == DW_OP_regx &&
            base.operations->operand == number);
}

static void note_register(struct gathering *it, uint64_t number, const struct data_type *type,
                          uint64_t offset)
{
    const struct decoded_function *code = it->code;
    if (!type || number >= code->arch->unwinding->register_count || is_frame_register(it, number))
        return;
    for (size_t part = 0; part < (it->is_list ? 1 : it->scope->range_count) && it->work_left;
         part++) {
        uint64_t start = it->is_list ? it->range->start : it->scope->ranges[part].start;
        uint64_t end = it->is_list ? it->range->end : it->scope->ranges[part].end;
        for (size_t i = decoded_function_seek(code, start);
             --it->work_left && i < code->instructions.count &&
             code->instructions.items[i].address < end;
             i++)
            note_at(it, i, (struct register_fact){type, (int64_t)offset, .number = number});
    }
}

static void note_memory(struct gathering *it, unsigned base, uint64_t offset)
{
    vec_push(&it->facts->memory,
             {it->type, it->is_list || base == BASE_ZERO ? NULL : it->scope, it->range->start,
              it->range->end, (int64_t)offset, it->within, it->size, base});
}

static void note_in_frame(struct gathering *it, uint64_t offset)
{
    const struct locations *bases = &it->function->frame_base;
    struct expression base = bases->is_list ? (struct expression){0} : bases->ranges->expression;
    if (base.count != 1)
        return;
    if (base.operations->code == DW_OP_call_frame_cfa)
        note_memory(it, BASE_CFA, offset);
    else if ((base.operations->code == DW_OP_regx || base.operations->code == DW_OP_bregx) &&
             base.operations->operand < DATA_REGISTERS)
        note_memory(it, base.operations->operand, offset + base.operations->second);
}

static const struct data_type *pointee(const struct gathering *it)
{
    struct type_place place = {it->type, it->within};
    return it->size == sizeof(uint64_t) ? type_place_pointee(&place) : NULL;
}

static void note_piece(struct gathering *it, const struct operation *first, size_t count)
{
    if (count == 1 && first->code == DW_OP_regx) {
        note_register(it, first->operand, pointee(it), 0);
    } else if (count == 2 && first->code == DW_OP_bregx && first[1].code == DW_OP_stack_value) {
        if (first->operand != it->code->arch->unwinding->fp || (int64_t)first->second >= 0)
            note_register(it, first->operand, pointee(it), -first->second);
    } else if (count == 1 && first->code == DW_OP_bregx && first->operand < DATA_REGISTERS) {
        note_memory(it, first->operand, first->second);
    } else if (count == 1 && first->code == DW_OP_fbreg) {
        note_in_frame(it, first->operand);
    } else if (count == 1 && first->code == DW_OP_addr) {
        note_memory(it, BASE_ZERO, first->operand);
    }
}

static void note_location(struct gathering *it)
{
    struct expression expression = it->range->expression;
    size_t first = 0;
    it->within = 0;
    for (size_t i = 0; i < expression.count; i++) {
        const struct operation *piece = &expression.operations[i];
        if (piece->code == DW_OP_bit_piece)
            return;
        if (piece->code != DW_OP_piece)
            continue;
        it->size = piece->operand;
        note_piece(it, expression.operations + first, i - first);
        it->within += it->size;
        first = i + 1;
    }
    it->size = it->type->size;
    if (!first)
        note_piece(it, expression.operations, expression.count);
}

void variable_facts_init(struct variable_facts *facts, const struct function_variables *function,
                         const struct decoded_function *code)
{
    size_t count = code->instructions.count;
    *facts = (struct variable_facts){NEW(uint32_t, count + 1)};
    memset(facts->first, 0xff, count * sizeof *facts->first);
    struct gathering it = {facts, function, code, .work_left = MOST_WORK};
    for (size_t i = 0; function && count && i < function->scope_count; i++) {
        it.scope = &function->scopes[i];
        for (size_t j = 0; j < it.scope->variable_count; j++) {
            const struct variable_details *details =
                variable_details(function, &it.scope->variables[j]);
            for (size_t k = 0; details && k < details->locations.count; k++) {
                it.type = details->type;
                it.is_list = details->locations.is_list;
                it.range = &details->locations.ranges[k];
                note_location(&it);
            }
        }
    }
}

void variable_facts_deinit(struct variable_facts *facts)
{
    free(facts->first);
    vec_deinit(&facts->registers);
    vec_deinit(&facts->memory);
}
