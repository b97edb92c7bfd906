#include "annotate/hot_places.h"

#include "symbols/objects/supplied.h"

struct place_key {
    struct code_place place;
    uint64_t is_unplaced;
};

struct gathering {
    struct intern_table places; /* of struct place_key */
    VEC(function_id) functions;
    bool is_closed; /* to places that it does not have yet */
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
    struct place_key key = {{frame->object, frame_lookup_offset(frame)},
                            frame->inferred == INFERRED_FUNCTION};
    if (gathering->is_closed) {
        *place = intern_find(&gathering->places, &key, sizeof key);
        return *place != NO_ID;
    }
    *place = intern(&gathering->places, &key, sizeof key);
    if (*place == gathering->functions.count)
        vec_push(&gathering->functions, frame->function);
    return true;
}

/* Limits GATHERING to where the WANTED functions lie, which for an inlined one is in its hosts. */
static void gather_only(struct gathering *gathering, const struct profile *profile,
                        const bool *wanted, uint32_t function_count)
{
    uint64_t place;
    for (frame_id id = 0; id < profile->frames.count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        if (frame->function < function_count && wanted[frame->function])
            gather_frame(gathering, frame, &place);
    }
    gathering->is_closed = true;
}

static struct place_key gathered_place(const struct gathering *gathering, uint64_t id)
{
    return ((const struct place_key *)gathering->places.keys)[id];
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
        /* Between the places that an imported profile knows there may lie other functions. */
        if (bounds.symbol && !bounds.symbol->size &&
            object_symbol_at(object_code_holder(at->place.object), at->place.offset) !=
                bounds.symbol)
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
                   const struct series *series, size_t series_count, struct gathering *gathering)
{
    *hot = (struct hot_places){0};
    struct intern_table numbers = {0};
    for (size_t i = 0; i < series_count; i++) {
        struct frame_costs costs =
            frame_costs_of(selection, series[i], NO_ID, gather_frame, gathering);
        for (const struct place_cost *cost = costs.places;
             cost && cost < costs.places + costs.count; cost++) {
            struct place_key key = gathered_place(gathering, cost->place);
            if ((gathering->is_closed ? cost->inclusive : cost->self).samples)
                vec_push(&hot->places,
                         (struct hot_place){key.place, number_code(&numbers, key.place.object),
                                            gathering->functions.items[cost->place], i, cost->self,
                                            key.is_unplaced});
        }
        frame_costs_deinit(&costs);
    }
    intern_deinit(&numbers);
    gathering_deinit(gathering);
    vec_sort(&hot->places, by_place);
    for (size_t i = 0; i < hot->places.count; i += vec_last(&hot->functions)->place_count)
        vec_push(&hot->functions,
                 gather_function(&hot->places.items[i], hot->places.items + hot->places.count));
    vec_sort(&hot->functions, hottest_first);
}

void hot_places_init(struct hot_places *hot, const struct selection *selection,
                     const struct series *series, size_t series_count)
{
    gather(hot, selection, series, series_count, &(struct gathering){0});
}

static bool is_called(const struct function *function, const char *name)
{
    if (function_is_called(function, name))
        return true;
    if (function->symbol)
        return !function->inlined &&
               (!strcmp(function->symbol->raw_name, name) ||
                !strcmp(symbol_name(function->object, function->symbol), name));
    if (function->name || strncmp(name, "0x", 2))
        return false;
    char *end;
    uint64_t offset = strtoull(name, &end, 16);
    struct function_bounds bounds;
    return !*end &&
           (function->offset == offset ||
            (function_bounds_at((struct code_place){function->object, function->offset}, &bounds) &&
             offset - bounds.start < bounds.size));
}

void hot_places_init_named(struct hot_places *hot, const struct selection *selection,
                           const struct series *series, size_t series_count, const char *name)
{
    const struct profile *profile = selection->profile;
    uint32_t count = profile->functions.count;
    bool *wanted = NEW(bool, count);
    for (function_id id = 0; id < count; id++)
        wanted[id] = is_called(profile_function(profile, id), name);
    struct gathering gathering = {0};
    gather_only(&gathering, profile, wanted, count);
    gather(hot, selection, series, series_count, &gathering);
    free(wanted);
}

void hot_places_deinit(struct hot_places *hot)
{
    vec_deinit(&hot->places);
    vec_deinit(&hot->functions);
}

struct code_place function_place(const struct selection *selection, struct series series,
                                 function_id function)
{
    const struct function *named = profile_function(selection->profile, function);
    struct code_place best = {named->object, named->symbol ? named->symbol->start : named->offset};
    bool is_recompiled = named->object && object_kind(named->object) == OBJECT_JIT;
    if (selection->profile->input_count == 1 && !named->inlined && !is_recompiled)
        return best;
    struct gathering gathering = {0};
    bool *wanted = NEW(bool, function + 1);
    wanted[function] = true;
    gather_only(&gathering, selection->profile, wanted, function + 1);
    free(wanted);
    struct frame_costs costs = frame_costs_of(selection, series, NO_ID, gather_frame, &gathering);
    uint64_t most = 0;
    for (size_t i = 0; i < costs.count; i++) {
        uint64_t period = costs.places[i].inclusive.period;
        struct code_place place = gathered_place(&gathering, costs.places[i].place).place;
        if (period && (COMPARE(period, most) ?: compare_places(best, place)) > 0) {
            most = period;
            best = place;
        }
    }
    frame_costs_deinit(&costs);
    gathering_deinit(&gathering);
    return best;
}
