#include "model/branch/branches.h"

#include "model/functions/functions.h"
#include "model/functions/identities.h"
#include "model/profile/event_samples.h"

enum { SAMPLES_PER_TASK = 4096, FLAG_BITS = 20, NOT_TAKEN_BIT = 1 << FLAG_BITS };

struct place {
    struct object *object;
    uint64_t offset;
    uint32_t cpumode, mapping;
};

/* An edge among one worker's places, or once merged among frames. */
struct edge_key {
    context_id context;
    uint32_t from, to, block_start;
    uint32_t from_mapping, to_mapping;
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
    struct cost unselected;
} __attribute__((aligned(64)));

struct folding {
    const struct selection *selection;
    struct series series;
    struct event_samples samples;
    struct job *job;
    struct folder folders[MAX_WORKERS];
};

bool recording_has_branches(const struct recording *recording)
{
    vec_each (event, &recording->events)
        if (event_has_branches(*event))
            return true;
    return false;
}

bool profile_may_be_timed(const struct profile *profile)
{
    bool traced = false;
    for (size_t i = 0; i < profile->input_count; i++)
        vec_each (source, &profile->inputs[i]->sources)
            traced |= (*source)->block_count;
    return traced || profile_has_branches(profile);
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
                          location.mapping ? cpumode : CPUMODE_HYPERVISOR,
                          (uint32_t)((address - location.offset) >> 12)};
    return intern(&folder->places, &place, sizeof place);
}

static void fold_sample(struct folder *folder, context_id context, const struct sample *sample,
                        const struct thread_state *thread)
{
    bool every_branch = sample->event->attr.branch_sample_type & BRANCH_SAMPLE_ANY;
    uint32_t older_target = NO_ID;
    for (size_t i = sample->branch_count; i-- > 0;) {
        const struct branch_entry *entry = &sample->branches[i];
        struct edge_key key = {
            context,
            place_of(folder, sample, thread, entry->from),
            place_of(folder, sample, thread, entry->to),
            every_branch ? older_target : NO_ID,
            .flags = (entry->flags & (NOT_TAKEN_BIT - 1)) |
                     (branch_not_taken(entry) ? NOT_TAKEN_BIT : 0),
        };
        count_edge(&folder->edges, &key, 1);
        older_target = key.to;
    }
}

/* Whether the sample is among those that absolute percentages are of. */
static bool is_counted(const struct folding *folding, sample_index sample)
{
    return series_has(folding->series, sample_context(folding->selection->profile, sample)) &&
           (!folding->selection->sample_kept || folding->selection->sample_kept[sample]);
}

static void count_unselected(struct folder *folder, const struct sample *sample)
{
    folder->unselected.samples += sample->branch_count;
    for (size_t i = 0; i < sample->branch_count; i++)
        folder->unselected.period += branch_cycles(&sample->branches[i]);
}

static void fold_samples(void *context, size_t task, unsigned worker)
{
    struct folding *folding = context;
    struct folder *folder = &folding->folders[worker];
    const struct profile *profile = folding->selection->profile;
    if (!folder->reader)
        folder->reader = sample_reader_create(profile);
    size_t end = MIN((task + 1) * SAMPLES_PER_TASK, folding->samples.count);
    for (size_t position = task * SAMPLES_PER_TASK; position < end; position++) {
        sample_index i = event_sample_at(folding->samples, position);
        struct full_sample full;
        if (!is_counted(folding, i) || !sample_read(folder->reader, i, &full))
            continue;
        if (selection_has_sample(folding->selection, i))
            fold_sample(folder, sample_bucket(profile, i)->context, full.sample, &full.thread);
        else
            count_unselected(folder, full.sample);
    }
    job_advance(folding->job, 1);
}

/* What tells a synthesised sample from the others. */
struct sample_name {
    uint64_t time, offset;
    int32_t tid;
    uint32_t event;
};

