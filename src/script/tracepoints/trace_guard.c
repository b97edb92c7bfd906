/* Judging what a format would do with one sample. */
#include "script/tracepoints/trace_guard.h"

#include "config.h"
#include "script/tracepoints/trace_number.h"

#ifdef HAVE_LIBTRACEEVENT
#include <ctype.h>
#include <event-parse.h>

enum { MAX_WIDTH = 1024, MAX_ARGUMENTS = 128 };
/* Older headers lack the name. */
enum { PRINT_CPUMASK = TEP_PRINT_HEX_STR + 1 };

static const char modifiers[] = "#-+.*hlLzZ0123456789";

/* A format, and the sample that it is to print. */
struct printing {
    const struct tep_event *format;
    const struct tep_record *record;
};

static uint64_t number_of(const struct printing *printing, const struct tep_print_arg *arg)
{
    return trace_number(printing->format, arg, printing->record);
}

static const struct tep_format_field *field_named(const struct printing *printing, const char *name)
{
    return name ? tep_find_any_field((struct tep_event *)printing->format, name) : NULL;
}

/* Whether the field can hold the offset and length of a dynamic array. */
static bool is_locator(const struct tep_format_field *field)
{
    return field && field->size == sizeof(uint32_t);
}

/* For an empty mask, the library asks for 4 GiB. */
static bool has_cpus(const struct printing *printing, const struct tep_format_field *mask)
{
    struct tep_print_arg length = {.type = TEP_PRINT_DYNAMIC_ARRAY_LEN,
                                   .dynarray.field = (struct tep_format_field *)mask};
    uint64_t size = is_locator(mask) ? number_of(printing, &length) : 0;
    return size && size != UNKNOWN_NUMBER;
}

static bool can_evaluate(const struct printing *printing, const struct tep_print_arg *arg,
                         int depth);

static bool can_operate(const struct printing *printing, const struct tep_print_arg_op *op,
                        int depth)
{
    const struct tep_print_arg *right = op->right;
    if (!op->op || !can_evaluate(printing, op->left, depth) ||
        !can_evaluate(printing, right, depth))
        return false;
    if (op->op[0] == '/' || op->op[0] == '%')
        return right->type == TEP_PRINT_ATOM && strtoull(right->atom.atom, NULL, 0);
    if (op->op[0] == '[')
        return number_of(printing, right) <= MAX_WIDTH;
    return op->op[0] != '?' || (right->type == TEP_PRINT_OP && !strcmp(right->op.op, ":"));
}

static bool can_list(const struct printing *printing, const struct tep_print_arg *array,
                     const struct tep_print_arg *count, int depth)
{
    return can_evaluate(printing, array, depth) && can_evaluate(printing, count, depth) &&
           (array->type == TEP_PRINT_FIELD || array->type == TEP_PRINT_DYNAMIC_ARRAY) &&
           number_of(printing, count) <= (uint64_t)printing->record->size;
}

static bool can_evaluate(const struct printing *printing, const struct tep_print_arg *arg,
                         int depth)
{
    if (!arg || ++depth > MAX_EXPRESSION_DEPTH)
        return false;
    switch ((int)arg->type) {
    case TEP_PRINT_NULL:
        return true;
    case TEP_PRINT_OP:
        return can_operate(printing, &arg->op, depth);
    case TEP_PRINT_ATOM:
        return arg->atom.atom;
    case TEP_PRINT_FIELD:
        return field_named(printing, arg->field.name);
    case TEP_PRINT_TYPE:
        return arg->typecast.type && can_evaluate(printing, arg->typecast.item, depth);
    case TEP_PRINT_FLAGS:
        return can_evaluate(printing, arg->flags.field, depth);
    case TEP_PRINT_SYMBOL:
        return can_evaluate(printing, arg->symbol.field, depth);
    case TEP_PRINT_HEX:
    case TEP_PRINT_HEX_STR:
        return can_list(printing, arg->hex.field, arg->hex.size, depth);
    case TEP_PRINT_INT_ARRAY:
        return can_list(printing, arg->int_array.field, arg->int_array.count, depth) &&
               can_evaluate(printing, arg->int_array.el_size, depth);
    case TEP_PRINT_DYNAMIC_ARRAY:
    case TEP_PRINT_DYNAMIC_ARRAY_LEN:
        return is_locator(arg->dynarray.field);
    case TEP_PRINT_STRING:
        return is_locator(field_named(printing, arg->string.string));
    case TEP_PRINT_BITMASK:
        return is_locator(field_named(printing, arg->bitmask.bitmask));
    case PRINT_CPUMASK:
        return has_cpus(printing, field_named(printing, arg->bitmask.bitmask));
    default:
        return false;
    }
}

