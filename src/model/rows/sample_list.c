#include "model/rows/sample_list.h"

#include "model/functions/functions.h"
#include "model/keys/sample_groups.h"
#include "model/profile/cache.h"
#include "model/stacks/shape.h"
#include "model/stacks/stack_roots.h"

/* A path through a tree may start with frames that no stack has. */
struct made_up_start {
    frame_id *roots;  /* by context, or NULL */
    function_id root; /* NO_ID for any */
    bool is_cut;
};

/* Takes them off the path of MATCH. */
static struct made_up_start take_made_up_start(const struct selection *selection,
                                               struct sample_match *match)
{
    struct profile *profile = selection->profile;
    struct made_up_start start = {stack_root_frames(selection), NO_ID, false};
    for (context_id i = 0; start.roots && match->path_length && i < profile->context_count; i++)
        if (profile_frame(profile, start.roots[i])->function == *match->path)
            start.root = *match->path;
    size_t count = start.root != NO_ID;
    start.is_cut =
        count < match->path_length &&
        match->path[count] == profile_frame(profile, profile_cut_frame(profile))->function;
    if ((count += start.is_cut)) {
        match->path += count;
        match->path_length -= count;
        match->from_root = true;
    }
    return start;
}

static bool starts_so(const struct profile *profile, const struct made_up_start *start,
                      context_id context)
{
    return (start->root == NO_ID ||
            profile_frame(profile, start->roots[context])->function == start->root) &&
           (!start->is_cut || stack_is_cut(profile->contexts[context].stack_end));
}

static bool path_ends_at(const struct profile *profile, const struct shape *shape,
                         const struct sample_match *match, uint32_t node)
{
    for (size_t i = match->path_length; i-- > 0; node = shape->nodes[node].parent)
        if (node == NO_ID ||
            profile_frame(profile, shape->nodes[node].frame)->function != match->path[i])
            return false;
    return !match->from_root || node == NO_ID;
}

static bool groups_match(struct profile *profile, const struct sample_match *match,
                         enum key_level level, const struct key_input *input)
{
    for (size_t i = 0; i < match->key_count; i++)
        if (match->keys[i]->level == level &&
            match->keys[i]->group(match->keys[i], profile, input) != match->groups[i])
            return false;
    return true;
}

static uint8_t *matching_cells(struct profile *profile, const struct shape *shape,
                               struct series series, const struct sample_match *match)
{
    enum { UNASKED, NO, YES };
    uint8_t *on_path = NEW(uint8_t, shape->node_count);
    memset(on_path, true, match->path_length ? 0 : shape->node_count);
    for (uint32_t node = 0; match->path_length && node < shape->node_count; node++) {
        uint32_t parent = shape->nodes[node].parent;
        on_path[node] = (!match->to_leaf && parent != NO_ID && on_path[parent]) ||
                        path_ends_at(profile, shape, match, node);
    }
    uint8_t *frames = NEW(uint8_t, profile->frames.count);
    uint8_t *cells = NEW(uint8_t, shape->cell_count);
    for (uint32_t i = 0; i < shape->cell_count; i++) {
        struct key_input input = {.context = &profile->contexts[shape->cells[i].context]};
        if (!on_path[shape->cells[i].node] || !series_has(series, input.context))
            continue;
        input.frame = shape_self_frame(profile, shape, shape->cells[i].node);
        if (frames[input.frame] == UNASKED)
            frames[input.frame] = groups_match(profile, match, KEY_FRAME, &input) ? YES : NO;
        cells[i] = frames[input.frame] == YES && groups_match(profile, match, KEY_CONTEXT, &input);
    }
    free(frames);
    free(on_path);
    return cells;
}

