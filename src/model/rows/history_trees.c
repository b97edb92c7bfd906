/* A branch's `mark` is its place in `nodes`; the first nodes are the roots, one for each row. */
#include "model/rows/history_trees.h"
#include "model/functions/identities.h"

#include "model/functions/functions.h"
#include "model/profile/cache.h"
#include "model/profile/event_samples.h"

#include <inttypes.h>

struct node {
    uint32_t parent;
    frame_id frame;
    struct cost total, self;
    struct history_counts counts; /* at a root, of the whole tree */
    uint32_t place;               /* in `branches` */
    uint32_t first_child, child_count;
};

struct history_trees {
    struct profile *profile;
    VEC(struct node) nodes;
    struct call_branch *branches; /* siblings lie together, costliest first */
};

struct builder {
    struct history_trees *trees;
    const struct hists *hists;
    bool oldest_first;
    struct intern_table rows; /* by their groups, in the order of their indexes */
    struct intern_table steps;
    struct branch_history history;
};

static void add_counts(struct history_counts *sum, const struct history_counts *more)
{
    sum->arrivals += more->arrivals;
    sum->predicted += more->predicted;
    sum->mispredicted += more->mispredicted;
    sum->aborted += more->aborted;
    sum->departures += more->departures;
    sum->cycles += more->cycles;
    sum->loops += more->loops;
    sum->iterations += more->iterations;
    sum->iteration_cycles += more->iteration_cycles;
}

static uint32_t row_of(struct builder *builder, sample_index sample, const struct full_sample *full)
{
    struct profile *profile = builder->hists->profile;
    const struct hists_request *request = &builder->hists->request;
    bucket_id id = profile->samples.bucket[sample];
    const struct bucket *bucket = &profile->buckets[id];
    struct key_input input = {
        &profile->contexts[bucket->context], bucket->frame, id, sample, full, NULL};
    uint64_t groups[MAX_SORT_KEYS];
    for (size_t i = 0; i < request->key_count; i++)
        groups[i] = request->keys[i]->group(request->keys[i], profile, &input);
    return intern_find(&builder->rows, groups, request->key_count * sizeof *groups);
}

static void add_history(struct builder *builder, uint32_t root, const struct full_sample *full,
                        struct raw_stack stack, struct cost cost)
{
    struct history_trees *trees = builder->trees;
    uint32_t at = root;
    cost_add(&trees->nodes.items[root].total, cost);
    /* The sampled address is the row itself. */
    for (size_t step = 1; step < stack.count; step++) {
        size_t i = builder->oldest_first ? stack.count - step : step;
        const struct stack_entry *entry = &stack.entries[i];
        struct location place = thread_locate(&full->thread, entry->cpumode, entry->address,
                                              entry->is_return, full->sample->time);
        frame_id frame = profile_frame_at(trees->profile, place.object,
                                          place.offset - entry->is_return, entry->cpumode);
        uint32_t id = builder->rows.count + intern_u64(&builder->steps, (uint64_t)at << 32 | frame);
        if (id == trees->nodes.count)
            vec_push(&trees->nodes, {.parent = at, .frame = frame});
        at = id;
        cost_add(&trees->nodes.items[at].total, cost);
        add_counts(&trees->nodes.items[at].counts, &builder->history.counts.items[i]);
        add_counts(&trees->nodes.items[root].counts, &builder->history.counts.items[i]);
    }
    cost_add(&trees->nodes.items[at].self, cost);
}

static void add_samples(struct builder *builder)
{
    const struct selection *selection = builder->hists->selection;
    struct profile *profile = selection->profile;
    struct series series = builder->hists->request.series[0];
    struct event_samples samples = event_samples_of(profile, series.event);
    struct sample_reader *reader = sample_reader_create(profile);
    /* Copies of the inputs that yield plain callchains, whatever the profile was loaded with. */
    struct input plain = {0};
    struct stack_reader *stacks = NULL;
    for (size_t position = 0; position < samples.count; position++) {
        sample_index i = event_sample_at(samples, position);
        struct full_sample full;
        if (!series_has(series, sample_context(profile, i)) ||
            !selection_has_sample(selection, i) || !sample_read(reader, i, &full))
            continue;
        uint32_t root = row_of(builder, i, &full);
        if (root == NO_ID)
            continue;
        if (plain.recording != full.input->recording) {
            if (stacks)
                stack_reader_destroy(stacks);
            plain = *full.input;
            plain.branch_history = false;
            stacks = stack_reader_create(&plain);
        }
        struct raw_stack stack =
            branch_history_stack(&builder->history, full.sample, &full.thread,
                                 stack_read(stacks, full.sample, &full.thread));
        if (selection->max_stack)
            stack.count = MIN(stack.count, selection->max_stack + 1);
        add_history(builder, root, &full, stack, selection_sample_cost(selection, i));
    }
    if (stacks)
        stack_reader_destroy(stacks);
    sample_reader_destroy(reader);
    profile_label_namesakes(profile);
}

