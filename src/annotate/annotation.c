#include "annotate/annotation.h"

#include "symbols/objects/folded.h"
#include "symbols/objects/supplied.h"

#include <inttypes.h>

static bool place_in_instruction(void *context, const struct frame *frame, uint64_t *place)
{
    struct annotation *annotation = context;
    const struct function_code *code = &annotation->code;
    uint64_t offset = frame_lookup_offset(frame);
    if (offset - code->bounds.start >= code->bounds.size ||
        !objects_share_code(frame->object, code->object))
        return false;
    if (annotation->function == NO_ID && code->bounds.symbol &&
        object_symbol_at(code->object, offset) == code->bounds.symbol)
        annotation->function = frame->function;
    size_t index =
        frame->inferred == INFERRED_FUNCTION ? annotation->count : function_code_find(code, offset);
    *place = index;
    return index != SIZE_MAX;
}

static bool place_in_function(void *context, const struct frame *frame, uint64_t *place)
{
    bool inside = place_in_instruction(context, frame, place);
    *place = 0;
    return inside;
}

static void query_costs(struct annotation *annotation, size_t series)
{
    struct line_cost *total = &annotation->totals[series];
    struct frame_costs costs = frame_costs_of(annotation->selection, annotation->series[series],
                                              NO_ID, place_in_instruction, annotation);
    bool calls = false;
    for (size_t i = 0; i < costs.count; i++) {
        const struct place_cost *cost = &costs.places[i];
        annotation_costs(annotation, cost->place)[series] =
            (struct line_cost){cost->self, cost->inclusive};
        cost_add(&total->self, cost->self);
        calls |= cost->calls.samples > 0;
    }
    frame_costs_deinit(&costs);
    total->inclusive = total->self;
    if (!calls)
        return;
    /* Not a sum: under recursion, one sample is below several calls. */
    annotation->has_call_costs = true;
    costs = frame_costs_of(annotation->selection, annotation->series[series], NO_ID,
                           place_in_function, annotation);
    if (costs.count)
        total->inclusive = costs.places[0].inclusive;
    frame_costs_deinit(&costs);
}

static void copy_costs(struct annotation *annotation, const struct hot_function *hot)
{
    annotation->function = hot->function;
    for (const struct hot_place *at = hot->places; at < hot->places + hot->place_count; at++) {
        size_t index = at->is_unplaced ? annotation->count
                                       : function_code_find(&annotation->code, at->place.offset);
        if (index == SIZE_MAX)
            continue;
        struct line_cost *sums[] = {&annotation_costs(annotation, index)[at->series],
                                    &annotation->totals[at->series]};
        for (size_t i = 0; i < ARRAY_SIZE(sums); i++) {
            cost_add(&sums[i]->self, at->self);
            cost_add(&sums[i]->inclusive, at->self);
        }
    }
}

static void add_timing(struct annotation *annotation, const struct branches *branches)
{
    const struct profile *profile = annotation->selection->profile;
    uint64_t unused;
    /* A short function may have many branches and not one sample. */
    for (size_t i = 0; i < branches->block_count && annotation->function == NO_ID; i++)
        place_in_instruction(annotation, profile_frame(profile, branches->blocks[i].first),
                             &unused);
    if (annotation->function != NO_ID)
        timing_init(&annotation->timing, &annotation->code, profile, branches,
                    annotation->function);
    annotation->timing.is_traced = profile->events[annotation->series->event].recorded->synthesized;
}

static void measure_instructions(struct annotation *annotation)
{
    size_t unknown = 0;
    vec_each (instruction, &annotation->code.disassembly.instructions) {
        annotation->mnemonic_width =
            MAX(annotation->mnemonic_width, (int)strlen(instruction->mnemonic));
        annotation->longest_instruction = MAX(annotation->longest_instruction, instruction->length);
        unknown += instruction->is_unknown;
    }
    if (annotation->code.trouble)
        vec_push(&annotation->warnings,
                 xasprintf("%zu instruction%s shown as bytes: %s", unknown,
                           unknown == 1 ? " is" : "s are", annotation->code.trouble));
}

/* The listing of folded code is that of all its functions, under the name that was asked for. */
static bool name_folded_code(struct annotation *annotation, const struct function *function)
{
    const struct function_code *code = &annotation->code;
    size_t count = code->bounds.symbol ? object_folded_count(code->object, code->bounds.symbol) : 1;
    if (count == 1 || !function || function->inlined || !function->symbol)
        return false;
    const char *name = function_full_name(function);
    annotation->name = function->symbol->may_be_folded
                           ? xstrdup(name)
                           : xasprintf("%s (+%zu folded)", name, count - 1);
    return true;
}

