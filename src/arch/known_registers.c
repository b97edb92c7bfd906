#include "arch/known_registers.h"

#include "base/intern.h"

/* Real code settles in three or four passes. Code past these limits is left without names. */
enum { MAX_PASSES = 16, MAX_JOINS = 1 << 16 };

struct join {
    struct known_registers known;
    bool reached;
};

struct register_walk {
    const struct arch_instructions *backend;
    bool big_endian;
    const struct code *pieces;
    size_t piece_count;
    struct disassembly *disassembly;
    struct intern_table join_ids; /* by the address that a jump goes to */
    struct join *joins;
    struct join indirect; /* at the jumps through tables, whose destinations are not known */
    uint32_t at;
    bool changed, settled;
};

void known_set(struct known_registers *known, unsigned number, enum known_kind kind, uint64_t value)
{
    known->registers[number] = (struct known_value){value, known->walk->at, kind};
}

void known_forget(struct known_registers *known, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        known->registers[__builtin_ctz(mask)].kind = KNOWN_NOTHING;
}

bool known_refer(struct known_registers *known, unsigned base, uint64_t offset,
                 enum target_role role, uint64_t *sum)
{
    const struct known_value *held = &known->registers[base];
    if (held->kind != KNOWN_PAGE && held->kind != KNOWN_ADDRESS)
        return false;
    if (sum)
        *sum = held->value + offset;
    if (known->walk->settled) {
        struct instruction *all = known->walk->disassembly->instructions.items;
        set_target(&all[known->walk->at], role, held->value + offset);
        if (held->kind == KNOWN_PAGE && !all[held->origin].page_user)
            all[held->origin].page_user = held->value + offset;
    }
    return true;
}

bool known_read_literal(const struct known_registers *known, uint64_t address, uint64_t *value)
{
    const struct register_walk *walk = known->walk;
    size_t low = 0, high = walk->piece_count;
    while (high - low > 1) {
        size_t middle = (low + high) / 2;
        *(walk->pieces[middle].address <= address ? &low : &high) = middle;
    }
    const struct code *piece = &walk->pieces[low];
    uint64_t offset = address - piece->address;
    if (piece->size < 4 || offset > piece->size - 4)
        return false;
    *value = read_number(piece->bytes + offset, 4, walk->big_endian);
    return true;
}

static void arrive(struct register_walk *walk, struct join *join,
                   const struct known_registers *known)
{
    if (!join->reached) {
        *join = (struct join){*known, true};
        walk->changed = true;
        return;
    }
    for (unsigned i = 0; i < TRACKED_REGISTERS; i++) {
        struct known_value *held = &join->known.registers[i];
        if (held->kind &&
            (held->kind != known->registers[i].kind || held->value != known->registers[i].value)) {
            held->kind = KNOWN_NOTHING;
            walk->changed = true;
        }
    }
}

static struct join *join_at(struct register_walk *walk, uint64_t address)
{
    uint32_t id = intern_find_u64(&walk->join_ids, address);
    return id == NO_ID ? NULL : &walk->joins[id];
}

/* Updates PATH, the state on falling into INSTRUCTION, for the other ways to get there. */
static void enter(struct register_walk *walk, const struct instruction *instruction,
                  struct join *path)
{
    struct join *join = join_at(walk, instruction->address);
    bool is_padding = !strcmp(instruction->mnemonic, "nop");
    if (!path->reached && !is_padding && !(join && join->reached)) {
        if (walk->indirect.reached)
            *path = walk->indirect;
        else if (walk->settled)
            *path = (struct join){.known.walk = walk, .reached = true};
    }
    if (!join)
        return;
    if (path->reached)
        arrive(walk, join, &path->known);
    *path = *join;
}

static void pass(struct register_walk *walk)
{
    struct join path = {.known.walk = walk, .reached = true};
    const struct code *piece = walk->pieces;
    bool big_endian = walk->big_endian && !walk->backend->always_little_endian;
    for (walk->at = 0; walk->at < walk->disassembly->instructions.count; walk->at++) {
        const struct instruction *instruction = &walk->disassembly->instructions.items[walk->at];
        if (instruction->is_data && !instruction->is_unknown) {
            path.reached = false;
            continue;
        }
        enter(walk, instruction, &path);
        if (!path.reached)
            continue;
        while (instruction->address - piece->address >= piece->size)
            piece++;
        struct encoded encoded = {piece->bytes + (instruction->address - piece->address),
                                  instruction->length, instruction->address,
                                  piece->mode == CODE_THUMB, big_endian};
        if (instruction->is_unknown)
            known_forget(&path.known, UINT32_MAX);
        else
            walk->backend->track(&encoded, instruction, &path.known);
        if (instruction->flow == FLOW_JUMP) {
            struct join *join = instruction->role == TARGET_BRANCH
                                    ? join_at(walk, instruction->target)
                                    : &walk->indirect;
            arrive(walk, join, &path.known);
        }
        path.reached = instruction_falls_through(instruction);
    }
}

void follow_registers(const struct arch_instructions *backend, bool big_endian,
                      const struct code *pieces, size_t count, struct disassembly *disassembly)
{
    struct register_walk walk = {.backend = backend,
                                 .big_endian = big_endian,
                                 .pieces = pieces,
                                 .piece_count = count,
                                 .disassembly = disassembly,
                                 .changed = true};
    vec_each (instruction, &disassembly->instructions)
        if (instruction->flow == FLOW_JUMP && instruction->role == TARGET_BRANCH)
            intern_u64(&walk.join_ids, instruction->target);
    if (walk.join_ids.count <= MAX_JOINS)
        walk.joins = NEW(struct join, walk.join_ids.count + 1);
    for (int i = 0; walk.joins && i < MAX_PASSES && walk.changed; i++) {
        walk.changed = false;
        pass(&walk);
    }
    walk.settled = !walk.changed;
    if (walk.settled)
        pass(&walk);
    free(walk.joins);
    intern_deinit(&walk.join_ids);
}
