#include "model/rows/question.h"

void question_init(struct question *question)
{
    *question = (struct question){.chains.threshold = 0.5, .search = xstrdup("")};
}

struct question question_copy(const struct question *question)
{
    struct question copy = *question;
    copy.filters = filters_copy(&question->filters);
    copy.search = xstrdup(question->search);
    return copy;
}

void question_deinit(struct question *question)
{
    filters_deinit(&question->filters);
    free(question->search);
    *question = (struct question){0};
}

bool question_check(const struct question *question, struct error *error)
{
    bool branches = question->branch_stack == CHOICE_YES || question->total_cycles;
    if (question->memory + question->branch_history + branches > 1 &&
        (question->memory || question->total_cycles))
        return error_set(error, "-b, --branch-history, --total-cycles and --mem-mode are different "
                                "reports: choose one");
    if (question->total_cycles && (question->sort || question->fields))
        return error_set(error, "--total-cycles has its own columns; try -b --sort block,KEYS");
    return true;
}

void question_set_search(struct question *question, const char *pattern)
{
    char *copy = xstrdup(pattern);
    free(question->search);
    question->search = copy;
}

enum row_mode question_mode(const struct question *question)
{
    static const enum row_mode by_choice[] = {[CHOICE_UNSET] = ROWS_AUTOMATIC,
                                              [CHOICE_NO] = ROWS_OF_SAMPLES,
                                              [CHOICE_YES] = ROWS_OF_BRANCHES};
    if (question->memory)
        return ROWS_OF_ACCESSES;
    if (question->total_cycles)
        return ROWS_OF_BLOCKS;
    if (!question->branch_history)
        return by_choice[question->branch_stack];
    /* On screen, the histories are the samples' stacks. */
    return question->form == FORM_SCREEN ? ROWS_OF_SAMPLES : ROWS_WITH_HISTORY;
}

static bool counts_weights(const struct question *question)
{
    return choice_or(question->by_weight, question->memory);
}

void question_set_mode(struct question *question, enum row_mode mode)
{
    bool by_weight = counts_weights(question);
    question->memory = mode == ROWS_OF_ACCESSES;
    question->total_cycles = false;
    question->branch_stack = mode == ROWS_OF_BRANCHES ? CHOICE_YES : CHOICE_NO;
    if (counts_weights(question) != by_weight)
        question->by_weight = by_weight ? CHOICE_YES : CHOICE_NO;
    question->sort = question->fields = NULL;
}

struct selection_request question_selection(const struct question *question)
{
    return (struct selection_request){
        .filters = &question->filters,
        .inlines = question->inlines != CHOICE_NO,
        .inlines_need_stacks =
            question->inlines == CHOICE_UNSET && !filters_have(&question->filters, FILTER_OWN_CODE),
        .max_stack = question->max_stack,
        .roots = question->roots,
        .time_per_input = question->is_diff,
    };
}

void question_loading(const struct question *question, struct input_options *input,
                      struct profile_options *profile)
{
    struct error checked_before;
    input->branch_history = question->branch_history;
    profile->period_from_weight = counts_weights(question);
    profile->compares_builds = question->is_diff;
    profile->parent_pattern = question->parent;
    if (question->time_quantum)
        option_duration(&profile->time_quantum, question->time_quantum, &checked_before);
}
