#include "model/filter/wait_filters.h"

#include <errno.h>
#include <strings.h>

static bool states_init(void *value, const char *text, const struct filter_scope *scope UNUSED,
                        struct error *error)
{
    for (const char *at = text;; at++) {
        size_t length = strcspn(at, ",");
        unsigned state = 0;
        while (state < WAIT_STATES && (strlen(wait_state_names[state]) != length ||
                                       strncasecmp(at, wait_state_names[state], length)))
            state++;
        if (state == WAIT_STATES)
            return error_set(error,
                             "'%.*s' is not one of running, queued, disk, sleeping and unknown",
                             (int)length, at);
        *(unsigned *)value |= 1U << state;
        if (!*(at += length))
            return true;
    }
}

static void nothing_to_free(void *value UNUSED)
{
}

const struct filter_syntax state_syntax = {sizeof(unsigned), states_init, nothing_to_free};

bool is_in_state(const void *states, const struct thread_facts *thread)
{
    return *(const unsigned *)states >> thread->state & 1;
}

bool is_not_idle(const void *value UNUSED, const struct thread_facts *thread)
{
    return !thread->is_idle;
}

struct chosen_calls {
    bool leaves_it_to_spans; /* a length only chooses among the calls that --span names */
    struct windows windows;
    struct windows by_tid; /* the same, with thread ids in place of lives */
};

static int by_thread_and_start(const void *left, const void *right)
{
    const struct life_window *a = left, *b = right;
    return COMPARE(a->life, b->life) ?: COMPARE(a->start, b->start);
}

static bool parse_length(const char *text, uint64_t *length, struct error *error)
{
    return duration_parse(text, 1000000000, length) ||
           error_set(error, "'%s' is not a length of time, such as 100ms or 2s", text);
}

static void choose_calls(struct chosen_calls *calls, const char *name,
                         const struct filter_scope *scope)
{
    if (!scope->waits)
        return;
    struct call_choice choice = filters_call_choice(scope->filters);
    choice.name = name;
    calls->windows = windows_of_calls(scope->profile, scope->waits, &choice);
    vec_each (window, &calls->windows.list)
        vec_push(&calls->by_tid.list, {(uint32_t)scope->waits->lives.items[window->life].tid,
                                       window->start, window->end});
    vec_sort(&calls->by_tid.list, by_thread_and_start);
}

struct call_choice filters_call_choice(const struct filters *filters)
{
    struct call_choice choice = {.longest = UINT64_MAX};
    vec_each (filter, &filters->list) {
        struct error checked_when_pushed;
        uint64_t length = 0;
        if (filter->kind == FILTER_SLOWER &&
            parse_length(filter->value, &length, &checked_when_pushed))
            choice.shortest = MAX(choice.shortest, length + (length < UINT64_MAX));
        if (filter->kind == FILTER_UP_TO &&
            parse_length(filter->value, &length, &checked_when_pushed))
            choice.longest = MIN(choice.longest, length);
    }
    return choice;
}

static bool span_init(void *value, const char *name, const struct filter_scope *scope,
                      struct error *error)
{
    choose_calls(value, name, scope);
    return *name || error_set(error, "needs the name of a function or a system call");
}

static bool length_init(void *value, const char *text, const struct filter_scope *scope,
                        struct error *error)
{
    struct chosen_calls *calls = value;
    calls->leaves_it_to_spans = scope->filters && filters_have(scope->filters, FILTER_SPAN);
    if (!calls->leaves_it_to_spans)
        choose_calls(calls, NULL, scope);
    uint64_t length;
    return parse_length(text, &length, error);
}

static void calls_deinit(void *value)
{
    struct chosen_calls *calls = value;
    windows_deinit(&calls->windows);
    windows_deinit(&calls->by_tid);
}

const struct filter_syntax span_syntax = {sizeof(struct chosen_calls), span_init, calls_deinit};
const struct filter_syntax length_syntax = {sizeof(struct chosen_calls), length_init, calls_deinit};

static int compare_with_window(const void *key, const void *item)
{
    const struct life_window *point = key, *window = item;
    return COMPARE(point->life, window->life)
               ?: (point->start > window->end) - (point->start < window->start);
}

bool is_in_calls(const void *value, const struct sample_facts *sample)
{
    const struct chosen_calls *calls = value;
    struct life_window point = {(uint32_t)sample->tid, sample->time};
    return calls->leaves_it_to_spans ||
           (calls->by_tid.list.count &&
            bsearch(&point, calls->by_tid.list.items, calls->by_tid.list.count, sizeof point,
                    compare_with_window));
}

void cut_to_calls(const void *value, struct wait_cut *cut)
{
    const struct chosen_calls *calls = value;
    if (!calls->leaves_it_to_spans)
        cut_to_windows(cut, &calls->windows);
}

static void advise_on_span(const struct profile *profile, const char *name, struct text *out)
{
    enum { MAX_NAMED = 4 };
    struct intern_table functions = {0};
    bool has_system_calls = false, is_known = false;
    for (size_t input = 0; input < profile->input_count; input++) {
        const struct waits *waits = profile_waits(profile, input);
        for (size_t i = 0; waits && i < waits->calls.count; i++) {
            const struct span_call *call = &waits->calls.items[i];
            is_known |= !strcmp(profile_string(profile, call->name), name);
            has_system_calls |= call->is_system_call;
            if (!call->is_system_call)
                intern_u64(&functions, call->name);
        }
    }
    if (!is_known && !functions.count && !has_system_calls)
        text_append(out, "; calls are timed by `perfdrill record --span FUNCTION -- COMMAND`, and "
                         "by --syscalls");
    else if (!is_known)
        text_append(out, "; no call has that name");
    for (uint32_t i = 0; !is_known && i < MIN(functions.count, MAX_NAMED); i++)
        text_printf(out, "%s'%s'", i ? ", " : ", but some are of ",
                    profile_string(profile, (uint32_t)((uint64_t *)functions.keys)[i]));
    intern_deinit(&functions);
}

const struct filter_subject span_subject = {NULL, advise_on_span};

static bool origin_init(void *value, const char *text, const struct filter_scope *scope,
                        struct error *error)
{
    char *end;
    errno = 0;
    long tid = strtol(text, &end, 10);
    if (errno || end == text || *end || tid <= 0 || tid > INT32_MAX)
        return error_set(error, "'%s' is not the id of a thread", text);
    if (scope->waits)
        *(struct windows *)value = windows_of_thread(scope->waits, (int32_t)tid);
    return true;
}

bool origin_was_recorded(const struct profile *profile, const char *text)
{
    long tid = strtol(text, NULL, 10);
    for (size_t input = 0; input < profile->input_count; input++) {
        const struct waits *waits = profile_waits(profile, input);
        for (size_t i = 0; waits && i < waits->lives.count; i++)
            if (waits->lives.items[i].tid == tid)
                return true;
    }
    return false;
}

static void origin_deinit(void *value)
{
    windows_deinit(value);
}

const struct filter_syntax origin_syntax = {sizeof(struct windows), origin_init, origin_deinit};

bool is_any_sample(const void *value UNUSED, const struct sample_facts *sample UNUSED)
{
    return true;
}

void cut_to_thread(const void *windows, struct wait_cut *cut)
{
    cut_to_origins(cut, windows);
}
