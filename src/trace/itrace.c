#include "trace/itrace.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Reads what follows a letter, and moves AT past it. */
typedef bool argument_parser(struct itrace_options *options, const char **at, struct error *error);

/* Leaves NUMBER as it is if there are no digits. */
static bool parse_number(const char **at, uint64_t *number, struct error *error)
{
    *at += strspn(*at, " ,");
    if (!isdigit((unsigned char)**at))
        return true;
    char *end;
    errno = 0;
    *number = strtoull(*at, &end, 10);
    *at = end + strspn(end, " ,");
    return !errno || error_set(error, "a number is too large");
}

static bool parse_period(struct itrace_options *options, const char **at, struct error *error)
{
    static const struct {
        const char *suffix;
        enum period_unit unit;
        uint64_t scale;
    } units[] = {
        {"i", PERIOD_INSTRUCTIONS, 1},       {"t", PERIOD_TICKS, 1},
        {"ms", PERIOD_NANOSECONDS, 1000000}, {"us", PERIOD_NANOSECONDS, 1000},
        {"ns", PERIOD_NANOSECONDS, 1},
    };
    if (!isdigit((unsigned char)(*at)[strspn(*at, " ,")]))
        return true;
    if (!parse_number(at, &options->period, error))
        return false;
    options->has_period = true;
    options->unit = PERIOD_NANOSECONDS;
    for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
        size_t length = strlen(units[i].suffix);
        if (strncmp(*at, units[i].suffix, length) != 0)
            continue;
        *at += length;
        options->unit = units[i].unit;
        return !__builtin_mul_overflow(options->period, units[i].scale, &options->period) ||
               error_set(error, "the period is too large");
    }
    return !strspn(*at, "mun") || error_set(error, "a period's unit is i, t, ms, us or ns");
}

static bool parse_depth(const char **at, uint64_t depth, unsigned *field, struct error *error)
{
    if (!parse_number(at, &depth, error))
        return false;
    *field = (unsigned)depth;
    return (depth && depth <= ITRACE_MAX_DEPTH) ||
           error_set(error, "a depth is from 1 to %d", ITRACE_MAX_DEPTH);
}

static bool parse_callchain(struct itrace_options *options, const char **at, struct error *error)
{
    return parse_depth(at, ITRACE_CALLCHAIN_DEPTH, &options->callchain_depth, error);
}

static bool parse_branch_stack(struct itrace_options *options, const char **at, struct error *error)
{
    return parse_depth(at, ITRACE_BRANCH_STACK_DEPTH, &options->branch_stack_depth, error);
}

static bool parse_skip(struct itrace_options *options, const char **at, struct error *error)
{
    if (!isdigit((unsigned char)**at))
        return error_set(error, "'s' needs a number of samples to skip");
    return parse_number(at, &options->skip, error);
}

static bool parse_error_kinds(struct itrace_options *options, const char **at, struct error *error)
{
    for (; **at == '-' || **at == '+'; *at += 2) {
        char kind = (*at)[1];
        if (kind != 'o' && kind != 'l')
            return error_set(error, "'e' takes -o (no overflows) and -l (no lost data)");
        if (**at == '-')
            options->flags |= kind == 'o' ? ITRACE_NO_OVERFLOW_ERRORS : ITRACE_NO_LOSS_ERRORS;
    }
    return true;
}

static const struct letter {
    char letter;
    unsigned flags;
    argument_parser *parse;
} letters[] = {
    {'i', ITRACE_INSTRUCTIONS, parse_period},
    {'y', ITRACE_CYCLES, parse_period},
    {'b', ITRACE_BRANCHES, NULL},
    {'c', ITRACE_BRANCHES | ITRACE_CALLS, NULL},
    {'r', ITRACE_BRANCHES | ITRACE_RETURNS, NULL},
    {'x', ITRACE_TRANSACTIONS, NULL},
    {'w', ITRACE_PTWRITES, NULL},
    {'p', ITRACE_POWER, NULL},
    {'e', ITRACE_ERRORS, parse_error_kinds},
    {'g', 0, parse_callchain},
    {'l', 0, parse_branch_stack},
    {'s', 0, parse_skip},
    {'A', ITRACE_APPROXIMATE_IPC, NULL},
    {'Z', ITRACE_TIMELESS, NULL},
    {' ', 0, NULL},
    {',', 0, NULL},
};

static bool parse_letter(struct itrace_options *options, const char **at, struct error *error)
{
    char letter = *(*at)++;
    for (const struct letter *row = letters; row < letters + ARRAY_SIZE(letters); row++) {
        if (row->letter == letter) {
            options->flags |= row->flags;
            return !row->parse || row->parse(options, at, error);
        }
    }
    return error_set(error, "%s '%c'; the letters are i y b c r x w p e g l s A Z",
                     strchr("oIdfmMtaGLqT", letter) ? "perfdrill lacks perf's" : "there is no",
                     letter);
}

bool itrace_parse(void *field, const char *value, struct error *error)
{
    struct itrace_options *options = field;
    options->disabled = !strcmp(value, "no");
    if (options->disabled)
        return true;
    options->given = true;
    if (!*value)
        options->flags |= ITRACE_DEFAULTS;
    while (*value)
        if (!parse_letter(options, &value, error))
            return false;
    return true;
}
