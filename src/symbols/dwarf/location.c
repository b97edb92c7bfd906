#include "symbols/dwarf/location.h"

#include <dwarf.h>

struct expression locations_at(const struct locations *locations, uint64_t address)
{
    for (size_t i = 0; i < locations->count; i++)
        if (address >= locations->ranges[i].start && address < locations->ranges[i].end)
            return locations->ranges[i].expression;
    return (struct expression){0};
}

static struct operation with_bytes(struct debug_data *data, const void *bytes, size_t size)
{
    enum { LONGEST = 4096 };
    if (!size || size > LONGEST)
        return (struct operation){0};
    return (struct operation){DW_OP_implicit_value, .size = size,
                              .bytes = arena_copy(&data->arena, bytes, size)};
}

static struct operation with_type(Dwarf_Attribute *attribute, const Dwarf_Op *op, uint8_t code,
                                  uint64_t operand)
{
    Dwarf_Die type;
    if (dwarf_getlocation_die(attribute, op, &type))
        return (struct operation){0};
    Dwarf_Word size = die_number(&type, DW_AT_byte_size);
    /* LLVM also converts to widths that are no whole bytes, which only the name tells. */
    const char *name = die_string(&type, DW_AT_name) ?: "";
    const char *bits = strncmp(name, "DW_ATE_", strlen("DW_ATE_")) ? NULL : strrchr(name, '_') + 1;
    uint64_t width = bits ? strtoul(bits, NULL, 10) : 8 * size;
    if (code == DW_OP_convert && width && width < 64 && width != 8 * size) {
        operand = width;
        size = width > 32 ? 8 : width > 16 ? 4 : width > 8 ? 2 : 1;
    } else if (!size || size > 8 || width != 8 * size) {
        return (struct operation){0};
    }
    return (struct operation){code, die_number(&type, DW_AT_encoding), size, operand};
}

static struct operation typed_constant(struct debug_data *data, Dwarf_Attribute *attribute,
                                       const Dwarf_Op *op)
{
    Dwarf_Attribute value;
    Dwarf_Block block;
    if (dwarf_getlocation_attr(attribute, op, &value) || dwarf_formblock(&value, &block) ||
        block.length > 8)
        return (struct operation){0};
    uint64_t number = 0;
    for (size_t i = 0; i < block.length; i++)
        number = number << 8 | block.data[data->big_endian ? i : block.length - 1 - i];
    return with_type(attribute, op, DW_OP_const_type, number);
}

static struct operation entry_value(Dwarf_Attribute *attribute, const Dwarf_Op *op)
{
    Dwarf_Attribute inner;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_getlocation_attr(attribute, op, &inner) || dwarf_getlocation(&inner, &ops, &count) ||
        count != 1)
        return (struct operation){0};
    if (ops->atom >= DW_OP_reg0 && ops->atom <= DW_OP_reg31)
        return (struct operation){DW_OP_entry_value, .operand = ops->atom - DW_OP_reg0};
    if (ops->atom == DW_OP_regval_type || ops->atom == DW_OP_GNU_regval_type)
        return with_type(&inner, ops, DW_OP_entry_value, ops->number);
    return (struct operation){ops->atom == DW_OP_regx ? DW_OP_entry_value : 0,
                              .operand = ops->number};
}

static struct operation branch(const Dwarf_Op *op, const Dwarf_Op *ops, size_t count)
{
    enum { BRANCH_SIZE = 3 };
    Dwarf_Word target = op->offset + BRANCH_SIZE + (Dwarf_Word)(int16_t)op->number;
    size_t index = 0;
    while (index < count && ops[index].offset < target)
        index++;
    return (struct operation){index == count || ops[index].offset == target ? op->atom : 0,
                              .operand = index};
}

