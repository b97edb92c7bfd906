#include "model/health/health_tally.h"

#include "model/health/health_inputs.h"
#include "model/profile/metric.h"

enum problem {
    NO_PROBLEM,
    BINARY_MISSING,
    BINARY_MISMATCH,
    BINARY_UNREADABLE,
    BINARY_STRIPPED,
    BETWEEN_SYMBOLS,
    INSIDE_VDSO,
    JIT_UNNAMED,
    KERNEL_UNNAMED,
    KERNEL_RESTRICTED,
    UNMAPPED,
    CUT_BY_DUMP,
    CUT_BY_LARGEST_DUMP,
    CUT_BY_DEPTH,
    NO_RULES,
    NO_FRAME_POINTERS,
    NOT_COPIED,
    BAD_STACKS,
    PROBLEMS
};

enum { LARGEST_DUMP = 65528 };

static const struct health_finding wordings[PROBLEMS] = {
    [BINARY_MISSING] = {"binary missing",
                        "run through a binary that is missing, so it has no symbols",
                        "run `perfdrill bundle` on the recording machine and open the bundle, or "
                        "name a copy of that machine's files with --symfs DIR"},
    [BINARY_MISMATCH] = {"binary mismatch",
                         "have no symbols because of a mismatch: the file is not the one that ran",
                         "add the right build with `perf buildid-cache --add FILE`, name its root "
                         "with --symfs DIR, or record again; --no-identity-check uses the file as "
                         "it is"},
    [BINARY_UNREADABLE] = {"binary unreadable",
                           "run through a binary that cannot be read, so it has no symbols",
                           "check the file's permissions, or name a good copy's root with --symfs "
                           "DIR"},
    [BINARY_STRIPPED] = {"no symbols", "are in a stripped binary and have no symbols",
                         "install its debug package (Debian: `find-dbgsym-packages FILE` names it; "
                         "Fedora: `dnf debuginfo-install FILE`), set DEBUGINFOD_URLS, or build "
                         "without -s and strip"},
    [BETWEEN_SYMBOLS] = {"no symbols", "are in code that none of its binary's symbols covers",
                         "give assembly functions a .type and a .size, and link without "
                         "--discard-all"},
    [INSIDE_VDSO] = {"unnamed in vdso", "are in the vdso, whose inner functions have no names",
                     "none is needed: their callers show which clock or CPU call it was",
                     .never_warn = true},
    [JIT_UNNAMED] = {"no JIT symbols", "are in generated code that has no symbols",
                     "have the runtime write /tmp/perf-PID.map (node --perf-basic-prof; java "
                     "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit; python -X perf), and "
                     "keep it there or beside the recording"},
    [KERNEL_UNNAMED] = {"no kernel symbols", "are in kernel code that has no symbols here",
                        "copy /proc/kallsyms from the recording machine, as root and before it "
                        "reboots, and pass --kallsyms FILE; or pass its vmlinux with -k FILE"},
    [KERNEL_RESTRICTED] = {"kernel restricted",
                           "are in the kernel, whose addresses are restricted, and have no symbols",
                           "record and read as root, or run `sysctl kernel.kptr_restrict=0 "
                           "kernel.perf_event_paranoid=1` and record again"},
    [UNMAPPED] = {"unknown code", "are at addresses that no recorded mapping holds",
                  "if records were lost, record again with a larger buffer (-m 1024); for a "
                  "process that was already running, raise --proc-map-timeout"},
    [CUT_BY_DUMP] =
        {"stacks cut", "have stacks truncated by the size of the stack dump",
         "record a larger dump, such as `perf record --call-graph dwarf,65528 COMMAND`"},
    [CUT_BY_LARGEST_DUMP] =
        {"stacks cut", "have stacks truncated, though perf's dump was its largest",
         "build with -fno-omit-frame-pointer and record with `perf record -g COMMAND`"},
    [CUT_BY_DEPTH] = {"stacks cut", "have stacks truncated at the depth limit",
                      "for -g, run `sysctl kernel.perf_event_max_stack=1024` and record again"},
    [NO_RULES] = {"no unwind tables", "have stacks that stop in code without unwind tables",
                  "build it with -fasynchronous-unwind-tables, or install its debug package"},
    [NO_FRAME_POINTERS] = {"no frame pointers",
                           "have stacks that break off in code without frame pointers",
                           "record with `perf record --call-graph dwarf COMMAND`, or build with "
                           "-fno-omit-frame-pointer (java: -XX:+PreserveFramePointer)"},
    [NOT_COPIED] = {"no user stack",
                    "have no user callers, since the kernel could not copy the stack",
                    "none is needed: this happens during exec and while a stack grows",
                    .never_warn = true},
    [BAD_STACKS] =
        {"stacks broken", "have stacks that could not be unwound to their end",
         "Self is still right; the usual cause is assembly, such as OpenSSL's, with wrong rules or "
         "with its frame below the stack pointer, which perf does not copy"},
};

