#include "script/tracepoints/trace_keys.h"

#include "script/tracepoints/trace_field.h"
#include "script/tracepoints/tracepoints.h"

struct trace_key {
    struct sort_key key;
    struct trace_keys *owner;
    char *name;
    char *event; /* NULL for any */
    char *field; /* NULL for the whole text */
    bool raw;
};

struct traced_input {
    const struct input *input;
    struct tracepoints *tracepoints;
};

struct trace_keys {
    VEC(struct traced_input) inputs;
    VEC(struct trace_key *) made;
};

static struct tracepoints *tracepoints_of(struct traced_input *traced)
{
    if (!traced->tracepoints)
        traced->tracepoints = tracepoints_create(traced->input->recording);
    return traced->tracepoints;
}

struct trace_keys *trace_keys_create(struct input *const *inputs, size_t count)
{
    struct trace_keys *keys = NEW(struct trace_keys, 1);
    for (size_t i = 0; i < count; i++)
        vec_push(&keys->inputs, (struct traced_input){.input = inputs[i]});
    return keys;
}

static void destroy_key(struct trace_key *key)
{
    free(key->name);
    free(key->event);
    free(key->field);
    free(key);
}

void trace_keys_destroy(struct trace_keys *keys)
{
    if (!keys)
        return;
    vec_each (traced, &keys->inputs)
        tracepoints_destroy(traced->tracepoints);
    vec_each (key, &keys->made)
        destroy_key(*key);
    vec_deinit(&keys->inputs);
    vec_deinit(&keys->made);
    free(keys);
}

static bool key_covers(const struct trace_key *key, const struct tracepoint *tracepoint,
                       const struct event *event)
{
    return tracepoint && (!key->field || tracepoint_field(tracepoint, key->field)) &&
           (!key->event || !strcmp(key->event, tracepoint->name) ||
            !strcmp(key->event, event->name));
}

static void append_value(const struct trace_key *key, const struct key_input *input,
                         struct text *out)
{
    const struct full_sample *full = input->record;
    struct tracepoints *tracepoints = key->owner->inputs.items[input->context->input].tracepoints;
    const struct tracepoint *tracepoint =
        full ? tracepoints_find(tracepoints, full->sample->event) : NULL;
    if (!full || !key_covers(key, tracepoint, full->sample->event)) {
        text_append(out, "N/A");
    } else if (!key->field && key->raw) {
        tracepoint_print_fields(tracepoint, full, out);
    } else if (!key->field) {
        tracepoints_print(tracepoints, full, out);
    } else if (key->raw) {
        trace_field_print(tracepoint_field(tracepoint, key->field), full, out);
    } else {
        tracepoints_print_field(tracepoints, tracepoint_field(tracepoint, key->field), full, out);
    }
}

static uint64_t group_by_value(const struct sort_key *key, struct profile *profile,
                               const struct key_input *input)
{
    struct text value = {0};
    append_value(key->data, input, &value);
    uint32_t group = profile_intern(profile, text_string(&value));
    text_deinit(&value);
    return group;
}

static int order_by_value(const struct sort_key *key, const struct profile *profile, uint64_t a,
                          uint64_t b)
{
    (void)key;
    return strverscmp(profile_string(profile, a), profile_string(profile, b));
}

static struct trace_key *parse_key(struct trace_keys *keys, const char *name)
{
    struct trace_key *key = NEW(struct trace_key, 1);
    const char *end = strchrnul(name, '/');
    const char *dot = memrchr(name, '.', end - name);
    const char *field = dot ? dot + 1 : name;
    key->owner = keys;
    key->name = xstrdup(name);
    key->raw = !strcmp(end, "/raw");
    key->event = dot ? xstrndup(name, dot - name) : NULL;
    key->field = xstrndup(field, key->raw ? (size_t)(end - field) : strlen(field));
    if (!dot && !strcmp(key->field, "trace")) {
        free(key->field);
        key->field = NULL;
    }
    key->key = (struct sort_key){
        .name = key->name,
        .heading = key->field ?: "Trace output",
        .help = key->field ? "a tracepoint's field" : "a tracepoint's text",
        .level = KEY_SAMPLE,
        .needs = NEEDS_SAMPLES | NEEDS_RECORD,
        .is_numeric = key->field,
        .group = group_by_value,
        .label = label_string,
        .order = order_by_value,
        .data = key,
    };
    return key;
}

/* The name of the field with this place among all of different names, or NULL. */
static const char *field_at(struct trace_keys *keys, size_t place)
{
    struct string_pool seen = {0};
    const char *found = NULL;
    vec_each (traced, &keys->inputs) {
        vec_each (event, &traced->input->recording->events) {
            const struct tracepoint *tracepoint = tracepoints_find(tracepoints_of(traced), *event);
            for (size_t i = 0; tracepoint && !found && i < tracepoint->fields.count; i++)
                if (string_pool_add(&seen, tracepoint->fields.items[i].name) == place)
                    found = tracepoint->fields.items[i].name;
        }
    }
    string_pool_deinit(&seen);
    return found;
}

static const struct sort_key *find_by_name(struct trace_keys *keys, const char *name)
{
    vec_each (made, &keys->made)
        if (!strcmp((*made)->name, name))
            return &(*made)->key;
    struct trace_key *key = parse_key(keys, name);
    bool exists = !key->field;
    vec_each (traced, &keys->inputs) {
        struct tracepoints *tracepoints = tracepoints_of(traced);
        vec_each (event, &traced->input->recording->events)
            exists |= key_covers(key, tracepoints_find(tracepoints, *event), *event);
    }
    if (!exists) {
        destroy_key(key);
        return NULL;
    }
    vec_push(&keys->made, key);
    return &key->key;
}

const struct sort_key *trace_keys_find(struct trace_keys *keys, const char *name)
{
    if (strncmp(name, NTH_TRACE_FIELD, strlen(NTH_TRACE_FIELD)))
        return find_by_name(keys, name);
    char *suffix;
    const char *field = field_at(keys, strtoul(name + strlen(NTH_TRACE_FIELD), &suffix, 10));
    char *whole = field ? xasprintf("%s%s", field, suffix) : NULL;
    const struct sort_key *key = whole ? find_by_name(keys, whole) : NULL;
    free(whole);
    return key;
}

bool trace_keys_are_default(const struct trace_keys *keys)
{
    bool any = false;
    vec_each (traced, &keys->inputs) {
        vec_each (event, &traced->input->recording->events) {
            if ((*event)->attr.type != EVENT_TYPE_TRACEPOINT && !event_is_dummy(*event))
                return false;
            any |= !event_is_dummy(*event);
        }
    }
    return any;
}
