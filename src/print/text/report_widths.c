#include "print/text/report_widths.h"

#include "base/escape.h"

/* The length of the last name of any thread that once had one of the NAMES. */
static size_t longest_last_name(const struct report_table *table, const struct intern_table *names)
{
    const struct profile *profile = table->hists->profile;
    const struct hists_request *request = &table->hists->request;
    struct text name = {0};
    size_t longest = 0;
    for (context_id i = 0; i < profile->context_count; i++) {
        const struct context *context = &profile->contexts[i];
        if (context->event < request->series[0].event ||
            context->event > request->series[request->series_count - 1].event ||
            intern_find_u64(names, context->comm) == NO_ID)
            continue;
        struct thread_state last =
            machine_thread(profile->inputs[context->input]->machine, context->pid, context->tid,
                           (struct moment){UINT64_MAX, 0});
        text_clear(&name);
        text_append_escaped(&name, last.report_comm ?: profile_string(profile, context->comm));
        longest = MAX(longest, escaped_width(name.bytes, name.length));
    }
    text_deinit(&name);
    return longest;
}

/* The length of the longest of the NAMES whose object has symbols. */
static size_t longest_with_symbols(const struct profile *profile, const struct intern_table *names)
{
    struct intern_table seen = {0};
    struct text name = {0};
    size_t longest = 0;
    for (function_id i = 0; i < profile->functions.count; i++) {
        const struct function *function = profile_function(profile, i);
        uint32_t count = seen.count;
        if (!function->symbol || intern_find_u64(names, function->object_name) == NO_ID ||
            intern_u64(&seen, function->object_name) < count)
            continue;
        text_clear(&name);
        text_append_escaped(&name, profile_string(profile, function->object_name));
        longest = MAX(longest, escaped_width(name.bytes, name.length));
    }
    text_deinit(&name);
    intern_deinit(&seen);
    return longest;
}

static bool stay_distinct(const struct profile *profile, const struct intern_table *names,
                          size_t width)
{
    struct string_pool starts = {0};
    struct text name = {0};
    for (uint32_t i = 0; i < names->count; i++) {
        text_clear(&name);
        text_append_escaped(&name, profile_string(profile, ((const uint64_t *)names->keys)[i]));
        const char *escaped = text_string(&name);
        string_pool_add_bytes(&starts, escaped, escaped_prefix(escaped, name.length, width));
    }
    bool distinct = starts.strings.count == names->count;
    text_deinit(&name);
    string_pool_deinit(&starts);
    return distinct;
}

int report_key_width(const struct report_table *table, size_t index, int labels_width)
{
    const struct profile *profile = table->hists->profile;
    const struct sort_key *key = table->plan->keys[index];
    if (key != comm_key && strcmp(key->name, "dso_from") && strcmp(key->name, "dso_to"))
        return labels_width;
    struct intern_table names = {0};
    vec_each (row, &table->rows)
        if (!table->plan->hierarchy || (*row)->depth >= index)
            intern_u64(&names, (*row)->groups[index]);
    size_t width =
        key == comm_key ? longest_last_name(table, &names) : longest_with_symbols(profile, &names);
    width = MAX(width, strlen(key->heading));
    /* A program that reads the columns needs whole names. */
    if (table->style->separator || !stay_distinct(profile, &names, width))
        width = MAX(width, (size_t)labels_width);
    intern_deinit(&names);
    return (int)width;
}
