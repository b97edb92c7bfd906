#include "symbols/data/pointer_flow.h"

#include "arch/calling_convention.h"
#include "symbols/dwarf/globals.h"
#include "symbols/objects/object_data.h"
#include "symbols/unwind/unwind_tables.h"

/* No file that can be loaded anywhere has its code this far from its start. */
enum { LOWEST_FIXED_ADDRESS = 1 << 20 };
/* A stack pointer that was aligned or moved by an unknown amount counts from a place of its own. */
static const int64_t LOST_FRAME = -(1LL << 40);

struct call_outcome {
    bool is_sought, never_returns;
    const struct data_type *pointee; /* of its result, or NULL */
};

void pointer_flow_init(struct pointer_flow *flow, struct object *object, uint64_t offset)
{
    uint64_t address = object_offset_to_address(object, offset);
    *flow = (struct pointer_flow){object, object_debug_data(object)};
    flow->function = variables_at(flow->data, address);
    flow->has_fixed_addresses =
        object_in_kernel(object) || address - offset >= LOWEST_FIXED_ADDRESS;
    if (flow->function) {
        const struct scope *scope = flow->function->scopes;
        flow->entry = flow->function->entry;
        decoded_function_init(&flow->code, object, scope->ranges, scope->range_count);
    } else {
        struct code_function bounds = code_function_at(object, offset);
        flow->entry = address - (offset - bounds.start);
        struct range range = {flow->entry, flow->entry + (bounds.end - bounds.start)};
        decoded_function_init(&flow->code, object, &range,
                              bounds.object && range.start < range.end);
    }
    variable_facts_init(&flow->facts, flow->function, &flow->code);
    flow->outcomes = NEW(struct call_outcome, flow->code.instructions.count + 1);
}

void pointer_flow_deinit(struct pointer_flow *flow)
{
    decoded_function_deinit(&flow->code);
    variable_facts_deinit(&flow->facts);
    free(flow->outcomes);
}

static struct tracked_value in_frame(int64_t offset)
{
    return (struct tracked_value){.kind = TRACKED_IN_FRAME, .offset = offset};
}

/* Of a number that instruction INDEX put in a register, or that was there before it. */
static uint32_t origin_of(size_t index, unsigned number, bool is_before)
{
    return (index * DATA_REGISTERS + number) * 2 + is_before + 1;
}

void flow_state_init(const struct pointer_flow *flow, struct flow_state *state, size_t index)
{
    for (unsigned i = 0; i < DATA_REGISTERS; i++)
        state->registers[i] = tracked_unknown(origin_of(index, i, true));
    state->spill_count = 0;
    struct unwind_rule rule;
    uint64_t offset =
        object_address_to_offset(flow->object, flow->code.instructions.items[index].address);
    if (unwind_tables_rule(unwind_tables_of(flow->object), offset, false, &rule) == RULE_FOUND &&
        rule.cfa.kind == RECOVER_VALUE && !rule.cfa.formula.indirect &&
        rule.cfa.formula.base < DATA_REGISTERS)
        state->registers[rule.cfa.formula.base] = in_frame(-(int64_t)rule.cfa.formula.offset);
}

static const struct spill *spill_at(const struct flow_state *state, int64_t offset)
{
    for (size_t i = 0; i < state->spill_count; i++)
        if (state->spills[i].offset == offset)
            return &state->spills[i];
    return NULL;
}

bool flow_state_join(const struct pointer_flow *flow, struct flow_state *state,
                     const struct flow_state *other)
{
    bool changed = false;
    for (unsigned i = 0; i < flow->code.arch->unwinding->register_count; i++)
        changed |= tracked_join(&state->registers[i], other->registers[i]);
    for (size_t i = state->spill_count; i-- > 0;) {
        const struct spill *same = spill_at(other, state->spills[i].offset);
        changed |= !same || tracked_join(&state->spills[i].value, same->value);
        if (!same)
            state->spills[i] = state->spills[--state->spill_count];
    }
    return changed;
}

/* Whether what has been followed says the same as FACT and more: that it steps through an array,
 * or which larger object it lies in. */
