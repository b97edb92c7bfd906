#include "annotate/hot_places.h"

struct gathering {
    struct intern_table places; /* of struct code_place */
    VEC(function_id) functions;
    const bool *wanted; /* by function; NULL for all */
};

static struct build_id code_identity(const struct object *object)
{
    return object && !object_is_absolute(object) ? object_recorded_build_id(object)
                                                 : (struct build_id){0};
}

bool objects_share_code(const struct object *a, const struct object *b)
{
    if (a == b)
        return true;
    struct build_id first = code_identity(a), second = code_identity(b);
    return first.size && build_id_equal(&first, &second);
}

static bool gather_frame(void *context, const struct frame *frame, uint64_t *place)
{
    struct gathering *gathering = context;
    if (gathering->wanted && !gathering->wanted[frame->function])
        return false;
    struct code_place key = {frame->object, frame_lookup_offset(frame)};
    *place = intern(&gathering->places, &key, sizeof key);
    if (*place == gathering->functions.count)
        vec_push(&gathering->functions, frame->function);
    return true;
}

static struct code_place gathered_place(const struct gathering *gathering, uint64_t id)
{
    return ((const struct code_place *)gathering->places.keys)[id];
}

static void gathering_deinit(struct gathering *gathering)
{
    intern_deinit(&gathering->places);
    vec_deinit(&gathering->functions);
}

static uint32_t number_code(struct intern_table *numbers, const struct object *object)
{
    struct build_id id = code_identity(object);
    uint8_t key[sizeof id.bytes + sizeof object] = {0};
    if (id.size)
        memcpy(key, id.bytes, id.size);
    else
        memcpy(key + sizeof id.bytes, &object, sizeof object);
    return intern(numbers, key, sizeof key);
}

static int by_place(const void *left, const void *right)
{
    const struct hot_place *a = left, *b = right;
    return COMPARE(a->code, b->code) ?: COMPARE(a->place.offset, b->place.offset);
}

static const char *object_name(struct code_place place)
{
    return place.object ? object_long_name(place.object) : "";
}

/* Breaks ties, since the order of frames varies between runs. */
static int compare_places(struct code_place a, struct code_place b)
{
    return strcmp(object_name(a), object_name(b)) ?: COMPARE(a.offset, b.offset);
}

static int hottest_first(const void *left, const void *right)
{
    const struct hot_function *a = left, *b = right;
    return COMPARE(b->self.period, a->self.period) ?: compare_places(a->place, b->place);
}

/* Gathers the places from FIRST on that lie in one function. Those of an object that lie in none
 * stay apart, to be explained one by one. */
static struct hot_function gather_function(const struct hot_place *first,
                                           const struct hot_place *end)
{
    struct function_bounds bounds;
    if (!function_bounds_at(first->place, &bounds))
        bounds = (struct function_bounds){.start = first->place.offset, .size = 1};
    struct hot_function function = {first->place, first->function, first, 0, {0, 0}};
    uint64_t most = 0;
    for (const struct hot_place *at = first; at < end && at->code == first->code; at++) {
        if (at > first && at->place.offset - bounds.start >= bounds.size)
            break;
        function.place_count++;
        if (at->series == 0)
            cost_add(&function.self, at->self);
        if (at->self.period > most && (!bounds.symbol || at->function == first->function)) {
            most = at->self.period;
            function.place = at->place;
            function.function = at->function;
        }
    }
    return function;
}

