/* Sums samples into rows, one scope after another. */
#include "model/rows/sample_rows.h"

#include "model/rows/leading_rows.h"
#include "model/stacks/forest_builder.h"

/* What is known of a place in the scope at hand. */
struct known_row {
    uint32_t turn, row;
    uint32_t counted_until; /* the end of the last node that it has counted for Children */
};

/* A node that the walk for Children is within. */
struct open_call {
    uint32_t end, row;
    frame_id frame;
    bool counts;
    struct cost before; /* the walk's sum when it came here */
};

struct summer {
    struct scopes scopes;
    struct hists *hists;
    const struct latency_meter *latency; /* while that is summed in place of the periods */
    size_t series;
    uint32_t scope;
    uint32_t turn; /* changes with the scope and the series; never 0 */
    scope_items items;
    VEC(struct known_row) row_of_place;
    struct known_row left_out; /* stands for each that a partial table lacks */
    VEC(struct open_call) path;
    VEC(uint32_t) missing;
};

static void turn_to(struct summer *summer, uint32_t scope)
{
    summer->scope = scope;
    summer->turn++;
}

static struct known_row *note_row(struct summer *summer, uint32_t place, uint32_t row)
{
    while (summer->row_of_place.count <= place)
        vec_push(&summer->row_of_place, {0});
    summer->row_of_place.items[place] = (struct known_row){summer->turn, row};
    return &summer->row_of_place.items[place];
}

static struct known_row *find_row(struct summer *summer, uint32_t place, bool create)
{
    struct hists *hists = summer->hists;
    if (hists->is_partial)
        return &summer->left_out;
    uint64_t groups[MAX_SORT_KEYS];
    scopes_join(&summer->scopes, summer->scope, place, groups);
    return note_row(summer, place,
                    create ? hists_row_with(hists, groups)
                           : intern_find(&hists->storage->groups, groups, groups_size(hists)));
}

/* Its row is NO_ID if it is left out, or if there was none and CREATE is false. */
static inline struct known_row *row_of(struct summer *summer, frame_id frame, bool create)
{
    uint32_t place = place_of(&summer->scopes, frame);
    return place < summer->row_of_place.count &&
                   summer->row_of_place.items[place].turn == summer->turn
               ? &summer->row_of_place.items[place]
               : find_row(summer, place, create);
}

static void add_self(struct summer *summer, struct scope_item item)
{
    struct hists *hists = summer->hists;
    frame_id frame = shape_self_frame(hists->profile, summer->scopes.shape, item.node);
    uint32_t row = row_of(summer, frame, true)->row;
    if (row == NO_ID)
        return;
    struct hist_values *values = hists_values(hists, row, summer->series);
    if (summer->latency) {
        values->sums[SUM_LATENCY] += item.cost.period;
        return;
    }
    uint8_t cpumode = profile_frame(hists->profile, frame)->cpumode;
    cost_add(&values->self, item.cost);
    values->kernel_period += cpumode == CPUMODE_KERNEL ? item.cost.period : 0;
    values->user_period += cpumode == CPUMODE_USER ? item.cost.period : 0;
    if (hists->storage->weighs_frames)
        row_frames_add(&hists->storage->frames, row, frame,
                       (struct frame_weight){item.cost.period, 0});
}

/* A row counts a node unless it has counted one of that node's ancestors. */
static inline void open_call(struct summer *summer, struct preorder_node node, struct cost sum)
{
    struct known_row *known = row_of(summer, node.frame, true);
    bool counts = node.end > known->counted_until;
    known->counted_until = MAX(known->counted_until, node.end);
    if (known->row != NO_ID && (counts || summer->hists->storage->weighs_frames))
        vec_push(&summer->path, {node.end, known->row, node.frame, counts, sum});
}

/* Leaves the calls that NODE does not lie under. */
static inline void close_calls(struct summer *summer, uint32_t node, struct cost sum)
{
    struct hists_storage *storage = summer->hists->storage;
    while (summer->path.count && node >= vec_last(&summer->path)->end) {
        const struct open_call *call = &summer->path.items[--summer->path.count];
        struct cost total = cost_minus(sum, call->before);
        struct hist_values *values = hists_values(summer->hists, call->row, summer->series);
        if (call->counts && summer->latency)
            values->sums[SUM_LATENCY_CHILDREN] += total.period;
        else if (call->counts)
            cost_add(&values->children, total);
        if (storage->weighs_frames && !summer->latency && !values->self.samples)
            row_frames_add(&storage->frames, call->row, call->frame,
                           (struct frame_weight){0, total.period});
    }
}

/* Walks the part of the shape that the items span. */
static void add_children(struct summer *summer)
{
    const struct preorder_node *nodes = summer->scopes.shape->nodes;
    struct cost sum = {0, 0};
    uint32_t unseen = 0; /* an ancestor before this node has been opened */
    vec_each (item, &summer->items) {
        close_calls(summer, item->node, sum);
        for (uint32_t at = item->node; at != NO_ID && at >= unseen; at = nodes[at].parent)
            vec_push(&summer->missing, at);
        while (summer->missing.count)
            open_call(summer, nodes[summer->missing.items[--summer->missing.count]], sum);
        unseen = item->node + 1;
        cost_add(&sum, item->cost);
    }
    close_calls(summer, NO_ID, sum);
}

