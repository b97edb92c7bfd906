#include "model/rows/plan.h"

#include "model/branch/branches.h"
#include "model/keys/package_key.h"
#include "model/rows/extra_sums.h"
#include "model/rows/key_table.h"
#include "model/rows/plan_columns.h"

static const char *const perfs_keys[ROW_MODES] = {
    [ROWS_OF_SAMPLES] = "comm,dso,symbol",
    [ROWS_OF_BRANCHES] = BRANCH_SORT_ORDER,
    [ROWS_OF_BLOCKS] = "block,dso",
    [ROWS_WITH_HISTORY] = "srcline,symbol,dso",
    [ROWS_OF_ACCESSES] = ("local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,"
                          "blocked,local_ins_lat,local_p_stage_cyc"),
};

static const struct form {
    const char *keys[ROW_MODES]; /* where they are not perf's */
    bool children, chains;
    bool finds_mode; /* rows are of branches, or of tracepoints, if the recording is */
} forms[] = {
    [FORM_REPORT] = {.children = true, .chains = true, .finds_mode = true},
    [FORM_DIFF] = {{[ROWS_OF_SAMPLES] = "dso,symbol"}},
    [FORM_EXPORT] = {.children = true},
    /* On screen the function comes first, and its threads are one row unless the user asks. */
    [FORM_SCREEN] = {{[ROWS_OF_SAMPLES] = "symbol,dso",
                      [ROWS_OF_BRANCHES] = "symbol_from,symbol_to,cycles,dso_from",
                      [ROWS_OF_ACCESSES] =
                          "local_weight,mem,symbol,symbol_daddr,snoop,tlb,locked,dso,dso_daddr"},
                     .children = true,
                     .chains = true,
                     .finds_mode = true},
};

static const char *usual_keys(const struct row_plan *plan, const struct plan_facts *facts)
{
    const struct form *form = &forms[plan->question->form];
    if (plan->mode != ROWS_OF_SAMPLES)
        return form->keys[plan->mode] ?: perfs_keys[plan->mode];
    if (facts->only_tracepoints && form->finds_mode)
        return plan->question->raw_trace && plan_trace_field(plan, facts, 0) &&
                       !plan_trace_field(plan, facts, MAX_SORT_KEYS)
                   ? "trace_fields"
                   : "trace";
    const char *own = plan->hierarchy ? NULL : form->keys[plan->mode];
    return plan->question->default_sort ?: own ?: perfs_keys[plan->mode];
}

static char *sort_names(const struct row_plan *plan, const struct plan_facts *facts)
{
    const char *sort = plan->question->sort;
    struct text names = {0};
    if (!names_replace_default(sort) && (sort || !names_replace_default(plan->question->fields)))
        text_append(&names, usual_keys(plan, facts));
    if (sort)
        text_printf(&names, "%s%s", names.length ? "," : "", sort + (*sort == '+'));
    return text_take(&names);
}

/* Whether an order by Children is asked for, which brings them where they are not the default. */
static bool orders_by_children(const struct question *question)
{
    const char *names = question->order_by ?: question->sort ?: "";
    char *first = xstrndup(names, strcspn(names, "@, "));
    const struct metric *metric = metric_find(first);
    free(first);
    return metric && metric->needs_children;
}

static void choose_mode(struct row_plan *plan, const struct plan_facts *facts)
{
    const struct question *question = plan->question;
    const struct form *form = &forms[question->form];
    bool finds_branches = facts->has_branches && form->finds_mode && !question->is_diff;
    plan->mode = question_mode(question) ?: finds_branches ? ROWS_OF_BRANCHES : ROWS_OF_SAMPLES;
    plan->hierarchy = question->hierarchy && plan->mode != ROWS_OF_BLOCKS;
    plan->children = plan->mode == ROWS_OF_SAMPLES && facts->has_stacks && !plan->hierarchy &&
                     choice_or(question->children, form->children || orders_by_children(question));
    plan->chains = question->chains;
    /* On screen, callchains show only when a row is unfolded. */
    plan->has_chains = form->chains && !plan_is_of_branches(plan) &&
                       (plan->chains.form != CHAINS_NONE || question->form == FORM_SCREEN) &&
                       (facts->has_stacks || plan->mode == ROWS_WITH_HISTORY);
    if (plan->chains.order == ORDER_UNSET)
        plan->chains.order =
            plan->children && question->form != FORM_SCREEN ? ORDER_CALLER : ORDER_CALLEE;
    if (question->form == FORM_SCREEN)
        plan->chains.key = CHAIN_BY_FUNCTION;
    else if (question->branch_history)
        plan->chains.key = CHAIN_BY_ADDRESS;
}

