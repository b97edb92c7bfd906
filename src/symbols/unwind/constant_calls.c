#include "symbols/unwind/constant_calls.h"

#include "arch/calling_convention.h"
#include "arch/x86_references.h"
#include "symbols/unwind/decoded_function.h"
#include "symbols/unwind/unwind_tables.h"

#include <endian.h>

enum { WORD = 8, LARGEST_TABLE = 256 * WORD, MOST_PARTS = 4, DEEPEST_TRACE = 3 };
/* How far before its use a register's value is sought by the quick tests. */
enum { NEAR = 32, TABLE_REACH = 512, PRESERVED_REACH = 8192 };
enum { STEPS_FOR_AN_INSTRUCTION = 64 };

static bool is_searched(struct object *object)
{
    const struct unwind_tables *tables = unwind_tables_of(object);
    return tables->arch == &arch_x86_64 && !tables->is_go && tables->binary.elf;
}

static bool is_preserved(unsigned reg)
{
    return calling_convention_of(&arch_x86_64, false).preserved >> reg & 1;
}

static bool is_function(struct object *object, uint64_t address)
{
    return unwind_tables_starts_function(unwind_tables_of(object), address);
}

/* The table that starts at ADDRESS and cannot be written, or NULL. */
static const struct symbol *table_at(struct object *object, uint64_t address)
{
    if (address % WORD || !unwind_tables_is_constant(unwind_tables_of(object), address))
        return NULL;
    uint64_t offset = object_address_to_offset(object, address);
    const struct symbol *symbol = object_symbol_at(object, offset);
    return symbol && symbol->is_data && symbol->start == offset && symbol->size > WORD &&
                   symbol->size % WORD == 0 && symbol->size <= LARGEST_TABLE
               ? symbol
               : NULL;
}

/* A name may be a variable's, which then leads to no function. */
static bool holds_function(struct object *object, uint64_t slot)
{
    struct link_target target;
    return unwind_tables_constant(unwind_tables_of(object), slot, &target) &&
           (target.name || is_function(object, target.address));
}

struct glance {
    struct object *object;
    uint8_t reg;
    bool is_promising;
};

static struct code code_before(const struct code_function *function, uint64_t site, uint8_t *bytes,
                               size_t size)
{
    size = MIN(size, site - function->start);
    bool is_whole = object_read_code(function->object, site - size, bytes, size) == size;
    return (struct code){bytes, is_whole ? size : 0,
                         object_offset_to_address(function->object, site - size)};
}

static void glance_at_register(void *context, const struct code_reference *reference)
{
    struct glance *glance = context;
    if (reference->kind >= REFERENCE_ADDRESS && reference->reg == glance->reg &&
        !glance->is_promising)
        glance->is_promising = reference->kind == REFERENCE_LOAD
                                   ? holds_function(glance->object, reference->target)
                                   : is_function(glance->object, reference->target);
}

bool may_use_constant_register(const struct code_function *function, uint64_t site)
{
    uint8_t bytes[PRESERVED_REACH];
    if (!is_searched(function->object))
        return false;
    struct code code = code_before(function, site, bytes, NEAR);
    struct glance glance = {function->object, x86_final_branch_register(&code)};
    if (glance.reg == NO_REGISTER)
        return false;
    if (is_preserved(glance.reg))
        code = code_before(function, site, bytes, sizeof bytes);
    x86_find_references(&code, glance_at_register, &glance);
    return glance.is_promising;
}

static void glance_at_table(void *context, const struct code_reference *reference)
{
    struct glance *glance = context;
    glance->is_promising |= reference->kind == REFERENCE_ADDRESS &&
                            table_at(glance->object, reference->target) &&
                            (holds_function(glance->object, reference->target) ||
                             holds_function(glance->object, reference->target + WORD) ||
                             holds_function(glance->object, reference->target + 2ULL * WORD));
}

