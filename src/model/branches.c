#include "model/branches.h"

enum { SAMPLES_PER_TASK = 4096, FLAG_BITS = 20, NOT_TAKEN_BIT = 1 << FLAG_BITS };

struct place {
    struct object *object;
    uint64_t offset, cpumode;
};

/* An edge among one worker's places, or once merged among frames. */
struct edge_key {
    context_id context;
    uint32_t from, to, block_start;
    uint32_t flags; /* the entry's lowest, and NOT_TAKEN_BIT */
};

struct edge_counts {
    struct intern_table keys;
    VEC(uint64_t) counts;
};

struct folder {
    struct sample_reader *reader;
    struct intern_table places;
    struct edge_counts edges;
    uint64_t samples;
} __attribute__((aligned(64)));

struct folding {
    const struct selection *selection;
    struct series series;
    struct job *job;
    struct folder folders[MAX_WORKERS];
};

bool event_has_branches(const struct event *event)
{
    return event_has(event, SAMPLE_BRANCH_STACK) && !event_has_lbr_call_stack(event);
}

bool recording_has_branches(const struct recording *recording)
{
    vec_each (event, &recording->events)
        if (event_has_branches(*event))
            return true;
    return false;
}

bool profile_has_branches(const struct profile *profile)
{
    for (size_t i = 0; i < profile->event_count; i++)
        if (event_has_branches(profile->events[i].recorded))
            return true;
    return false;
}

static void count_edge(struct edge_counts *edges, const struct edge_key *key, uint64_t count)
{
    uint32_t id = intern(&edges->keys, key, sizeof *key);
    if (id == edges->counts.count)
        vec_push(&edges->counts, 0);
    edges->counts.items[id] += count;
}

static void edge_counts_deinit(struct edge_counts *edges)
{
    intern_deinit(&edges->keys);
    vec_deinit(&edges->counts);
}

static uint32_t place_of(struct folder *folder, const struct sample *sample,
                         const struct thread_state *thread, uint64_t address)
{
    uint8_t cpumode = sample->cpumode;
    struct location location = thread_locate_anywhere(thread, &cpumode, address, sample->time);
    /* perf marks an address that is in no space as the hypervisor's. */
    struct place place = {location.object, location.offset,
                          location.mapping ? cpumode : CPUMODE_HYPERVISOR};
    return intern(&folder->places, &place, sizeof place);
}

static void fold_sample(struct folder *folder, context_id context, const struct sample *sample,
                        const struct thread_state *thread)
{
    bool every_branch = sample->event->attr.branch_sample_type & BRANCH_SAMPLE_ANY;
    uint32_t older_target = NO_ID;
    folder->samples += sample->branch_count > 0;
    for (size_t i = sample->branch_count; i-- > 0;) {
        const struct branch_entry *entry = &sample->branches[i];
        struct edge_key key = {
            context,
            place_of(folder, sample, thread, entry->from),
            place_of(folder, sample, thread, entry->to),
            every_branch ? older_target : NO_ID,
            (entry->flags & (NOT_TAKEN_BIT - 1)) | (branch_not_taken(entry) ? NOT_TAKEN_BIT : 0),
        };
        count_edge(&folder->edges, &key, 1);
        older_target = key.to;
    }
}

static void fold_samples(void *context, size_t task, unsigned worker)
{
    struct folding *folding = context;
    struct folder *folder = &folding->folders[worker];
    const struct profile *profile = folding->selection->profile;
    if (!folder->reader)
        folder->reader = sample_reader_create(profile);
    size_t end = MIN((task + 1) * SAMPLES_PER_TASK, profile->samples.count);
    for (sample_index i = task * SAMPLES_PER_TASK; i < end; i++) {
        context_id id = profile->buckets[profile->samples.bucket[i]].context;
        const struct context *sampled = &profile->contexts[id];
        struct full_sample full;
        if (series_has(folding->series, sampled) &&
            event_has_branches(profile->events[sampled->event].recorded) &&
            selection_has_sample(folding->selection, i) && sample_read(folder->reader, i, &full))
            fold_sample(folder, id, full.sample, &full.thread);
    }
    job_advance(folding->job, 1);
}

static bool is_block(const struct profile *profile, frame_id first_id, frame_id last_id)
{
    const struct frame *first = profile_frame(profile, first_id);
    const struct frame *last = profile_frame(profile, last_id);
    return first->function == last->function && first->object == last->object &&
           first->offset <= last->offset && profile_function(profile, last->function)->symbol;
}

static void merge_folder(struct profile *profile, struct folder *folder, struct edge_counts *merged)
{
    const struct place *places = folder->places.keys;
    frame_id *frames = NEW(frame_id, folder->places.count);
    for (uint32_t i = 0; i < folder->places.count; i++)
        frames[i] =
            profile_frame_at(profile, places[i].object, places[i].offset, places[i].cpumode);
    for (uint32_t i = 0; i < folder->edges.keys.count; i++) {
        struct edge_key key = ((const struct edge_key *)folder->edges.keys.keys)[i];
        key.from = frames[key.from];
        key.to = frames[key.to];
        bool ends_block =
            key.block_start != NO_ID && is_block(profile, frames[key.block_start], key.from);
        key.block_start = ends_block ? frames[key.block_start] : NO_ID;
        count_edge(merged, &key, folder->edges.counts.items[i]);
    }
    free(frames);
}

