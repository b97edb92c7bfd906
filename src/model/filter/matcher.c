#include "model/filter/matcher.h"

#include "model/filter/value_list.h"

/* One filter, parsed. */
struct rule {
    enum filter_kind kind;
    struct string_pool names;
    struct number_list numbers;
    struct time_ranges times;
    uint64_t focus_bit;
};

struct matcher {
    VEC(struct rule) rules;
    uint64_t focus_bits;
};

struct matcher *matcher_create(const struct filters *filters, struct time_range recording)
{
    struct matcher *matcher = NEW(struct matcher, 1);
    struct error checked_when_pushed;
    vec_each (filter, &filters->list) {
        enum filter_kind kind = filter->kind;
        struct rule *rule = vec_push(&matcher->rules, {.kind = kind});
        if (kind == FILTER_TIME)
            time_ranges_init(&rule->times, filter->value, recording, &checked_when_pushed);
        else if (kind == FILTER_PID || kind == FILTER_TID || kind == FILTER_CPU)
            number_list_init(&rule->numbers, filter->value, &checked_when_pushed);
        else if (kind == FILTER_COMM || kind == FILTER_DSO || kind == FILTER_SYMBOL)
            name_list_add(&rule->names, filter->value);
        else
            string_pool_add(&rule->names, filter->value);
        if (kind == FILTER_FOCUS || kind == FILTER_FOCUS_DSO) {
            rule->focus_bit = matcher->focus_bits + 1;
            matcher->focus_bits |= rule->focus_bit;
        }
    }
    return matcher;
}

void matcher_destroy(struct matcher *matcher)
{
    if (!matcher)
        return;
    vec_each (rule, &matcher->rules) {
        string_pool_deinit(&rule->names);
        number_list_deinit(&rule->numbers);
        time_ranges_deinit(&rule->times);
    }
    vec_deinit(&matcher->rules);
    free(matcher);
}

static bool names(const struct rule *rule, const char *name)
{
    return name && string_pool_find(&rule->names, name) != NO_ID;
}

bool matcher_keeps_time(const struct matcher *matcher, uint64_t time)
{
    vec_each (rule, &matcher->rules)
        if (rule->kind == FILTER_TIME && !time_ranges_hold(&rule->times, time))
            return false;
    return true;
}

bool matcher_keeps_cpu(const struct matcher *matcher, uint32_t cpu)
{
    vec_each (rule, &matcher->rules)
        if (rule->kind == FILTER_CPU && !number_list_has(&rule->numbers, cpu))
            return false;
    return true;
}

bool matcher_keeps_thread(const struct matcher *matcher, int32_t pid, int32_t tid, const char *comm)
{
    vec_each (rule, &matcher->rules)
        if ((rule->kind == FILTER_COMM && !names(rule, comm)) ||
            (rule->kind == FILTER_PID && !number_list_has(&rule->numbers, pid)) ||
            (rule->kind == FILTER_TID && !number_list_has(&rule->numbers, tid)))
            return false;
    return true;
}

static bool rule_matches_code(const struct rule *rule, const struct code_names *code)
{
    switch (rule->kind) {
    case FILTER_KERNEL:
        return code->is_kernel;
    case FILTER_NAMED:
        return code->is_named;
    case FILTER_DSO:
    case FILTER_FOCUS_DSO:
    case FILTER_EXCLUDE_DSO:
    case FILTER_HIDE_DSO:
        return names(rule, code->object) || names(rule, code->object_path);
    default:
        return names(rule, code->function);
    }
}

struct code_verdict matcher_judge_code(const struct matcher *matcher, const struct code_names *code)
{
    struct code_verdict verdict = {.as_sampled = true};
    vec_each (rule, &matcher->rules) {
        enum filter_kind kind = rule->kind;
        bool matches = rule_matches_code(rule, code);
        if (filter_judges_sampled_code(kind))
            verdict.as_sampled &= matches;
        if (!matches)
            continue;
        verdict.focus |= rule->focus_bit;
        verdict.excluded |= kind == FILTER_EXCLUDE || kind == FILTER_EXCLUDE_DSO;
        verdict.hidden |= kind == FILTER_HIDE || kind == FILTER_HIDE_DSO;
    }
    return verdict;
}

uint64_t matcher_focus_bits(const struct matcher *matcher)
{
    return matcher->focus_bits;
}
