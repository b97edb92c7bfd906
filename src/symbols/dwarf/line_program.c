#include "symbols/dwarf/line_program.h"

#include "symbols/cfi/leb128.h"

#include <dwarf.h>

struct machine {
    struct cursor code;
    uint8_t instruction_unit, line_range, first_special;
    int8_t line_base;
    const uint8_t *operand_counts;

    uint64_t address;
    struct line_row row;
    /* The sequence's last row lasts until the next one is made. */
    enum { NOT_BEGUN, LIVE, DROPPED } sequence;
    uint64_t first_code;
    struct live_lines *lines;
    range_list ranges;
};

static bool read_header(struct machine *machine, struct cursor in)
{
    uint64_t length = cursor_u32(&in);
    bool is_wide = length == UINT32_MAX;
    if (is_wide)
        length = cursor_u64(&in);
    in.end = in.at + MIN(length, cursor_left(&in));
    unsigned version = cursor_u16(&in);
    cursor_bytes(&in, version >= 5 ? 2 : 0); /* the sizes of an address and a segment */
    uint64_t header_length = is_wide ? cursor_u64(&in) : cursor_u32(&in);
    machine->code = in;
    cursor_bytes(&machine->code, header_length);
    machine->instruction_unit = cursor_u8(&in);
    cursor_bytes(&in, version >= 4 ? 2 : 1); /* operations in an instruction; is_stmt */
    machine->line_base = (int8_t)cursor_u8(&in);
    machine->line_range = cursor_u8(&in);
    machine->first_special = cursor_u8(&in);
    machine->operand_counts = cursor_bytes(&in, machine->first_special - 1U);
    return !in.failed && machine->line_range;
}

static void end_row(struct machine *machine)
{
    if (machine->sequence == LIVE)
        vec_last(&machine->ranges)->end = machine->address;
}

static void make_row(struct machine *machine)
{
    end_row(machine);
    if (machine->sequence == NOT_BEGUN)
        machine->sequence = machine->address < machine->first_code ? DROPPED : LIVE;
    if (machine->sequence == DROPPED)
        return;
    vec_push(&machine->ranges,
             (struct range){machine->address, machine->address, machine->lines->rows.count});
    vec_push(&machine->lines->rows, machine->row);
}

static void begin_sequence(struct machine *machine)
{
    machine->sequence = NOT_BEGUN;
    machine->address = 0;
    machine->row = (struct line_row){.file = 1, .line = 1};
}

static void run_extended(struct machine *machine)
{
    uint64_t length = cursor_uleb(&machine->code);
    struct cursor operands = machine->code;
    cursor_bytes(&machine->code, length);
    uint8_t opcode = length ? cursor_u8(&operands) : 0;
    if (opcode == DW_LNE_set_address) {
        machine->address = length > 8 ? cursor_u64(&operands) : cursor_u32(&operands);
    } else if (opcode == DW_LNE_end_sequence) {
        end_row(machine);
        begin_sequence(machine);
    }
}

static void advance(struct machine *machine, uint64_t instructions)
{
    machine->address += instructions * machine->instruction_unit;
}

static void run_opcode(struct machine *machine, uint8_t opcode)
{
    struct cursor *code = &machine->code;
    if (opcode >= machine->first_special) {
        unsigned special = opcode - machine->first_special;
        advance(machine, special / machine->line_range);
        machine->row.line += machine->line_base + special % machine->line_range;
        make_row(machine);
    } else if (!opcode) {
        run_extended(machine);
    } else if (opcode == DW_LNS_copy) {
        make_row(machine);
    } else if (opcode == DW_LNS_advance_pc) {
        advance(machine, cursor_uleb(code));
    } else if (opcode == DW_LNS_advance_line) {
        machine->row.line += (uint32_t)cursor_sleb(code);
    } else if (opcode == DW_LNS_set_file) {
        machine->row.file = cursor_uleb(code);
    } else if (opcode == DW_LNS_const_add_pc) {
        advance(machine, (UINT8_MAX - machine->first_special) / machine->line_range);
    } else if (opcode == DW_LNS_fixed_advance_pc) {
        machine->address += cursor_u16(code);
    } else {
        for (unsigned left = machine->operand_counts[opcode - 1]; left; left--)
            cursor_uleb(code);
    }
}

void live_lines_init(struct live_lines *lines, struct cursor table, uint64_t first_code)
{
    *lines = (struct live_lines){0};
    struct machine machine = {.first_code = first_code, .lines = lines};
    begin_sequence(&machine);
    if (read_header(&machine, table))
        while (cursor_left(&machine.code))
            run_opcode(&machine, cursor_u8(&machine.code));
    range_map_init(&lines->map, &machine.ranges);
}

void live_lines_deinit(struct live_lines *lines)
{
    vec_deinit(&lines->rows);
    range_map_deinit(&lines->map);
}
