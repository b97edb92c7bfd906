/* x86-64's part of data_step.h. */
#include "arch/data_step.h"
#include "arch/x86_encoding.h"

enum { AX, DX, CX, BX, SI, DI, BP, SP, R11 = 11 };
enum { REX_B = 1, REX_X = 2, REX_R = 4 };
enum { READS = 1, WRITES = 2, CHANGES = READS | WRITES };
enum { ALU_ADD = 0, ALU_SUBTRACT = 5, ALU_XOR = 6, ALU_COMPARE = 7 };

struct decoding {
    struct x86_encoding code;
    struct data_step *step;
    uint8_t extensions;     /* REX's bits, from whichever prefix has them */
    uint8_t implied_prefix; /* 0x66, 0xf3, 0xf2 or 0 */
    uint8_t vector_size, size;
    uint8_t reg, rm, third; /* rm is NO_REGISTER for memory */
    struct register_sum address;
};

static uint8_t numbered(unsigned low, bool is_high)
{
    static const uint8_t order[] = {AX, CX, DX, BX, SP, BP, SI, DI};
    return is_high ? 8 + low : order[low];
}

static void read_prefixes(struct decoding *it)
{
    static const uint8_t implied[] = {0, 0x66, X86_REPZ, X86_REPNZ};
    const struct x86_encoding *code = &it->code;
    const uint8_t *prefix = code->bytes + code->prefix_count;
    it->extensions = code->rex;
    it->implied_prefix = code->repeat ?: code->operand_override ? 0x66 : 0;
    it->vector_size = 16;
    it->size = code->rex & X86_REX_W ? 8 : code->operand_override ? 2 : 4;
    if (code->form == X86_LEGACY)
        return;
    uint8_t last = prefix[*prefix == 0xc5 ? 1 : 2];
    it->extensions = (uint8_t)~prefix[1] >> 5 & (*prefix == 0xc5 ? REX_R : 7);
    it->implied_prefix = implied[last & 3];
    it->vector_size <<= code->form == X86_EVEX ? prefix[3] >> 5 & 3 : last >> 2 & 1;
    it->third = numbered((uint8_t)~last >> 3 & 7, !(last & 0x40));
}

static void read_operands(struct decoding *it, uint64_t next_address)
{
    const struct x86_encoding *code = &it->code;
    unsigned base = code->has_sib ? code->sib & 7 : code->rm;
    uint8_t index = numbered(code->sib >> 3 & 7, it->extensions & REX_X);
    it->reg = numbered(code->reg, it->extensions & REX_R);
    it->rm = code->mod == 3 ? numbered(code->rm, it->extensions & REX_B) : NO_REGISTER;
    it->address =
        sum_of(!code->mod && base == 5 ? NO_REGISTER : numbered(base, it->extensions & REX_B),
               code->has_sib && index != SP ? index : NO_REGISTER, 1 << (code->sib >> 6),
               (int64_t)(code->displacement + (code->rip_relative ? next_address : 0)));
    it->address.is_in_file = code->rip_relative;
}

/* Without REX, byte registers 4 to 7 are the second bytes of the first four. */
static void clobber_sized(struct decoding *it, unsigned number, unsigned size)
{
    static const uint8_t whole[] = {[SP] = AX, [BP] = CX, [SI] = DX, [DI] = BX};
    step_clobbers(it->step, size == 1 && !it->code.rex && number >= SI && number <= SP
                                ? whole[number]
                                : number);
}

static void access_at(struct decoding *it, struct register_sum address, unsigned how, unsigned size)
{
    enum { FS = 0x64, CANARY_OFFSET = 0x28 };
    bool is_canary = it->code.segment >= FS && address.displacement == CANARY_OFFSET &&
                     address.base == NO_REGISTER && address.index == NO_REGISTER;
    bool is_opaque = it->code.segment >= FS || it->code.address_override;
    it->step->memory = (struct memory_operand){is_canary   ? OPERAND_CANARY
                                               : is_opaque ? OPERAND_OPAQUE
                                                           : OPERAND_PLAIN,
                                               address, size, how & READS, how & WRITES};
}

/* The operand that is a general register or memory. */
static void use_rm(struct decoding *it, unsigned how, unsigned size)
{
    if (it->rm == NO_REGISTER)
        access_at(it, it->address, how, size);
    else if (how & WRITES)
        clobber_sized(it, it->rm, size);
}

