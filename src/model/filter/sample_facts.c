#include "model/filter/sample_facts.h"

void sample_facts_begin(struct sample_facts *sample, bool is_interval)
{
    sample->is_interval = is_interval && sample->period;
    uint64_t rest = sample->is_interval ? MIN(sample->period - 1, UINT64_MAX - sample->time) : 0;
    sample->parts.count = 0;
    vec_push(&sample->parts, {sample->time, sample->time + rest});
}

static size_t first_reaching(const struct time_range *ranges, size_t count, uint64_t time)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (ranges[middle].last < time)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

bool sample_clip(struct sample_facts *sample, const struct time_range *ranges, size_t count)
{
    __auto_type left = sample->scratch;
    left.count = 0;
    vec_each (part, &sample->parts)
        for (size_t i = first_reaching(ranges, count, part->first);
             i < count && ranges[i].first <= part->last; i++)
            vec_push(&left, {MAX(part->first, ranges[i].first), MIN(part->last, ranges[i].last)});
    sample->scratch = sample->parts;
    sample->parts = left;
    return left.count;
}

uint64_t sample_kept_period(const struct sample_facts *sample)
{
    uint64_t period = 0;
    vec_each (part, &sample->parts)
        period += sample->is_interval ? part->last - part->first + 1 : sample->period;
    return period;
}

void sample_facts_deinit(struct sample_facts *sample)
{
    vec_deinit(&sample->parts);
    vec_deinit(&sample->scratch);
}
