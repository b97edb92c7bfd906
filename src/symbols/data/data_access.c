#include "symbols/data/data_access.h"

#include "symbols/data/pointer_flow.h"

#include <inttypes.h>

enum { MOST_VISITS = 64 };

struct block {
    struct flow_state *state; /* on entry; NULL until it is reached */
    bool is_pending;
};

struct analysis {
    struct pointer_flow flow;
    struct block *blocks;
    struct flow_state *at_indirect_jumps; /* joined, or NULL */
    data_accesses *found;                 /* only in the last pass */
};

static bool merge(const struct pointer_flow *flow, struct flow_state **known,
                  const struct flow_state *state)
{
    if (*known)
        return flow_state_join(flow, *known, state);
    *known = memcpy(xmalloc(sizeof *state), state, sizeof *state);
    return true;
}

static void reach(struct analysis *analysis, uint32_t index, const struct flow_state *state)
{
    struct block *block = &analysis->blocks[analysis->flow.code.instructions.items[index].block];
    if (!analysis->found && merge(&analysis->flow, &block->state, state))
        block->is_pending = true;
}

static void note_access(struct analysis *analysis, const struct flow_state *state, size_t index)
{
    const struct decoded_instruction *instruction = &analysis->flow.code.instructions.items[index];
    const struct memory_operand *operand = &instruction->data.memory;
    struct data_access access = {
        object_address_to_offset(analysis->flow.object, instruction->address),
        .size = operand->size, .reads = operand->reads, .writes = operand->writes};
    if (operand->kind == OPERAND_STACK || operand->kind == OPERAND_CANARY)
        access.kind = operand->kind == OPERAND_STACK ? DATA_STACK_OPERATION : DATA_CANARY;
    else if (flow_find_place(&analysis->flow, state, index, &access.place))
        access.kind = DATA_TYPED;
    vec_push(analysis->found, access);
}

static void run_block(struct analysis *analysis, size_t block)
{
    const struct decoded_function *code = &analysis->flow.code;
    const struct decoded_instruction *all = code->instructions.items;
    struct flow_state state = *analysis->blocks[block].state;
    size_t index = code->blocks.items[block];
    bool goes_on;
    do {
        flow_learn(&analysis->flow, &state, index);
        if (analysis->found && all[index].data.memory.kind)
            note_access(analysis, &state, index);
        goes_on = flow_apply(&analysis->flow, &state, index);
    } while (++index < code->instructions.count && all[index].block == NO_ID);
    const struct decoded_instruction *last = &all[index - 1];
    if (last->target != NO_ID)
        reach(analysis, last->target, &state);
    if (last->code.flow == FLOW_JUMP && last->code.destination != TO_ADDRESS &&
        last->code.destination != TO_SLOT && !analysis->found)
        merge(&analysis->flow, &analysis->at_indirect_jumps, &state);
    if (goes_on && index < code->instructions.count &&
        all[index].address == last->address + last->code.length)
        reach(analysis, index, &state);
}

/* False if it does not settle. */
static bool settle(struct analysis *analysis, size_t *visits_left)
{
    for (bool any = true; any;) {
        any = false;
        for (size_t i = 0; i < analysis->flow.code.blocks.count; i++) {
            if (!analysis->blocks[i].is_pending)
                continue;
            if (!*visits_left)
                return false;
            --*visits_left;
            any = true;
            analysis->blocks[i].is_pending = false;
            run_block(analysis, i);
        }
    }
    return true;
}