static void set(struct decoding *it, unsigned result, struct register_sum sum)
{
    if (it->size > 2)
        step_sets(it->step, result, sum, it->size < 8);
    else
        clobber_sized(it, result, it->size);
}

static void read_into_reg(struct decoding *it, unsigned size)
{
    use_rm(it, READS, size);
    clobber_sized(it, it->reg, it->size);
}

static void use_stack(struct decoding *it, int change, unsigned moved)
{
    struct data_step *step = it->step;
    if (!step->memory.kind) {
        step->memory = (struct memory_operand){
            OPERAND_STACK, sum_of(SP, NO_REGISTER, 0, MIN(change, 0)), 8, change > 0, change < 0};
        (change > 0 ? step->loaded : step->stored)[0] = moved;
    }
    step_sets(step, SP, sum_of(SP, NO_REGISTER, 0, change), false);
}

static void compute_with_constant(struct decoding *it, unsigned operation, unsigned target)
{
    int64_t constant = (int64_t)it->code.immediate;
    if (target == NO_REGISTER)
        use_rm(it, operation == ALU_COMPARE ? READS : CHANGES, it->size);
    else if (operation == ALU_ADD || operation == ALU_SUBTRACT)
        set(it, target, sum_of(target, NO_REGISTER, 0, operation ? -constant : constant));
    else if (operation != ALU_COMPARE)
        clobber_sized(it, target, it->size);
}

static void compute(struct decoding *it)
{
    unsigned operation = it->code.opcode >> 3;
    bool to_reg = it->code.opcode & 2;
    unsigned target = to_reg ? it->reg : it->rm, source = to_reg ? it->rm : it->reg;
    if (it->code.opcode & 4)
        return compute_with_constant(it, operation, AX);
    use_rm(it, to_reg || operation == ALU_COMPARE || it->rm != NO_REGISTER ? READS : CHANGES,
           it->size);
    if (operation == ALU_COMPARE || target == NO_REGISTER)
        return;
    if (source == NO_REGISTER && operation == ALU_ADD && it->size == 8) {
        it->step->loaded[0] = target;
        it->step->adds_loaded = true;
    } else if (source == target && (operation == ALU_XOR || operation == ALU_SUBTRACT)) {
        set(it, target, sum_of(NO_REGISTER, NO_REGISTER, 0, 0));
    } else if (source != NO_REGISTER && (operation == ALU_ADD || operation == ALU_SUBTRACT)) {
        set(it, target, sum_of(target, source, operation ? -1 : 1, 0));
    } else {
        clobber_sized(it, target, it->size);
    }
}

static void move(struct decoding *it)
{
    bool to_reg = it->code.opcode & 2;
    if (it->rm != NO_REGISTER)
        return set(it, to_reg ? it->reg : it->rm,
                   sum_of(to_reg ? it->rm : it->reg, NO_REGISTER, 0, 0));
    use_rm(it, to_reg ? READS : WRITES, it->size);
    if (it->size == 8)
        (to_reg ? it->step->loaded : it->step->stored)[0] = it->reg;
    else if (to_reg)
        clobber_sized(it, it->reg, it->size);
}

/* movs and cmps have two operands, and a sample does not tell which one it is about. */
static void use_string(struct decoding *it)
{
    unsigned kind = it->code.opcode & ~1U;
    enum { MOVE = 0xa4, COMPARE_BOTH = 0xa6, STORE = 0xaa, LOAD = 0xac };
    access_at(it, sum_of(kind == LOAD ? SI : DI, NO_REGISTER, 0, 0),
              kind == STORE  ? WRITES
              : kind == MOVE ? CHANGES
                             : READS,
              it->size);
    if (kind == MOVE || kind == COMPARE_BOTH)
        it->step->memory.kind = OPERAND_OPAQUE;
    it->step->clobbered = 1 << SI | 1 << DI | 1 << CX | (kind == LOAD) << AX;
}

