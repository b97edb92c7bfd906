#include "symbols/cfi/exidx.h"

#include "symbols/cfi/leb128.h"

enum { ROW_SIZE = 8, CANNOT_UNWIND = 1, SP = 13, LR = 14, PC = 15 };
enum { MAX_OPCODES = 3 + 255 * 4, OP_FINISH = 0xb0 };

#define COMPACT_MODEL 0x80000000U

static uint32_t word_at(const struct unwind_section *section, uint64_t position)
{
    struct cursor cursor = cursor_over(section->bytes, section->size, section->swapped);
    cursor_bytes(&cursor, position);
    return cursor_u32(&cursor);
}

/* The target of the 31-bit relative pointer at POSITION. */
static uint32_t pointer_at(const struct unwind_section *section, uint64_t position)
{
    uint32_t word = word_at(section, position) & ~COMPACT_MODEL;
    return (uint32_t)(section->address + position) + (word | (word << 1 & COMPACT_MODEL));
}

static bool find_row(const struct exidx_table *table, uint64_t address, size_t *position)
{
    size_t row = 0;
    size_t count = table->index.size / ROW_SIZE;
    if (!count)
        return false;
    for (; count > 1; count -= count / 2)
        if (pointer_at(&table->index, (row + count / 2) * ROW_SIZE) <= address)
            row += count / 2;
    *position = row * ROW_SIZE;
    return pointer_at(&table->index, *position) <= address;
}

/* Copies a row's opcodes, which are packed into words from the top byte down. */
static size_t gather_opcodes(const struct exidx_table *table, size_t row, uint8_t *opcodes)
{
    const struct unwind_section *section = &table->index;
    uint64_t position = row + 4;
    if (word_at(section, position) == CANNOT_UNWIND)
        return 0;
    if (!(word_at(section, position) & COMPACT_MODEL)) {
        position = pointer_at(section, position) - table->extra.address;
        section = &table->extra;
    }
    if (position >= section->size)
        return 0;
    uint32_t first = word_at(section, position);
    size_t skipped = 1;
    size_t more_words = 0;
    if (!(first & COMPACT_MODEL)) { /* a personality routine, then GCC's layout */
        position += 4;
        more_words = word_at(section, position) >> 24;
    } else if (first & 0x0f000000) {
        skipped = 2;
        more_words = first >> 16 & 0xff;
    }
    size_t size = (more_words + 1) * 4;
    if (position + size > section->size)
        return 0;
    for (size_t i = skipped; i < size; i++)
        opcodes[i - skipped] =
            (uint8_t)(word_at(section, position + i / 4 * 4) >> (24 - i % 4 * 8));
    return size - skipped;
}

/* The opcodes move a virtual stack pointer, which is rule->cfa here. */
static bool move(struct unwind_rule *rule, int64_t bytes)
{
    int32_t *offset = &rule->cfa.formula.offset;
    return !__builtin_add_overflow(*offset, bytes, offset);
}

static bool pop(struct unwind_rule *rule, unsigned mask)
{
    for (unsigned number = 0; number <= PC; number++) {
        if (!(mask >> number & 1))
            continue;
        rule->registers[number] = (struct recovery){rule->cfa.formula, RECOVER_SAVED_AT};
        if (!move(rule, 4))
            return false;
    }
    return mask != 0;
}

static bool run_opcode(struct unwind_rule *rule, unsigned opcode, struct cursor *code)
{
    if (opcode < 0x80)
        return move(rule, (int64_t)((opcode & 0x3f) + 1) * (opcode & 0x40 ? -4 : 4));
    if (opcode < 0x90)
        return pop(rule, (opcode & 0x0f) << 12 | (unsigned)cursor_u8(code) << 4);
    if (opcode < 0xa0) {
        const struct recovery *source = &rule->registers[opcode & 0x0f];
        rule->cfa = recovery_value(opcode & 0x0f, 0);
        if (source->kind == RECOVER_SAVED_AT) { /* APCS frames pop the old sp into ip */
            rule->cfa.formula = source->formula;
            rule->cfa.formula.indirect = true;
        }
        return true;
    }
    if (opcode < 0xb0)
        return pop(rule, ((2U << (opcode & 7)) - 1) << 4 | (opcode & 8 ? 1U << LR : 0));
    if (opcode == 0xb1)
        return pop(rule, cursor_u8(code) & 0x0f);
    if (opcode == 0xb2)
        return move(rule, 0x204 + (int64_t)(uint32_t)cursor_uleb(code) * 4);
    /* The rest pop floating-point registers; the older form stores one more word. */
    if (opcode == 0xb3 || opcode == 0xc8 || opcode == 0xc9)
        return move(rule, ((cursor_u8(code) & 0x0f) + 1) * 8 + (opcode == 0xb3 ? 4 : 0));
    if ((opcode & 0xf8) == 0xb8 || (opcode & 0xf8) == 0xd0)
        return move(rule, ((opcode & 7) + 1) * 8 + (opcode < 0xc0 ? 4 : 0));
    return false;
}

bool exidx_rule_at(const struct exidx_table *table, uint64_t address, struct unwind_rule *rule)
{
    uint8_t opcodes[MAX_OPCODES];
    size_t row;
    size_t count = find_row(table, address, &row) ? gather_opcodes(table, row, opcodes) : 0;
    if (!count)
        return false;
    *rule = (struct unwind_rule){.cfa = recovery_value(SP, 0)};
    struct cursor code = cursor_over(opcodes, count, false);
    while (cursor_left(&code)) {
        unsigned opcode = cursor_u8(&code);
        if (opcode == OP_FINISH)
            break;
        if (!run_opcode(rule, opcode, &code))
            return false;
    }
    /* Only a signal's context holds the program counter together with r0. */
    bool pops_pc = rule->registers[PC].kind == RECOVER_SAVED_AT;
    rule->is_signal_frame = pops_pc && rule->registers[0].kind == RECOVER_SAVED_AT;
    rule->return_address = rule->registers[pops_pc ? PC : LR];
    if (rule->return_address.kind == RECOVER_UNCHANGED)
        rule->return_address = recovery_value(LR, 0);
    return !code.failed;
}

bool exidx_bounds(const struct exidx_table *table, uint64_t address, uint64_t *start, uint64_t *end)
{
    size_t row;
    if (!find_row(table, address, &row) || table->index.size - row < (size_t)2 * ROW_SIZE)
        return false;
    *start = pointer_at(&table->index, row);
    *end = pointer_at(&table->index, row + ROW_SIZE);
    return address < *end;
}
