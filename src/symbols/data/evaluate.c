#include "symbols/data/evaluate.h"

#include "symbols/data/entry_call.h"

#include <dwarf.h>

enum { DEEPEST_STACK = 64, MOST_STEPS = 4096, DEEPEST_CALLER = 16 };

struct term {
    uint64_t bits;    /* extended from its size, as its type is */
    uint8_t size;     /* 0 for the generic type, which is a signed word */
    uint8_t encoding; /* DW_ATE_ */
};

struct machine {
    const struct live_frame *frame;
    unsigned depth;
    unsigned *steps_left;
    struct term stack[DEEPEST_STACK];
    size_t count;
    enum { IN_MEMORY, IN_REGISTER, IS_VALUE, IS_BYTES } place;
    const struct operation *bytes;
};

static bool run(struct machine *machine, struct expression expression, size_t *at);

uint64_t live_frame_number(const struct live_frame *frame, const uint8_t *bytes, size_t size)
{
    uint64_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | bytes[live_frame_is_big_endian(frame) ? i : size - 1 - i];
    return number;
}

static unsigned size_of(const struct machine *machine, struct term term)
{
    return term.size ?: machine->frame->state.arch->word_size;
}

static bool is_signed(struct term term)
{
    return !term.size || term.encoding == DW_ATE_signed || term.encoding == DW_ATE_signed_char;
}

static bool is_integer(struct term term)
{
    return is_signed(term) || term.encoding == DW_ATE_unsigned ||
           term.encoding == DW_ATE_unsigned_char || term.encoding == DW_ATE_boolean;
}

static uint64_t unsigned_bits(const struct machine *machine, struct term term)
{
    unsigned spare = 64 - 8 * size_of(machine, term);
    return term.bits << spare >> spare;
}

static bool push(struct machine *machine, struct term term)
{
    unsigned spare = 64 - 8 * size_of(machine, term);
    term.bits = is_signed(term) ? (uint64_t)((int64_t)(term.bits << spare) >> spare)
                                : unsigned_bits(machine, term);
    if (machine->count == DEEPEST_STACK)
        return false;
    machine->stack[machine->count++] = term;
    return true;
}

static bool pop(struct machine *machine, struct term *term)
{
    if (!machine->count)
        return false;
    *term = machine->stack[--machine->count];
    return true;
}

static bool push_typed(struct machine *machine, const struct operation *operation, uint64_t bits)
{
    return push(machine, (struct term){bits, operation->size, operation->encoding});
}

static bool read_register(const struct live_frame *frame, uint64_t dwarf, uint64_t *value)
{
    unsigned number = unwind_register(frame->state.arch, dwarf);
    if (number == UNWIND_NO_REGISTER || !unwind_frame_knows(&frame->state, number))
        return false;
    *value = frame->state.registers[number];
    return true;
}

static void start(struct machine *machine, const struct live_frame *frame, unsigned depth,
                  unsigned *steps_left)
{
    machine->frame = frame;
    machine->depth = depth;
    machine->steps_left = steps_left;
    machine->count = 0;
    machine->place = IN_MEMORY;
}

/* The value of another expression, perhaps in another frame. */
static bool compute(const struct machine *outer, const struct live_frame *frame,
                    struct expression expression, uint64_t *value)
{
    struct machine machine;
    struct term term;
    size_t at = 0;
    start(&machine, frame, outer->depth + 1, outer->steps_left);
    if (machine.depth > DEEPEST_CALLER || !run(&machine, expression, &at) ||
        at < expression.count || !pop(&machine, &term))
        return false;
    *value = unsigned_bits(&machine, term);
    return true;
}

/* What the caller passed, if it can still tell. */
static bool push_entry_value(struct machine *machine, const struct operation *operation)
{
    struct live_frame caller;
    uint64_t target, value;
    bool is_indirect;
    const struct described_call *call = entry_call(machine->frame, &caller, &is_indirect);
    if (!call || (is_indirect && (!compute(machine, &caller, call->target, &target) ||
                                  target != machine->frame->site->function->entry +
                                                live_frame_bias(machine->frame))))
        return false;
    for (size_t i = 0; i < call->argument_count; i++) {
        const struct call_argument *argument = &call->arguments[i];
        if (operation->operand ==
            (operation->code == DW_OP_entry_value ? argument->dwarf_register : argument->parameter))
            return compute(machine, &caller, argument->value, &value) &&
                   push_typed(machine, operation, value);
    }
    return false;
}

static bool push_from_memory(struct machine *machine, const struct operation *operation)
{
    uint8_t bytes[8];
    struct term address;
    uint64_t size =
        operation->code == DW_OP_deref ? machine->frame->state.arch->word_size : operation->operand;
    return size && size <= sizeof bytes && pop(machine, &address) &&
           live_frame_read(machine->frame, unsigned_bits(machine, address), bytes, size) == size &&
           push_typed(machine, operation, live_frame_number(machine->frame, bytes, size));
}