static void decode_last_groups(struct decoding *it)
{
    unsigned member = it->code.reg;
    if (it->code.opcode < 0xfe) { /* test, not, neg, multiply, divide */
        use_rm(it, member == 2 || member == 3 ? CHANGES : READS, it->size);
        it->step->clobbered |= member > 3 ? 1 << AX | 1 << DX : 0;
    } else if (member < 2 && it->rm != NO_REGISTER) {
        set(it, it->rm, sum_of(it->rm, NO_REGISTER, 0, member ? -1 : 1));
    } else {
        use_rm(it, member < 2 ? CHANGES : READS, member < 2 ? it->size : 8);
        if (member == 6)
            use_stack(it, -8, it->rm);
        else if (member == 2 && !it->step->memory.kind)
            it->step->memory = (struct memory_operand){OPERAND_STACK, .writes = true};
    }
}

static bool has_byte_form(uint8_t opcode)
{
    return opcode < 0x40 || (opcode >= 0x80 && opcode <= 0x8b) ||
           (opcode >= 0xa0 && opcode <= 0xaf) || (opcode >= 0xc0 && opcode <= 0xd3) ||
           opcode >= 0xf6;
}

static void decode_low_opcodes(struct decoding *it)
{
    const struct x86_encoding *code = &it->code;
    struct data_step *step = it->step;
    uint8_t opcode = code->opcode, in_opcode = numbered(opcode & 7, it->extensions & REX_B);
    int64_t constant = (int64_t)code->immediate;
    switch (opcode) {
    case 0x00 ... 0x3f:
        return compute(it);
    case 0x50 ... 0x5f:
        return use_stack(it, opcode < 0x58 ? -8 : 8, in_opcode);
    case 0x63: /* movsxd */
    case 0x98:
        if (opcode == 0x63 && it->rm == NO_REGISTER)
            return read_into_reg(it, 4);
        return step_sets(step, opcode == 0x98 ? AX : it->reg,
                         sum_of(opcode == 0x98 ? AX : it->rm, NO_REGISTER, 0, 0), true);
    case 0x68:
    case 0x6a:
    case 0x9c:
    case 0x9d:
        return use_stack(it, opcode == 0x9d ? 8 : -8, NO_REGISTER);
    case 0x69:
    case 0x6b:
        use_rm(it, READS, it->size);
        return set(it, it->reg, sum_of(NO_REGISTER, MIN(it->rm, ANY_NUMBER), constant, 0));
    case 0x80 ... 0x83:
        return compute_with_constant(it, code->reg, it->rm);
    case 0x84 ... 0x85:
        return use_rm(it, READS, it->size);
    case 0x86 ... 0x87:
        use_rm(it, CHANGES, it->size);
        return clobber_sized(it, it->reg, it->size);
    case 0x88 ... 0x8b:
        return move(it);
    case 0x8d:
        return set(it, it->reg, it->address);
    case 0x8f:
        use_rm(it, WRITES, 8);
        return use_stack(it, 8, NO_REGISTER);
    case 0x90 ... 0x97:
        step->is_padding = in_opcode == AX;
        step->clobbered = step->is_padding ? 0 : 1U << AX | 1U << in_opcode;
        return;
    case 0x99:
        return step_clobbers(step, DX);
    case 0x70 ... 0x7f:
    case 0x9b:
        return;
    default:
        step->clobbered = ~(1U << SP);
    }
}