static bool tells_more(struct tracked_value value, const struct register_fact *fact)
{
    if (value.kind != TRACKED_POINTER || !fact->type->size)
        return false;
    uint64_t start = (uint64_t)value.offset - (uint64_t)fact->offset;
    if (same_type(value.type, fact->type))
        return value.stride && !(value.stride % fact->type->size) &&
               !((int64_t)start % (int64_t)fact->type->size);
    return type_has_fields(value.type) && value.type->size > fact->type->size &&
           start <= value.type->size - fact->type->size && !(value.stride % value.type->size) &&
           (start || type_has_fields(fact->type));
}

static void learn_copy(struct tracked_value *value, struct tracked_value source,
                       const struct register_fact *fact)
{
    if (value->origin == source.origin && value->times == 1)
        *value =
            tracked_pointer(fact->type, (int64_t)((uint64_t)fact->offset + (uint64_t)value->offset -
                                                  (uint64_t)source.offset));
}

static void learn(struct flow_state *state, const struct register_fact *fact)
{
    struct tracked_value value = state->registers[fact->number];
    for (unsigned i = 0; value.origin && value.times == 1 && i < DATA_REGISTERS; i++)
        learn_copy(&state->registers[i], value, fact);
    state->registers[fact->number] = tracked_pointer(fact->type, fact->offset);
}

void flow_learn(const struct pointer_flow *flow, struct flow_state *state, size_t index)
{
    const struct register_fact *facts = flow->facts.registers.items;
    for (uint32_t at = flow->facts.first[index]; at != NO_ID; at = facts[at].next)
        if (!tells_more(state->registers[facts[at].number], &facts[at]))
            learn(state, &facts[at]);
}

/* How far into the fact's bytes ADDRESS lies; beyond them if it does not. */
static uint64_t distance_into(const struct memory_fact *fact, const struct flow_state *state,
                              struct tracked_value address, const struct register_sum *sum)
{
    struct tracked_value base = fact->base == BASE_CFA ? in_frame(0)
                                : fact->base == BASE_ZERO
                                    ? (struct tracked_value){.kind = TRACKED_IN_FILE}
                                    : state->registers[fact->base];
    if (base.kind != TRACKED_IN_FRAME && fact->base < DATA_REGISTERS)
        return sum->base == fact->base && sum->index == NO_REGISTER
                   ? (uint64_t)sum->displacement - (uint64_t)fact->offset
                   : UINT64_MAX;
    if (base.kind != address.kind || base.stride)
        return UINT64_MAX;
    return (uint64_t)address.offset - (uint64_t)base.offset - (uint64_t)fact->offset;
}

/* Of the variables that claim the place, the largest; the others are its parts. Two of one size and
 * of different types leave it unknown. */
static bool find_variable(const struct pointer_flow *flow, const struct flow_state *state,
                          const struct decoded_instruction *instruction,
                          struct tracked_value address, struct type_place *place)
{
    const struct memory_fact *best = NULL;
    uint64_t best_distance = 0, at = instruction->address;
    bool is_disputed = false;
    vec_each (fact, &flow->facts.memory) {
        if (at < fact->start || at >= fact->end)
            continue;
        uint64_t distance = distance_into(fact, state, address, &instruction->data.memory.address);
        if (distance >= fact->size || (fact->scope && !scope_holds(fact->scope, at)))
            continue;
        if (best && best->size == fact->size && !same_type(best->type, fact->type))
            is_disputed = true;
        if (!best || fact->size > best->size) {
            best = fact;
            best_distance = distance;
            is_disputed = false;
        }
    }
    bool is_by_register = address.kind != TRACKED_IN_FRAME && address.kind != TRACKED_IN_FILE;
    return best && !is_disputed &&
           type_place_find(best->type, (int64_t)(best->within + best_distance),
                           is_by_register ? 0 : address.stride, true, place);
}

/* An access that is wider than the array's elements, or than the bytes that the pointer is declared
 * to point at, is to something else. Vectors take several elements at once. */
static bool was_cast(struct tracked_value pointer, const struct type_place *place, unsigned size)
{
    if (size > sizeof(uint64_t))
        return false;
    return place->span ? size > place->element_size
                       : size > 1 && pointer.type->size == 1 && pointer.offset && !pointer.stride;
}

