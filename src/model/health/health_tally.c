#include "model/health/health_tally.h"

#include "model/health/health_inputs.h"
#include "model/health/health_problems.h"
#include "model/health/health_run.h"
#include "model/health/health_runtimes.h"
#include "model/profile/metric.h"

enum { LARGEST_DUMP = 65528 };

/* By field: SAMPLE was just written that way, and a wider read of it would stall. */
static bool is_of_kind(const struct health_sample *sample, const struct health_sample *kind)
{
    return sample->event == kind->event && sample->unnamed == kind->unnamed &&
           sample->function == kind->function && sample->stack_end == kind->stack_end &&
           (sample->stack_end <= STACK_COMPLETE || sample->outermost == kind->outermost) &&
           sample->in_caller == kind->in_caller && sample->unmapped == kind->unmapped &&
           sample->in_kernel == kind->in_kernel && sample->dump_size == kind->dump_size;
}

void health_tally_add(struct health_tally *tally, const struct health_sample *sample,
                      uint64_t count)
{
    tally->samples += count;
    const struct health_sample *kinds = tally->kinds.keys;
    if (!kinds || !is_of_kind(sample, &kinds[tally->last_kind])) {
        struct health_sample kind = *sample;
        if (kind.stack_end <= STACK_COMPLETE)
            kind.outermost = NULL;
        tally->last_kind = intern(&tally->kinds, &kind, sizeof kind);
        if (tally->last_kind == tally->counts.count)
            vec_push(&tally->counts, 0);
    }
    tally->counts.items[tally->last_kind] += count;
}

void health_tally_merge(struct health_tally *tally, const struct health_tally *other)
{
    uint64_t samples = tally->samples + other->samples;
    const struct health_sample *kinds = other->kinds.keys;
    for (size_t i = 0; i < other->counts.count; i++)
        health_tally_add(tally, &kinds[i], other->counts.items[i]);
    tally->samples = samples;
}

void health_tally_deinit(struct health_tally *tally)
{
    intern_deinit(&tally->kinds);
    vec_deinit(&tally->counts);
}

/* Why OBJECT gave no name. */
static enum problem naming_problem(struct object *object)
{
    enum object_state state = object_status(object)->state;
    if (object_in_kernel(object))
        return state == OBJECT_RESTRICTED ? KERNEL_RESTRICTED : KERNEL_UNNAMED;
    if (object_is_absolute(object))
        return JIT_UNNAMED;
    if (state == OBJECT_FINE || state == OBJECT_STRIPPED) {
        if (object_kind(object) == OBJECT_VDSO)
            return INSIDE_VDSO;
        if (state == OBJECT_STRIPPED && object_stale_debug_file(object))
            return DEBUG_MISMATCH;
        return state == OBJECT_FINE ? BETWEEN_SYMBOLS : BINARY_STRIPPED;
    }
    if (state == OBJECT_MISMATCH)
        return BINARY_MISMATCH;
    return state == OBJECT_UNREADABLE ? BINARY_UNREADABLE : BINARY_MISSING;
}

/* A caller's lost name counts only if its whole file is lost: every stack passes through a few
 * unnamed frames of a stripped C library. */
static bool spoils_callees(enum problem problem)
{
    return problem >= BINARY_MISSING && problem <= BINARY_UNREADABLE;
}

bool health_file_is_lost(struct object *object)
{
    return spoils_callees(naming_problem(object));
}

static enum problem stack_problem(const struct health_sample *sample)
{
    static const enum problem problems[STACK_END_COUNT] = {
        [STACK_CUT_BY_DUMP] = CUT_BY_DUMP,
        [STACK_CUT_BY_DEPTH] = CUT_BY_DEPTH,
        [STACK_NO_RULES] = NO_RULES,
        [STACK_NO_FRAME_POINTER] = NO_FRAME_POINTERS,
        [STACK_NOT_COPIED] = NOT_COPIED,
        [STACK_BAD] = BAD_STACKS,
        [STACK_SWITCHED] = ON_SYSTEM_STACK,
        [STACK_SKIPS_CALLER] = CALLER_SKIPPED,
        [STACK_HIDES_LAST_TAIL_CALL] = LAST_TAIL_CALL_HIDDEN,
        [STACK_HIDES_TAIL_CALL] = TAIL_CALL_HIDDEN,
        [STACK_MAY_HIDE_TAIL_CALL] = TAIL_CALL_POSSIBLE,
        [STACK_HIDES_CALL_SITE] = CALL_SITE_HIDDEN,
    };
    if (sample->stack_end == STACK_CUT_BY_DUMP && sample->dump_size >= LARGEST_DUMP)
        return CUT_BY_LARGEST_DUMP;
    return problems[sample->stack_end];
}