static void decode_high_opcodes(struct decoding *it)
{
    const struct x86_encoding *code = &it->code;
    struct data_step *step = it->step;
    uint8_t opcode = code->opcode, in_opcode = numbered(opcode & 7, it->extensions & REX_B);
    int64_t constant = (int64_t)code->immediate;
    switch (opcode) {
    case 0xa4 ... 0xa7:
    case 0xaa ... 0xaf:
        return use_string(it);
    case 0xb0 ... 0xb7:
        return clobber_sized(it, in_opcode, 1);
    case 0xb8 ... 0xbf:
        return set(it, in_opcode, sum_of(NO_REGISTER, NO_REGISTER, 0, constant));
    case 0xc0 ... 0xc1:
    case 0xd0 ... 0xd3:
        if (code->reg != 4 || it->rm == NO_REGISTER || opcode > 0xd1 || (constant & 63) > 31)
            return use_rm(it, CHANGES, it->size);
        return set(it, it->rm,
                   sum_of(NO_REGISTER, it->rm, opcode > 0xc1 ? 2 : 1LL << (constant & 63), 0));
    case 0xc2 ... 0xc3:
    case 0xe8:
        step->memory = (struct memory_operand){OPERAND_STACK, .reads = opcode != 0xe8,
                                               .writes = opcode == 0xe8};
        return;
    case 0xc6 ... 0xc7:
        if (it->rm == NO_REGISTER || code->reg)
            return use_rm(it, WRITES, it->size);
        return set(it, it->rm, sum_of(NO_REGISTER, NO_REGISTER, 0, constant));
    case 0xc9: /* leave */
        step->memory = (struct memory_operand){OPERAND_STACK, .reads = true};
        step_clobbers(step, BP);
        return step_sets(step, SP, sum_of(BP, NO_REGISTER, 0, 8), false);
    case 0xd8 ... 0xdf: /* x87: the odd ones store with 1, 2, 3, 6 and 7 */
        if (it->rm != NO_REGISTER)
            return step_clobbers(step, opcode == 0xdf && code->reg == 4 ? AX : NO_REGISTER);
        return use_rm(it, opcode & 1 && 0xce >> code->reg & 1 ? WRITES : READS, 0);
    case 0xf6 ... 0xf7:
    case 0xfe ... 0xff:
        return decode_last_groups(it);
    case 0xcc:
        step->is_padding = true;
        return;
    case 0xa8 ... 0xa9:
    case 0xe9:
    case 0xeb:
    case 0xf4 ... 0xf5:
    case 0xf8 ... 0xfd:
        return;
    default:
        step->clobbered = ~(1U << SP);
    }
}

static void decode_first_map(struct decoding *it)
{
    uint8_t opcode = it->code.opcode;
    if (has_byte_form(opcode) && !(opcode & 1))
        it->size = 1;
    (opcode < 0xa0 ? decode_low_opcodes : decode_high_opcodes)(it);
}

static bool is_among(uint8_t opcode, const char *opcodes)
{
    return opcode && strchr(opcodes, opcode);
}

/* Of the memory that a move or a scalar operation touches; 0 for the rest. */
static unsigned vector_operand_size(const struct decoding *it)
{
    uint8_t opcode = it->code.opcode, prefix = it->implied_prefix;
    bool is_scalar = prefix == X86_REPZ || prefix == X86_REPNZ;
    if (it->code.map != 1)
        return 0;
    if (is_scalar && is_among(opcode, "\x10\x11\x51\x58\x59\x5a\x5c\x5d\x5e\x5f"))
        return prefix == X86_REPZ ? 4 : 8;
    if (opcode == 0x6e || opcode == 0x7e || opcode == 0xd6)
        return opcode == 0xd6 || is_scalar || it->code.rex & X86_REX_W ? 8 : 4;
    if (is_among(opcode, "\x10\x11\x28\x29\x2b") || (prefix && is_among(opcode, "\x6f\x7f\xe7")))
        return it->vector_size;
    return 0;
}

static void decode_vector(struct decoding *it)
{
    static const struct {
        const char *stores, *sets_reg, *sets_rm;
    } maps[] = {
        [1] = {"\x11\x13\x17\x29\x2b\x7e\x7f\x91\xd6\xe7", "\x2c\x2d\x50\x78\x79\x93\xc5\xd7",
               "\x7e"},
        [2] = {"\x2e\x2f\x63\x8a\x8b\x8e\xa0\xa1\xa2\xa3", "\xf0\xf1\xf2\xf5\xf6\xf7", ""},
        [3] = {"\x14\x15\x16\x17\x19\x1b\x1d\x39\x3b", "\xf0", "\x14\x15\x16\x17"},
    };
    const struct x86_encoding *code = &it->code;
    uint8_t opcode = code->opcode, map = code->map, prefix = it->implied_prefix;
    bool is_load = map == 1 && opcode == 0x7e && prefix == X86_REPZ;
    bool stores = (is_among(opcode, maps[map].stores) && !is_load) ||
                  (map == 2 && opcode == 0xf1 && prefix != X86_REPNZ) ||
                  (map == 2 && opcode < 0x36 && (opcode & 15) < 6 && prefix == X86_REPZ);
    if (is_among(opcode, maps[map].sets_reg))
        step_clobbers(it->step, it->reg);
    if (is_among(opcode, maps[map].sets_rm) && !is_load)
        step_clobbers(it->step, it->rm);
    if (map == 2 && code->form == X86_VEX && (opcode == 0xf3 || opcode == 0xf6))
        step_clobbers(it->step, it->third);
    if (map == 3 && (opcode & 0xfc) == 0x60)
        step_clobbers(it->step, CX);
    if (!code->has_modrm || it->rm != NO_REGISTER)
        return;
    unsigned size = vector_operand_size(it);
    bool is_scaled = code->form == X86_EVEX && code->displacement_size == 1;
    it->address.displacement *= is_scaled ? size : 1;
    use_rm(it, stores ? WRITES : READS, size);
    bool gathers = map == 2 && ((opcode & 0xfc) == 0x90 || (opcode & 0xfc) == 0xa0);
    if (gathers)
        it->step->memory.address.index = ANY_NUMBER;
    if (is_scaled && !size)
        it->step->memory.kind = OPERAND_OPAQUE;
}

