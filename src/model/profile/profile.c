#include "model/profile/profile.h"

#include "model/machine/branch_history.h"
#include "model/profile/cache.h"
#include "model/profile/function_order.h"

struct profile *profile_create(struct input **inputs, size_t count,
                               const struct profile_options *options)
{
    struct profile *profile = NEW(struct profile, 1);
    profile->options = *options;
    profile->input_count = count;
    profile->inputs = memcpy(NEW(struct input *, count), inputs, count * sizeof *inputs);
    profile->strings_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    profile->caches = caches_create();
    profile->event_maps = NEW(struct event_map, count);
    return profile;
}

static struct profile_event describe_event(const struct event *event, uint32_t index, bool grouped)
{
    /* Members that are only read take their stacks from the leader's samples. */
    const struct event *sampled = event_has(event->leader, SAMPLE_READ) ? event->leader : event;
    return (struct profile_event){
        .recorded = event,
        .leader = grouped ? event->leader->index : index,
        .members = grouped ? MAX(event->member_count, 1) : 1,
        .has_stacks = event_has_stacks(sampled),
        .has_stack_dumps = event_has_stack_dumps(sampled),
        .counts_nanoseconds = event_is_clock(event),
    };
}

bool profile_gather_events(struct profile *profile, struct error *error)
{
    if (profile->input_count > MAX_INPUTS)
        return error_set(error, "more than the limit of %d recordings at once", MAX_INPUTS);
    VEC(struct profile_event) events = {0};
    VEC(uint32_t) by_name = {0}; /* the first event with each name */
    struct string_pool names = {0};
    for (size_t input = 0; input < profile->input_count; input++) {
        const struct recording *recording = profile->inputs[input]->recording;
        struct event_map *map = &profile->event_maps[input];
        map->in_profile = NEW(uint16_t, recording->events.count);
        map->in_input = NEW(uint16_t, events.count + recording->events.count);
        vec_each (event, &recording->events) {
            uint32_t name = string_pool_add(&names, (*event)->name);
            bool known = name < by_name.count;
            uint32_t index = known && input ? by_name.items[name] : (uint32_t)events.count;
            struct profile_event described = describe_event(*event, index, !input);
            described.has_stacks |=
                profile->inputs[input]->branch_history && event_has_branches(*event);
            if (!known)
                vec_push(&by_name, index);
            if (index == events.count)
                vec_push(&events, described);
            events.items[index].has_stacks |= described.has_stacks;
            events.items[index].has_stack_dumps |= described.has_stack_dumps;
            map->in_profile[(*event)->index] = (uint16_t)index;
            map->in_input[index] = (uint16_t)(*event)->index;
        }
    }
    string_pool_deinit(&names);
    vec_deinit(&by_name);
    profile->events = events.items;
    profile->event_count = events.count;
    return events.count <= MAX_PROFILE_EVENTS ||
           error_set(error, "%s: more than the limit of %d events",
                     profile->inputs[0]->recording->name, MAX_PROFILE_EVENTS);
}

void profile_destroy(struct profile *profile)
{
    if (!profile)
        return;
    caches_destroy(profile->caches);
    for (size_t i = 0; i < profile->input_count; i++) {
        input_destroy(profile->inputs[i]);
        free(profile->event_maps[i].in_profile);
        free(profile->event_maps[i].in_input);
    }
    free(profile->event_maps);
    void *arrays[] = {
        profile->inputs,         profile->events,         profile->contexts,
        profile->stacks,         profile->buckets,        profile->bucket_costs,
        profile->samples.time,   profile->samples.period, profile->samples.locator,
        profile->samples.bucket, profile->samples.cpu,
    };
    for (size_t i = 0; i < ARRAY_SIZE(arrays); i++)
        free(arrays[i]);
    stable_deinit(&profile->frames);
    stable_deinit(&profile->functions);
    string_pool_deinit(&profile->strings);
    free(profile);
}

const char *profile_string(const struct profile *profile, uint32_t id)
{
    return string_pool_get(&profile->strings, id);
}

uint32_t profile_intern(struct profile *profile, const char *string)
{
    pthread_mutex_lock(&profile->strings_lock);
    uint32_t id = string_pool_add(&profile->strings, string);
    pthread_mutex_unlock(&profile->strings_lock);
    return id;
}

uint32_t profile_intern_text(struct profile *profile, struct text *text)
{
    uint32_t id = profile_intern(profile, text_string(text));
    text_deinit(text);
    return id;
}

const char *function_name(const struct function *function)
{
    if (function->name || !function->symbol)
        return function->name;
    return symbol_name(function->object, function->symbol);
}

void function_label(const struct function *function, struct text *out)
{
    const char *name = function_name(function);
    text_append(out, name ?: "0x");
    if (!name)
        text_append_hex(out, function->offset, 16, '0');
}

char cpumode_letter(uint8_t cpumode)
{
    static const char letters[] = {
        [CPUMODE_UNKNOWN] = 'H',    [CPUMODE_KERNEL] = 'k',       [CPUMODE_USER] = '.',
        [CPUMODE_HYPERVISOR] = 'H', [CPUMODE_GUEST_KERNEL] = 'g', [CPUMODE_GUEST_USER] = 'u',
    };
    return letters[cpumode < sizeof letters ? cpumode : CPUMODE_UNKNOWN];
}

function_id profile_find_function(const struct profile *profile, const char *label,
                                  const char *object_name)
{
    function_id found = NO_ID;
    struct text text = {0};
    for (function_id id = 0; id < profile->functions.count; id++) {
        const struct function *function = profile_function(profile, id);
        if (object_name && strcmp(object_name, profile_string(profile, function->object_name)))
            continue;
        text_clear(&text);
        function_label(function, &text);
        if (!strcmp(label, text_string(&text)) &&
            (found == NO_ID || function_order(profile, id, found) < 0))
            found = id;
    }
    text_deinit(&text);
    return found;
}

bool profile_source_line(const struct profile *profile, frame_id id, const char **file,
                         unsigned *line)
{
    const struct frame *frame = profile_frame(profile, id);
    if (!frame->object)
        return false;
    struct source_line place = object_line_at(frame->object, frame_lookup_offset(frame));
    if (frame->inline_depth || frame->calls_inlined) {
        /* A frame that is not the innermost stands where it calls the next one. */
        struct inline_frame chain[MAX_INLINE_DEPTH];
        size_t count = object_inlines_at(frame->object, frame_lookup_offset(frame), chain);
        if (frame->inline_depth < count)
            place = chain[count - frame->inline_depth - 1].call_site;
    }
    *file = place.file;
    *line = place.line;
    return place.file != NULL;
}