static int compare_branches(const void *left, const void *right, void *context)
{
    const struct history_trees *trees = context;
    const struct call_branch *a = left;
    const struct call_branch *b = right;
    uint32_t parent = trees->nodes.items[a->mark].parent;
    if (parent != trees->nodes.items[b->mark].parent)
        return COMPARE(parent, trees->nodes.items[b->mark].parent);
    if (parent != NO_ID && a->total.period != b->total.period)
        return COMPARE(b->total.period, a->total.period);
    return COMPARE(a->mark, b->mark);
}

static void arrange(struct history_trees *trees)
{
    size_t count = trees->nodes.count;
    struct node *nodes = trees->nodes.items;
    struct call_branch *branches = trees->branches = NEW(struct call_branch, count);
    for (size_t i = 0; i < count; i++) {
        frame_id frame = nodes[i].frame;
        branches[i] = (struct call_branch){
            frame, frame == NO_ID ? NO_ID : profile_frame(trees->profile, frame)->function,
            .total = nodes[i].total, .self = nodes[i].self, .mark = i};
    }
    qsort_r(branches, count, sizeof *branches, compare_branches, trees);
    for (uint32_t place = 0; place < count; place++)
        nodes[branches[place].mark].place = place;
    for (uint32_t place = 0; place < count; place++) {
        uint32_t parent = nodes[branches[place].mark].parent;
        if (parent == NO_ID)
            continue;
        branches[place].parent = &branches[nodes[parent].place];
        if (!nodes[parent].child_count++)
            nodes[parent].first_child = place;
    }
}

struct history_trees *history_trees_create(const struct hists *hists, bool oldest_first)
{
    struct history_trees *trees = NEW(struct history_trees, 1);
    struct builder builder = {.trees = trees, .hists = hists, .oldest_first = oldest_first};
    trees->profile = hists->profile;
    for (uint32_t i = 0; i < hists->entry_count; i++) {
        intern(&builder.rows, hists->entries[i].groups,
               hists->request.key_count * sizeof(uint64_t));
        vec_push(&trees->nodes, {.parent = NO_ID, .frame = NO_ID});
    }
    profile_lock(hists->profile);
    add_samples(&builder);
    profile_unlock(hists->profile);
    profile_label_namesakes(trees->profile);
    arrange(trees);
    branch_history_deinit(&builder.history);
    intern_deinit(&builder.steps);
    intern_deinit(&builder.rows);
    return trees;
}

void history_trees_destroy(struct history_trees *trees)
{
    if (!trees)
        return;
    free(trees->branches);
    vec_deinit(&trees->nodes);
    free(trees);
}

struct call_branch *history_root(const struct history_trees *trees, const struct hist_entry *row)
{
    return &trees->branches[trees->nodes.items[row->index].place];
}

struct call_branch *history_children(const struct history_trees *trees,
                                     const struct call_branch *branch, size_t *count)
{
    const struct node *node = &trees->nodes.items[branch->mark];
    *count = node->child_count;
    return &trees->branches[node->first_child];
}

void history_describe(const struct history_trees *trees, const struct call_branch *branch,
                      struct text *out)
{
    const struct history_counts *counts = &trees->nodes.items[branch->mark].counts;
    struct text notes = {0};
    if (counts->mispredicted)
        text_printf(&notes, " predicted:%.1f%%", percent_of(counts->predicted, counts->arrivals));
    if (counts->aborted)
        text_printf(&notes, " abort:%.1f%%", percent_of(counts->aborted, counts->arrivals));
    if (counts->cycles)
        text_printf(&notes, " cycles:%" PRIu64, counts->cycles / counts->departures);
    if (counts->loops)
        text_printf(&notes, " iter:%" PRIu64, counts->iterations / counts->loops);
    if (counts->iteration_cycles)
        text_printf(&notes, " avg_cycles:%" PRIu64, counts->iteration_cycles / counts->iterations);
    if (notes.length)
        text_printf(out, " (%s)", text_string(&notes) + 1);
    text_deinit(&notes);
}

struct history_counts history_row_counts(const struct history_trees *trees,
                                         const struct hist_entry *row)
{
    return trees->nodes.items[row->index].counts;
}