void health_tally_add(struct health_tally *tally, const struct health_sample *sample,
                      uint64_t count)
{
    tally->samples += count;
    struct health_sample kind = *sample;
    if (kind.stack_end <= STACK_COMPLETE) {
        if (!kind.unnamed && !kind.unmapped)
            return;
        kind.outermost = NULL;
    }
    uint32_t id = intern(&tally->kinds, &kind, sizeof kind);
    if (id == tally->counts.count)
        vec_push(&tally->counts, 0);
    tally->counts.items[id] += count;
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
        [STACK_CUT_BY_DUMP] = CUT_BY_DUMP, [STACK_CUT_BY_DEPTH] = CUT_BY_DEPTH,
        [STACK_NO_RULES] = NO_RULES,       [STACK_NO_FRAME_POINTER] = NO_FRAME_POINTERS,
        [STACK_NOT_COPIED] = NOT_COPIED,   [STACK_BAD] = BAD_STACKS,
    };
    if (sample->stack_end == STACK_CUT_BY_DUMP && sample->dump_size >= LARGEST_DUMP)
        return CUT_BY_LARGEST_DUMP;
    return problems[sample->stack_end];
}

/* Samples that have one problem in one object, which may be NULL. */
struct blame {
    enum problem problem;
    const char *name, *detail;
    uint64_t count;
};

typedef VEC(struct blame) blame_list;

static void add_blame(blame_list *blames, enum problem problem, struct object *object,
                      uint64_t count)
{
    if (problem == NO_PROBLEM)
        return;
    struct blame blame = {problem, "", "", count};
    if (object)
        blame.name =
            object_is_absolute(object) ? object_short_name(object) : object_long_name(object);
    if (object && problem < UNMAPPED && problem != BINARY_STRIPPED && problem != INSIDE_VDSO)
        blame.detail = object_status(object)->reason;
    vec_push(blames, blame);
}

static void blame_sample(blame_list *blames, const struct health_sample *sample, uint64_t count)
{
    enum problem naming = sample->unnamed ? naming_problem(sample->unnamed) : NO_PROBLEM;
    if (sample->unmapped)
        add_blame(blames, sample->in_kernel ? KERNEL_RESTRICTED : UNMAPPED, NULL, count);
    else if (!sample->in_caller || spoils_callees(naming))
        add_blame(blames, naming, sample->unnamed, count);
    if (sample->stack_end == STACK_NO_BINARY && sample->outermost && !spoils_callees(naming))
        add_blame(blames, naming_problem(sample->outermost), sample->outermost, count);
    /* It is the user stack that ended early, so the kernel is not to blame. */
    struct object *last =
        sample->outermost && !object_in_kernel(sample->outermost) ? sample->outermost : NULL;
    /* One cause gets one finding. */
    if (!sample->unmapped || sample->in_kernel)
        add_blame(blames, stack_problem(sample), last, count);
}

static int compare_blames(const void *left, const void *right)
{
    const struct blame *a = left;
    const struct blame *b = right;
    int order =
        a->problem != b->problem ? COMPARE(a->problem, b->problem) : strcmp(a->name, b->name);
    return order ? order : strcmp(a->detail, b->detail);
}

/* Makes one finding of the sorted blames from FIRST that share its problem; returns the next. */
static const struct blame *add_finding(struct health *health, const struct blame *first,
                                       const struct blame *end, uint64_t samples)
{
    VEC(struct health_culprit) culprits = {0};
    uint64_t count = 0;
    uint64_t culprit_count = 0;
    const struct blame *blame = first;
    for (; blame < end && blame->problem == first->problem; blame++) {
        count += blame->count;
        culprit_count += blame->count;
        if (blame + 1 < end && !compare_blames(blame, blame + 1))
            continue;
        if (*blame->name)
            vec_push(&culprits, (struct health_culprit){blame->name, blame->detail,
                                                        percent_of(culprit_count, samples)});
        culprit_count = 0;
    }
    struct health_finding finding = wordings[first->problem];
    finding.percent = percent_of(count, samples);
    finding.culprits = culprits.items;
    finding.culprit_count = culprits.count;
    health_add(health, &finding);
    vec_deinit(&culprits);
    return blame;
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

struct health *health_of_tally(const struct health_tally *tally, struct input *const *inputs,
                               size_t input_count)
{
    struct health *health = NEW(struct health, 1);
    health_add_inputs(health, inputs, input_count);
    add_damaged_samples(health, tally->samples, inputs, input_count);
    blame_list blames = {0};
    const struct health_sample *kinds = tally->kinds.keys;
    for (size_t i = 0; i < tally->counts.count; i++)
        if (tally->counts.items[i])
            blame_sample(&blames, &kinds[i], tally->counts.items[i]);
    vec_sort(&blames, compare_blames);
    for (const struct blame *next = blames.items; next && next < blames.items + blames.count;)
        next = add_finding(health, next, blames.items + blames.count, tally->samples);
    vec_deinit(&blames);
    return health;
}
