#include "arch/x86_encoding.h"

#include "base/cursor.h"

#include <endian.h>
#include <pthread.h>

/* What follows each opcode. A capital, or m, means a ModRM byte first.
 *   b  one byte         w  two bytes          d  four bytes        e  three bytes
 *   z  two or four      v  two, four or eight o  an address        p  a far pointer
 *   T, U  as B and Z for `test`, else as m    R  registers only    x  invalid */
static const char one_byte_map[] = "mmmmbz..mmmmbz.x"
                                   "mmmmbz..mmmmbz.."
                                   "mmmmbzx.mmmmbzx."
                                   "mmmmbzx.mmmmbzx."
                                   "................"
                                   "................"
                                   "..mmxxxxzZbB...."
                                   "bbbbbbbbbbbbbbbb"
                                   "BZBBmmmmmmmmmmmm"
                                   "..........p....."
                                   "oooo....bz......"
                                   "bbbbbbbbvvvvvvvv"
                                   "BBw.mmBZe.w..b.."
                                   "mmmmbbx.mmmmmmmm"
                                   "bbbbbbbbzzpb...."
                                   "x.xx..TU......mm";

static const char two_byte_map[] = "mmmmx.....x.xm.B"
                                   "mmmmmmmmmmmmmmmm"
                                   "RRRRxxxxmmmmmmmm"
                                   "......x.xxxxxxxx"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "BBBBmmm.mmxxmmmm"
                                   "zzzzzzzzzzzzzzzz"
                                   "mmmmmmmmmmmmmmmm"
                                   "...mBmmm...mBmmm"
                                   "mmmmmmmmmmBmmmmm"
                                   "mmBmBBBm........"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm"
                                   "mmmmmmmmmmmmmmmm";

static const bool gone_in_64_bit_mode[256] = {
    [0x06] = true, [0x07] = true, [0x0e] = true, [0x16] = true, [0x17] = true, [0x1e] = true,
    [0x1f] = true, [0x27] = true, [0x2f] = true, [0x37] = true, [0x3f] = true, [0x60] = true,
    [0x61] = true, [0x82] = true, [0x9a] = true, [0xce] = true, [0xd4] = true, [0xea] = true};

static uint8_t peek(const struct cursor *cursor)
{
    return cursor_left(cursor) ? *cursor->at : 0;
}

static uint64_t read_signed(struct cursor *cursor, unsigned size)
{
    const uint8_t *bytes = cursor_bytes(cursor, size);
    return bytes && size ? sign_extend(read_number(bytes, size, false), 8 * size) : 0;
}

static void scan_prefixes(struct cursor *cursor, struct x86_encoding *encoding)
{
    for (;; cursor_u8(cursor), encoding->prefix_count++) {
        uint8_t byte = peek(cursor);
        if (byte == 0x66)
            encoding->operand_override = true;
        else if (byte == 0x67)
            encoding->address_override = true;
        else if (byte == X86_LOCK)
            encoding->locked = true;
        else if (byte == X86_REPZ || byte == X86_REPNZ)
            encoding->repeat = byte;
        else if (!x86_is_segment_prefix(byte))
            break;
        else if (!encoding->is_64 || byte >= 0x64 || encoding->segment < 0x64)
            encoding->segment = byte;
    }
    if (encoding->is_64 && (peek(cursor) & 0xf0) == 0x40)
        encoding->rex = cursor_u8(cursor);
}

static char vector_shape(const struct x86_encoding *encoding)
{
    uint8_t opcode = encoding->opcode;
    if (encoding->form == X86_XOP)
        return encoding->map == 8 ? 'B' : encoding->map == 10 ? 'D' : 'm';
    if (encoding->map == 1 && opcode == 0x77)
        return '.';
    if (encoding->map == 3 || (encoding->map == 1 && (opcode & 0xf0) != 0xa0 && opcode != 0x0f &&
                               opcode != 0xba && two_byte_map[opcode] == 'B'))
        return 'B';
    if (encoding->map == 4 && (opcode == 0x24 || opcode == 0x2c))
        return 'B';
    if (encoding->map == 4 && strchr("BZTU", one_byte_map[opcode]))
        return one_byte_map[opcode];
    return encoding->map == 7 ? 'D' : encoding->map && encoding->map < 7 ? 'm' : 'x';
}

static char scan_vector_opcode(struct cursor *cursor, uint8_t escape, struct x86_encoding *encoding)
{
    uint8_t first = cursor_u8(cursor);
    uint8_t second = escape == 0xc5 ? 0 : cursor_u8(cursor);
    encoding->form = escape == 0x62 ? X86_EVEX : escape == 0x8f ? X86_XOP : X86_VEX;
    encoding->map = escape == 0xc5 ? 1 : first & (escape == 0x62 ? 7 : 31);
    encoding->rex = second & 0x80 ? X86_REX_W : 0;
    if (escape == 0x62) {
        cursor_u8(cursor);
        encoding->operand_override |= encoding->map == 4 && (second & 3) == 1;
    }
    encoding->opcode = cursor_u8(cursor);
    return vector_shape(encoding);
}