static int order_of(struct term a, struct term b)
{
    return is_signed(a) ? COMPARE((int64_t)a.bits, (int64_t)b.bits) : COMPARE(a.bits, b.bits);
}

static bool divide(const struct machine *machine, uint8_t code, struct term *a, struct term b)
{
    if (!b.bits)
        return false;
    if (!is_signed(*a) || (code == DW_OP_mod && !a->size)) {
        uint64_t left = unsigned_bits(machine, *a), right = unsigned_bits(machine, b);
        a->bits = code == DW_OP_div ? left / right : left % right;
    } else if (b.bits == UINT64_MAX) {
        a->bits = code == DW_OP_div ? -a->bits : 0;
    } else {
        int64_t left = (int64_t)a->bits, right = (int64_t)b.bits;
        a->bits = (uint64_t)(code == DW_OP_div ? left / right : left % right);
    }
    return true;
}

static bool combine(struct machine *machine, uint8_t code)
{
    struct term a, b;
    if (!pop(machine, &b) || !pop(machine, &a) || !is_integer(a) || !is_integer(b))
        return false;
    int order = order_of(a, b);
    unsigned spare = 64 - 8 * size_of(machine, a);
    // clang-format off
    switch (code) {
    case DW_OP_and: a.bits &= b.bits; break;
    case DW_OP_or: a.bits |= b.bits; break;
    case DW_OP_xor: a.bits ^= b.bits; break;
    case DW_OP_plus: a.bits += b.bits; break;
    case DW_OP_minus: a.bits -= b.bits; break;
    case DW_OP_mul: a.bits *= b.bits; break;
    case DW_OP_shl: a.bits = b.bits < 64 ? a.bits << b.bits : 0; break;
    case DW_OP_shr: a.bits = b.bits < 64 ? unsigned_bits(machine, a) >> b.bits : 0; break;
    case DW_OP_shra: a.bits = (uint64_t)((int64_t)(a.bits << spare) >> MIN(MIN(b.bits, 63) + spare, 63)); break;
    case DW_OP_eq: a = (struct term){order == 0}; break;
    case DW_OP_ne: a = (struct term){order != 0}; break;
    case DW_OP_lt: a = (struct term){order < 0}; break;
    case DW_OP_le: a = (struct term){order <= 0}; break;
    case DW_OP_gt: a = (struct term){order > 0}; break;
    case DW_OP_ge: a = (struct term){order >= 0}; break;
    case DW_OP_div: case DW_OP_mod: return divide(machine, code, &a, b) && push(machine, a);
    default: return false;
    }
    // clang-format on
    return push(machine, a);
}

static struct term converted(const struct machine *machine, struct term from,
                             const struct operation *operation)
{
    struct term to = {from.size ? from.bits : unsigned_bits(machine, from), operation->size,
                      operation->encoding};
    unsigned spare = operation->operand ? 64 - operation->operand : 0;
    to.bits = is_signed(to) ? (uint64_t)((int64_t)(to.bits << spare) >> spare)
                            : to.bits << spare >> spare;
    return to;
}

static bool change_top(struct machine *machine, const struct operation *operation)
{
    struct term top;
    if (!pop(machine, &top) || !is_integer(top))
        return false;
    if (operation->code == DW_OP_convert)
        top = converted(machine, top, operation);
    else if (operation->code == DW_OP_plus_uconst)
        top.bits += operation->operand;
    else if (operation->code == DW_OP_not)
        top.bits = ~top.bits;
    else if (operation->code == DW_OP_neg || (is_signed(top) && top.bits >> 63))
        top.bits = -top.bits;
    return is_integer(top) && push(machine, top);
}

static bool pick(struct machine *machine, uint64_t depth)
{
    return depth < machine->count && push(machine, machine->stack[machine->count - 1 - depth]);
}

/* Moves the top below the next COUNT - 1. */
static bool sink(struct machine *machine, size_t count)
{
    if (machine->count < count)
        return false;
    struct term *first = machine->stack + machine->count - count, top = first[count - 1];
    memmove(first + 1, first, (count - 1) * sizeof *first);
    *first = top;
    return true;
}

