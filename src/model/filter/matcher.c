#include "model/filter/matcher.h"

#include "model/functions/template_name.h"

#include <stdatomic.h>

enum { MAX_NAMED_MISSES = 10 };

/* One filter, parsed. */
struct rule {
    const struct filter *filter;
    const struct filter_class *class;
    void *value;
    uint64_t focus_bit;
    atomic_bool has_matched;
};

struct matcher {
    const struct filters *filters;
    VEC(struct rule) rules;
    unsigned stages;
    uint64_t focus_bits;
    bool merges_templates;
};

struct matcher *matcher_create(const struct filters *filters, unsigned stages,
                               const struct filter_scope *scope)
{
    struct matcher *matcher = NEW(struct matcher, 1);
    struct error checked_when_pushed;
    struct filter_scope whole_scope = *scope;
    matcher->filters = whole_scope.filters = filters;
    matcher->merges_templates = filters_have(filters, FILTER_MERGE_TEMPLATES);
    vec_each (filter, &filters->list) {
        const struct filter_class *class = &filter_classes[filter->kind];
        if (!(class->stage & stages))
            continue;
        struct rule *rule = vec_push(&matcher->rules, {filter, class});
        if (class->syntax) {
            rule->value = xcalloc(1, class->syntax->size);
            class->syntax->init(rule->value, filter->value, &whole_scope, &checked_when_pushed);
        }
        rule->focus_bit = class->stage & (STAGE_FOCUS | STAGE_WAKER) ? matcher->focus_bits + 1 : 0;
        matcher->focus_bits |= rule->focus_bit;
        matcher->stages |= class->stage;
    }
    return matcher;
}

void matcher_destroy(struct matcher *matcher)
{
    if (!matcher)
        return;
    vec_each (rule, &matcher->rules) {
        if (rule->value)
            rule->class->syntax->deinit(rule->value);
        free(rule->value);
    }
    vec_deinit(&matcher->rules);
    free(matcher);
}

unsigned matcher_stages(const struct matcher *matcher)
{
    return matcher->stages;
}

static bool note(struct rule *rule, bool matches)
{
    if (matches && !rule->has_matched)
        rule->has_matched = true;
    return matches;
}

bool matcher_keeps_cpu(const struct matcher *matcher, uint32_t cpu)
{
    vec_each (rule, &matcher->rules)
        if (rule->class->stage == STAGE_CPU && !rule->class->keeps_cpu(rule->value, cpu))
            return false;
    return true;
}

bool matcher_keeps_thread(const struct matcher *matcher, const struct thread_facts *thread)
{
    bool keeps = true;
    vec_each (rule, &matcher->rules)
        if (rule->class->stage == STAGE_THREAD)
            keeps &= note(rule, rule->class->keeps_thread(rule->value, thread));
    return keeps;
}

static bool judges_samples(const struct rule *rule)
{
    return rule->class->stage & (STAGE_WINDOW | STAGE_SAMPLE);
}

bool matcher_keeps_sample(const struct matcher *matcher, const struct sample_facts *sample)
{
    vec_each (rule, &matcher->rules)
        if (judges_samples(rule) && !rule->class->keeps_sample(rule->value, sample))
            return false;
    return true;
}

void matcher_cut_waits(const struct matcher *matcher, struct wait_cut *cut)
{
    vec_each (rule, &matcher->rules)
        if (rule->class->cut_waits)
            rule->class->cut_waits(rule->value, cut);
}

bool matcher_keeps_wait(const struct matcher *matcher, const struct sample_facts *sample)
{
    vec_each (rule, &matcher->rules)
        if (judges_samples(rule) && !rule->class->cut_waits &&
            !rule->class->keeps_sample(rule->value, sample))
            return false;
    return true;
}

bool matcher_mask_points(const struct matcher *matcher, const uint64_t *times, size_t count,
                         uint8_t *kept)
{
    bool is_complete = true;
    vec_each (rule, &matcher->rules) {
        if (rule->class->mask_points)
            rule->class->mask_points(rule->value, times, count, kept);
        else if (judges_samples(rule))
            is_complete = false;
    }
    return is_complete;
}

struct code_verdict matcher_judge_code(const struct matcher *matcher, const struct code_facts *code)
{
    /* A filter may have been set before templates were merged, or after. */
    struct text stripped = {0};
    struct code_facts merged = *code;
    if (matcher->merges_templates && strchr(code->function, '<'))
        strip_template_arguments(code->function, &stripped);
    merged.function = text_string(&stripped);

    struct code_verdict verdict = {0};
    vec_each (rule, &matcher->rules) {
        const struct filter_class *class = rule->class;
        if (!(class->stage & STAGES_OF_CODE))
            continue;
        bool matches = note(rule, class->matches_code(rule->value, code));
        matches |= note(rule, stripped.length && class->matches_code(rule->value, &merged));
        if (!matches && class->stage == STAGE_LEAF)
            verdict.failed_kinds |= filter_kind_bit(rule->filter->kind);
        verdict.focus |= matches ? rule->focus_bit : 0;
        verdict.ends_stack |= matches && class->stage == STAGE_PRUNE;
        verdict.excluded |= matches && class->stage == STAGE_EXCLUDE;
        verdict.hidden |= matches && class->stage == STAGE_HIDE;
    }
    text_deinit(&stripped);
    return verdict;
}

uint64_t matcher_focus_bits(const struct matcher *matcher)
{
    return matcher->focus_bits;
}

const owner_rules *matcher_owner_rules(const struct matcher *matcher)
{
    return &matcher->filters->owners;
}

bool matcher_has(const struct matcher *matcher, enum filter_kind kind)
{
    return filters_have(matcher->filters, kind);
}

static missed_names misses_of(const struct matcher *matcher, const struct filter *filter)
{
    missed_names names = {0};
    vec_each (rule, &matcher->rules) {
        const struct filter_class *class = rule->class;
        if (rule->filter != filter || !class->subject || !class->subject->noun)
            continue;
        if (class->syntax->list_misses)
            class->syntax->list_misses(rule->value, &names);
        else if (!rule->has_matched)
            vec_push(&names, xstrdup(filter->value));
    }
    return names;
}

bool matcher_describe_misses(const struct matcher *matcher, const struct filter *filter,
                             const struct profile *profile, struct text *out)
{
    const struct filter_class *class = &filter_classes[filter->kind];
    missed_names names = misses_of(matcher, filter);
    if (!names.count)
        return false;
    text_printf(out, "--%s", class->flag);
    for (size_t i = 0; i < MIN(names.count, MAX_NAMED_MISSES); i++)
        text_printf(out, "%s '%s'", i ? "," : "", names.items[i]);
    if (names.count > MAX_NAMED_MISSES)
        text_printf(out, " and %zu more", names.count - MAX_NAMED_MISSES);
    text_printf(out, " %s no %s%s", names.count > 1 ? "match" : "matches",
                class->stage == STAGE_LEAF ? "sampled " : "", class->subject->noun);
    if (profile && names.count == 1)
        class->subject->advise(profile, names.items[0], out);
    vec_each (name, &names)
        free(*name);
    vec_deinit(&names);
    return true;
}
