#include "symbols/unwind/code_functions.h"

#include "symbols/unwind/unwind.h"

#include <elf.h>

struct code_function code_function_at(struct object *object, uint64_t offset)
{
    const struct symbol *symbol = object_symbol_at(object, offset);
    struct code_function function = {object};
    if (symbol && !symbol->is_data)
        return (struct code_function){object, symbol->start, symbol->start + symbol->size, symbol};
    if (!unwind_function_bounds(object, offset, &function.start, &function.end))
        return (struct code_function){0};
    return function;
}

bool is_cold_part(const struct code_function *function)
{
    return function->symbol && strstr(function->symbol->raw_name, ".cold");
}

struct machine_code read_machine_code(struct object *object, const struct symbol *symbol,
                                      uint64_t offset, uint8_t *buffer, size_t size)
{
    struct object_format format = object_format(object);
    const struct arch *arch =
        arch_by_elf(format.machine, format.is_64_bit ? ELFCLASS64 : ELFCLASS32);
    if (!arch || (arch == &arch_arm && !symbol))
        return (struct machine_code){0};
    return (struct machine_code){arch,
                                 format.is_big_endian,
                                 {buffer, object_read_code(object, offset, buffer, size),
                                  object_offset_to_address(object, offset),
                                  symbol && symbol->is_thumb ? CODE_THUMB : CODE_DEFAULT}};
}

/* These make an indirect call in a way that the processor cannot predict. */
static bool is_retpoline(const struct symbol *symbol)
{
    return symbol && symbol->raw_name[0] == '_' && symbol->raw_name[1] == '_' &&
           (strstr(symbol->raw_name, "_indirect_thunk") || strstr(symbol->raw_name, "_retpoline") ||
            strstr(symbol->raw_name, "_indirect_jump"));
}

struct call_site call_site_before(struct object *object, uint64_t offset)
{
    static const uint8_t blank[CALL_CONTEXT_SIZE];
    uint8_t bytes[CALL_CONTEXT_SIZE];
    if (offset < sizeof bytes)
        return (struct call_site){CALL_UNREADABLE};
    const struct symbol *symbol = object_symbol_at(object, offset - 1);
    struct machine_code code =
        read_machine_code(object, symbol, offset - sizeof bytes, bytes, sizeof bytes);
    struct call_readings readings;
    if (code.code.size < sizeof bytes)
        return (struct call_site){CALL_UNREADABLE};
    if (!code_ends_with_call(&code, &readings)) {
        size_t inside = symbol ? MIN(offset - symbol->start, sizeof bytes) : sizeof bytes;
        /* mold pads with zeros, so blank bytes before a function are no sign of missing code. */
        bool is_blank = !memcmp(bytes + sizeof bytes - inside, blank, inside) &&
                        (symbol || code_function_at(object, offset).start != offset);
        return (struct call_site){is_blank && !(symbol && symbol->is_data) ? CALL_UNREADABLE
                                                                           : CALL_ABSENT};
    }
    if (readings.has_address) {
        uint64_t target = object_address_to_offset(object, readings.address);
        struct code_function called = code_function_at(object, target);
        bool has_rival = readings.has_slot || readings.has_unknown;
        if (called.object && (called.start == target || !has_rival) && !is_retpoline(called.symbol))
            return (struct call_site){CALL_DIRECT, called.start};
    }
    return (struct call_site){readings.has_slot ? CALL_BY_SLOT : CALL_INDIRECT,
                              readings.has_slot ? readings.slot : offset};
}
