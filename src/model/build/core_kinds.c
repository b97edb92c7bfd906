#include "model/build/core_kinds.h"

static bool is_core_pmu(const char *name)
{
    static const char *const prefixes[] = {"cpu_core/", "cpu_atom/", "cpu_lowpower/", "armv7_",
                                           "armv8_",    "armv9_",    "apple_"};
    for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
        if (!strncmp(name, prefixes[i], strlen(prefixes[i])))
            return true;
    return false;
}

/* A number means another event to each kind of core. */
static bool is_raw(const char *terms)
{
    size_t digits = *terms == 'r' ? strspn(terms + 1, "0123456789abcdefABCDEFx") : 0;
    return strstr(terms, "event=") || strstr(terms, "config=") ||
           (digits && strchr(",/", terms[1 + digits]));
}

/* What the user asked for, such as `cycles:u` for `cpu_core/cycles/u`. NULL if it is no form. */
static char *whole_name(const struct profile_event *event)
{
    const char *open = strchr(event->name, '/'), *close = strrchr(event->name, '/');
    uint32_t type = event->recorded->attr.type;
    bool names_pmu = (type == EVENT_TYPE_HARDWARE || type == EVENT_TYPE_HW_CACHE) &&
                     event->recorded->attr.config >> 32;
    if (!open)
        return names_pmu ? xasprintf("%s (all cores)", event->name) : NULL;
    if (open == close || !(names_pmu || is_core_pmu(event->name)) || is_raw(open + 1))
        return NULL;
    int length = (int)(close - open - 1);
    bool needs_colon = close[1] && close[1] != ':' && !memchr(open, ':', (size_t)length + 1);
    return xasprintf("%.*s%s%s", length, open + 1, needs_colon ? ":" : "", close + 1);
}

static void join(struct builder *builder, uint32_t form, const char *name)
{
    struct profile *profile = builder->profile;
    struct profile_event part = profile->events[form];
    struct event_request request = {name, part.unit, part.has_stacks};
    uint32_t whole = form;
    for (size_t input = 0; input < profile->input_count; input++)
        if (profile_event_in(profile, input, form))
            whole = builder_event(builder, input, &request);
    profile->events[form].whole = whole;
    if (profile->events[whole].recorded->index == NO_ID)
        profile->events[whole].recorded = part.recorded;
}

/* The sums of a group's members are a group, as they were added in the members' order. */
static void group_sums(struct profile *profile, uint32_t form_count)
{
    for (uint32_t form = 0; form < form_count; form++) {
        uint32_t whole = profile->events[form].whole;
        uint32_t leader = profile->events[profile->events[form].leader].whole;
        if (leader >= form_count && whole == leader + profile->events[leader].members) {
            profile->events[whole].leader = leader;
            profile->events[leader].members++;
        }
    }
}

void builder_join_core_kinds(struct builder *builder)
{
    struct profile *profile = builder->profile;
    uint32_t count = (uint32_t)profile->event_count;
    if (count > MAX_PROFILE_EVENTS / 2)
        return;
    struct string_pool names = {0};
    uint32_t *name_of = NEW(uint32_t, count);
    uint32_t *uses = NEW(uint32_t, count); /* by name */
    for (uint32_t i = 0; i < count; i++) {
        char *name = whole_name(&profile->events[i]);
        name_of[i] = name ? string_pool_add(&names, name) : NO_ID;
        if (name)
            uses[name_of[i]]++;
        free(name);
    }
    /* Another input may be from a machine with one kind of core. */
    for (uint32_t i = 0; i < count; i++) {
        uint32_t name =
            name_of[i] == NO_ID ? string_pool_find(&names, profile->events[i].name) : NO_ID;
        if (name != NO_ID)
            uses[name]++;
    }
    for (uint32_t i = 0; i < count; i++)
        if (name_of[i] != NO_ID && uses[name_of[i]] > 1)
            join(builder, i, string_pool_get(&names, name_of[i]));
    group_sums(profile, count);
    builder_show(builder);
    for (context_id id = 0; id < profile->context_count; id++)
        profile->contexts[id].whole_plus_one =
            profile->events[profile->contexts[id].event].whole + 1;
    free(uses);
    free(name_of);
    string_pool_deinit(&names);
}