static bool find_place(const struct pointer_flow *flow, const struct flow_state *state,
                       const struct decoded_instruction *instruction, struct tracked_value address,
                       struct type_place *place)
{
    if (address.kind == TRACKED_POINTER)
        return type_place_find(address.type, address.offset, address.stride, false, place) &&
               !was_cast(address, place, instruction->data.memory.size);
    if (address.kind == TRACKED_NUMBER && flow->has_fixed_addresses &&
        (address.offset >= LOWEST_FIXED_ADDRESS || address.offset < -LOWEST_FIXED_ADDRESS))
        address.kind = TRACKED_IN_FILE;
    struct global_variable global;
    return find_variable(flow, state, instruction, address, place) ||
           (address.kind == TRACKED_IN_FILE &&
            global_variable_at(flow->data, (uint64_t)address.offset, &global) &&
            type_place_find(global.type, (int64_t)((uint64_t)address.offset - global.address),
                            address.stride, true, place));
}

bool flow_find_place(const struct pointer_flow *flow, const struct flow_state *state, size_t index,
                     struct type_place *place)
{
    const struct decoded_instruction *instruction = &flow->code.instructions.items[index];
    const struct memory_operand *operand = &instruction->data.memory;
    return operand->kind == OPERAND_PLAIN &&
           find_place(flow, state, instruction, tracked_sum(state->registers, &operand->address),
                      place);
}

/* The address that the dynamic linker puts in a slot, if it is of this file's own variable. */
static bool read_slot(const struct pointer_flow *flow, uint64_t slot, struct tracked_value *value)
{
    struct unwind_tables *tables = unwind_tables_of(flow->object);
    struct link_target target;
    if (!unwind_tables_slot(tables, slot, &target) ||
        (target.name && !unwind_tables_export(tables, target.name, strlen(target.name), &target)) ||
        !target.address)
        return false;
    *value = (struct tracked_value){.kind = TRACKED_IN_FILE, .offset = (int64_t)target.address};
    return true;
}

/* Leaves *VALUE alone if nothing is known. */
static void load(const struct pointer_flow *flow, const struct flow_state *state,
                 const struct decoded_instruction *instruction, struct tracked_value address,
                 struct tracked_value *value)
{
    struct type_place place;
    bool is_placed = instruction->data.memory.kind == OPERAND_PLAIN &&
                     find_place(flow, state, instruction, address, &place);
    const struct data_type *pointee = is_placed ? type_place_pointee(&place) : NULL;
    const struct spill *spill = address.kind == TRACKED_IN_FRAME && !address.stride
                                    ? spill_at(state, address.offset)
                                    : NULL;
    if (pointee)
        *value = tracked_pointer(pointee, 0);
    else if (spill && !is_placed)
        *value = spill->value;
    else if (!is_placed && flow->data && address.kind == TRACKED_IN_FILE && !address.stride)
        read_slot(flow, (uint64_t)address.offset, value);
}

static void store(struct flow_state *state, const struct data_step *step,
                  struct tracked_value address)
{
    enum { WORD = 8, WIDEST = 64 };
    if (address.kind != TRACKED_IN_FRAME || address.stride)
        return;
    for (size_t i = state->spill_count; i-- > 0;)
        if ((uint64_t)state->spills[i].offset - (uint64_t)address.offset + WORD - 1 <
            (step->memory.size ?: WIDEST) + WORD - 1U)
            state->spills[i] = state->spills[--state->spill_count];
    for (unsigned i = 0; i < 2 && state->spill_count < MOST_SPILLS; i++)
        if (step->stored[i] != NO_REGISTER &&
            state->registers[step->stored[i]].kind != TRACKED_NUMBER)
            state->spills[state->spill_count++] = (struct spill){
                (int64_t)((uint64_t)address.offset + WORD * i), state->registers[step->stored[i]]};
}

/* What is stored in a pointer is such a pointer. */
static void learn_from_store(const struct pointer_flow *flow, struct flow_state *state,
                             const struct decoded_instruction *instruction,
                             struct tracked_value address)
{
    unsigned number = instruction->data.stored[0];
    struct tracked_value value = state->registers[number];
    struct type_place place;
    bool is_lost =
        value.stride == 1 && (value.kind == TRACKED_NUMBER ||
                              (value.kind == TRACKED_POINTER &&
                               !type_place_find(value.type, value.offset, 1, false, &place)));
    const struct data_type *pointee =
        is_lost && find_place(flow, state, instruction, address, &place)
            ? type_place_pointee(&place)
            : NULL;
    if (pointee)
        learn(state, &(struct register_fact){pointee, .number = number});
}