/* Conversions go to printf as they are, where a width pads without limit and `%ls` reads wide
 * characters. Every % is judged, whether or not the library would take it for one. */
static bool conversions_are_modest(const char *at)
{
    while ((at = strchr(at, '%'))) {
        size_t length = strspn(++at, modifiers);
        for (size_t i = 0; i < length; i++)
            if (isdigit((unsigned char)at[i]) ? strtoull(at + i, NULL, 10) > MAX_WIDTH
                                              : isalpha((unsigned char)at[i]) && at[length] == 's')
                return false;
        at += length;
    }
    return true;
}

/* A * takes a width from the arguments, or after `%*p` the length of an array. The library leaves a
 * negative one out of its call of printf, which then takes something else for a string. */
static bool stars_are_modest(const struct printing *printing)
{
    const struct tep_print_arg *arg = printing->format->print_fmt.args;
    const char *at = printing->format->print_fmt.format, *last_star = strrchr(at, '*');
    while (last_star && (at = strpbrk(at, "%\\")) && at < last_star) {
        if (at[0] == '\\' || at[1] == '%') {
            at += 2;
            continue;
        }
        const char *end = at + 1 + strspn(at + 1, modifiers);
        /* After a conversion that the library may lack, nobody knows which argument is whose. */
        if (!*end || !strchr("diuxXosp", *end) || memchr(at, '+', end - at))
            return false;
        for (; arg && at < end; at++) {
            if (*at != '*')
                continue;
            bool is_only_a_limit = at[-1] == '.' && *end == 's';
            if (number_of(printing, arg) > (is_only_a_limit ? INT32_MAX : MAX_WIDTH))
                return false;
            arg = arg->next;
        }
        if (!arg)
            return false;
        arg = arg->next;
    }
    return true;
}

/* A field without a size is taken to run from its offset to the end of the record. */
static bool fields_are_near(const struct tep_format_field *field, unsigned record_size)
{
    for (; field; field = field->next)
        if ((unsigned)field->offset > record_size ||
            (unsigned)field->size > record_size + MAX_WIDTH ||
            (field->flags & TEP_FIELD_IS_DYNAMIC && !is_locator(field)))
            return false;
    return true;
}

static bool can_print(const struct tep_event *format, struct tep_record *record)
{
    const struct printing printing = {format, record};
    /* The library picks a format by the record's own type. */
    if (tep_find_event_by_record(format->tep, record) != format)
        return false;
    if (!fields_are_near(format->format.common_fields, record->size) ||
        !fields_are_near(format->format.fields, record->size))
        return false;
    /* Such a sample brings a format of its own. */
    if (format->flags & TEP_EVENT_FL_ISBPRINT)
        return false;
    if (format->flags & TEP_EVENT_FL_FAILED)
        return true;
    int count = 0;
    for (const struct tep_print_arg *arg = format->print_fmt.args; arg; arg = arg->next)
        if (++count > MAX_ARGUMENTS || !can_evaluate(&printing, arg, 0))
            return false;
    return format->print_fmt.format && conversions_are_modest(format->print_fmt.format) &&
           stars_are_modest(&printing);
}

bool format_print(const struct tep_event *format, struct tep_record *record, struct text *out)
{
    if (!can_print(format, record))
        return false;
    struct trace_seq sequence;
    trace_seq_init(&sequence);
    tep_print_event(format->tep, &sequence, record, "%s", TEP_PRINT_INFO);
    bool is_modest = sequence.len <= trace_text_limit(record->size);
    if (is_modest)
        text_append_bytes(out, sequence.buffer, sequence.len);
    trace_seq_destroy(&sequence);
    return is_modest;
}
#endif