/* Returns the opcode's letter. */
static char scan_opcode(struct cursor *cursor, struct x86_encoding *encoding)
{
    uint8_t byte = cursor_u8(cursor);
    bool may_be_vector = encoding->is_64 || peek(cursor) >= 0xc0;
    if (((byte == 0xc4 || byte == 0xc5 || byte == 0x62) && may_be_vector) ||
        (byte == 0x8f && (peek(cursor) & 31) >= 8))
        return scan_vector_opcode(cursor, byte, encoding);
    if (encoding->is_64 && byte == 0xd5) {
        uint8_t payload = cursor_u8(cursor);
        encoding->form = X86_REX2;
        encoding->rex = payload & 15;
        encoding->map = payload >> 7;
        byte = cursor_u8(cursor);
    } else if (byte == 0x0f) {
        byte = cursor_u8(cursor);
        encoding->map = byte == 0x38 ? 2 : byte == 0x3a ? 3 : 1;
        if (encoding->map > 1)
            byte = cursor_u8(cursor);
    }
    encoding->opcode = byte;
    if (encoding->map > 1)
        return encoding->map == 3 ? 'B' : 'm';
    if (encoding->map == 1) /* extrq and insertq have two immediates */
        return byte == 0x78 && (encoding->operand_override || encoding->repeat == X86_REPNZ)
                   ? 'W'
                   : two_byte_map[byte];
    if (encoding->is_64 && ((byte & 0xf0) == 0x40 || gone_in_64_bit_mode[byte]))
        return 'x';
    return one_byte_map[byte];
}

static void scan_modrm(struct cursor *cursor, bool registers_only, struct x86_encoding *encoding)
{
    uint8_t modrm = cursor_u8(cursor);
    encoding->has_modrm = true;
    encoding->mod = registers_only ? 3 : modrm >> 6;
    encoding->reg = modrm >> 3 & 7;
    encoding->rm = modrm & 7;
    if (encoding->mod == 3)
        return;
    bool is_16 = !encoding->is_64 && encoding->address_override;
    encoding->has_sib = !is_16 && encoding->rm == 4;
    if (encoding->has_sib)
        encoding->sib = cursor_u8(cursor);
    unsigned base = encoding->has_sib ? encoding->sib & 7 : encoding->rm;
    bool has_no_base = !encoding->mod && base == (is_16 ? 6 : 5);
    if (encoding->mod == 1)
        encoding->displacement_size = 1;
    else if (encoding->mod == 2 || has_no_base)
        encoding->displacement_size = is_16 ? 2 : 4;
    encoding->rip_relative = encoding->is_64 && has_no_base && !encoding->has_sib;
    encoding->displacement = read_signed(cursor, encoding->displacement_size);
}

static unsigned immediate_size(char shape, const struct x86_encoding *encoding)
{
    bool wide = encoding->rex & X86_REX_W;
    unsigned word = encoding->operand_override && !wide ? 2 : 4;
    switch (shape | 0x20) {
    case 'b':
        return 1;
    case 'w':
        return 2;
    case 'e':
        return 3;
    case 'd':
        return 4;
    case 'z':
        return word;
    case 'v':
        return wide ? 8 : word;
    case 'p':
        return word + 2;
    case 'o':
        return (encoding->is_64 ? 8 : 4) >> encoding->address_override;
    case 't':
        return encoding->reg < 2;
    case 'u':
        return encoding->reg < 2 ? word : 0;
    default:
        return 0;
    }
}

bool x86_scan(const uint8_t *bytes, size_t size, bool is_64, struct x86_encoding *encoding)
{
    struct cursor cursor = cursor_over(bytes, MIN(size, MAX_INSTRUCTION_LENGTH), false);
    *encoding = (struct x86_encoding){.is_64 = is_64};
    if (size > 2 && bytes[0] == X86_FWAIT) {
        unsigned rex = is_64 && (bytes[1] & 0xf0) == 0x40;
        encoding->waits = (bytes[1 + rex] & 0xf8) == 0xd8;
    }
    cursor_bytes(&cursor, encoding->waits);
    encoding->bytes = cursor.at;
    scan_prefixes(&cursor, encoding);
    char shape = scan_opcode(&cursor, encoding);
    if (shape == 'm' || (shape >= 'A' && shape <= 'Z'))
        scan_modrm(&cursor, shape == 'R', encoding);
    encoding->immediate_size = immediate_size(shape, encoding);
    encoding->immediate = read_signed(&cursor, encoding->immediate_size);
    encoding->length = cursor_position(&cursor);
    return shape != 'x' && !cursor.failed;
}

