/* Traces each instruction to its source line, through inlining, and adds up the lines' costs. */
#include "annotate/annotation.h"

#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Under recursion, each level of inlining costs a pass over the stacks. Deeper ones are summed. */
enum { EXACT_LEVELS = 4 };
/* A build and a checkout write sources and binaries within moments of each other. */
enum { STALE_SECONDS = 2 };

struct tracing {
    struct annotation *annotation;
    struct intern_table paths, lines, origins;
    struct owner_judge judge;
    struct intern_table functions; /* by their origins */
    VEC(bool) is_library;          /* by function */
    bool skips_libraries;
};

struct level_query {
    const struct annotation *annotation;
    unsigned level;
};

/* INLINED is NULL for the annotated function. */
static bool is_of_library(struct tracing *tracing, const struct inline_frame *inlined)
{
    const struct function_code *code = &tracing->annotation->code;
    uint32_t origin = inlined ? inlined->origin : NO_ID;
    uint32_t id = intern_u64(&tracing->functions, origin);
    if (id == tracing->is_library.count) {
        struct written_code written = {code->object, code->bounds.symbol, origin,
                                       inlined ? inlined->name : tracing->annotation->name,
                                       object_in_kernel(code->object)};
        vec_push(&tracing->is_library, judge_owner(&tracing->judge, &written).rank);
    }
    return tracing->is_library.items[id];
}

static bool has_own_code(struct tracing *tracing)
{
    const struct function_code *code = &tracing->annotation->code;
    bool found = !is_of_library(tracing, NULL);
    for (size_t i = 0; !found && i < tracing->annotation->count; i++) {
        struct inline_frame frames[MAX_INLINE_DEPTH];
        for (size_t depth =
                 object_inline_names_at(code->object, function_code_offset(code, i), frames);
             depth--;)
            found |= !is_of_library(tracing, &frames[depth]);
    }
    return found;
}

static uint32_t add_origin(struct tracing *tracing, struct source_line at,
                           const struct inline_frame *inlined, uint32_t caller)
{
    struct annotation *annotation = tracing->annotation;
    const char *owner = inlined ? inlined->name : NULL;
    bool is_library = is_of_library(tracing, inlined);
    if (!at.file || !at.line || (is_library && tracing->skips_libraries))
        return caller;
    uint32_t source = intern_u64(&tracing->paths, (uintptr_t)at.file);
    if (source == annotation->sources.count)
        vec_push(&annotation->sources, (struct used_source){.path = at.file});
    uint32_t line = intern_u64(&tracing->lines, (uint64_t)source << 32 | at.line);
    if (line == annotation->lines.count)
        vec_push(&annotation->lines, (struct annotated_line){source, at.line, owner, is_library});
    if (!owner)
        annotation->lines.items[line].owner = NULL;
    /* A function that is inlined into itself must not count a line twice. */
    const struct origin *origins = tracing->origins.keys;
    for (uint32_t outer = caller; outer != NO_ID; outer = origins[outer].caller)
        if (origins[outer].line == line)
            return outer;
    return intern(&tracing->origins, &(struct origin){line, caller}, sizeof(struct origin));
}

static uint32_t trace_instruction(struct tracing *tracing, size_t index)
{
    struct annotation *annotation = tracing->annotation;
    struct object *object = annotation->code.object;
    uint64_t offset = function_code_offset(&annotation->code, index);
    struct inline_frame frames[MAX_INLINE_DEPTH];
    uint32_t origin = NO_ID;
    const struct inline_frame *owner = NULL;
    bool is_inlined = false;
    for (size_t i = object_inlines_at(object, offset, frames); i--; owner = &frames[i]) {
        origin = add_origin(tracing, frames[i].call_site, owner, origin);
        is_inlined |= !(tracing->skips_libraries && is_of_library(tracing, &frames[i]));
    }
    if (is_inlined)
        cost_add(&annotation->inlined_self, annotation_costs(annotation, index)->self);
    return add_origin(tracing, object_line_at(object, offset), owner, origin);
}

static unsigned level_of(const struct annotation *annotation, uint32_t origin)
{
    unsigned level = 0;
    while ((origin = annotation->origins[origin].caller) != NO_ID)
        level++;
    return level;
}

static bool place_in_line(void *context, const struct frame *frame, uint64_t *place)
{
    const struct level_query *query = context;
    const struct annotation *annotation = query->annotation;
    size_t index = function_code_find(&annotation->code, frame_lookup_offset(frame));
    if (index == SIZE_MAX || frame->inferred == INFERRED_FUNCTION ||
        !objects_share_code(frame->object, annotation->code.object))
        return false;
    uint32_t origin = annotation->instructions[index].origin;
    if (origin == NO_ID || level_of(annotation, origin) < query->level)
        return false;
    for (unsigned level = level_of(annotation, origin); level > query->level; level--)
        origin = annotation->origins[origin].caller;
    *place = annotation->origins[origin].line;
    return true;
}

