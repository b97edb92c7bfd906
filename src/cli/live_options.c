#include "cli/live_options.h"

#include "model/profile/time_ranges.h"

#include <ctype.h>
#include <strings.h>

#define SECOND 1000000000ULL

static bool parse_length(void *field, const char *value, struct error *error)
{
    static const struct {
        const char *name;
        uint64_t seconds;
    } long_units[] = {{"m", 60}, {"min", 60}, {"h", 3600}};
    size_t digits = strspn(value, "0123456789.");
    uint64_t factor = 1;
    for (size_t i = 0; i < ARRAY_SIZE(long_units); i++)
        if (!strcasecmp(value + digits, long_units[i].name))
            factor = long_units[i].seconds;
    char *number = xstrndup(value, factor > 1 ? digits : strlen(value));
    uint64_t *length = field;
    bool is_valid = duration_parse(number, SECOND, length) && *length &&
                    !__builtin_mul_overflow(*length, factor, length);
    free(number);
    return is_valid || error_set(error, "'%s' is not a length of time, such as 30s or 5m", value);
}

static bool parse_size(void *field, const char *value, struct error *error)
{
    static const char units[] = "KMGT";
    enum { LEAST = 64 << 10 };
    char *rest;
    double size = strtod(value, &rest);
    const char *unit = *rest ? strchr(units, toupper((unsigned char)*rest)) : NULL;
    if (unit)
        size *= (double)(1ULL << 10 * (unit - units + 1));
    rest += unit != NULL;
    if (!isdigit((unsigned char)*value) || size < LEAST || size > (double)(1ULL << 60) ||
        (*rest && strcasecmp(rest, "B") && strcasecmp(rest, "iB")))
        return error_set(error, "'%s' is not a size of at least 64K, such as 200M or 4G", value);
    *(uint64_t *)field = (uint64_t)size;
    return true;
}

#define LIVE(parser, field) OPTION_FIELD(parser, struct live_settings, field), .is_unsaid = true

const struct option_spec live_rows[] = {
    {"live", 0, NULL, "follow a pipe or a growing file (the default, unless it ends at once)",
     LIVE(option_choice, follows)},
    {"window", 0, "TIME", "show the last TIME of a live recording, instead of 10s",
     LIVE(parse_length, limits.window)},
    {"history", 0, "TIME", "keep the last TIME of it, instead of 5m (of a pipe: all)",
     LIVE(parse_length, limits.length)},
    {"history-size", 0, "SIZE", "keep at most SIZE of it, instead of 1G",
     LIVE(parse_size, limits.size)},
    {0},
};