/* The samples that a share is of: those of one event, or all. */
struct base {
    const char *event; /* "" for all */
    uint64_t samples;
    bool is_of_time;
};

/* Samples that have one problem in one object, which may be NULL. */
struct blame {
    enum problem problem;
    struct base base;
    struct object *object;
    const char *name, *detail;
    uint32_t dump_size;
    uint64_t count;
};

typedef VEC(struct blame) blame_list;

/* BLAME has what is the same for all of a sample's problems. */
static void add_blame(blame_list *blames, enum problem problem, struct object *object,
                      struct blame blame)
{
    if (problem == NO_PROBLEM)
        return;
    blame.problem = problem;
    blame.object = object;
    blame.name = blame.detail = "";
    if (object)
        blame.name =
            object_is_absolute(object) ? object_short_name(object) : object_long_name(object);
    if (problem == DEBUG_MISMATCH)
        blame.detail = object_stale_debug_file(object);
    else if (object && problem < UNMAPPED && problem != BINARY_STRIPPED && problem != INSIDE_VDSO)
        blame.detail = object_status(object)->reason;
    vec_push(blames, blame);
}

static void blame_sample(blame_list *blames, const struct health_sample *sample, struct base base,
                         uint64_t count)
{
    struct blame blame = {.base = base, .dump_size = sample->dump_size, .count = count};
    enum problem naming = sample->unnamed ? naming_problem(sample->unnamed) : NO_PROBLEM;
    if (sample->unmapped)
        add_blame(blames, sample->in_kernel ? KERNEL_RESTRICTED : UNMAPPED, NULL, blame);
    else if (!sample->in_caller || spoils_callees(naming))
        add_blame(blames, naming, sample->unnamed, blame);
    if (sample->stack_end == STACK_NO_BINARY && sample->outermost && !spoils_callees(naming))
        add_blame(blames, naming_problem(sample->outermost), sample->outermost, blame);
    /* It is the user stack that ended early, so the kernel is not to blame. */
    struct object *last =
        sample->outermost && !object_in_kernel(sample->outermost) ? sample->outermost : NULL;
    /* One cause gets one finding. */
    if (sample->stack_end <= STACK_COMPLETE || (sample->unmapped && !sample->in_kernel))
        return;
    add_blame(blames, stack_problem(sample), last, blame);
    /* For a gap, the outermost object tells only the language. */
    if (!stack_is_cut(sample->stack_end))
        vec_last(blames)->name = sample->function ?: "";
}

static void blame_samples(blame_list *blames, const struct health_tally *tally, bool is_of_time)
{
    const struct health_sample *kinds = tally->kinds.keys;
    struct intern_table events = {0};
    uint64_t *totals = NEW(uint64_t, tally->counts.count);
    for (size_t i = 0; i < tally->counts.count; i++)
        totals[intern_u64(&events, (uintptr_t)kinds[i].event)] += tally->counts.items[i];
    for (size_t i = 0; i < tally->counts.count; i++) {
        struct base base = {kinds[i].event, totals[intern_u64(&events, (uintptr_t)kinds[i].event)],
                            is_of_time};
        if (!is_of_time && (base.samples == tally->samples || base.samples < HEALTH_FEWEST_SAMPLES))
            base = (struct base){"", tally->samples};
        if (tally->counts.items[i])
            blame_sample(blames, &kinds[i], base, tally->counts.items[i]);
    }
    free(totals);
    intern_deinit(&events);
}

static int compare_verdicts(const struct blame *a, const struct blame *b)
{
    return COMPARE(a->problem, b->problem)
               ?: strcmp(a->base.event, b->base.event)
                      ?: COMPARE(a->base.samples, b->base.samples);
}

