#include "browser/views/annotate/annotate_query.h"

#include "annotate/accessed_data.h"
void annotate_cache_forget_scene(struct annotate_cache *cache)
{
    if (cache->branches)
        branches_destroy(cache->branches);
    hot_places_deinit(&cache->hot);
    cache->branches = NULL;
    cache->has_hot = false;
}

static const struct hot_places *hot_places(struct annotate_query *query)
{
    struct annotate_cache *cache = query->cache;
    const struct scene *scene = query->answer.scene;
    if (!cache->has_hot)
        hot_places_init(&cache->hot, scene->selection, &scene->series, 1);
    cache->has_hot = true;
    return &cache->hot;
}

static bool has_code(const struct hot_function *function)
{
    struct function_bounds bounds;
    uint8_t byte;
    return function_bounds_at(function->place, &bounds) &&
           object_read_code(function->place.object, bounds.start, &byte, 1);
}

/* The nearest function by Self that has code, in the direction of STEP from PLACE's; or NULL. */
static const struct hot_function *neighbour(const struct hot_places *hot, struct code_place place,
                                            int step)
{
    struct function_bounds bounds;
    if (!function_bounds_at(place, &bounds))
        bounds = (struct function_bounds){.start = place.offset, .size = 1};
    size_t count = hot->functions.count, at = 0;
    while (at < count &&
           !(objects_share_code(hot->functions.items[at].place.object, place.object) &&
             hot->functions.items[at].place.offset - bounds.start < bounds.size))
        at++;
    for (at = at == count && step > 0 ? 0 : at + step; at < count; at += step)
        if (has_code(&hot->functions.items[at]))
            return &hot->functions.items[at];
    return NULL;
}

static function_id linked_function(const struct profile *profile, const char *name)
{
    size_t length = strcspn(name, "@");
    for (function_id id = 0; id < profile->functions.count; id++) {
        const struct function *function = profile_function(profile, id);
        if (!function->symbol || function->symbol->is_plt || function->inlined)
            continue;
        const char *names[] = {function->symbol->raw_name, function_name(function)};
        for (size_t i = 0; i < ARRAY_SIZE(names); i++)
            if (!strncmp(names[i], name, length) && strcspn(names[i], "@") == length)
                return id;
    }
    return NO_ID;
}

/* Sets the answer's place and function. */
static bool locate(struct annotate_query *query)
{
    const struct annotate_wish *wish = &query->wish;
    struct annotate_answer *answer = &query->answer;
    const struct scene *scene = answer->scene;
    function_id linked =
        wish->linked_name ? linked_function(scene->profile, wish->linked_name) : NO_ID;
    answer->function = linked != NO_ID ? linked : wish->function;
    answer->place = wish->place;
    if (!wish->step && linked == NO_ID && wish->place.object)
        return true;
    if (!wish->step && answer->function != NO_ID) {
        answer->place = function_place(scene->selection, scene->series, answer->function);
        return true;
    }
    if (wish->linked_name)
        return error_set(&answer->refusal, "no sample is in %s, so its binary is not known.",
                         wish->linked_name);
    const struct hot_places *hot = hot_places(query);
    const struct hot_function *found =
        wish->step ? neighbour(hot, wish->place, wish->step) : hot->functions.items;
    answer->is_past_the_end = wish->step && !found;
    if (found) {
        answer->place = found->place;
        answer->function = found->function;
    }
    return found;
}

static void annotate_old(struct annotate_query *query, struct annotation_request request)
{
    struct annotate_answer *answer = &query->answer;
    const struct scene *scene = answer->scene;
    if (answer->annotation->function != NO_ID && !answer->annotation->guest)
        request.place =
            function_place(scene->selection, scene->baseline, answer->annotation->function);
    else if (answer->function != NO_ID)
        request.place = function_place(scene->selection, scene->baseline, answer->function);
    request.series = &scene->baseline;
    request.branches = NULL;
    struct error error;
    answer->old = annotation_create(&query->cache->annotator, &request, &error);
    if (!answer->old)
        vec_push(&answer->annotation->warnings, xasprintf("No old costs: %s", error.message));
}

void annotate_query_run(struct annotate_query *query, struct job *job)
{
    struct annotate_cache *cache = query->cache;
    struct annotate_answer *answer = &query->answer;
    const struct scene *scene = answer->scene;
    if (cache->scene_serial != query->scene_serial)
        annotate_cache_forget_scene(cache);
    cache->scene_serial = query->scene_serial;
    if (!cache->branches && profile_may_be_timed(scene->profile))
        cache->branches = branches_create(scene->selection, scene->series, job);
    job_begin_stage(job, query->with_source ? "Reading source lines" : "Disassembling", 0);
    if (job_cancelled(job) || !locate(query))
        return;
    struct annotation_request request = {
        .selection = scene->selection,
        .place = answer->place,
        .subject =
            answer->function == NO_ID ? NULL : profile_function(scene->profile, answer->function),
        .options = &query->options,
        .with_source = query->with_source,
        .branches = cache->branches};
    struct series *series = series_of_group(scene->profile, scene->series, &request.series_count);
    request.series = series;
    if (query->no_group || scene->is_diff)
        request.series_count = 1;
    answer->annotation = annotation_create(&cache->annotator, &request, &answer->refusal);
    if (answer->annotation && query->with_source)
        annotation_name_data(answer->annotation, false);
    if (answer->annotation && answer->function == NO_ID)
        answer->function = answer->annotation->function;
    if (answer->annotation && scene->is_diff && query->with_source && !job_cancelled(job))
        annotate_old(query, request);
    free(series);
}

void annotate_answer_deinit(struct annotate_answer *answer)
{
    annotation_destroy(answer->annotation);
    annotation_destroy(answer->old);
    scene_release(answer->scene);
    *answer = (struct annotate_answer){.function = NO_ID};
}

void annotate_cache_deinit(struct annotate_cache *cache)
{
    annotate_cache_forget_scene(cache);
    annotator_deinit(&cache->annotator);
}
