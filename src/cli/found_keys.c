#include "cli/found_keys.h"

#include "model/keys/label_keys.h"
#include "model/keys/value_keys.h"
#include "script/tracepoints/trace_keys.h"

#include <pthread.h>

struct found_keys {
    pthread_mutex_t lock;
    struct trace_keys *trace;
    named_label_keys labels;
    value_keys values;
};

struct found_keys *found_keys_create(struct input *const *inputs, size_t count)
{
    struct found_keys *keys = NEW(struct found_keys, 1);
    *keys = (struct found_keys){PTHREAD_MUTEX_INITIALIZER, trace_keys_create(inputs, count)};
    return keys;
}

void found_keys_destroy(struct found_keys *keys)
{
    if (!keys)
        return;
    trace_keys_destroy(keys->trace);
    named_label_keys_deinit(&keys->labels);
    value_keys_deinit(&keys->values);
    free(keys);
}

const struct sort_key *found_keys_find(void *context, const char *name)
{
    struct found_keys *keys = context;
    pthread_mutex_lock(&keys->lock);
    const struct sort_key *key =
        named_label_keys_find(&keys->labels, name) ?: value_keys_find(&keys->values, name) ?: trace_keys_find(keys->trace, name);
    pthread_mutex_unlock(&keys->lock);
    return key;
}

bool found_keys_are_default(const struct found_keys *keys)
{
    return trace_keys_are_default(keys->trace);
}