static bool execute(struct machine *machine, const struct operation *operation, size_t *at)
{
    const struct live_frame *frame = machine->frame;
    struct term term;
    uint64_t value;
    switch (operation->code) {
    case DW_OP_addr:
        return push_typed(machine, operation, operation->operand + live_frame_bias(frame));
    case DW_OP_constu:
    case DW_OP_const_type:
        return push_typed(machine, operation, operation->operand);
    case DW_OP_regx:
        machine->place = IN_REGISTER;
        return read_register(frame, operation->operand, &value) &&
               push_typed(machine, operation, value);
    case DW_OP_bregx:
    case DW_OP_regval_type:
        return read_register(frame, operation->operand, &value) &&
               push_typed(machine, operation, value + operation->second);
    case DW_OP_fbreg:
        return compute(machine, frame,
                       locations_at(&frame->site->function->frame_base, frame->site->address),
                       &value) &&
               push_typed(machine, operation, value + operation->operand);
    case DW_OP_call_frame_cfa:
        return live_frame_cfa(frame, &value) && push_typed(machine, operation, value);
    case DW_OP_entry_value:
    case DW_OP_GNU_parameter_ref:
        return push_entry_value(machine, operation);
    case DW_OP_deref:
    case DW_OP_deref_size:
    case DW_OP_deref_type:
        return push_from_memory(machine, operation);
    case DW_OP_stack_value:
        machine->place = IS_VALUE;
        return true;
    case DW_OP_implicit_value:
        machine->place = IS_BYTES;
        machine->bytes = operation;
        return true;
    case DW_OP_dup:
    case DW_OP_over:
    case DW_OP_pick:
        return pick(machine, operation->code == DW_OP_pick ? operation->operand
                                                           : operation->code == DW_OP_over);
    case DW_OP_swap:
    case DW_OP_rot:
        return sink(machine, operation->code == DW_OP_swap ? 2 : 3);
    case DW_OP_drop:
        return pop(machine, &term);
    case DW_OP_skip:
    case DW_OP_bra:
        if (operation->code == DW_OP_bra && !pop(machine, &term))
            return false;
        *at = operation->code == DW_OP_skip || term.bits ? operation->operand : *at;
        return true;
    case DW_OP_convert:
    case DW_OP_plus_uconst:
    case DW_OP_not:
    case DW_OP_neg:
    case DW_OP_abs:
        return change_top(machine, operation);
    default:
        return operation->code == DW_OP_nop || combine(machine, operation->code);
    }
}

static bool is_piece(const struct operation *operation)
{
    return operation->code == DW_OP_piece || operation->code == DW_OP_bit_piece;
}

/* From *AT to the end or to the next piece. Nothing may follow what has told the place. */
static bool run(struct machine *machine, struct expression expression, size_t *at)
{
    while (*at < expression.count && !is_piece(&expression.operations[*at])) {
        const struct operation *operation = &expression.operations[(*at)++];
        if (!*machine->steps_left || machine->place != IN_MEMORY)
            return false;
        --*machine->steps_left;
        if (!execute(machine, operation, at))
            return false;
    }
    return true;
}

/* From the one piece that starts at operation AT, and has WHOLE bytes. */
static bool read_piece(const struct live_frame *frame, struct expression location, size_t at,
                       uint64_t whole, uint64_t offset, uint8_t *buffer, size_t size)
{
    struct machine machine;
    struct term term;
    unsigned steps_left = MOST_STEPS;
    start(&machine, frame, 0, &steps_left);
    if (!run(&machine, location, &at))
        return false;
    if (machine.place == IS_BYTES) {
        if (offset + size > machine.bytes->size)
            return false;
        memcpy(buffer, machine.bytes->bytes + offset, size);
        return true;
    }
    if (!pop(&machine, &term))
        return false;
    if (machine.place == IN_MEMORY)
        return live_frame_read(frame, unsigned_bits(&machine, term) + offset, buffer, size) == size;
    if (whole > size_of(&machine, term) || offset + size > whole)
        return false;
    for (size_t i = 0; i < size; i++)
        buffer[i] = term.bits >>
                    8 * (live_frame_is_big_endian(frame) ? whole - 1 - offset - i : offset + i);
    return true;
}

bool read_located(const struct live_frame *frame, struct expression location, uint64_t whole,
                  uint64_t offset, void *buffer, size_t size)
{
    size_t first = 0;
    uint64_t start_bit = 0;
    for (size_t i = 0; i < location.count && size; i++) {
        const struct operation *piece = &location.operations[i];
        if (!is_piece(piece))
            continue;
        uint64_t bits = piece->operand * (piece->code == DW_OP_piece ? 8 : 1);
        if (offset < (start_bit + bits + 7) / 8) {
            uint64_t within = offset - start_bit / 8, part = MIN(size, bits / 8 - within);
            if (start_bit % 8 || bits % 8 || (piece->code == DW_OP_bit_piece && piece->second) ||
                !read_piece(frame, location, first, bits / 8, within, buffer, part))
                return false;
            buffer = (uint8_t *)buffer + part;
            offset += part;
            size -= part;
        }
        start_bit += bits;
        first = i + 1;
    }
    return !size || (!first && read_piece(frame, location, 0, whole, offset, buffer, size));
}

bool address_of_located(const struct live_frame *frame, struct expression location,
                        uint64_t *address)
{
    struct machine machine;
    struct term term;
    unsigned steps_left = MOST_STEPS;
    size_t at = 0;
    start(&machine, frame, 0, &steps_left);
    if (!run(&machine, location, &at) || at < location.count || machine.place != IN_MEMORY ||
        !pop(&machine, &term))
        return false;
    *address = unsigned_bits(&machine, term);
    return true;
}