bool may_use_constant_table(const struct code_function *function, uint64_t site)
{
    uint8_t bytes[TABLE_REACH];
    if (!is_searched(function->object))
        return false;
    struct code code = code_before(function, site, bytes, sizeof bytes);
    struct glance glance = {function->object};
    x86_find_references(&code, glance_at_table, &glance);
    /* At a fixed address, the table is named by the operand itself. */
    uint32_t word;
    for (size_t at = code.size - MIN(code.size, NEAR); at + sizeof word <= code.size; at++) {
        memcpy(&word, bytes + at, sizeof word);
        if (unwind_tables_of(function->object)->is_fixed)
            glance_at_table(&glance, &(struct code_reference){0, le32toh(word), REFERENCE_ADDRESS});
    }
    return glance.is_promising;
}

struct value {
    enum { UNKNOWN, THE_ADDRESS, WORD_AT, WORD_IN_TABLE } kind;
    uint64_t address;
};

/* Follows a register back along every path to the instructions that set it. */
struct tracer {
    struct object *object;
    struct decoded_function code;
    uint64_t entry;
    uint32_t *first_jumps, *next_jumps; /* lists of those that go to each instruction, plus one */
    VEC(uint32_t) wild_jumps;           /* which may go to any */
    uint32_t *marks[DEEPEST_TRACE], stamp;
    uint32_t branch; /* whose target is asked */
    uint64_t steps_left;
};

static struct value value_before(struct tracer *tracer, uint32_t index, unsigned reg,
                                 unsigned depth);

static struct value word_at(struct tracer *tracer, uint32_t index, unsigned depth)
{
    const struct memory_operand *operand = &tracer->code.instructions.items[index].data.memory;
    struct register_sum sum = operand->address;
    if (operand->kind != OPERAND_PLAIN)
        return (struct value){UNKNOWN};
    if (sum.is_in_file)
        return (struct value){WORD_AT, sum.displacement};
    if (unwind_tables_of(tracer->object)->is_fixed && table_at(tracer->object, sum.displacement))
        return (struct value){WORD_IN_TABLE, sum.displacement};
    struct value base = value_before(tracer, index, sum.base, depth + 1);
    if (base.kind != THE_ADDRESS && sum.scale == 1)
        base = value_before(tracer, index, sum.index, depth + 1);
    if (base.kind != THE_ADDRESS)
        return (struct value){UNKNOWN};
    return sum.index == NO_REGISTER ? (struct value){WORD_AT, base.address + sum.displacement}
                                    : (struct value){WORD_IN_TABLE, base.address};
}

/* False if the instruction leaves REG alone. */
static bool sets(struct tracer *tracer, uint32_t index, unsigned reg, unsigned depth,
                 struct value *value)
{
    const struct decoded_instruction *instruction = &tracer->code.instructions.items[index];
    const struct data_step *data = &instruction->data;
    const struct register_sum *sum = &data->sum;
    *value = (struct value){UNKNOWN};
    if (data->loaded[0] == reg && !data->adds_loaded)
        *value = word_at(tracer, index, depth);
    else if (data->result == reg && !sum->is_narrow && sum->is_in_file)
        *value = (struct value){THE_ADDRESS, sum->displacement};
    else if (data->result == reg && !sum->is_narrow && sum->index == NO_REGISTER &&
             !sum->displacement)
        *value = value_before(tracer, index, sum->base, depth + 1);
    return data->loaded[0] == reg || data->result == reg || data->clobbered >> reg & 1 ||
           (instruction->code.flow == FLOW_CALL && !is_preserved(reg));
}

typedef VEC(uint32_t) index_list;

static bool spend_steps(struct tracer *tracer, uint64_t count)
{
    tracer->steps_left -= MIN(count, tracer->steps_left);
    return tracer->steps_left;
}

/* Adds the instructions that may run just before one. False if it may be entered from outside, or
 * the steps are spent. */
