/* The parsers of options.h for values of common types. */
#include "base/options.h"

#include <ctype.h>
#include <limits.h>
#include <strings.h>

int option_pick(const char *const *names, const char *value, struct error *error)
{
    for (int i = 0; names[i]; i++)
        if (!strcasecmp(names[i], value))
            return i;
    struct text all = {0};
    for (int i = 0; names[i]; i++)
        text_printf(&all, "%s%s", !i ? "" : names[i + 1] ? ", " : " or ", names[i]);
    error_format(error, "'%s' is not one of %s", value, text_string(&all));
    text_deinit(&all);
    return -1;
}

bool option_bool(void *field, const char *value, struct error *error)
{
    static const char *const names[] = {"no", "yes", "false", "true", "off", "on", "0", "1", NULL};
    int place = option_pick(names, value, error);
    if (place < 0)
        return error_set(error, "'%s' is neither true nor false", value);
    *(bool *)field = place % 2;
    return true;
}

bool option_not(void *field, const char *value, struct error *error)
{
    bool yes;
    if (!option_bool(&yes, value, error))
        return false;
    *(bool *)field = !yes;
    return true;
}

bool option_choice(void *field, const char *value, struct error *error)
{
    bool yes;
    if (!option_bool(&yes, value, error))
        return false;
    *(enum choice *)field = yes ? CHOICE_YES : CHOICE_NO;
    return true;
}

bool option_opposite_choice(void *field, const char *value, struct error *error)
{
    bool yes;
    return option_bool(&yes, value, error) && option_choice(field, yes ? "no" : "yes", error);
}

const char *const percentage_bases[] = {"absolute", "relative", NULL};

bool option_relative(void *field, const char *value, struct error *error)
{
    int place = option_pick(percentage_bases, value, error);
    if (place >= 0)
        *(bool *)field = place;
    return place >= 0;
}

bool option_string(void *field, const char *value, struct error *error UNUSED)
{
    *(const char **)field = value;
    return true;
}

bool option_words(void *field, const char *value, struct error *error UNUSED)
{
    vec_push((word_list *)field, value);
    return true;
}

bool option_unsigned(void *field, const char *value, struct error *error)
{
    char *end;
    unsigned long long number = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || number > INT_MAX)
        return error_set(error, "'%s' is not a whole number from 0 to %d", value, INT_MAX);
    *(unsigned *)field = (unsigned)number;
    return true;
}

bool option_positive(void *field, const char *value, struct error *error)
{
    return (option_unsigned(field, value, error) && *(unsigned *)field) ||
           error_set(error, "'%s' is not a whole number from 1 up", value);
}

/* Reads a decimal number without sign or exponent; returns what follows it, or NULL. */
static const char *read_decimal(const char *value, double *number)
{
    char *end;
    *number = strtod(value, &end);
    return end != value && end == value + strspn(value, "0123456789.") ? end : NULL;
}

bool option_percent(void *field, const char *value, struct error *error)
{
    double number;
    const char *rest = read_decimal(value, &number);
    if (!rest || rest[*rest == '%'] || number > 100)
        return error_set(error, "'%s' is not a percentage from 0 to 100", value);
    *(double *)field = number;
    return true;
}

bool option_duration(void *field, const char *value, struct error *error)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"s", 1e9}, {"ms", 1e6}, {"us", 1e3}, {"ns", 1}, {"", 1}};
    double number;
    const char *unit = read_decimal(value, &number);
    for (size_t i = 0; unit && i < ARRAY_SIZE(units); i++) {
        double nanoseconds = number * units[i].nanoseconds + 0.5;
        if (!strcasecmp(unit + strspn(unit, " "), units[i].name) && nanoseconds >= 1 &&
            nanoseconds < 1e19) {
            *(uint64_t *)field = (uint64_t)nanoseconds;
            return true;
        }
    }
    return error_set(error, "'%s' is not a length of time, such as 100ms, 2s, 50us or 10ns", value);
}
