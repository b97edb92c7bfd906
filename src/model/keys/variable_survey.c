#include "model/keys/variable_survey.h"

#include "model/functions/clone_suffix.h"
#include "model/machine/value_reader.h"
#include "model/profile/sample_reader.h"

enum { MOST_VARIABLES = 200, MOST_MEMBERS_TRIED = 600, DEEPEST_MEMBER = 2, PROBE_STEP = 16 };

struct found_variable {
    const char *name;
    const struct data_type *type;
    bool is_parameter;
};

struct surveying {
    struct job *job;
    char *function; /* as a path may name it */
    struct sample_reader *samples;
    struct frame_walker *walker;
    struct value_reader *values;
    VEC(uint8_t) site_states; /* 0 if not met; else 1 plus whether it is in the function */
    VEC(sample_index) through;
    VEC(struct found_variable) found;
    unsigned members_left;
    variable_survey survey;
};

static void note_variables(struct surveying *it, const struct frame_site *site,
                           const struct scope *scope, const struct scope *function)
{
    if (scope != function)
        note_variables(it, site, scope->parent, function);
    for (size_t i = 0; i < scope->variable_count && it->found.count < MOST_VARIABLES; i++) {
        const struct variable *variable = &scope->variables[i];
        const struct variable_details *details = variable_details(site->function, variable);
        bool is_new = details && strncmp(variable->name, "__func", strlen("__func")) &&
                      strcmp(variable->name, "__PRETTY_FUNCTION__");
        vec_each (known, &it->found)
            is_new = is_new && strcmp(known->name, variable->name);
        if (is_new)
            vec_push(&it->found, {variable->name, details->type, variable->is_parameter});
    }
}

static bool is_in_function(struct surveying *it, const struct frame_site *site)
{
    while (it->site_states.count <= site->id)
        vec_push(&it->site_states, 0);
    uint8_t *state = &it->site_states.items[site->id];
    if (*state)
        return *state - 1;
    *state = 1;
    for (const struct scope *scope = site->scope, *innermost = scope; scope;
         scope = scope->parent) {
        if (scope->function && scope_is_function(scope, it->function)) {
            note_variables(it, site, innermost, scope);
            *state = 2;
            break;
        }
        innermost = scope->function ? scope->parent : innermost;
    }
    return *state - 1;
}

static bool passes_function(struct surveying *it, sample_index index)
{
    struct full_sample sample;
    if (!sample_read(it->samples, index, &sample))
        return false;
    struct unwind_sample view = unwind_view_of(&sample);
    struct live_frame frame;
    enum walk_outcome outcome = live_frame_first(&frame, it->walker, &view, false);
    while (outcome == WALK_ON && !(frame.site && is_in_function(it, frame.site)))
        outcome = live_frame_step(&frame);
    return outcome == WALK_ON;
}

/* The share of every STEPth sample. *IS_COMPOUND tells whether only its parts have values. */
static double readable_share(struct surveying *it, const char *text, size_t step, bool *is_compound)
{
    struct value_path path;
    size_t count = MIN(it->through.count, MOST_SURVEYED_SAMPLES), asked = 0, known = 0;
    if (!value_path_init(&path, text, &(struct error){0}))
        count = 0;
    value_reader_aim(it->values, &path);
    for (size_t i = 0; i < count && !job_cancelled(it->job); i += step, asked++) {
        struct full_sample sample;
        struct value value;
        if (!sample_read(it->samples, it->through.items[i * it->through.count / count], &sample))
            continue;
        value_reader_read(it->values, &sample, &value);
        known += value_is_known(value.kind);
        *is_compound |= value.kind == VALUE_COMPOUND;
    }
    value_path_deinit(&path);
    return asked ? (double)known / (double)asked : 0;
}

static void add_variable(struct surveying *it, const char *path, const struct data_type *type,
                         bool is_parameter, int depth);