static void gather(struct hot_places *hot, const struct selection *selection,
                   const struct series *series, size_t series_count, const bool *wanted)
{
    *hot = (struct hot_places){0};
    struct gathering gathering = {.wanted = wanted};
    struct intern_table numbers = {0};
    for (size_t i = 0; i < series_count; i++) {
        struct frame_costs costs =
            frame_costs_of(selection, series[i], NO_ID, gather_frame, &gathering);
        for (const struct place_cost *cost = costs.places;
             cost && cost < costs.places + costs.count; cost++) {
            struct code_place place = gathered_place(&gathering, cost->place);
            if ((wanted ? cost->inclusive : cost->self).samples)
                vec_push(&hot->places,
                         (struct hot_place){place, number_code(&numbers, place.object),
                                            gathering.functions.items[cost->place], i, cost->self});
        }
        frame_costs_deinit(&costs);
    }
    intern_deinit(&numbers);
    gathering_deinit(&gathering);
    vec_sort(&hot->places, by_place);
    for (size_t i = 0; i < hot->places.count; i += vec_last(&hot->functions)->place_count)
        vec_push(&hot->functions,
                 gather_function(&hot->places.items[i], hot->places.items + hot->places.count));
    vec_sort(&hot->functions, hottest_first);
}

void hot_places_init(struct hot_places *hot, const struct selection *selection,
                     const struct series *series, size_t series_count)
{
    gather(hot, selection, series, series_count, NULL);
}

static bool is_called(const struct function *function, const char *name)
{
    if (function->symbol)
        return !strcmp(function->symbol->raw_name, name) || !strcmp(function_name(function), name);
    if (strncmp(name, "0x", 2))
        return false;
    char *end;
    uint64_t offset = strtoull(name, &end, 16);
    struct function_bounds bounds;
    return !*end &&
           (function->offset == offset ||
            (function_bounds_at((struct code_place){function->object, function->offset}, &bounds) &&
             bounds.start == offset));
}

void hot_places_init_named(struct hot_places *hot, const struct selection *selection,
                           const struct series *series, size_t series_count, const char *name)
{
    const struct profile *profile = selection->profile;
    uint32_t count = profile->functions.count;
    bool *wanted = NEW(bool, count);
    for (function_id id = 0; id < count; id++)
        wanted[id] = is_called(profile_function(profile, id), name);
    gather(hot, selection, series, series_count, wanted);
    free(wanted);
}

void hot_places_deinit(struct hot_places *hot)
{
    vec_deinit(&hot->places);
    vec_deinit(&hot->functions);
}

/* Only the places that the gathering already knows. */
static bool place_known_frame(void *context, const struct frame *frame, uint64_t *place)
{
    const struct gathering *gathering = context;
    struct code_place key = {frame->object, frame_lookup_offset(frame)};
    *place = intern_find(&gathering->places, &key, sizeof key);
    return *place != NO_ID;
}

static struct frame_costs inlined_costs(const struct selection *selection, struct series series,
                                        function_id function, struct gathering *gathering)
{
    const struct profile *profile = selection->profile;
    uint64_t place;
    for (frame_id id = profile->frame_count; id < profile->frames.count; id++)
        if (profile_frame(profile, id)->function == function)
            gather_frame(gathering, profile_frame(profile, id), &place);
    return frame_costs_of(selection, series, NO_ID, place_known_frame, gathering);
}

struct code_place function_place(const struct selection *selection, struct series series,
                                 function_id function)
{
    const struct function *named = profile_function(selection->profile, function);
    struct code_place best = {named->object, named->symbol ? named->symbol->start : named->offset};
    if (selection->profile->input_count == 1 && !named->inlined)
        return best;
    struct gathering gathering = {0};
    struct frame_costs costs =
        named->inlined ? inlined_costs(selection, series, function, &gathering)
                       : frame_costs_of(selection, series, function, gather_frame, &gathering);
    uint64_t most = 0;
    for (size_t i = 0; i < costs.count; i++) {
        uint64_t period = costs.places[i].inclusive.period;
        struct code_place place = gathered_place(&gathering, costs.places[i].place);
        if (period && (COMPARE(period, most) ?: compare_places(best, place)) > 0) {
            most = period;
            best = place;
        }
    }
    frame_costs_deinit(&costs);
    gathering_deinit(&gathering);
    return best;
}