static struct call_outcome find_outcome(const struct pointer_flow *flow,
                                        const struct decoded_instruction *instruction)
{
    struct call_outcome outcome = {true};
    const struct described_call *call =
        flow->function
            ? call_returning_to(flow->function, instruction->address + instruction->code.length)
            : NULL;
    const struct data_type *result = call ? call->result : NULL;
    if (result)
        outcome.never_returns = call->never_returns;
    else if (flow->data && instruction->code.destination == TO_ADDRESS)
        result = result_of_function(flow->data, instruction->code.target, &outcome.never_returns);
    if (result && result->kind == TYPE_POINTER)
        outcome.pointee = type_place_pointee(&(struct type_place){result});
    return outcome;
}

static bool apply_call(struct pointer_flow *flow, struct flow_state *state, size_t index)
{
    struct call_outcome *outcome = &flow->outcomes[index];
    if (!outcome->is_sought)
        *outcome = find_outcome(flow, &flow->code.instructions.items[index]);
    bool is_go = unwind_tables_of(flow->object)->is_go;
    struct calling_convention convention = calling_convention_of(flow->code.arch, is_go);
    for (unsigned i = 0; i < flow->code.arch->unwinding->register_count; i++)
        if (!(convention.preserved >> i & 1))
            state->registers[i] = tracked_unknown(origin_of(index, i, false));
    if (outcome->pointee && !is_go)
        state->registers[convention.result] = tracked_pointer(outcome->pointee, 0);
    return !outcome->never_returns;
}

static struct tracked_value result_of(const struct flow_state *state, const struct data_step *step)
{
    if (!step->chooses)
        return tracked_sum(state->registers, &step->sum);
    struct register_sum one = sum_of(step->sum.base, NO_REGISTER, 0, 0);
    struct register_sum other = sum_of(step->sum.index, NO_REGISTER, 0, 0);
    struct tracked_value value = tracked_sum(state->registers, &one);
    tracked_join(&value, tracked_sum(state->registers, &other));
    return value;
}

static void assign(struct flow_state *state, size_t index, unsigned number,
                   struct tracked_value value)
{
    bool is_unknown = value.kind == TRACKED_NUMBER && value.stride == 1 && !value.origin;
    state->registers[number] =
        is_unknown ? tracked_unknown(origin_of(index, number, false)) : value;
}

bool flow_apply(struct pointer_flow *flow, struct flow_state *state, size_t index)
{
    const struct decoded_instruction *instruction = &flow->code.instructions.items[index];
    const struct data_step *step = &instruction->data;
    if (instruction->code.flow == FLOW_CALL)
        return apply_call(flow, state, index);
    bool has_address = step->memory.size && step->memory.kind <= OPERAND_STACK;
    struct tracked_value address = tracked_unknown(0), loaded[2] = {address, address},
                         result = address;
    if (has_address || step->memory.kind == OPERAND_PLAIN)
        address = tracked_sum(state->registers, &step->memory.address);
    for (unsigned i = 0; i < 2; i++)
        if (step->loaded[i] != NO_REGISTER && has_address)
            load(flow, state, instruction,
                 tracked_add(address, (struct tracked_value){.offset = 8LL * i}), &loaded[i]);
    if (step->adds_loaded)
        loaded[0] = tracked_add(loaded[0], state->registers[step->loaded[0]]);
    if (step->result != NO_REGISTER)
        result = result_of(state, step);
    if (step->stored[0] != NO_REGISTER && step->memory.kind == OPERAND_PLAIN)
        learn_from_store(flow, state, instruction, address);
    if (step->memory.writes)
        store(state, step, address);
    for (uint32_t left = step->clobbered; left; left &= left - 1)
        assign(state, index, __builtin_ctz(left), tracked_unknown(0));
    if (step->result != NO_REGISTER)
        assign(state, index, step->result, result);
    for (unsigned i = 0; i < 2; i++)
        if (step->loaded[i] != NO_REGISTER)
            assign(state, index, step->loaded[i], loaded[i]);
    struct tracked_value *sp = &state->registers[flow->code.arch->unwinding->sp];
    if (sp->kind != TRACKED_IN_FRAME || sp->stride)
        *sp = in_frame(LOST_FRAME - (int64_t)index * UINT32_MAX);
    return instruction->code.conditional || instruction->code.flow == FLOW_NEXT;
}