static bool add_predecessors(struct tracer *tracer, uint32_t index, index_list *open)
{
    const struct decoded_instruction *it = &tracer->code.instructions.items[index];
    const struct code_step *before = index ? &it[-1].code : NULL;
    size_t count = open->count;
    if (before && it[-1].address + before->length == it->address &&
        (before->flow == FLOW_NEXT || before->flow == FLOW_CALL || before->conditional))
        vec_push(open, index - 1);
    for (uint32_t jump = tracer->first_jumps[index]; jump; jump = tracer->next_jumps[jump - 1])
        vec_push(open, jump - 1);
    bool has_cases = tracer->wild_jumps.count > 1 ||
                     (tracer->wild_jumps.count && *tracer->wild_jumps.items != tracer->branch);
    return spend_steps(tracer, open->count - count) && it->address != tracer->entry &&
           (open->count > count || it->data.is_padding || has_cases);
}

static struct value value_before(struct tracer *tracer, uint32_t index, unsigned reg,
                                 unsigned depth)
{
    struct value known = {UNKNOWN}, value;
    if (depth == DEEPEST_TRACE || reg >= DATA_REGISTERS ||
        !spend_steps(tracer, tracer->wild_jumps.count))
        return known;
    uint32_t *marks = tracer->marks[depth], stamp = ++tracer->stamp;
    index_list open = {0};
    vec_each (jump, &tracer->wild_jumps)
        if (*jump != tracer->branch)
            vec_push(&open, *jump);
    bool agrees = add_predecessors(tracer, index, &open);
    while (agrees && open.count) {
        index = open.items[--open.count];
        if (marks[index] == stamp)
            continue;
        marks[index] = stamp;
        if (sets(tracer, index, reg, depth, &value)) {
            agrees = value.kind &&
                     (!known.kind || (value.kind == known.kind && value.address == known.address));
            known = value;
        } else {
            agrees = add_predecessors(tracer, index, &open);
        }
    }
    vec_deinit(&open);
    return agrees ? known : (struct value){UNKNOWN};
}

/* The part of the function that a jump goes to, unless it is a tail call. */
static struct code_function cold_part_of(struct object *object,
                                         const struct decoded_instruction *jump)
{
    struct code_function part =
        code_function_at(object, object_address_to_offset(object, jump->code.target));
    return is_cold_part(&part) ||
                   !unwind_tables_may_leave(unwind_tables_of(object),
                                            object_address_to_offset(object, jump->address))
               ? part
               : (struct code_function){0};
}

static struct range range_of(const struct code_function *function)
{
    uint64_t start = object_offset_to_address(function->object, function->start);
    return (struct range){start, start + function->end - function->start};
}

/* False unless all of the function, with its cold parts, could be decoded. */
static bool decode_parts(struct decoded_function *code, const struct code_function *function)
{
    struct range parts[MOST_PARTS] = {range_of(function)};
    size_t count = 1;
    decoded_function_init(code, function->object, parts, count);
    vec_each (it, &code->instructions) {
        if (it->code.flow != FLOW_JUMP || it->code.destination != TO_ADDRESS || it->target != NO_ID)
            continue;
        size_t known = 0;
        while (known < count &&
               (it->code.target < parts[known].start || it->code.target >= parts[known].end))
            known++;
        struct code_function part =
            known < count ? (struct code_function){0} : cold_part_of(function->object, it);
        if (!known || (part.object && count == MOST_PARTS))
            return false;
        if (part.object)
            parts[count++] = range_of(&part);
    }
    if (count > 1) {
        decoded_function_deinit(code);
        decoded_function_init(code, function->object, parts, count);
    }
    uint64_t missing = 0;
    for (size_t i = 0; i < count; i++)
        missing += parts[i].end - parts[i].start;
    vec_each (it, &code->instructions)
        missing -= it->code.length;
    return !missing;
}