/* Blocks that nothing jumps or falls to are the cases of a switch, or handle exceptions. */
static bool *find_orphans(const struct decoded_function *code, size_t entry)
{
    const struct decoded_instruction *all = code->instructions.items;
    bool *is_orphan = NEW(bool, code->blocks.count);
    bool falls = false;
    for (size_t i = 0; i < code->instructions.count; i++) {
        falls &= i && all[i - 1].address + all[i - 1].code.length == all[i].address;
        if (all[i].block != NO_ID)
            is_orphan[all[i].block] = !falls && i != entry && !all[i].data.is_padding;
        if (!all[i].data.is_padding)
            falls = all[i].code.conditional || all[i].code.flow == FLOW_NEXT ||
                    all[i].code.flow == FLOW_CALL;
    }
    vec_each (instruction, &code->instructions)
        if (instruction->target != NO_ID)
            is_orphan[all[instruction->target].block] = false;
    return is_orphan;
}

static bool follow_all_paths(struct analysis *analysis, size_t entry)
{
    const struct decoded_function *code = &analysis->flow.code;
    size_t visits_left = MOST_VISITS * code->blocks.count;
    bool *is_orphan = find_orphans(code, entry);
    struct flow_state state;
    flow_state_init(&analysis->flow, &state, entry);
    reach(analysis, entry, &state);
    bool settles = settle(analysis, &visits_left);
    for (bool changed = true; settles && changed && analysis->at_indirect_jumps;) {
        size_t before = visits_left;
        for (size_t i = 0; i < code->blocks.count; i++)
            if (is_orphan[i])
                reach(analysis, code->blocks.items[i], analysis->at_indirect_jumps);
        settles = settle(analysis, &visits_left);
        changed = visits_left != before;
    }
    for (size_t i = 0; settles && i < code->blocks.count; i++) {
        uint32_t first = code->blocks.items[i];
        if (analysis->blocks[i].state || code->instructions.items[first].data.is_padding)
            continue;
        flow_state_init(&analysis->flow, &state, first);
        reach(analysis, first, &state);
        settles = settle(analysis, &visits_left);
    }
    free(is_orphan);
    return settles;
}

static int by_offset(const void *left, const void *right)
{
    return COMPARE(((const struct data_access *)left)->offset,
                   ((const struct data_access *)right)->offset);
}

data_accesses function_accesses(struct object *object, uint64_t offset)
{
    data_accesses found = {0};
    struct analysis analysis = {0};
    pointer_flow_init(&analysis.flow, object, offset);
    const struct decoded_function *code = &analysis.flow.code;
    size_t entry = decoded_function_seek(code, analysis.flow.entry);
    analysis.blocks = NEW(struct block, code->blocks.count + 1);
    if (entry < code->instructions.count && code->instructions.items[entry].block != NO_ID &&
        follow_all_paths(&analysis, entry)) {
        analysis.found = &found;
        for (size_t i = 0; i < code->blocks.count; i++)
            if (analysis.blocks[i].state)
                run_block(&analysis, i);
    }
    for (size_t i = 0; i < code->blocks.count; i++)
        free(analysis.blocks[i].state);
    free(analysis.blocks);
    free(analysis.at_indirect_jumps);
    pointer_flow_deinit(&analysis.flow);
    vec_sort(&found, by_offset);
    return found;
}

const struct data_access *accesses_find(const data_accesses *accesses, uint64_t offset)
{
    return accesses->count ? bsearch(&(struct data_access){offset}, accesses->items,
                                     accesses->count, sizeof *accesses->items, by_offset)
                           : NULL;
}

const char *access_type_name(const struct data_access *access)
{
    static const char *const names[] = {[DATA_UNKNOWN] = "(unknown)",
                                        [DATA_STACK_OPERATION] = "(stack operation)",
                                        [DATA_CANARY] = "(stack canary)"};
    enum data_kind kind = access ? access->kind : DATA_UNKNOWN;
    return kind == DATA_TYPED ? access->place.type->name : names[kind];
}

void access_describe(const struct data_access *access, struct text *out)
{
    text_append(out, access_type_name(access));
    if (!access || access->kind != DATA_TYPED)
        return;
    text_printf(out, " +%#" PRIx64 " (", access->place.offset);
    size_t before = out->length;
    type_place_field(&access->place, access->size, out);
    text_append(out, out->length > before ? ")" : "no field)");
}
