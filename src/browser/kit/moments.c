#include "browser/kit/moments.h"

#include <inttypes.h>

enum { SECOND = 1000000000 };

static uint64_t power_of_ten_within(uint64_t length)
{
    uint64_t power = 1;
    while (power < SECOND && power * 10 <= length)
        power *= 10;
    return power;
}

static uint64_t since_start(const struct profile *profile, uint64_t time)
{
    return time - MIN(time, profile->first_time);
}

void text_append_moment(struct text *text, const struct profile *profile, uint64_t time,
                        uint64_t step)
{
    time = since_start(profile, time);
    text_printf(text, "%" PRIu64 "%s", time / SECOND, step < SECOND ? "." : "");
    for (uint64_t place = SECOND / 10; place >= power_of_ten_within(step); place /= 10)
        text_append_char(text, (char)('0' + time / place % 10));
    text_append_char(text, 's');
}

char *time_filter_around(const struct profile *profile, struct interval when)
{
    enum { STEPS = 200 };
    uint64_t step = power_of_ten_within((when.end - when.start) / STEPS);
    uint64_t last = since_start(profile, when.end);
    struct text text = {0};
    time_range_format(
        (struct time_range){since_start(profile, when.start) / step * step,
                            last + MIN((step - last % step) % step, UINT64_MAX - last)},
        &text);
    return text_take(&text);
}
