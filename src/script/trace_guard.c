/* Judging what a format would do with one sample. */
#include "script/trace_guard.h"

#include "config.h"

#ifdef HAVE_LIBTRACEEVENT
#include <ctype.h>
#include <event-parse.h>

enum { MAX_LENGTH = UINT16_MAX, MAX_WIDTH = 1024, MAX_ARGUMENTS = 128 };

static bool is_operator(const struct tep_print_arg *arg, const char *name)
{
    return arg && arg->type == TEP_PRINT_OP && arg->op.op && !strcmp(arg->op.op, name);
}

static const struct tep_print_arg *without_casts(const struct tep_print_arg *arg)
{
    while (arg && arg->type == TEP_PRINT_TYPE)
        arg = arg->typecast.item;
    return arg;
}

/* The most that an expression can be for this sample, or UINT64_MAX if we cannot tell. */
static uint64_t upper_bound(const struct tep_event *format, const struct tep_print_arg *arg,
                            const uint8_t *raw)
{
    arg = without_casts(arg);
    if (is_operator(arg, "/") || is_operator(arg, ">>"))
        return upper_bound(format, arg->op.left, raw);
    if (is_operator(arg, "?"))
        return upper_bound(format, arg->op.right, raw);
    if (is_operator(arg, ":")) {
        uint64_t left = upper_bound(format, arg->op.left, raw);
        uint64_t right = upper_bound(format, arg->op.right, raw);
        return MAX(left, right);
    }
    if (arg && arg->type == TEP_PRINT_ATOM)
        return strtoull(arg->atom.atom, NULL, 0);
    if (arg && arg->type == TEP_PRINT_DYNAMIC_ARRAY_LEN)
        return MAX_LENGTH;
    unsigned long long value = UINT64_MAX;
    if (arg && arg->type == TEP_PRINT_FIELD)
        tep_read_number_field(tep_find_any_field((struct tep_event *)format, arg->field.name), raw,
                              &value);
    return value;
}

static bool is_field(const struct tep_event *format, const struct tep_print_arg *arg)
{
    return arg && arg->type == TEP_PRINT_FIELD && arg->field.name &&
           tep_find_any_field((struct tep_event *)format, arg->field.name);
}

static bool is_array(const struct tep_event *format, const struct tep_print_arg *arg)
{
    return is_field(format, arg) || (arg && arg->type == TEP_PRINT_DYNAMIC_ARRAY);
}

static bool is_nonzero_constant(const struct tep_print_arg *arg)
{
    return arg && arg->type == TEP_PRINT_ATOM && strtoull(arg->atom.atom, NULL, 0);
}

static bool can_evaluate(const struct tep_event *format, const struct tep_print_arg *arg,
                         const uint8_t *raw, int depth);

static bool can_operate(const struct tep_event *format, const struct tep_print_arg *arg,
                        const uint8_t *raw, int depth)
{
    const struct tep_print_arg *left = arg->op.left, *right = arg->op.right;
    if (!arg->op.op || !can_evaluate(format, left, raw, depth) ||
        !can_evaluate(format, right, raw, depth))
        return false;
    if (arg->op.op[0] == '/' || arg->op.op[0] == '%')
        return is_nonzero_constant(right);
    if (arg->op.op[0] == '[')
        return upper_bound(format, right, raw) <= MAX_WIDTH;
    return arg->op.op[0] != '?' || is_operator(right, ":");
}

static bool can_evaluate(const struct tep_event *format, const struct tep_print_arg *arg,
                         const uint8_t *raw, int depth)
{
    if (!arg || ++depth > MAX_EXPRESSION_DEPTH)
        return false;
    switch (arg->type) {
    case TEP_PRINT_OP:
        return can_operate(format, arg, raw, depth);
    case TEP_PRINT_ATOM:
        return arg->atom.atom;
    case TEP_PRINT_FIELD:
        return is_field(format, arg);
    case TEP_PRINT_TYPE:
        return can_evaluate(format, arg->typecast.item, raw, depth);
    case TEP_PRINT_FLAGS:
        return can_evaluate(format, arg->flags.field, raw, depth);
    case TEP_PRINT_SYMBOL:
        return can_evaluate(format, arg->symbol.field, raw, depth);
    case TEP_PRINT_HEX:
    case TEP_PRINT_HEX_STR:
        return is_array(format, arg->hex.field) &&
               can_evaluate(format, arg->hex.size, raw, depth) &&
               upper_bound(format, arg->hex.size, raw) <= MAX_LENGTH;
    case TEP_PRINT_INT_ARRAY:
        return is_array(format, arg->int_array.field) &&
               can_evaluate(format, arg->int_array.count, raw, depth) &&
               can_evaluate(format, arg->int_array.el_size, raw, depth) &&
               upper_bound(format, arg->int_array.count, raw) <= MAX_LENGTH / 2;
    case TEP_PRINT_DYNAMIC_ARRAY:
    case TEP_PRINT_DYNAMIC_ARRAY_LEN:
        return arg->dynarray.field;
    default:
        return true;
    }
}

/* A width pads without limit, and after `%*p` it is the length of an array. */
static bool widths_are_modest(const struct tep_event *format, const uint8_t *raw)
{
    const struct tep_print_arg *arg = format->print_fmt.args;
    for (const char *at = format->print_fmt.format; (at = strchr(at, '%')); at += !!*at) {
        if (*++at == '%')
            continue;
        for (; *at && strchr("#-+ .*hlLzZjt0123456789", *at); at++) {
            bool cuts_string = at[-1] == '.' && at[1] == 's';
            if (isdigit((unsigned char)*at) && strtoull(at, NULL, 10) > MAX_WIDTH)
                return false;
            if (*at == '*' && (!arg || (!cuts_string && upper_bound(format, arg, raw) > MAX_WIDTH)))
                return false;
            if (*at == '*')
                arg = arg->next;
        }
        /* After a conversion that it lacks, the library pairs widths and arguments otherwise. */
        if (*at && !strchr("diuxXocsp", *at))
            return !strchr(at, '*');
        arg = arg ? arg->next : NULL;
    }
    return true;
}

/* A field without a size is taken to run from its offset to the end of the record. */
static bool fields_are_near(const struct tep_format_field *field, unsigned record_size)
{
    for (; field; field = field->next)
        if ((unsigned)field->offset > record_size || (unsigned)field->size > MAX_LENGTH ||
            (field->flags & TEP_FIELD_IS_ARRAY && field->arraylen > MAX_LENGTH))
            return false;
    return true;
}

static bool can_print(const struct tep_event *format, struct tep_record *record)
{
    const uint8_t *raw = record->data;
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
        if (++count > MAX_ARGUMENTS || !can_evaluate(format, arg, raw, 0))
            return false;
    return format->print_fmt.format && widths_are_modest(format, raw);
}

bool format_print(const struct tep_event *format, struct tep_record *record, struct text *out)
{
    if (!can_print(format, record))
        return false;
    struct trace_seq sequence;
    trace_seq_init(&sequence);
    tep_print_event(format->tep, &sequence, record, "%s", TEP_PRINT_INFO);
    text_append_bytes(out, sequence.buffer, sequence.len);
    trace_seq_destroy(&sequence);
    return true;
}
#endif
