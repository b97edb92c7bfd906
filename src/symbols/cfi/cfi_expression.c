/* Reducing DWARF expressions to formulas, by running them on formulas in place of numbers. That
 * covers signal frames, realigned stacks and the x86 PLT, whose expression tests the low bits of
 * the program counter: a rule is for one address, so those are constant. */
#include "symbols/cfi/cfi.h"
#include "symbols/cfi/leb128.h"

#include <dwarf.h>

enum { MAX_DEPTH = 8 };

struct evaluation {
    struct unwind_formula stack[MAX_DEPTH];
    unsigned depth;
};

static bool push(struct evaluation *evaluation, unsigned base, int64_t offset)
{
    if (evaluation->depth == MAX_DEPTH || base == UNWIND_NO_REGISTER || offset != (int32_t)offset)
        return false;
    evaluation->stack[evaluation->depth++] = recovery_value(base, (int32_t)offset).formula;
    return true;
}

static bool is_constant(struct unwind_formula formula)
{
    return formula.base == BASE_ZERO && !formula.indirect;
}

static bool add(struct unwind_formula *formula, int64_t amount)
{
    if (formula->indirect)
        return !__builtin_add_overflow(formula->addend, amount, &formula->addend);
    return !__builtin_add_overflow(formula->offset, amount, &formula->offset);
}

static bool dereference(struct evaluation *evaluation)
{
    if (!evaluation->depth || evaluation->stack[evaluation->depth - 1].indirect)
        return false;
    evaluation->stack[evaluation->depth - 1].indirect = true;
    return true;
}

static bool combine(struct evaluation *evaluation, unsigned opcode)
{
    if (evaluation->depth < 2 || !is_constant(evaluation->stack[evaluation->depth - 1]))
        return false;
    int64_t right = evaluation->stack[--evaluation->depth].offset;
    struct unwind_formula *top = &evaluation->stack[evaluation->depth - 1];
    if (opcode == DW_OP_plus || opcode == DW_OP_minus)
        return add(top, opcode == DW_OP_plus ? right : -right);
    if (!is_constant(*top))
        return false;
    int64_t left = top->offset;
    evaluation->depth--;
    if (opcode == DW_OP_and)
        return push(evaluation, BASE_ZERO, left & right);
    if (opcode == DW_OP_ge)
        return push(evaluation, BASE_ZERO, left >= right);
    return right >= 0 && right < 31 && push(evaluation, BASE_ZERO, left * (1 << right));
}

static bool operate(struct evaluation *evaluation, unsigned opcode, struct cursor *code)
{
    if (opcode >= DW_OP_lit0 && opcode <= DW_OP_lit31)
        return push(evaluation, BASE_ZERO, opcode - DW_OP_lit0);
    switch (opcode) {
    case DW_OP_const1u:
        return push(evaluation, BASE_ZERO, cursor_u8(code));
    case DW_OP_constu:
    case DW_OP_consts:
        return push(evaluation, BASE_ZERO, (int64_t)cursor_leb128(code, opcode == DW_OP_consts));
    case DW_OP_plus_uconst:
        return push(evaluation, BASE_ZERO, (int64_t)cursor_uleb(code)) &&
               combine(evaluation, DW_OP_plus);
    case DW_OP_deref:
        return dereference(evaluation);
    case DW_OP_plus:
    case DW_OP_minus:
    case DW_OP_and:
    case DW_OP_ge:
    case DW_OP_shl:
        return combine(evaluation, opcode);
    default:
        return false;
    }
}

bool cfi_reduce_expression(const struct arch *arch, struct cursor expression, bool starts_with_cfa,
                           uint64_t pc_column, uint64_t pc, struct unwind_formula *formula)
{
    /* Loading moves code by whole pages, so only these bits of the program counter are known. */
    enum { PAGE_BITS = 0xfff };
    struct evaluation evaluation = {0};
    bool used_pc = false;
    bool going = !starts_with_cfa || push(&evaluation, BASE_CFA, 0);
    while (going && cursor_left(&expression)) {
        unsigned opcode = cursor_u8(&expression);
        if (opcode < DW_OP_breg0 || opcode > DW_OP_breg31) {
            going = operate(&evaluation, opcode, &expression);
            continue;
        }
        unsigned number = unwind_register(arch, opcode - DW_OP_breg0);
        int64_t offset = cursor_sleb(&expression);
        if (number == UNWIND_NO_REGISTER && opcode - DW_OP_breg0 == pc_column) {
            used_pc = true;
            going = push(&evaluation, BASE_ZERO, (int64_t)((pc + (uint64_t)offset) & PAGE_BITS));
        } else {
            going = push(&evaluation, number, offset);
        }
    }
    if (!going || expression.failed || !evaluation.depth)
        return false;
    *formula = evaluation.stack[evaluation.depth - 1];
    return !used_pc || formula->base != BASE_ZERO;
}