static size_t sums_for(const struct row_column *column)
{
    if (column->derived && column->derived->is_breakdown)
        return SUMS_FOR_ACCESSES;
    return column->metric ? column->metric->sums : 0;
}

bool row_plan_init(struct row_plan *plan, const struct question *question,
                   const struct plan_facts *facts, struct error *error)
{
    *plan = (struct row_plan){.question = question, .lead_member = NO_ID};
    choose_mode(plan, facts);
    plan->sort = sort_names(plan, facts);
    bool chosen = plan_choose_columns(plan, facts, error);

    for (size_t i = 0; i < plan->key_count; i++)
        plan->needs |=
            plan->keys[i]->needs | (plan->keys[i]->level == KEY_SAMPLE ? NEEDS_SAMPLES : 0);
    plan->sum_count = sums_for(&plan->lead);
    vec_each (column, &plan->columns)
        plan->sum_count = MAX(plan->sum_count, sums_for(column));
    if (plan->sum_count)
        plan->needs |= NEEDS_SAMPLES | (plan->sum_count > SUMS_FOR_LATENCY ? NEEDS_RECORD : 0);
    if (plan->children || plan->has_chains)
        plan->needs |= NEEDS_STACKS;
    if (facts->has_branches && (plan_is_of_branches(plan) || plan->mode == ROWS_WITH_HISTORY ||
                                row_plan_shows(plan, ipc_column)))
        plan->needs |= NEEDS_RECORD;
    return chosen;
}

void row_plan_deinit(struct row_plan *plan)
{
    free(plan->sort);
    vec_deinit(&plan->columns);
    vec_deinit(&plan->order);
}

struct hists_request row_plan_request(const struct row_plan *plan, const struct series *series,
                                      size_t count)
{
    struct hists_request request = {
        .key_count = plan->key_count,
        .series = series,
        .series_count = count,
        .sum_count = plan->sum_count,
        .children = plan->children,
        .callchains = plan->has_chains && plan->mode != ROWS_WITH_HISTORY,
        .by_address = plan->has_chains && plan->chains.key != CHAIN_BY_FUNCTION,
        .hierarchy = plan->hierarchy,
        .branches = plan_is_of_branches(plan),
    };
    memcpy(request.keys, plan->keys, sizeof request.keys);
    return request;
}

/* Whether the rows are source lines or files, and nothing asks for a sample's real function. */
static bool is_by_source_alone(const struct row_plan *plan)
{
    bool by_source = false;
    for (size_t i = 0; i < plan->key_count; i++) {
        const struct sort_key *key = plan->keys[i];
        bool is_source = key == srcline_key || !strcmp(key->name, "srcfile");
        if (key->level == KEY_FRAME && !is_source && key != dso_key)
            return false;
        by_source |= is_source;
    }
    return by_source && !filters_have(&plan->question->filters, FILTER_SYMBOL);
}

/* They do, unless that would change a function's Self in the text that stands in for perf's. Rows
 * of source lines have the same Self either way, and only so does the line that calls inlined code
 * get that code among its Children. */
bool question_charges_inlined(const struct question *question, const struct row_plan *plan)
{
    return choice_or(question->charge_inlined,
                     question->form != FORM_REPORT ||
                         filters_have(&question->filters, FILTER_OWN_CODE) ||
                         (plan && row_plan_has_key(plan, package_keys)) ||
                         (plan && plan->needs & NEEDS_STACKS && is_by_source_alone(plan)));
}