static int compare_blames(const void *left, const void *right)
{
    const struct blame *a = left;
    const struct blame *b = right;
    return compare_verdicts(a, b) ?: strcmp(a->name, b->name) ?: strcmp(a->detail, b->detail);
}

/* A run of sorted blames: one problem in one event. */
struct verdict {
    const struct blame *first, *end;
    double percent;
};

static struct verdict verdict_from(const struct blame *first, const struct blame *limit)
{
    uint64_t count = 0;
    const struct blame *end = first;
    for (; end < limit && !compare_verdicts(first, end); end++)
        count += end->count;
    return (struct verdict){first, end, percent_of(count, first->base.samples)};
}

/* A map that was found and lacks something has a remedy of its own. */
static char *runtime_remedy(const struct blame *blame, struct input *const *inputs, size_t count)
{
    bool is_for_stacks = blame->problem == NO_FRAME_POINTERS || blame->problem == NO_RULES;
    if (!blame->object ||
        !(is_for_stacks ||
          (blame->problem == JIT_UNNAMED && object_status(blame->object)->state == OBJECT_MISSING)))
        return NULL;
    return health_runtime_remedy(inputs, count, blame->object, is_for_stacks);
}

static void add_finding(struct health *health, struct verdict verdict, struct input *const *inputs,
                        size_t input_count)
{
    VEC(struct health_culprit) culprits = {0};
    const struct blame *worst = verdict.first;
    uint64_t count = 0;
    uint64_t worst_count = 0;
    for (const struct blame *blame = verdict.first; blame < verdict.end; blame++) {
        count += blame->count;
        if (blame + 1 < verdict.end && !compare_blames(blame, blame + 1))
            continue;
        if (*blame->name)
            vec_push(&culprits, (struct health_culprit){blame->name, blame->detail,
                                                        percent_of(count, blame->base.samples)});
        if (count > worst_count)
            worst = blame;
        worst_count = MAX(worst_count, count);
        count = 0;
    }
    struct health_finding finding =
        health_problem_wording(worst->problem, worst->object, worst->dump_size);
    char *remedy = runtime_remedy(worst, inputs, input_count);
    finding.remedy = remedy ?: finding.remedy;
    finding.event = worst->base.event;
    finding.is_of_time = worst->base.is_of_time;
    finding.percent = verdict.percent;
    finding.culprits = culprits.items;
    finding.culprit_count = culprits.count;
    health_add(health, &finding);
    free(remedy);
    vec_deinit(&culprits);
}

/* Each problem is told once, for the event in which it is worst. */
static void add_findings(struct health *health, const struct blame *next, const struct blame *end,
                         struct input *const *inputs, size_t input_count)
{
    while (next < end) {
        struct verdict worst = verdict_from(next, end);
        for (next = worst.end; next < end && next->problem == worst.first->problem;) {
            struct verdict other = verdict_from(next, end);
            worst = other.percent > worst.percent ? other : worst;
            next = other.end;
        }
        add_finding(health, worst, inputs, input_count);
    }
}

static void add_damaged_samples(struct health *health, uint64_t whole, struct input *const *inputs,
                                size_t input_count)
{
    uint64_t damaged = 0;
    for (size_t i = 0; i < input_count; i++)
        damaged += inputs[i]->damaged_samples;
    if (damaged)
        health_add(health, &(struct health_finding){"damaged", "are damaged, and were left out",
                                                    "copy the recording again, or record again",
                                                    percent_of(damaged, damaged + whole),
                                                    .always_warn = true});
}

struct health *health_of_tallies(const struct health_tally *tally, const struct health_tally *times,
                                 struct input *const *inputs, size_t input_count)
{
    struct health *health = NEW(struct health, 1);
    health_add_inputs(health, inputs, input_count);
    add_damaged_samples(health, tally->samples, inputs, input_count);
    health_add_runs(health, inputs, input_count);
    blame_list blames = {0};
    blame_samples(&blames, tally, false);
    blame_samples(&blames, times, true);
    vec_sort(&blames, compare_blames);
    if (blames.count)
        add_findings(health, blames.items, blames.items + blames.count, inputs, input_count);
    vec_deinit(&blames);
    return health;
}

struct health *health_of_tally(const struct health_tally *tally, struct input *const *inputs,
                               size_t input_count)
{
    return health_of_tallies(tally, &(struct health_tally){0}, inputs, input_count);
}