void x86_classify(const struct x86_encoding *encoding, struct instruction *instruction)
{
    uint64_t distance = encoding->length + encoding->immediate;
    if (x86_in_map(encoding, 0, 0x70, 0x7f) || x86_in_map(encoding, 1, 0x80, 0x8f) ||
        x86_in_map(encoding, 0, 0xe0, 0xe3) ||
        (x86_is(encoding, 0, 0xc7) && encoding->reg == 7)) /* the last is xbegin */
        set_branch(instruction, FLOW_JUMP, true, distance);
    else if (x86_is(encoding, 0, 0xe9) || x86_is(encoding, 0, 0xeb))
        set_branch(instruction, FLOW_JUMP, false, distance);
    else if (x86_is(encoding, 0, 0xe8))
        set_branch(instruction, FLOW_CALL, false, distance);
    else if (x86_is(encoding, 0, 0xff) && encoding->reg >= 2 && encoding->reg <= 5)
        instruction->flow = encoding->reg < 4 ? FLOW_CALL : FLOW_JUMP;
    else if (x86_is(encoding, 0, 0x9a) || x86_is(encoding, 0, 0xea))
        instruction->flow = encoding->opcode == 0x9a ? FLOW_CALL : FLOW_JUMP;
    else if (x86_in_map(encoding, 0, 0xc2, 0xc3) || x86_in_map(encoding, 0, 0xca, 0xcb) ||
             x86_is(encoding, 0, 0xcf) || x86_is(encoding, 1, 0x07) || x86_is(encoding, 1, 0x35))
        instruction->flow = FLOW_RETURN;

    if (encoding->rip_relative)
        set_target(instruction, TARGET_IMPLIED,
                   instruction->address + encoding->length + encoding->displacement);
    if (!encoding->is_64 || (encoding->rip_relative && encoding->address_override))
        instruction->target &= UINT32_MAX;
}

bool x86_may_begin_call(uint8_t byte)
{
    bool may_be_prefix = one_byte_map[byte] == 'x' || (byte & 0xf0) == 0x40 || byte == 0xd5;
    return may_be_prefix || byte == 0xe8 || byte == 0xff || byte == 0x9a;
}

/* The instructions that have no prefix but REX, and whose opcode and ModRM give their length. */
static struct plain_opcode {
    uint8_t immediate_size, more_if_wide;
    bool is_plain : 1, has_modrm : 1, is_jump : 1, is_call : 1;
} plain_opcodes[2][256];
static uint8_t modrm_sizes[256]; /* with the SIB and displacement, if the SIB has a base */

static struct plain_opcode judge_opcode(unsigned map, uint8_t opcode)
{
    const uint8_t bytes[MAX_INSTRUCTION_LENGTH] = {0x0f, opcode, 0xc0};
    struct x86_encoding encoding;
    struct instruction instruction = {0};
    char shape = (map ? two_byte_map : one_byte_map)[opcode];
    if (!strchr(".bzvmBZ", shape) || (!map && memchr("\x00\x8f\x9b\xc7\xff", opcode, 5)) ||
        !x86_scan(bytes + !map, sizeof bytes - 1, true, &encoding) || encoding.rex ||
        encoding.form != X86_LEGACY)
        return (struct plain_opcode){0};
    x86_classify(&encoding, &instruction);
    return (struct plain_opcode){
        encoding.immediate_size, shape == 'v' ? 4 : 0,          true,
        encoding.has_modrm,      instruction.flow == FLOW_JUMP, instruction.flow == FLOW_CALL};
}

static void list_plain_opcodes(void)
{
    for (unsigned byte = 0; byte < 256; byte++) {
        struct x86_encoding move;
        x86_scan((const uint8_t[MAX_INSTRUCTION_LENGTH]){0x89, byte}, MAX_INSTRUCTION_LENGTH, true,
                 &move);
        modrm_sizes[byte] = move.length - 1;
        plain_opcodes[0][byte] = judge_opcode(0, byte);
        plain_opcodes[1][byte] = judge_opcode(1, byte);
    }
}

/* Which kind of instruction comes next cannot be predicted, so nothing here branches on it. */
size_t x86_skip_inner(const struct code *code, size_t position, bool and_calls)
{
    static pthread_once_t listed = PTHREAD_ONCE_INIT;
    pthread_once(&listed, list_plain_opcodes);
    while (position + MAX_INSTRUCTION_LENGTH <= code->size) {
        uint64_t bytes;
        memcpy(&bytes, code->bytes + position, sizeof bytes);
        bytes = le64toh(bytes);
        unsigned has_rex = (bytes & 0xf0) == 0x40;
        unsigned is_wide = (bytes & 0xf8) == (0x40 | X86_REX_W);
        bytes >>= 8 * has_rex;
        unsigned map = (uint8_t)bytes == 0x0f;
        bytes >>= 8 * map;
        struct plain_opcode opcode = plain_opcodes[map][(uint8_t)bytes];
        bytes >>= 8;
        unsigned lacks_base = (bytes & 0x07c7) == 0x0504;
        size_t next =
            position + has_rex + map + 1 + opcode.immediate_size +
            (opcode.more_if_wide & -is_wide) +
            ((modrm_sizes[(uint8_t)bytes] + 4 * lacks_base) & -(unsigned)opcode.has_modrm);
        int64_t distance = opcode.immediate_size == 1 ? (int8_t)bytes : (int32_t)bytes;
        bool leaves = (opcode.is_jump & (next + (uint64_t)distance >= code->size)) |
                      (opcode.is_call & !and_calls);
        if (!opcode.is_plain || leaves)
            break;
        position = next;
    }
    return position;
}