static void list_jumps(struct tracer *tracer)
{
    size_t count = tracer->code.instructions.count;
    tracer->first_jumps = NEW(uint32_t, (2 + DEEPEST_TRACE) * count);
    tracer->next_jumps = tracer->first_jumps + count;
    for (size_t depth = 0; depth < DEEPEST_TRACE; depth++)
        tracer->marks[depth] = tracer->first_jumps + (2 + depth) * count;
    for (uint32_t i = 0; i < count; i++) {
        const struct decoded_instruction *it = &tracer->code.instructions.items[i];
        if (it->target != NO_ID) {
            tracer->next_jumps[i] = tracer->first_jumps[it->target];
            tracer->first_jumps[it->target] = i + 1;
        } else if (it->code.flow == FLOW_JUMP && it->code.destination != TO_ADDRESS &&
                   it->code.destination != TO_SLOT) {
            vec_push(&tracer->wild_jumps, i);
        }
    }
    tracer->steps_left = STEPS_FOR_AN_INSTRUCTION * count;
}

/* A table with an address inside a function is one of labels. Other words are no targets. */
static void add_table(struct function_edges *node, struct call_edge edge, uint64_t address)
{
    struct object *object = node->function.object;
    const struct symbol *table = table_at(object, address);
    size_t before = node->edges.count;
    struct link_target target;
    for (edge.target = address; table && edge.target < address + table->size; edge.target += WORD) {
        if (holds_function(object, edge.target)) {
            vec_push(&node->edges, edge);
        } else if (unwind_tables_constant(unwind_tables_of(object), edge.target, &target) &&
                   code_function_at(object, object_address_to_offset(object, target.address))
                       .object) {
            node->edges.count = before;
            return;
        }
    }
}

static void add_branch(struct function_edges *node, struct tracer *tracer, uint32_t index)
{
    const struct decoded_instruction *it = &tracer->code.instructions.items[index];
    struct object *object = tracer->object;
    uint64_t site = object_address_to_offset(object, it->address) + it->code.length;
    if (site <= node->function.start || site > node->function.end)
        return;
    /* An interpreter has hundreds of these, and each would be traced through all the others. */
    if (it->code.flow == FLOW_JUMP &&
        !unwind_tables_may_leave(unwind_tables_of(object), site - it->code.length))
        return;
    uint8_t bytes[MAX_INSTRUCTION_LENGTH];
    struct code code = code_before(&node->function, site, bytes, it->code.length);
    tracer->branch = index;
    struct value value = it->data.memory.kind == OPERAND_PLAIN
                             ? word_at(tracer, index, 0)
                             : value_before(tracer, index, x86_branch_register(&code), 0);
    struct call_edge edge = {site, value.address, it->code.flow == FLOW_CALL,
                             value.kind != THE_ADDRESS, value.kind == WORD_IN_TABLE};
    if (value.kind == THE_ADDRESS && is_function(object, value.address)) {
        edge.target = object_address_to_offset(object, value.address);
        vec_push(&node->edges, edge);
    } else if (value.kind == WORD_AT && holds_function(object, value.address)) {
        vec_push(&node->edges, edge);
    } else if (value.kind == WORD_IN_TABLE) {
        add_table(node, edge, value.address);
    }
}

void read_constant_edges(struct function_edges *node)
{
    enum { MOST_EDGES = 4096 };
    const struct code_function *function = &node->function;
    struct tracer tracer = {function->object, .entry = range_of(function).start};
    if (!is_cold_part(function) && decode_parts(&tracer.code, function)) {
        list_jumps(&tracer);
        for (uint32_t i = 0; i < tracer.code.instructions.count && node->edges.count < MOST_EDGES;
             i++) {
            const struct code_step *step = &tracer.code.instructions.items[i].code;
            if ((step->flow == FLOW_CALL || step->flow == FLOW_JUMP) &&
                step->destination == TO_UNKNOWN)
                add_branch(node, &tracer, i);
        }
    }
    decoded_function_deinit(&tracer.code);
    vec_deinit(&tracer.wild_jumps);
    free(tracer.first_jumps);
}
