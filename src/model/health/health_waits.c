#include "model/health/health_waits.h"

#include "model/profile/metric.h"
#include "model/waiting/waits.h"

void health_add_waits(struct health *health, const struct profile *profile)
{
    uint64_t unknown = 0, all = 0;
    bool lacks_switch_ins = false;
    for (size_t input = 0; input < profile->input_count; input++) {
        const struct waits *waits = profile_waits(profile, input);
        for (size_t i = 0; waits && waits->has_event[WAIT_WALL] && i < waits->lives.count; i++) {
            unknown += waits->lives.items[i].time_in[STATE_UNKNOWN];
            all += waits->lives.items[i].end - waits->lives.items[i].start;
        }
        lacks_switch_ins |= waits && waits->lacks_switch_ins;
    }
    if (unknown) {
        struct text problem = {0};
        health_format_percent(percent_of(unknown, all), &problem);
        text_append(&problem,
                    " of the threads' time is in an unknown state, since switches were lost");
        health_add(health,
                   &(struct health_finding){
                       "states unknown", text_string(&problem),
                       "record with a larger -m, or with -g if the program has frame pointers",
                       .always_warn = percent_of(unknown, all) >= HEALTH_WARNING_PERCENT});
        text_deinit(&problem);
    }
    if (lacks_switch_ins)
        health_add(health,
                   &(struct health_finding){
                       "no wall time",
                       "sched_switch alone counts waits, and does not say how long they took",
                       "record with `perfdrill record --wall -- COMMAND`", .never_warn = true});
}
