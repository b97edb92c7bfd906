#include "model/filter/machine_filters.h"

#include "model/filter/filters.h"
#include "model/filter/value_list.h"
#include "model/machine/full_sample.h"
#include "model/profile/parallelism.h"
#include "model/waiting/windows.h"

struct machine_value {
    const struct profile *profile;
    const struct recording *recording;
    void *numbers; /* the values that are kept; NULL keeps all but 0 */
    step_list steps;
    bool owns_steps;
};

static bool numbers_init(void *value, const char *text, const struct filter_scope *scope,
                         struct error *error)
{
    struct machine_value *own = value;
    own->profile = scope->profile;
    own->recording = scope->input ? scope->input->recording : NULL;
    own->numbers = xcalloc(1, number_list_syntax.size);
    return number_list_syntax.init(own->numbers, text, scope, error);
}

static void find_steps(struct machine_value *own, const struct filter_scope *scope,
                       struct steps_request request)
{
    own->profile = scope->profile;
    own->owns_steps = !scope->profile;
    own->steps = scope->profile ? profile_steps(scope->profile, scope->input->recording, request)
                                : steps_find(scope->input->recording, request);
}

static bool parallelism_init(void *value, const char *text, const struct filter_scope *scope,
                             struct error *error)
{
    struct machine_value *own = value;
    if (!numbers_init(own, text, scope, error))
        return false;
    if (scope->input)
        find_steps(own, scope, (struct steps_request){0});
    return !numbers_have(own->numbers, 0) || error_set(error, "parallelism starts at 1");
}

static const struct event *event_called(const struct recording *recording, const char *name)
{
    vec_each (event, &recording->events)
        if (!strcmp((*event)->name, name))
            return *event;
    return NULL;
}

/* --switch-on and --switch-off mean something only together, so each stands for both. */
static bool switch_init(void *value, const char *text UNUSED, const struct filter_scope *scope,
                        struct error *error UNUSED)
{
    if (!scope->input)
        return true;
    struct steps_request request = {.keeps_marks = filters_have(scope->filters, FILTER_MARKS)};
    vec_each (filter, &scope->filters->list) {
        if (filter->kind == FILTER_SWITCH_ON)
            request.on = event_called(scope->input->recording, filter->value);
        else if (filter->kind == FILTER_SWITCH_OFF)
            request.off = event_called(scope->input->recording, filter->value);
    }
    if (request.on || request.off)
        find_steps(value, scope, request);
    return true;
}

static void value_deinit(void *value)
{
    struct machine_value *own = value;
    if (own->numbers)
        number_list_syntax.deinit(own->numbers);
    free(own->numbers);
    if (own->owns_steps)
        vec_deinit(&own->steps);
}

const struct filter_syntax parallelism_syntax = {sizeof(struct machine_value), parallelism_init,
                                                 value_deinit};
const struct filter_syntax switch_syntax = {sizeof(struct machine_value), switch_init,
                                            value_deinit};
const struct filter_syntax socket_syntax = {sizeof(struct machine_value), numbers_init,
                                            value_deinit};

static bool keeps(const struct machine_value *own, int32_t number)
{
    return own->numbers ? numbers_have(own->numbers, number) : number != 0;
}

bool is_in_steps(const void *value, const struct sample_facts *sample)
{
    const struct machine_value *own = value;
    struct moment moment = sample->index == NO_ID ? sample->full->sample->moment
                                                  : sample_moment(own->profile, sample->index);
    return own->steps.count && keeps(own, steps_at(&own->steps, moment));
}

void cut_to_steps(const void *value, struct wait_cut *cut)
{
    const struct machine_value *own = value;
    VEC(struct time_range) ranges = {0};
    vec_each (step, &own->steps) {
        uint64_t end = step == vec_last(&own->steps) ? UINT64_MAX : step[1].moment.time;
        if (keeps(own, step->value) && end > step->moment.time)
            vec_push(&ranges, {step->moment.time, end - 1});
    }
    cut_to_ranges(cut, ranges.items, ranges.count);
    vec_deinit(&ranges);
}

bool is_on_socket(const void *value, const struct sample_facts *sample)
{
    const struct machine_value *own = value;
    const struct features *features = &own->recording->features;
    uint16_t cpu = NO_CPU;
    if (sample->index == NO_ID)
        cpu = cpu_number(sample->full->sample->cpu);
    else if (own->profile->samples.cpu)
        cpu = own->profile->samples.cpu[sample->index];
    return cpu < features->cpus.count && keeps(own, features->cpus.items[cpu].socket);
}

bool input_has_switches(const char *text UNUSED, const struct input *input, struct error *error)
{
    return recording_check_switches(input->recording, error);
}

bool input_has_event(const char *name, const struct input *input, struct error *error)
{
    return event_called(input->recording, name) ||
           error_set(error, "%s has no event '%s'; `perfdrill evlist` names those that it has",
                     input->name, name);
}

bool input_has_sockets(const char *text UNUSED, const struct input *input, struct error *error)
{
    if (!input->recording->features.cpus.count)
        return error_set(error, "%s does not say which socket a CPU belongs to", input->name);
    vec_each (event, &input->recording->events)
        if (event_has(*event, SAMPLE_CPU))
            return true;
    return error_set(error, "%s has no CPU numbers: record with `perf record --sample-cpu COMMAND`",
                     input->name);
}