static struct operation look_up(struct debug_data *data, Dwarf_Attribute *attribute,
                                const Dwarf_Op *op)
{
    Dwarf_Attribute value;
    Dwarf_Block block;
    Dwarf_Die die;
    Dwarf_Addr address;
    switch (op->atom) {
    case DW_OP_addrx:
    case DW_OP_GNU_addr_index:
        if (dwarf_getlocation_attr(attribute, op, &value) || dwarf_formaddr(&value, &address))
            return (struct operation){0};
        return (struct operation){DW_OP_addr, .operand = address};
    case DW_OP_implicit_value:
        if (dwarf_getlocation_implicit_value(attribute, op, &block))
            return (struct operation){0};
        return with_bytes(data, block.data, block.length);
    case DW_OP_entry_value:
    case DW_OP_GNU_entry_value:
        return entry_value(attribute, op);
    case DW_OP_GNU_parameter_ref:
        if (dwarf_getlocation_die(attribute, op, &die))
            return (struct operation){0};
        return (struct operation){op->atom, .operand = (uintptr_t)die.addr};
    case DW_OP_convert:
    case DW_OP_GNU_convert:
        return op->number ? with_type(attribute, op, DW_OP_convert, 0)
                          : (struct operation){DW_OP_convert};
    case DW_OP_regval_type:
    case DW_OP_GNU_regval_type:
        return with_type(attribute, op, DW_OP_regval_type, op->number);
    case DW_OP_deref_type:
    case DW_OP_GNU_deref_type:
        return with_type(attribute, op, DW_OP_deref_type, op->number);
    case DW_OP_const_type:
    case DW_OP_GNU_const_type:
        return typed_constant(data, attribute, op);
    default:
        return (struct operation){op->atom, .operand = op->number, .second = op->number2};
    }
}

static struct expression compile(struct debug_data *data, Dwarf_Attribute *attribute,
                                 const Dwarf_Op *ops, size_t count)
{
    enum { LONGEST = 1024 };
    if (!count || count > LONGEST || count > data->work_left)
        return (struct expression){0};
    data->work_left -= count;
    struct operation *operations = arena_alloc(&data->arena, count * sizeof *operations);
    for (size_t i = 0; i < count; i++) {
        const Dwarf_Op *op = &ops[i];
        struct operation *out = &operations[i];
        if (op->atom >= DW_OP_lit0 && op->atom <= DW_OP_lit31)
            *out = (struct operation){DW_OP_constu, .operand = op->atom - DW_OP_lit0};
        else if (op->atom >= DW_OP_const1u && op->atom <= DW_OP_consts)
            *out = (struct operation){DW_OP_constu, .operand = op->number};
        else if (op->atom >= DW_OP_reg0 && op->atom <= DW_OP_reg31)
            *out = (struct operation){DW_OP_regx, .operand = op->atom - DW_OP_reg0};
        else if (op->atom >= DW_OP_breg0 && op->atom <= DW_OP_breg31)
            *out = (struct operation){DW_OP_bregx, .operand = op->atom - DW_OP_breg0,
                                      .second = op->number};
        else if (op->atom == DW_OP_skip || op->atom == DW_OP_bra)
            *out = branch(op, ops, count);
        else
            *out = look_up(data, attribute, op);
    }
    return (struct expression){operations, count};
}

struct locations read_locations(struct debug_data *data, Dwarf_Attribute *attribute)
{
    VEC(struct location_range) ranges = {0};
    Dwarf_Addr base, start, end;
    Dwarf_Op *ops;
    size_t count;
    for (ptrdiff_t at = 0;
         attribute && debug_data_spend(data) &&
         (at = dwarf_getlocations(attribute, at, &base, &start, &end, &ops, &count)) > 0;)
        if (start < end)
            vec_push(&ranges, {start, end, compile(data, attribute, ops, count)});
    struct locations locations = {.count = ranges.count};
    locations.is_list = ranges.count != 1 || ranges.items->end != UINT64_MAX;
    locations.ranges = debug_data_keep_items(data, &ranges);
    return locations;
}

struct locations read_constant(struct debug_data *data, Dwarf_Attribute *attribute)
{
    struct operation operations[2] = {{DW_OP_constu}, {DW_OP_stack_value}};
    size_t count = 1;
    Dwarf_Block block;
    const char *string;
    if (!dwarf_formblock(attribute, &block))
        operations[0] = with_bytes(data, block.data, block.length);
    else if (!dwarf_formudata(attribute, &operations[0].operand))
        count = 2;
    else if ((string = dwarf_formstring(attribute)))
        operations[0] = with_bytes(data, string, strlen(string) + 1);
    else
        return (struct locations){0};
    struct location_range range = {
        0, UINT64_MAX, {arena_copy(&data->arena, operations, sizeof operations), count}};
    return (struct locations){arena_copy(&data->arena, &range, sizeof range), 1};
}