static void list_edges(struct branches *branches, const struct edge_counts *merged)
{
    branches->edge_count = merged->keys.count;
    branches->edges = NEW(struct branch_edge, branches->edge_count);
    for (size_t i = 0; i < branches->edge_count; i++) {
        const struct edge_key *key = (const struct edge_key *)merged->keys.keys + i;
        struct branch_entry entry = {.flags = key->flags & (NOT_TAKEN_BIT - 1)};
        branches->edges[i] = (struct branch_edge){
            .context = key->context,
            .from = key->from,
            .to = key->to,
            .block_start = key->block_start,
            .cycles = branch_cycles(&entry),
            .mispredicted = branch_mispredicted(&entry),
            .predicted = branch_predicted(&entry),
            .in_transaction = branch_in_tx(&entry),
            .aborted = branch_aborted(&entry),
            .not_taken = key->flags & NOT_TAKEN_BIT,
            .count = merged->counts.items[i],
        };
        branches->cycles += branch_cycles(&entry) * merged->counts.items[i];
    }
}

struct block_table {
    struct profile *profile;
    struct intern_table ends;
    VEC(struct branch_block) blocks;
};

static struct branch_block *block_between(struct block_table *table, frame_id first, frame_id last)
{
    uint32_t id = intern_u64(&table->ends, (uint64_t)first << 32 | last);
    if (id == table->blocks.count)
        vec_push(&table->blocks,
                 {profile_frame(table->profile, last)->function, first, last, .count = 0});
    return &table->blocks.items[id];
}

static void time_block(struct branch_block *block, uint64_t runs, uint64_t cycles)
{
    uint16_t each = (uint16_t)MIN(cycles / runs, UINT16_MAX);
    block->min_cycles = block->timed ? MIN(block->min_cycles, each) : each;
    block->max_cycles = MAX(block->max_cycles, each);
    block->timed += runs;
    block->cycles += cycles;
}

static int compare_blocks(const void *left, const void *right, void *profile)
{
    const struct branch_block *a = left;
    const struct branch_block *b = right;
    if (a->function != b->function)
        return COMPARE(a->function, b->function);
    int order =
        COMPARE(profile_frame(profile, a->last)->offset, profile_frame(profile, b->last)->offset);
    return order ? order
                 : COMPARE(profile_frame(profile, a->first)->offset,
                           profile_frame(profile, b->first)->offset);
}

static void list_blocks(struct branches *branches, struct profile *profile)
{
    struct block_table table = {.profile = profile};
    for (size_t i = 0; i < branches->edge_count; i++) {
        const struct branch_edge *edge = &branches->edges[i];
        if (edge->block_start == NO_ID)
            continue;
        struct branch_block *block = block_between(&table, edge->block_start, edge->from);
        block->count += edge->count;
        block->taken += edge->not_taken ? 0 : edge->count;
        block->mispredicted += edge->mispredicted ? edge->count : 0;
        if (edge->cycles)
            time_block(block, edge->count, edge->cycles * edge->count);
    }
    intern_deinit(&table.ends);
    branches->blocks = table.blocks.items;
    branches->block_count = table.blocks.count;
    if (branches->blocks)
        qsort_r(branches->blocks, branches->block_count, sizeof *branches->blocks, compare_blocks,
                profile);
}

struct branches *branches_create(const struct selection *selection, struct series series,
                                 struct job *job)
{
    struct profile *profile = selection->profile;
    struct folding folding = {.selection = selection, .series = series, .job = job};
    size_t tasks =
        profile_has_branches(profile) ? howmany(profile->samples.count, SAMPLES_PER_TASK) : 0;
    job_begin_stage(job, "Reading branches", tasks);
    bool finished = job_parallel(job, tasks, fold_samples, &folding);
    struct branches *branches = NEW(struct branches, 1);
    struct edge_counts merged = {0};
    for (struct folder *folder = folding.folders; folder < folding.folders + MAX_WORKERS;
         folder++) {
        if (finished)
            merge_folder(profile, folder, &merged);
        branches->samples += folder->samples;
        if (folder->reader)
            sample_reader_destroy(folder->reader);
        intern_deinit(&folder->places);
        edge_counts_deinit(&folder->edges);
    }
    list_edges(branches, &merged);
    edge_counts_deinit(&merged);
    list_blocks(branches, profile);
    if (finished)
        return branches;
    branches_destroy(branches);
    return NULL;
}

void branches_destroy(struct branches *branches)
{
    if (!branches)
        return;
    free(branches->edges);
    free(branches->blocks);
    free(branches);
}

const struct branch_block *branches_blocks_of(const struct branches *branches, function_id function,
                                              size_t *count)
{
    size_t low = 0;
    for (size_t high = branches->block_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (branches->blocks[middle].function < function)
            low = middle + 1;
        else
            high = middle;
    }
    *count = 0;
    while (low + *count < branches->block_count &&
           branches->blocks[low + *count].function == function)
        ++*count;
    return *count ? &branches->blocks[low] : NULL;
}
