#include "browser/views/report/screen_plan.h"

#include "model/branch/branches.h"
#include "model/machine/steps.h"

static const struct sort_key *find_key(void *context, const char *name)
{
    const struct browser *browser = context;
    return browser->request->find_key(browser->request->context, browser->profile, name);
}

bool screen_plan_init(struct row_plan *plan, const struct question *question,
                      const struct browser *browser, struct error *error)
{
    const struct profile_event *event = scene_event(browser->scene);
    struct plan_facts facts = {
        .has_stacks = event->has_stacks,
        .has_branches = event_has_branches(event->recorded),
        .only_tracepoints = event->recorded->attr.type == EVENT_TYPE_TRACEPOINT &&
                            !event->has_stacks && find_key((void *)browser, "trace"),
        .finder = {find_key, (void *)browser},
    };
    for (size_t i = 0; i < browser->profile->input_count; i++)
        if (!i || recording_has_switches(browser->profile->inputs[i]->recording))
            facts.recording = browser->profile->inputs[i]->recording;
    return row_plan_init(plan, question, &facts, error);
}

bool report_offers_metric(const struct browser *browser, const struct metric *metric)
{
    const struct profile_event *event = scene_event(browser->scene);
    if (metric->needs_children && !event->has_stacks)
        return false;
    if (metric->is_latency)
        return !event->is_derived && recording_has_switches(browser->profile->inputs[0]->recording);
    if (metric->unit == UNIT_MEAN)
        return event_has(event->recorded, SAMPLE_WEIGHT | SAMPLE_WEIGHT_STRUCT);
    return metric->unit != UNIT_TIME || event->counts_nanoseconds || event->counts_bytes;
}

bool report_mode_is_possible(const struct browser *browser, enum row_mode mode)
{
    if (browser->question.branch_history)
        return mode == ROWS_OF_SAMPLES;
    if (mode == ROWS_OF_BRANCHES)
        return profile_has_branches(browser->profile);
    if (mode == ROWS_OF_ACCESSES)
        return browser->request->question->memory || profile_has_memory_samples(browser->profile);
    return mode == ROWS_OF_SAMPLES;
}
