#include "model/profile/profile.h"

#include "model/profile/cache.h"
#include "model/profile/function_order.h"
#include "symbols/jit/runtimes.h"

struct profile *profile_create(struct input **inputs, size_t count,
                               const struct profile_options *options)
{
    struct profile *profile = NEW(struct profile, 1);
    profile->options = *options;
    profile->input_count = count;
    profile->inputs = memcpy(NEW(struct input *, count), inputs, count * sizeof *inputs);
    profile->strings_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    profile->caches = caches_create();
    return profile;
}

static uint64_t input_event_key(size_t input, uint32_t event)
{
    return (uint64_t)input << 32 | event;
}

void profile_note_event_in(struct profile *profile, size_t input, uint32_t event,
                           const struct event *as)
{
    if (intern_u64(&profile->input_events, input_event_key(input, event)) ==
        profile->input_event_as.count)
        vec_push(&profile->input_event_as, as);
}

const struct event *profile_event_in(const struct profile *profile, size_t input, uint32_t event)
{
    uint32_t id = intern_find_u64(&profile->input_events, input_event_key(input, event));
    return id == NO_ID ? NULL : profile->input_event_as.items[id];
}

void profile_destroy(struct profile *profile)
{
    if (!profile)
        return;
    caches_destroy(profile->caches);
    for (size_t i = 0; i < profile->input_count; i++)
        input_destroy(profile->inputs[i]);
    intern_deinit(&profile->input_events);
    vec_deinit(&profile->input_event_as);
    arena_deinit(&profile->arena);
    void *arrays[] = {
        profile->inputs,         profile->events,         profile->contexts,
        profile->stacks,         profile->buckets,        profile->bucket_costs,
        profile->samples.time,   profile->samples.period, profile->samples.locator,
        profile->samples.bucket, profile->samples.cpu,    profile->samples.repeats,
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

static const struct label *latest_label(const struct function *function)
{
    return function->identity ? function->identity->label : NULL;
}

const char *function_full_name(const struct function *function)
{
    const struct label *label = latest_label(function);
    return label ? label->text : function->name;
}

void function_label(const struct function *function, struct text *out)
{
    const char *name = function_full_name(function);
    text_append(out, name ?: "0x");
    if (!name)
        text_append_hex(out, function->offset, 16, '0');
}

static bool spells(const struct function *function, const char *own, const char *name)
{
    while (*own && *own == *name)
        own++, name++;
    return !*own && (!*name || (function->inlined && !strcmp(name, INLINED_SUFFIX)));
}

/* "Cart.total" for "int com.shop.Cart.total(java.util.List)". */
static bool has_bare_name(const struct function *function, const char *name)
{
    struct text bare = {0};
    bool has = function->object && object_kind(function->object) == OBJECT_JIT &&
               runtime_append_bare_name(function->name, &bare) && !strcmp(text_string(&bare), name);
    text_deinit(&bare);
    return has;
}

bool function_is_called(const struct function *function, const char *name)
{
    for (const struct label *label = latest_label(function); label; label = label->older)
        if (spells(function, label->text, name))
            return true;
    if (function->name || strncmp(name, "0x", 2))
        return function->name &&
               (spells(function, function->name, name) || has_bare_name(function, name));
    char *end;
    return strtoull(name, &end, 16) == function->offset && !*end;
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
    for (function_id id = 0; id < profile->functions.count; id++) {
        const struct function *function = profile_function(profile, id);
        if (!function_is_called(function, label) ||
            (object_name && strcmp(object_name, profile_string(profile, function->object_name))))
            continue;
        if (found == NO_ID || function_order(profile, id, found) < 0)
            found = id;
    }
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
    *line = frame->inferred == INFERRED_FUNCTION ? 0 : place.line;
    return place.file != NULL;
}
