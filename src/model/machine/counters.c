#include "model/machine/counters.h"

const struct event *sample_counter(const struct recording *recording, const struct sample *sample,
                                   uint32_t index, struct counter_reading *reading)
{
    struct read_value read = sample_read_value(&sample->read, index);
    bool per_thread = event_flag(sample->event, ATTR_INHERIT);
    *reading = (struct counter_reading){read.id, read.value, per_thread ? sample->tid : -1};
    return recording_event_by_id(recording, read.id);
}

uint64_t counters_advance(struct counters *counters, struct counter_reading reading)
{
    uint64_t key[] = {reading.id, (uint32_t)reading.tid};
    uint32_t id = intern(&counters->keys, key, sizeof key);
    if (id == counters->totals.count)
        vec_push(&counters->totals, counters->starts_midway ? reading.value : 0);
    uint64_t previous = counters->totals.items[id];
    counters->totals.items[id] = reading.value;
    /* A total that fell belongs to a new thread with an old tid. */
    return reading.value >= previous ? reading.value - previous : reading.value;
}

void counters_deinit(struct counters *counters)
{
    intern_deinit(&counters->keys);
    vec_deinit(&counters->totals);
}
