/* From the values of options.h back to flags. */
#include "base/command_line.h"
#include "base/options.h"

static bool print_switch(bool on, struct text *out)
{
    text_append(out, on ? "yes" : "no");
    return true;
}

static bool print_bool(const void *field, struct text *out)
{
    return print_switch(*(const bool *)field, out);
}

static bool print_not(const void *field, struct text *out)
{
    return print_switch(!*(const bool *)field, out);
}

static bool print_choice(const void *field, struct text *out)
{
    enum choice choice = *(const enum choice *)field;
    return choice != CHOICE_UNSET && print_switch(choice == CHOICE_YES, out);
}

bool option_print_string(const void *field, struct text *out)
{
    const char *string = *(const char *const *)field;
    text_append(out, string ?: "");
    return string;
}

static bool print_unsigned(const void *field, struct text *out)
{
    text_append_decimal(out, *(const unsigned *)field, 0, ' ');
    return true;
}

static bool print_positive(const void *field, struct text *out)
{
    return *(const unsigned *)field && print_unsigned(field, out);
}

bool option_print_percent(const void *field, struct text *out)
{
    text_printf(out, "%.12f", *(const double *)field);
    while (out->bytes[out->length - 1] == '0')
        out->length--;
    out->length -= out->bytes[out->length - 1] == '.';
    return true;
}

static bool print_duration(const void *field, struct text *out)
{
    text_append_decimal(out, *(const uint64_t *)field, 0, ' ');
    text_append(out, "ns");
    return *(const uint64_t *)field;
}

static bool print_relative(const void *field, struct text *out)
{
    text_append(out, percentage_bases[*(const bool *)field]);
    return true;
}

static option_printer *printer_of(const struct option_spec *row)
{
    static const struct {
        option_parser *parse;
        option_printer *print;
    } known[] = {
        {option_bool, print_bool},
        {option_not, print_not},
        {option_choice, print_choice},
        {option_string, option_print_string},
        {option_unsigned, print_unsigned},
        {option_positive, print_positive},
        {option_percent, option_print_percent},
        {option_duration, print_duration},
        {option_relative, print_relative},
    };
    for (size_t i = 0; !row->print && i < ARRAY_SIZE(known); i++)
        if (known[i].parse == row->parse)
            return known[i].print;
    return row->print;
}

static const void *field_of(const struct option_spec *row, const void *target)
{
    return (const char *)target + row->offset;
}

/* For the caller to free; NULL if there is none. */
static char *value_of(const struct option_spec *row, const void *target)
{
    struct text value = {0};
    option_printer *print = printer_of(row);
    if (print && print(field_of(row, target), &value))
        return text_take(&value);
    text_deinit(&value);
    return NULL;
}

bool option_is_same(const struct option_spec *row, const void *a, const void *b)
{
    char *left = value_of(row, a);
    char *right = value_of(row, b);
    bool is_same = left && right ? !strcmp(left, right) : left == right;
    free(left);
    free(right);
    return is_same;
}

static void say_value(const struct option_spec *row, const char *value, struct text *command)
{
    if (row->value || !strcmp(value, "yes"))
        command_add_flag(command, row->name, row->value ? value : NULL);
    else if (!strncmp(row->name, "no-", 3))
        command_add_flag(command, row->name + 3, NULL);
    else
        text_printf(command, " --no-%s", row->name);
}

void option_say(const struct option_spec *row, const void *target, const void *plain,
                const void *configured, struct text *command)
{
    if (row->is_unsaid)
        return;
    if (row->parse == option_words) {
        /* These add up, after the configured ones. */
        const word_list *words = field_of(row, target);
        const word_list *given = field_of(row, configured);
        for (size_t i = given->count; i < words->count; i++)
            say_value(row, words->items[i], command);
        return;
    }
    char *value = value_of(row, target);
    if (value && !(option_is_same(row, target, plain) && option_is_same(row, target, configured)))
        say_value(row, value, command);
    free(value);
}