/* Samples synthesised from a trace cannot be read again, so the trace is decoded again. */
static void fold_source(struct folding *folding, const struct input *input, uint8_t input_index,
                        struct sample_source *source)
{
    static pthread_mutex_t one_stream = PTHREAD_MUTEX_INITIALIZER;
    const struct profile *profile = folding->selection->profile;
    struct intern_table names = {0};
    VEC(context_id) contexts = {0};
    for (size_t position = 0; position < folding->samples.count; position++) {
        sample_index i = event_sample_at(folding->samples, position);
        const struct bucket *bucket = sample_bucket(profile, i);
        const struct context *context = &profile->contexts[bucket->context];
        if (profile->samples.locator[i] != NO_LOCATOR || context->input != input_index ||
            !is_counted(folding, i) || !selection_has_sample(folding->selection, i))
            continue;
        struct sample_name name = {profile->samples.time[i],
                                   profile_frame(profile, bucket->frame)->offset, context->tid,
                                   profile->events[context->event].recorded->index};
        if (intern(&names, &name, sizeof name) == contexts.count)
            vec_push(&contexts, bucket->context);
    }
    if (!contexts.count)
        return;
    const struct sample *sample;
    const struct sideband *trouble;
    pthread_mutex_lock(&one_stream);
    source->rewind(source);
    while (!job_cancelled(folding->job) && source->next(source, &sample, &trouble)) {
        if (!sample || !sample->branch_count)
            continue;
        struct thread_state thread =
            machine_thread(input->machine, sample->pid, sample->tid, sample->moment);
        struct location place =
            thread_locate(&thread, sample->cpumode, sample->ip, false, sample->time);
        struct sample_name name = {sample->time, place.offset, sample->tid, sample->event->index};
        uint32_t id = intern_find(&names, &name, sizeof name);
        if (id != NO_ID)
            fold_sample(folding->folders, contexts.items[id], sample, &thread);
    }
    pthread_mutex_unlock(&one_stream);
    vec_deinit(&contexts);
    intern_deinit(&names);
}

static bool is_named(const struct profile *profile, frame_id frame)
{
    return profile_function(profile, profile_frame(profile, frame)->function)->symbol;
}

static bool is_block(const struct profile *profile, frame_id first_id, frame_id last_id)
{
    const struct frame *first = profile_frame(profile, first_id);
    const struct frame *last = profile_frame(profile, last_id);
    return first->function == last->function && first->object == last->object &&
           first->offset <= last->offset && is_named(profile, last_id);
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
        key.from_mapping = is_named(profile, frames[key.from]) ? 0 : places[key.from].mapping;
        key.to_mapping = is_named(profile, frames[key.to]) ? 0 : places[key.to].mapping;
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
            .from_mapping = key->from_mapping,
            .to_mapping = key->to_mapping,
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

/* A trace's blocks are exact, and cover all of it whatever the filters. */
static void add_traced_blocks(struct branches *branches, struct block_table *table,
                              const struct sample_source *source)
{
    for (size_t i = 0; i < source->block_count; i++) {
        const struct source_block *traced = &source->blocks[i];
        if (!traced->object || !traced->count)
            continue;
        uint8_t cpumode = object_in_kernel(traced->object) ? CPUMODE_KERNEL : CPUMODE_USER;
        frame_id first = profile_frame_at(table->profile, traced->object, traced->first, cpumode);
        frame_id last = profile_frame_at(table->profile, traced->object, traced->last, cpumode);
        branches->cycles += traced->cycles;
        if (!is_block(table->profile, first, last))
            continue;
        struct branch_block *block = block_between(table, first, last);
        block->count += traced->count;
        block->taken += traced->count;
        if (traced->cycles)
            time_block(block, traced->count, traced->cycles);
    }
}

static void list_blocks(struct branches *branches, struct profile *profile, struct series series)
{
    struct block_table table = {.profile = profile};
    bool traced = profile->events[series.event].recorded->synthesized;
    for (size_t i = 0; traced && i < profile->input_count; i++)
        if (series_has_input(series, i))
            vec_each (source, &profile->inputs[i]->sources)
                add_traced_blocks(branches, &table, *source);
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
    if (event_has_branches(profile->events[series.event].recorded))
        folding.samples = event_samples_of(profile, series.event);
    size_t tasks = howmany(folding.samples.count, SAMPLES_PER_TASK);
    job_begin_stage(job, "Reading branches", tasks);
    job_parallel(job, tasks, fold_samples, &folding);
    for (size_t i = 0; tasks && i < profile->input_count; i++)
        vec_each (source, &profile->inputs[i]->sources)
            if ((*source)->next)
                fold_source(&folding, profile->inputs[i], (uint8_t)i, *source);
    bool finished = !job_cancelled(job);
    struct branches *branches = NEW(struct branches, 1);
    struct edge_counts merged = {0};
    for (struct folder *folder = folding.folders; folder < folding.folders + MAX_WORKERS;
         folder++) {
        if (finished)
            merge_folder(profile, folder, &merged);
        cost_add(&branches->unselected, folder->unselected);
        if (folder->reader)
            sample_reader_destroy(folder->reader);
        intern_deinit(&folder->places);
        edge_counts_deinit(&folder->edges);
    }
    list_edges(branches, &merged);
    edge_counts_deinit(&merged);
    list_blocks(branches, profile, series);
    profile_label_namesakes(profile);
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