static void name_function(struct annotation *annotation, const struct function *subject)
{
    const struct function_code *code = &annotation->code;
    const struct function *function =
        annotation->function == NO_ID
            ? NULL
            : profile_function(annotation->selection->profile, annotation->function);
    if (name_folded_code(annotation, subject ?: function))
        return;
    if (!code->bounds.symbol)
        annotation->name = xasprintf("0x%016" PRIx64, code->bounds.start);
    else if (function && function_full_name(function) != function_name(function))
        annotation->name = xstrdup(function_full_name(function));
    else
        annotation->name = xstrdup(symbol_name(code->object, code->bounds.symbol));
    /* In a diff, a function that only one build inlined is not marked as inlined. */
    if (subject && function && subject->identity && subject->identity != function->identity)
        annotation->guest = function_full_name(subject);
}

struct annotation *annotation_create(struct annotator *annotator,
                                     const struct annotation_request *request, struct error *error)
{
    struct function_code code;
    if (!function_code_init(&code, annotator, request->place, request->options, error))
        return NULL;
    size_t count = code.disassembly.instructions.count;
    struct annotation *annotation = NEW(struct annotation, 1);
    *annotation = (struct annotation){
        .selection = request->selection,
        .code = code,
        .function = NO_ID,
        .count = count,
        .instructions = NEW(struct annotated_instruction, count),
        .series = NEW(struct series, request->series_count),
        .series_count = request->series_count,
        .totals = NEW(struct line_cost, request->series_count),
        .costs = NEW(struct line_cost, (count + 1) * request->series_count),
    };
    memcpy(annotation->series, request->series, request->series_count * sizeof *request->series);
    for (size_t i = 0; i < count; i++)
        annotation->instructions[i].jump_to = annotation->instructions[i].origin = NO_ID;
    measure_instructions(annotation);
    if (code.bytes)
        annotation_name_targets(annotation);
    else if (supplied_binary(code.object))
        vec_push(&annotation->warnings, xasprintf("no instructions are shown: no binary has the "
                                                  "build id of %s; try --symfs or --buildid-dir",
                                                  object_long_name(code.object)));
    if (request->hot)
        copy_costs(annotation, request->hot);
    for (size_t i = 0; i < request->series_count && !request->hot; i++)
        query_costs(annotation, i);
    if (request->branches)
        add_timing(annotation, request->branches);
    name_function(annotation, request->subject);
    if (request->with_source || !code.bytes)
        annotation_add_source(annotation, annotator, request->options);
    return annotation;
}

void annotation_destroy(struct annotation *annotation)
{
    if (!annotation)
        return;
    function_code_deinit(&annotation->code);
    timing_deinit(&annotation->timing);
    vec_each (warning, &annotation->warnings)
        free(*warning);
    vec_deinit(&annotation->warnings);
    vec_deinit(&annotation->sources);
    vec_deinit(&annotation->lines);
    arena_deinit(&annotation->strings);
    free(annotation->name);
    free(annotation->instructions);
    free(annotation->series);
    free(annotation->totals);
    free(annotation->costs);
    free(annotation->origins);
    free(annotation->line_costs);
    free(annotation);
}

struct series *series_of_group(const struct profile *profile, struct series series, size_t *count)
{
    struct series *members = NEW(struct series, profile->event_count);
    members[0] = series;
    *count = 1;
    for (uint32_t event = series.event + 1; event < profile->event_count; event++)
        if (profile->events[event].leader == series.event)
            members[(*count)++] = (struct series){event, series.input, series.more_inputs};
    return members;
}

int compare_heat(const struct line_cost *a, const struct line_cost *b, size_t series_count)
{
    int order = 0;
    for (size_t i = 0; i < series_count && !order; i++)
        order = COMPARE(a[i].self.period, b[i].self.period)
                    ?: COMPARE(a[i].inclusive.period, b[i].inclusive.period);
    return order;
}

bool annotation_stems_from(const struct annotation *annotation, size_t index, uint32_t line)
{
    uint32_t origin = annotation->instructions[index].origin;
    while (origin != NO_ID && annotation->origins[origin].line != line)
        origin = annotation->origins[origin].caller;
    return origin != NO_ID;
}
