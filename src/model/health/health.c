/* The list of findings, and how it is worded. */
#include "model/health/health.h"

#include "model/functions/template_name.h"

enum { CULPRITS_IN_WARNING = 3, LONG_NAME = 60 };

void health_destroy(struct health *health)
{
    if (!health)
        return;
    vec_deinit(&health->findings);
    arena_deinit(&health->arena);
    free(health);
}

bool health_finding_warns(const struct health_finding *finding)
{
    return finding->always_warn ||
           (finding->percent >= HEALTH_WARNING_PERCENT && !finding->never_warn);
}

static bool is_worse(const struct health_finding *a, const struct health_finding *b)
{
    if (a->always_warn != b->always_warn)
        return a->always_warn;
    if (health_finding_warns(a) != health_finding_warns(b))
        return health_finding_warns(a);
    return a->percent > b->percent;
}

static const char *keep(struct health *health, const char *string)
{
    return string ? arena_string(&health->arena, string, strlen(string)) : "";
}

static int compare_culprits(const void *left, const void *right)
{
    const struct health_culprit *a = left;
    const struct health_culprit *b = right;
    int order =
        a->percent != b->percent ? COMPARE(b->percent, a->percent) : strcmp(a->name, b->name);
    return order ? order : strcmp(a->detail, b->detail);
}

void health_add(struct health *health, const struct health_finding *finding)
{
    struct health_finding copy = *finding;
    copy.label = keep(health, finding->label);
    copy.problem = keep(health, finding->problem);
    copy.event = keep(health, finding->event);
    copy.remedy = keep(health, finding->remedy);
    struct health_culprit *culprits =
        arena_alloc(&health->arena, finding->culprit_count * sizeof *culprits);
    for (size_t i = 0; i < finding->culprit_count; i++)
        culprits[i] = (struct health_culprit){keep(health, finding->culprits[i].name),
                                              keep(health, finding->culprits[i].detail),
                                              finding->culprits[i].percent};
    if (finding->culprit_count)
        qsort(culprits, finding->culprit_count, sizeof *culprits, compare_culprits);
    copy.culprits = culprits;

    struct health_finding *place = vec_push(&health->findings, copy);
    for (; place > health->findings.items && is_worse(&copy, place - 1); place--)
        place[0] = place[-1];
    *place = copy;
}

const struct health_finding *health_worst(const struct health *health)
{
    const struct health_finding *first = health->findings.items;
    return health->findings.count && health_finding_warns(first) ? first : NULL;
}

void health_format_percent(double percent, struct text *out)
{
    if (percent < 0.1)
        text_append(out, "<0.1%");
    else
        text_printf(out, "%.*f%%", percent < 9.95, percent);
}

void health_finding_badge(const struct health_finding *finding, struct text *out)
{
    if (finding->percent > 0) {
        health_format_percent(finding->percent, out);
        text_append_char(out, ' ');
    }
    text_append(out, finding->label);
}

void health_finding_predicate(const struct health_finding *finding, struct text *out)
{
    /* Without perf's terms, as in sched:sched_waking/call-graph=no/. */
    const char *terms = strchr(finding->event, '/');
    bool has_terms = terms && (strstr(terms, "call-graph=") || strstr(terms, "freq="));
    int length = (int)(has_terms ? (size_t)(terms - finding->event) : strlen(finding->event));
    if (finding->is_of_time)
        text_printf(out, "of %s is in waits that ", finding->event);
    else if (finding->percent > 0)
        text_printf(out, "of %.*s%ssamples ", length, finding->event, length ? " " : "");
    text_append(out, finding->problem);
}

void health_finding_sentence(const struct health_finding *finding, struct text *out)
{
    if (finding->percent > 0) {
        health_format_percent(finding->percent, out);
        text_append_char(out, ' ');
    }
    health_finding_predicate(finding, out);
}

static void append_culprits(const struct health_finding *finding, struct text *out)
{
    size_t shown = MIN(finding->culprit_count, CULPRITS_IN_WARNING);
    for (size_t i = 0; i < shown; i++) {
        const char *name = finding->culprits[i].name;
        text_append(out, i ? ", " : ": ");
        /* A C++ function's template arguments can fill a screen. */
        if (*name != '/' && strlen(name) > LONG_NAME)
            strip_template_arguments(name, out);
        else
            text_append(out, name);
        if (!i && *finding->culprits[i].detail)
            text_printf(out, " (%s)", finding->culprits[i].detail);
    }
    if (shown < finding->culprit_count)
        text_printf(out, " and %zu more", finding->culprit_count - shown);
}

static void write_findings(const struct health *health, bool also_minor)
{
    struct text line = {0};
    vec_each (finding, &health->findings) {
        if (!also_minor && !health_finding_warns(finding))
            break;
        text_clear(&line);
        health_finding_sentence(finding, &line);
        append_culprits(finding, &line);
        complain("%s: %s", health_finding_warns(finding) ? "warning" : "note", text_string(&line));
        if (*finding->remedy)
            complain("    fix: %s", finding->remedy);
    }
    text_deinit(&line);
}

void health_warn(const struct health *health)
{
    write_findings(health, false);
}

void health_warn_verbosely(const struct health *health)
{
    write_findings(health, true);
}
