#include "browser/views/report/report_settings.h"

#include "browser/kit/command.h"
#include "model/branch/branches.h"
#include "model/memory/contention.h"

static char *copy_or_null(const char *text)
{
    return text ? xstrdup(text) : NULL;
}

struct report_settings *report_settings_copy(const struct report_settings *settings)
{
    struct report_settings *copy = NEW(struct report_settings, 1);
    *copy = *settings;
    copy->sort = copy_or_null(settings->sort);
    copy->fields = copy_or_null(settings->fields);
    return copy;
}

struct report_settings *report_settings_create(const struct report_layout *layout)
{
    struct report_settings settings = {
        .mode = layout->no_branches ? REPORT_SAMPLES : REPORT_AUTOMATIC,
        .sort = (char *)layout->sort,
        .fields = (char *)layout->fields,
        .hierarchy = layout->hierarchy,
        .no_children = layout->no_children,
        .no_group = layout->no_group,
        .toward_callees = layout->toward_callees,
    };
    if (layout->branches || layout->memory)
        settings.mode = layout->memory ? REPORT_MEMORY : REPORT_BRANCHES;
    return report_settings_copy(&settings);
}

void report_settings_destroy(struct report_settings *settings)
{
    free(settings->sort);
    free(settings->fields);
    free(settings);
}

bool report_mode_is_possible(const struct profile *profile, enum report_mode mode)
{
    if (mode == REPORT_BRANCHES)
        return profile_has_branches(profile);
    if (mode == REPORT_MEMORY)
        return profile->options.period_from_weight || profile_has_memory_samples(profile);
    return mode == REPORT_SAMPLES;
}

static const struct sort_key *find_key(void *context, const char *name)
{
    const struct browser *browser = context;
    const struct explore_request *request = browser->request;
    return request->find_key ? request->find_key(request->context, browser->profile, name) : NULL;
}

/* On screen the function comes first, and its threads are one row unless the user asks. */
static const char *usual_keys(const struct report_settings *settings, enum report_mode mode)
{
    if (mode == REPORT_BRANCHES)
        return "symbol_from,symbol_to,cycles,dso_from";
    if (mode == REPORT_MEMORY)
        return "local_weight,mem,symbol,symbol_daddr,snoop,tlb,locked,dso,dso_daddr";
    return settings->hierarchy ? "comm,dso,symbol" : "symbol,dso";
}

bool report_settings_plan(const struct report_settings *settings, const struct browser *browser,
                          struct report_plan *plan, struct error *error)
{
    const struct profile_event *event = scene_event(browser->scene);
    struct report_facts facts = {
        .has_stacks = event->has_stacks,
        .has_branches = event_has_branches(event->recorded),
        .find_key = find_key,
        .context = (void *)browser,
    };
    enum report_mode mode = settings->mode;
    if (mode == REPORT_AUTOMATIC)
        mode = facts.has_branches && !browser->scene->is_diff ? REPORT_BRANCHES : REPORT_SAMPLES;
    const char *usual = usual_keys(settings, mode);
    if (mode == REPORT_SAMPLES && event->recorded->attr.type == EVENT_TYPE_TRACEPOINT &&
        !event->has_stacks && find_key(facts.context, "trace"))
        usual = "trace";
    char *sort = NULL;
    if (settings->sort && *settings->sort == '+')
        sort = xasprintf("%s,%s", usual, settings->sort + 1);
    else if (settings->sort || !settings->fields || *settings->fields == '+')
        sort = xstrdup(settings->sort ?: usual);
    struct report_style style = {.mode = mode,
                                 .sort = sort,
                                 .fields = settings->fields,
                                 .hierarchy = settings->hierarchy,
                                 .no_children = settings->no_children};
    bool planned = report_plan_init(plan, &style, &facts, error);
    plan->style.sort = plan->style.fields = NULL;
    free(sort);
    return planned && (plan->key_count || error_set(error, "choose at least one sort key"));
}

void report_settings_add_flags(const struct report_settings *settings, struct text *command)
{
    static const char *const mode_flags[] = {[REPORT_SAMPLES] = "no-branch-stack",
                                             [REPORT_BRANCHES] = "branch-stack",
                                             [REPORT_MEMORY] = "mem-mode"};
    if (mode_flags[settings->mode])
        command_add_flag(command, mode_flags[settings->mode], NULL);
    if (settings->sort)
        command_add_flag(command, "sort", settings->sort);
    if (settings->fields)
        command_add_flag(command, "fields", settings->fields);
    if (settings->hierarchy)
        command_add_flag(command, "hierarchy", NULL);
    if (settings->no_children)
        command_add_flag(command, "no-children", NULL);
    if (settings->no_group)
        command_add_flag(command, "no-group", NULL);
    if (settings->toward_callees)
        command_add_flag(command, "call-graph", "caller");
}
