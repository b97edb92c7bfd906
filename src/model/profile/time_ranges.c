#include "model/profile/time_ranges.h"

#include <ctype.h>

#define SECOND 1000000000ULL

static const struct unit {
    const char *name;
    uint64_t nanoseconds;
} units[] = {{"s", SECOND}, {"ms", 1000000}, {"us", 1000}, {"ns", 1}};

/* Reads digits with an optional fraction as billionths, which a double could not hold exactly. */
static bool read_decimal(const char **text, uint64_t *whole, uint64_t *billionths)
{
    const char *at = *text;
    size_t digits = 0;
    *whole = *billionths = 0;
    for (; isdigit((unsigned char)*at); at++, digits++)
        if (__builtin_mul_overflow(*whole, 10, whole) ||
            __builtin_add_overflow(*whole, *at - '0', whole))
            return false;
    if (*at == '.') {
        at++;
        for (uint64_t place = SECOND / 10; isdigit((unsigned char)*at); at++, digits++, place /= 10)
            *billionths += place * (uint64_t)(*at - '0');
    }
    *text = at;
    return digits > 0;
}

static bool read_duration(const char **text, uint64_t unit, uint64_t *nanoseconds, bool *has_unit)
{
    uint64_t whole;
    uint64_t billionths;
    if (!read_decimal(text, &whole, &billionths))
        return false;
    *has_unit = false;
    for (size_t i = 0; i < ARRAY_SIZE(units) && !*has_unit; i++) {
        *has_unit = !strncasecmp(*text, units[i].name, strlen(units[i].name));
        if (*has_unit) {
            unit = units[i].nanoseconds;
            *text += strlen(units[i].name);
        }
    }
    return !__builtin_mul_overflow(whole, unit, nanoseconds) &&
           !__builtin_add_overflow(*nanoseconds, billionths * unit / SECOND, nanoseconds);
}

bool duration_parse(const char *text, uint64_t unit, uint64_t *nanoseconds)
{
    bool has_unit;
    return read_duration(&text, unit, nanoseconds, &has_unit) && !*text;
}

static uint64_t after_start(struct time_range recording, uint64_t offset)
{
    return offset > UINT64_MAX - recording.first ? UINT64_MAX : recording.first + offset;
}

/* `FIRST,LAST`. A unit on either end makes both count from the start of the recording. */
static const char *read_times(struct time_ranges *ranges, const char **at,
                              struct time_range recording)
{
    static const char syntax[] = "write START,END, such as 1.2s,1.8s, or shares such as 35%-55%";
    struct time_range range = {0, UINT64_MAX};
    bool units_given[2] = {false, false};
    if (**at != ',' && !read_duration(at, SECOND, &range.first, &units_given[0]))
        return syntax;
    if (**at == ',') {
        ++*at;
        /* `1.2s, 1.8s` is one range, but `10, 20,30` is two. */
        const char *next = *at + strspn(*at, " ");
        if (next[strcspn(next, ", ")] != ',')
            *at = next;
        if (**at && **at != ' ' && !read_duration(at, SECOND, &range.last, &units_given[1]))
            return syntax;
    }
    if (**at && **at != ' ')
        return syntax;
    if (range.last < range.first)
        return "the range ends before it starts";
    if (units_given[0] || units_given[1]) {
        ranges->is_relative = true;
        range = (struct time_range){after_start(recording, range.first),
                                    after_start(recording, range.last)};
    }
    vec_push(&ranges->list, range);
    *at += strspn(*at, " ");
    return NULL;
}

static bool read_percent(const char **at, long double *share)
{
    uint64_t whole;
    uint64_t billionths;
    if (!read_decimal(at, &whole, &billionths) || **at != '%')
        return false;
    ++*at;
    *share = ((long double)whole + (long double)billionths / SECOND) / 100;
    return true;
}

/* `A%-B%`, `A%/N` for the Nth slice of that size, or `A%` for the first. */
static const char *read_shares(struct time_ranges *ranges, const char **at,
                               struct time_range recording)
{
    static const char syntax[] = "write shares as 35%-55%, or as 10%/2 for the second tenth";
    long double first = 0;
    long double last;
    if (!read_percent(at, &last))
        return syntax;
    if (**at == '-') {
        ++*at;
        first = last;
        if (!read_percent(at, &last))
            return syntax;
    } else if (**at == '/') {
        uint64_t slice;
        uint64_t fraction;
        ++*at;
        if (!read_decimal(at, &slice, &fraction) || !slice || fraction)
            return syntax;
        first = last * (long double)(slice - 1);
        last *= (long double)slice;
    }
    if (**at && **at != ',')
        return syntax;
    if (last > 1 + 1e-12L || first >= last)
        return "shares must rise, and lie between 0% and 100%";
    long double span = (long double)(recording.last - recording.first);
    struct time_range range = {recording.first + (uint64_t)(first * span + 0.5L), recording.last};
    /* Neighbouring slices share no sample. */
    if (last < 1 - 1e-12L)
        range.last = MAX(recording.first + (uint64_t)(last * span + 0.5L), 1) - 1;
    vec_push(&ranges->list, range);
    ranges->is_relative = true;
    *at += strspn(*at, ", ");
    return NULL;
}

bool time_ranges_init(struct time_ranges *ranges, const char *text, struct time_range recording,
                      struct error *error)
{
    *ranges = (struct time_ranges){0};
    bool in_shares = strchr(text, '%');
    const char *at = text + strspn(text, " ");
    do {
        const char *problem = (in_shares ? read_shares : read_times)(ranges, &at, recording);
        if (problem)
            return error_set(error, "cannot read the time '%s': %s", text, problem);
    } while (*at);
    return true;
}

void time_ranges_deinit(struct time_ranges *ranges)
{
    vec_deinit(&ranges->list);
}

bool time_ranges_hold(const struct time_ranges *ranges, uint64_t time)
{
    vec_each (range, &ranges->list)
        if (time >= range->first && time <= range->last)
            return true;
    return false;
}

static void append_seconds(struct text *out, uint64_t nanoseconds)
{
    text_printf(out, "%llu.%09llu", nanoseconds / SECOND, nanoseconds % SECOND);
    while (out->bytes[out->length - 1] == '0')
        out->length--;
    out->length -= out->bytes[out->length - 1] == '.';
    text_append_char(out, 's');
}

void time_range_format(struct time_range range, struct text *out)
{
    append_seconds(out, range.first);
    text_append_char(out, ',');
    if (range.last != UINT64_MAX)
        append_seconds(out, range.last);
}

void duration_format(uint64_t nanoseconds, struct text *out)
{
    const struct unit *unit = units;
    while (unit->nanoseconds > 1 && (double)nanoseconds < 0.9995 * (double)unit->nanoseconds)
        unit++;
    double value = (double)nanoseconds / (double)unit->nanoseconds;
    int decimals = unit->nanoseconds == 1 ? 0 : (value < 9.995) + (value < 99.95);
    text_printf(out, "%.*f %s", decimals, value, unit->name);
}