static bool recurses(const struct annotation *annotation, size_t series)
{
    uint64_t samples = 0;
    for (size_t i = 0; i < annotation->count; i++)
        samples += annotation_costs(annotation, i)[series].inclusive.samples;
    return samples > annotation->totals[series].inclusive.samples;
}

static void add_up_lines(struct annotation *annotation, size_t series)
{
    unsigned exact_levels = recurses(annotation, series) ? EXACT_LEVELS : 0;
    for (unsigned level = 0; level < exact_levels; level++) {
        struct frame_costs costs =
            frame_costs_of(annotation->selection, annotation->series[series], NO_ID, place_in_line,
                           &(struct level_query){annotation, level});
        for (size_t i = 0; i < costs.count; i++)
            cost_add(&annotation_line_costs(annotation, costs.places[i].place)[series].inclusive,
                     costs.places[i].inclusive);
        exact_levels = costs.count ? exact_levels : level;
        frame_costs_deinit(&costs);
    }
    struct line_cost *unlined = &annotation_line_costs(annotation, annotation->lines.count)[series];
    *unlined = annotation_costs(annotation, annotation->count)[series];
    for (size_t i = 0; i < annotation->count; i++) {
        uint32_t origin = annotation->instructions[i].origin;
        const struct line_cost *cost = &annotation_costs(annotation, i)[series];
        if (origin == NO_ID) {
            cost_add(&unlined->self, cost->self);
            cost_add(&unlined->inclusive, cost->inclusive);
            continue;
        }
        if (!cost->inclusive.samples)
            continue;
        cost_add(&annotation_line_costs(annotation, annotation->origins[origin].line)[series].self,
                 cost->self);
        for (unsigned levels = level_of(annotation, origin) + 1; levels > exact_levels; levels--) {
            cost_add(&annotation_line_costs(annotation, annotation->origins[origin].line)[series]
                          .inclusive,
                     cost->inclusive);
            origin = annotation->origins[origin].caller;
        }
    }
    struct cost whole = annotation->totals[series].inclusive;
    for (size_t line = 0; line <= annotation->lines.count; line++) {
        struct cost *inclusive = &annotation_line_costs(annotation, line)[series].inclusive;
        *inclusive = inclusive->samples > whole.samples ? whole : *inclusive;
    }
}

/* Where to read the file that OBJECT's debug information calls PATH. The caller frees it. */
static char *locate_source(struct object *object, const char *path,
                           const struct annotate_options *options)
{
    const char *rest = options->prefix && strlen(path) < PATH_MAX ? path : NULL;
    for (unsigned stripped = 0; rest; stripped++) {
        rest += strspn(rest, "/");
        if (stripped == options->prefix_strip || !options->prefix_strip) {
            char *moved = xasprintf("%s/%s", options->prefix, rest);
            if (!access(moved, F_OK))
                return moved;
            free(moved);
        }
        rest = strchr(rest, '/');
    }
    return object_source_path(object, path);
}

static void read_sources(struct annotation *annotation, struct annotator *annotator,
                         const struct annotate_options *options)
{
    struct object *object = annotation->code.object;
    time_t built = object_build_time(object);
    vec_each (source, &annotation->sources) {
        char *path = locate_source(object, source->path, options);
        source->file = annotator_source(annotator, path);
        /* Reproducible builds date their files at the epoch. */
        source->is_stale = built > 1 && source->file->modified > built + STALE_SECONDS;
        if (source->is_stale)
            vec_push(&annotation->warnings,
                     xasprintf("%s is newer than %s, so its lines may not match the code",
                               basename(path), object_short_name(object)));
        else if (source->file->trouble && source == annotation->sources.items)
            vec_push(&annotation->warnings,
                     xasprintf("%s; --prefix finds moved sources", source->file->trouble));
        free(path);
    }
}

void annotation_add_source(struct annotation *annotation, struct annotator *annotator,
                           const struct annotate_options *options)
{
    const struct filters *filters = &annotation->selection->filters;
    struct tracing tracing = {.annotation = annotation, .judge.rules = &filters->owners};
    tracing.skips_libraries = filters_have(filters, FILTER_OWN_CODE) && has_own_code(&tracing);
    for (size_t i = 0; i < annotation->count; i++)
        annotation->instructions[i].origin = trace_instruction(&tracing, i);
    annotation->origins = intern_take_keys(&tracing.origins);
    intern_deinit(&tracing.paths);
    intern_deinit(&tracing.lines);
    intern_deinit(&tracing.functions);
    vec_deinit(&tracing.is_library);
    owner_judge_deinit(&tracing.judge);
    annotation->line_costs =
        NEW(struct line_cost, (annotation->lines.count + 1) * annotation->series_count);
    for (size_t series = 0; series < annotation->series_count && annotation->lines.count; series++)
        add_up_lines(annotation, series);
    read_sources(annotation, annotator, options);
}