static void add_trees(struct summer *summer, struct forest_builder *builder)
{
    size_t first = builder->nodes.count;
    vec_each (item, &summer->items)
        forest_add(builder, item->node, item->cost);
    forest_end_trees(builder);
    for (size_t i = first; i < builder->nodes.count; i++)
        builder->nodes.items[i].row = row_of(summer, builder->nodes.items[i].frame, false)->row;
}

static void add_series(struct summer *summer)
{
    struct hists *hists = summer->hists;
    struct scopes *scopes = &summer->scopes;
    struct series series = hists->request.series[summer->series];
    bool of_samples = scopes->by_sample || summer->latency;
    struct grouping by_scope = (of_samples ? samples_by_scope : cells_by_scope)(scopes, series);
    leaders leading = scopes->by_sample ? leading_rows_make(scopes, &by_scope) : (leaders){0};
    size_t next = 0;
    hists->is_partial = leading.count;
    struct forest_builder builder = {hists->forests && !summer->latency ? scopes->shape : NULL};
    if (builder.shape && !hists->storage->only_samples.indexes)
        forest_reserve(&builder, hists->profile->events[series.event].whole);
    uint32_t scope_count = scopes_table(scopes)->count;
    for (uint32_t scope = 0; scope < scope_count && !job_cancelled(scopes->job); scope++) {
        turn_to(summer, scope);
        size_t first = next;
        for (; next < leading.count && leading.items[next].scope == scope; next++)
            note_row(summer, leading.items[next].place, leading.items[next].row);
        if (hists->is_partial && next == first)
            continue;
        if (of_samples)
            items_of_samples(scopes, &by_scope, scope, summer->latency, &summer->items);
        else
            items_of_cells(scopes, &by_scope, scope, &summer->items);
        vec_each (item, &summer->items)
            add_self(summer, *item);
        if (hists->request.children)
            add_children(summer);
        if (builder.shape)
            add_trees(summer, &builder);
    }
    if (builder.shape)
        hists->forests[summer->series] = forest_finish(&builder, hists->profile);
    vec_deinit(&leading);
    if (hists->storage->deferred && scopes->by_sample && !summer->latency)
        deferred_chains_keep_samples(hists->storage->deferred, summer->series, by_scope,
                                     scope_count);
    else
        grouping_deinit(&by_scope);
}

static void add_latency(struct summer *summer)
{
    struct series series = summer->hists->request.series[summer->series];
    struct latency_meter meter = latency_meter_of(summer->hists->selection, series);
    summer->hists->sum_totals[summer->series].sums[SUM_LATENCY] = latency_total(&meter, series);
    summer->latency = &meter;
    add_series(summer);
    summer->latency = NULL;
}

static void add_records(struct summer *summer)
{
    struct hists *hists = summer->hists;
    struct profile *profile = hists->profile;
    const struct shape *shape = summer->scopes.shape;
    struct series series = hists->request.series[summer->series];
    struct event_samples samples = scopes_candidates(&summer->scopes, series);
    struct sample_reader *reader = sample_reader_create(profile);
    for (size_t i = 0; i < samples.count && !job_cancelled(summer->scopes.job); i++) {
        sample_index sample = event_sample_at(samples, i);
        struct full_sample record;
        if (!selection_has_sample(hists->selection, sample) ||
            !series_has(series, sample_context(profile, sample)) ||
            !sample_read(reader, sample, &record))
            continue;
        uint32_t scope = scope_of_sample(&summer->scopes, sample);
        if (scope != summer->scope)
            turn_to(summer, scope);
        struct cell cell = shape->cells[shape->cell_of_bucket[profile->samples.bucket[sample]]];
        uint32_t row = row_of(summer, shape_self_frame(profile, shape, cell.node), true)->row;
        uint64_t period = selection_sample_cost(hists->selection, sample).period;
        size_t count = hists->request.sum_count;
        sums_add_record(hists_values(hists, row, summer->series)->sums, count, record.sample,
                        period);
        sums_add_record(hists->sum_totals[summer->series].sums, count, record.sample, period);
    }
    sample_reader_destroy(reader);
}

void sample_rows_add(struct hists *hists, struct job *job)
{
    const struct hists_request *request = &hists->request;
    struct summer summer = {.hists = hists, .left_out.row = NO_ID};
    if (!scopes_init(&summer.scopes, hists, job))
        return;
    job_begin_stage(job, "Adding up", 0);
    for (; summer.series < request->series_count && !job_cancelled(job); summer.series++) {
        if (!selection_total(hists->selection, request->series[summer.series], true).samples)
            continue;
        add_series(&summer);
        if (request->sum_count >= SUMS_FOR_LATENCY)
            add_latency(&summer);
        if (request->sum_count >= SUMS_FOR_WEIGHTS)
            add_records(&summer);
    }
    if (hists->storage->deferred && summer.scopes.by_sample)
        deferred_chains_take_scopes(hists->storage->deferred, &summer.scopes.sample_scopes);
    vec_deinit(&summer.items);
    vec_deinit(&summer.row_of_place);
    vec_deinit(&summer.path);
    vec_deinit(&summer.missing);
    scopes_deinit(&summer.scopes);
}