static void add_members(struct surveying *it, const char *path, const struct data_type *type,
                        bool is_parameter, int depth)
{
    size_t count = 0;
    const struct type_member *members = type_has_fields(type) ? type_members(type, &count) : NULL;
    for (size_t i = 0; i < count && it->members_left; i++) {
        it->members_left--;
        char *inner = xasprintf("%s.%s", path, members[i].name);
        if (*members[i].name)
            add_variable(it, inner, members[i].type, is_parameter, depth + 1);
        else
            add_members(it, path, members[i].type, is_parameter, depth);
        free(inner);
    }
}

static void add_variable(struct surveying *it, const char *path, const struct data_type *type,
                         bool is_parameter, int depth)
{
    /* Most members lie in the heap, which a few samples show. */
    bool is_compound = false;
    bool is_worth_it = !depth || readable_share(it, path, PROBE_STEP, &is_compound) > 0;
    double share = is_worth_it ? readable_share(it, path, 1, &is_compound) : 0;
    if (share > 0 || (!depth && !is_compound)) {
        char *kept = xstrdup(path);
        bool is_address = type->kind == TYPE_POINTER && !type_target(type)->is_character;
        vec_push(&it->survey, {kept, strrchr(kept, ':') ? strrchr(kept, ':') + 1 : kept, type->name,
                               share, is_parameter, is_address, it->survey.count});
    }
    if (depth < DEEPEST_MEMBER && (is_compound || (!depth && share > 0)))
        add_members(it, path, type->kind == TYPE_POINTER ? type_target(type) : type, is_parameter,
                    depth);
}

/* A list of sort keys cannot hold spaces, commas or braces. */
static char *name_for_path(const struct function *function)
{
    const char *name = function_name(function);
    const char *suffix =
        function->symbol && !function->inlined ? clone_suffix(function->symbol->raw_name) : "";
    char *stem = xstrndup(name, stem_length(name, suffix));
    stem[strcspn(stem, "@")] = '\0';
    drop_template_arguments(stem);
    char *start = stem;
    for (char *mark; strpbrk(start, "{}, ") && (mark = strstr(start, "::"));)
        start = mark + 2;
    return memmove(stem, start + strspn(start, ":"), strlen(start + strspn(start, ":")) + 1);
}

static int by_role(const void *left, const void *right)
{
    const struct surveyed_variable *a = left, *b = right;
    return COMPARE(!a->readable, !b->readable) ?: COMPARE(b->is_parameter, a->is_parameter)
                                                      ?: COMPARE(a->order, b->order);
}

variable_survey survey_variables(const struct selection *selection, struct series series,
                                 function_id function, struct job *job)
{
    const struct profile *profile = selection->profile;
    if (!function_name(profile_function(profile, function)))
        return (variable_survey){0};
    struct surveying it = {job,
                           name_for_path(profile_function(profile, function)),
                           sample_reader_create(profile),
                           frame_walker_create(),
                           value_reader_create(NULL),
                           .members_left = MOST_MEMBERS_TRIED};
    job_begin_stage(job, "Reading variables", profile->samples.count);
    for (sample_index i = 0; i < profile->samples.count && !job_cancelled(job);
         i++, job_advance(job, 1))
        if (selection_has_sample(selection, i) && series_has(series, sample_context(profile, i)) &&
            passes_function(&it, i))
            vec_push(&it.through, i);
    vec_each (variable, &it.found) {
        char *path = strpbrk(it.function, "{}, ")
                         ? xstrdup(variable->name)
                         : xasprintf("%s::%s", it.function, variable->name);
        add_variable(&it, path, variable->type, variable->is_parameter, 0);
        free(path);
    }
    vec_sort(&it.survey, by_role);
    if (job_cancelled(job))
        variable_survey_deinit(&it.survey);
    free(it.function);
    sample_reader_destroy(it.samples);
    frame_walker_destroy(it.walker);
    value_reader_destroy(it.values);
    vec_deinit(&it.site_states);
    vec_deinit(&it.through);
    vec_deinit(&it.found);
    return it.survey;
}

void variable_survey_deinit(variable_survey *survey)
{
    vec_each (variable, survey)
        free(variable->path);
    vec_deinit(survey);
}