uint8_t *matching_buckets(const struct selection *selection, struct series series,
                          const struct sample_match *match, struct job *job)
{
    struct profile *profile = selection->profile;
    bool by_address = sort_keys_needs(match->keys, match->key_count) & NEEDS_ADDRESSES;
    uint8_t *buckets = NULL;
    profile_lock(profile);
    const struct shape *shape =
        shape_of(selection, SHAPE_STACKS | (by_address ? SHAPE_ADDRESSES : 0), job);
    if (shape) {
        struct sample_match rest = *match;
        struct made_up_start start = take_made_up_start(selection, &rest);
        uint8_t *cells = matching_cells(profile, shape, series, &rest);
        buckets = NEW(uint8_t, profile->bucket_count);
        for (bucket_id i = 0; i < profile->bucket_count; i++)
            buckets[i] = selection_bucket_cost(selection, i).samples &&
                         cells[shape->cell_of_bucket[i]] &&
                         starts_so(profile, &start, profile->buckets[i].context);
        free(start.roots);
        free(cells);
    }
    profile_unlock(profile);
    return buckets;
}

/* A merge sort that passes over what is in order already, as most of a recording is. */
static void sort_by_time(const uint64_t *time, sample_index *order, size_t count,
                         sample_index *spare)
{
    size_t half = count / 2;
    size_t rising = 1;
    while (rising < count && time[order[rising - 1]] <= time[order[rising]])
        rising++;
    if (rising >= count)
        return;
    if (rising < half)
        sort_by_time(time, order, half, spare);
    sort_by_time(time, order + half, count - half, spare);
    size_t out = half;
    while (out && time[order[out - 1]] > time[order[half]])
        out--;
    size_t spare_count = half - out;
    memcpy(spare, order + out, spare_count * sizeof *spare);
    for (size_t left = 0, right = half; left < spare_count;)
        order[out++] = right < count && time[order[right]] < time[spare[left]] ? order[right++]
                                                                               : spare[left++];
}

static void time_order_deinit(void *cache)
{
    sample_index **order = cache;
    free(*order);
}

static const struct cache_class time_order_cache = {sizeof(sample_index *), time_order_deinit};

static const sample_index *time_order(struct profile *profile)
{
    size_t count = profile->samples.count;
    sample_index **kept = profile_cache(profile, &time_order_cache);
    if (!*kept) {
        sample_index *order = *kept = xreallocarray(NULL, count, sizeof *order);
        sample_index *spare =
            xreallocarray(NULL, count / 2, sizeof *spare); /* little of it is touched */
        for (sample_index i = 0; i < count; i++)
            order[i] = i;
        sort_by_time(profile->samples.time, order, count, spare);
        free(spare);
    }
    return *kept;
}

static bool sample_groups_match(const struct sample_groups *groups,
                                const struct sample_match *match, sample_index sample)
{
    for (size_t i = 0; i < match->key_count; i++)
        if (match->keys[i]->level == KEY_SAMPLE &&
            sample_group(groups, i, sample) != match->groups[i])
            return false;
    return true;
}

bool sample_list_init(struct sample_list *list, const struct selection *selection,
                      struct series series, const struct sample_match *match, struct job *job)
{
    struct profile *profile = selection->profile;
    const struct samples *samples = &profile->samples;
    struct sample_groups groups;
    *list = (struct sample_list){0};
    profile_lock(profile);
    uint8_t *buckets = matching_buckets(selection, series, match, job);
    bool ready =
        buckets && sample_groups_init(&groups, profile, match->keys, match->key_count, job);
    if (ready) {
        const sample_index *order = time_order(profile);
        sample_index *listed = xreallocarray(NULL, samples->count, sizeof *listed);
        size_t count = 0;
        for (size_t i = 0; i < samples->count; i++) {
            sample_index sample = listed[count] = order[i];
            count += buckets[samples->bucket[sample]] &
                     (!selection->sample_kept || selection->sample_kept[sample]);
        }
        for (size_t i = 0; match->key_count && i < count; i++)
            if (sample_groups_match(&groups, match, listed[i]))
                listed[list->count++] = listed[i];
        list->count = match->key_count ? list->count : count;
        list->samples = listed;
    }
    profile_unlock(profile);
    free(buckets);
    return ready;
}

void sample_list_deinit(struct sample_list *list)
{
    free(list->samples);
    *list = (struct sample_list){0};
}
