#include "script/tracepoints/trace_number.h"

#include "base/memory.h"
#include "config.h"

#ifdef HAVE_LIBTRACEEVENT
#include <event-parse.h>
#include <stdlib.h>
#include <string.h>

static uint64_t operate(const char *name, uint64_t left, uint64_t right)
{
    if (left == UNKNOWN_NUMBER || right == UNKNOWN_NUMBER)
        return UNKNOWN_NUMBER;
    const struct {
        char name[3];
        uint64_t result;
    } results[] = {
        {"+", left + right},
        {"-", left - right},
        {"*", left * right},
        {"/", right ? left / right : UNKNOWN_NUMBER},
        {"%", right ? left % right : UNKNOWN_NUMBER},
        {"<<", right < 32 ? left << right : UNKNOWN_NUMBER},
        {">>", right < 32 ? left >> right : UNKNOWN_NUMBER},
        {"&", left & right},
        {"|", left | right},
        {"&&", left && right},
        {"||", left || right},
        {"!", !right},
        {"<", left < right},
        {"<=", left <= right},
        {">", left > right},
        {">=", left >= right},
        {"==", left == right},
        {"!=", left != right},
    };
    for (size_t i = 0; i < ARRAY_SIZE(results); i++)
        if (!strcmp(results[i].name, name))
            return results[i].result;
    return UNKNOWN_NUMBER;
}

static uint64_t number_of_operation(const struct tep_event *format,
                                    const struct tep_print_arg_op *op,
                                    const struct tep_record *record)
{
    uint64_t left = trace_number(format, op->left, record);
    if (strcmp(op->op, "?") != 0)
        return operate(op->op, left, trace_number(format, op->right, record));
    if (left == UNKNOWN_NUMBER)
        return UNKNOWN_NUMBER;
    return trace_number(format, left ? op->right->op.left : op->right->op.right, record);
}

/* The field's bits, without regard to a sign. */
static uint64_t read_field(const struct tep_format_field *field, const struct tep_record *record)
{
    unsigned long long value = UNKNOWN_NUMBER;
    if (field->offset + field->size <= record->size)
        tep_read_number_field((struct tep_format_field *)field, record->data, &value);
    return value;
}

static uint64_t number_of_field(const struct tep_format_field *field,
                                const struct tep_record *record)
{
    uint64_t value = read_field(field, record);
    bool is_unsure = value == UNKNOWN_NUMBER ||
                     (field->flags & TEP_FIELD_IS_SIGNED && value >> (8 * field->size - 1));
    return is_unsure ? UNKNOWN_NUMBER : value;
}

/* The field holds the length above the offset. */
static uint64_t dynamic_length(const struct tep_format_field *field,
                               const struct tep_record *record)
{
    uint64_t place = read_field(field, record), length = place >> 16;
    return length + (place & 0xffff) <= (uint64_t)record->size ? length : UNKNOWN_NUMBER;
}

static uint64_t cast(const char *type, uint64_t value)
{
    bool is_narrow = strpbrk(type, "18") || strstr(type, "char") || strstr(type, "short");
    return is_narrow && value > INT8_MAX ? UNKNOWN_NUMBER : value;
}

uint64_t trace_number(const struct tep_event *format, const struct tep_print_arg *arg,
                      const struct tep_record *record)
{
    uint64_t value = UNKNOWN_NUMBER;
    if (arg->type == TEP_PRINT_NULL) /* left of a sign */
        value = 0;
    else if (arg->type == TEP_PRINT_ATOM)
        value = strtoull(arg->atom.atom, NULL, 0);
    else if (arg->type == TEP_PRINT_FIELD)
        value = number_of_field(tep_find_any_field((struct tep_event *)format, arg->field.name),
                                record);
    else if (arg->type == TEP_PRINT_DYNAMIC_ARRAY_LEN)
        value = dynamic_length(arg->dynarray.field, record);
    else if (arg->type == TEP_PRINT_TYPE)
        value = cast(arg->typecast.type, trace_number(format, arg->typecast.item, record));
    else if (arg->type == TEP_PRINT_OP)
        value = number_of_operation(format, &arg->op, record);
    return value <= INT32_MAX ? value : UNKNOWN_NUMBER;
}
#endif
