#include "cli/answer.h"

#include "cli/data_advice.h"
#include "cli/found_keys.h"
#include "model/branch/branches.h"
#include "model/machine/steps.h"
#include "model/rows/events.h"
#include "model/rows/extra_sums.h"
#include "model/waiting/notes.h"

static struct plan_facts facts_of(input_list *inputs, struct found_keys *keys)
{
    struct plan_facts facts = {.only_tracepoints = found_keys_are_default(keys),
                               .finder = {found_keys_find, keys}};
    vec_each (input, inputs) {
        facts.has_branches |= recording_has_branches((*input)->recording);
        if (!facts.recording || recording_has_switches((*input)->recording))
            facts.recording = (*input)->recording;
        facts.has_stacks |= input_has_stacks(*input);
        /* perf sorts by `trace` only if not even a dummy event is among them. */
        vec_each (event, &(*input)->recording->events)
            facts.only_tracepoints &= !event_is_dummy(*event);
        facts.only_tracepoints &= !(*input)->imported_from;
    }
    return facts;
}

/* Some keys come from the recording, so a wrong one in the configuration shows only here. */
static int refuse_plan(const struct settings *settings, const struct row_plan *plan,
                       struct error *error)
{
    int status = command_misused(settings, "%s", error->message);
    error_format(error, "the keys '%s' come from this line", plan->culprit ?: "");
    if (plan->culprit && config_locate(&settings->config, plan->culprit, error))
        complain("%s", error->message);
    return status;
}

/* The derived events are elapsed time already. */
static bool may_offer_latency(const struct question *question, const input_list *inputs,
                              const struct plan_facts *facts)
{
    return question->form == FORM_REPORT && recording_has_switches(facts->recording) &&
           !(question->event ? event_is_derived(question->event)
                             : inputs_are_of_wall_time(inputs->items, inputs->count));
}

static bool choose_event(struct answer *answer, const struct question *question,
                         struct error *error)
{
    const struct profile *profile = answer->loaded.profile;
    unsigned needs = answer->plan.needs | filters_needs(&question->filters);
    if (question->event)
        return (answer->event = event_named(profile, question->event, error)) != NO_ID;
    answer->event = usual_derived_event(profile, needs);
    if (answer->event != NO_ID && answer->plan.asks_latency && !(needs & NEEDS_WAITS))
        answer->event = first_usual_event(profile);
    return true;
}

/* As in perf, Latency stays away where it would only repeat Overhead. */
static bool latency_is_of_use(const struct answer *answer)
{
    return (answer->event == NO_ID || !answer->loaded.profile->events[answer->event].is_derived) &&
           selection_is_parallel(answer->loaded.selection);
}

int answer_load(struct answer *answer, struct settings *settings, enum answer_form form,
                unsigned needs)
{
    struct question *question = &settings->question;
    input_list inputs = {0};
    struct error error;
    *answer = (struct answer){.event = NO_ID};
    question->form = form;
    settings->profile.joins_core_kinds =
        form != FORM_REPORT; /* which has a table for each, as in perf */
    if (!load_inputs(settings, 0, &inputs, &settings->job, &error))
        return command_failed(&error);
    answer->keys = found_keys_create(inputs.items, inputs.count);
    struct plan_facts facts = facts_of(&inputs, answer->keys);
    facts.offers_latency = may_offer_latency(question, &inputs, &facts);
    if (!row_plan_init(&answer->plan, question, &facts, &error)) {
        input_list_deinit(&inputs);
        return refuse_plan(settings, &answer->plan, &error);
    }
    settings->profile.inlines_stand_alone = question_charges_inlined(question, &answer->plan);
    if (!load_selection_of(settings, &inputs, needs | answer->plan.needs, &answer->loaded, &error))
        return command_failed(&error);
    if (!choose_event(answer, question, &error))
        return command_failed(&error);
    if (facts.offers_latency && answer->plan.sum_count && !latency_is_of_use(answer)) {
        facts.offers_latency = false;
        row_plan_deinit(&answer->plan);
        row_plan_init(&answer->plan, question, &facts, &error);
    }
    advise_on_data(settings, &answer->plan, answer->loaded.profile);
    return STATUS_OK;
}

int answer_finish(struct answer *answer, int status)
{
    struct error error;
    if (!loaded_confirm(&answer->loaded, &error))
        status = command_failed(&error);
    loaded_abandon(&answer->loaded);
    row_plan_deinit(&answer->plan);
    found_keys_destroy(answer->keys);
    return status;
}