static void decode_second_map(struct decoding *it)
{
    struct data_step *step = it->step;
    uint8_t opcode = it->code.opcode;
    switch (opcode) {
    case 0x00 ... 0x09:
    case 0x20 ... 0x27:
    case 0x30 ... 0x37:
    case 0xa0 ... 0xa2:
    case 0xa8 ... 0xaa:
        step->clobbered =
            1 << AX | 1 << CX | 1 << DX * (opcode != 0x05) | 1 << R11 | (opcode == 0xa2) << BX;
        return it->code.has_modrm ? use_rm(it, CHANGES, 0) : (void)0;
    case 0x19 ... 0x1f:
        step->is_padding = opcode == 0x1f;
        return;
    case 0x40 ... 0x4f:
        if (it->rm == NO_REGISTER || it->size < 8)
            return read_into_reg(it, it->size);
        step->chooses = true;
        return set(it, it->reg, sum_of(it->reg, it->rm, 1, 0));
    case 0x90 ... 0x9f:
        return use_rm(it, WRITES, 1);
    case 0xa3 ... 0xa5:
    case 0xab ... 0xad:
    case 0xb3:
    case 0xba ... 0xbb:
        return use_rm(it, opcode == 0xa3 || (opcode == 0xba && it->code.reg == 4) ? READS : CHANGES,
                      it->size);
    case 0xaf:
        use_rm(it, READS, it->size);
        set(it, it->reg, sum_of(NO_REGISTER, it->reg, 1, 0));
        step->sum.factor = MIN(it->rm, ANY_NUMBER);
        return;
    case 0xb0 ... 0xb1: /* cmpxchg */
    case 0xc0 ... 0xc1: /* xadd */
        use_rm(it, CHANGES, opcode & 1 ? it->size : 1);
        return clobber_sized(it, opcode < 0xc0 ? AX : it->reg, opcode & 1 ? it->size : 1);
    case 0xb6 ... 0xb7:
    case 0xbe ... 0xbf:
        return read_into_reg(it, 1 + (opcode & 1));
    case 0xb8:
    case 0xbc ... 0xbd:
        return read_into_reg(it, it->size);
    case 0xc3:
        return use_rm(it, WRITES, it->size);
    case 0xae:
    case 0xc7:
        step->clobbered = opcode == 0xc7 ? 1 << AX | 1 << DX : 0;
        return use_rm(it, opcode == 0xc7 || it->code.repeat ? CHANGES : READS, 0);
    case 0xc8 ... 0xcf:
        return step_clobbers(step, numbered(opcode & 7, it->extensions & REX_B));
    default:
        decode_vector(it);
    }
}

void x86_data_step(const uint8_t *bytes, unsigned length, uint64_t address, struct data_step *step)
{
    struct decoding it = {.step = step};
    const struct x86_encoding *code = &it.code;
    if (!x86_scan(bytes, length, true, &it.code) || code->form == X86_REX2 || code->map > 3 ||
        (code->form != X86_LEGACY && (code->rex & ~X86_REX_W || !code->map ||
                                      (code->bytes[code->prefix_count] & 0xf0) == 0x40))) {
        step->clobbered = ~(1U << SP);
        return;
    }
    read_prefixes(&it);
    read_operands(&it, address + length);
    if (code->form != X86_LEGACY || code->map > 1)
        decode_vector(&it);
    else if (code->map)
        decode_second_map(&it);
    else
        decode_first_map(&it);
}
