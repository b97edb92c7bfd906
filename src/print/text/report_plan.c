/* From --sort, --fields and their kin to keys, columns and an order of rows. As in perf, every sort
 * key is also shown and every field also sorts; the two lists only differ in which comes first. */
#include "model/branch/branches.h"
#include "print/text/report.h"

#include <strings.h>

static const struct {
    const char *name;
    enum column_kind kind;
} derived_columns[] = {
    {"ipc_lbr", COLUMN_IPC},
    {"callchain_branch_predicted", COLUMN_PREDICTED},
    {"callchain_branch_abort", COLUMN_ABORTS},
    {"callchain_branch_cycles", COLUMN_BRANCH_CYCLES},
};

static const char memory_sort_names[] =
    "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked,"
    "local_ins_lat,local_p_stage_cyc";

static const char *const default_orders[] = {
    [REPORT_SAMPLES] = "comm,dso,symbol", [REPORT_BRANCHES] = BRANCH_SORT_ORDER,
    [REPORT_BLOCKS] = "block,dso",        [REPORT_HISTORY] = "srcline,symbol,dso",
    [REPORT_MEMORY] = memory_sort_names,
};

static bool replaces_default(const char *names)
{
    return names && *names != '+';
}

char *report_sort_names(const struct report_style *style, enum report_mode mode,
                        bool only_tracepoints)
{
    struct text names = {0};
    const char *usual = default_orders[mode];
    if (mode == REPORT_SAMPLES)
        usual = only_tracepoints ? "trace" : style->default_sort ? style->default_sort : usual;
    if (!replaces_default(style->sort) && (style->sort || !replaces_default(style->fields)))
        text_append(&names, usual);
    if (style->sort)
        text_printf(&names, "%s%s", names.length ? "," : "", style->sort + (*style->sort == '+'));
    return text_take(&names);
}

void report_list_columns(struct text *out)
{
    const struct sort_key *key;
    for (size_t i = 0; (key = sort_key_at(i)); i++)
        text_printf(out, "%s ", key->name);
    for (size_t i = 0; i < METRICS; i++)
        text_printf(out, "%s ", metrics[i].name);
}

struct column_list {
    struct report_column columns[MAX_REPORT_COLUMNS];
    size_t count;
};

static bool list_holds(const struct column_list *list, struct report_column column)
{
    for (size_t i = 0; i < list->count; i++)
        if (list->columns[i].kind == column.kind && list->columns[i].metric == column.metric &&
            list->columns[i].key == column.key)
            return true;
    return false;
}

static void list_add(struct column_list *list, struct report_column column)
{
    if (!list_holds(list, column))
        list->columns[list->count++] = column;
}

static void list_add_all(struct column_list *list, const struct column_list *more)
{
    for (size_t i = 0; i < more->count; i++)
        list_add(list, more->columns[i]);
}

static struct report_column metric_column(enum metric_index index)
{
    return (struct report_column){COLUMN_METRIC, &metrics[index], 0};
}

static bool add_key(struct report_plan *plan, struct column_list *list, const struct sort_key *key,
                    struct error *error)
{
    enum report_mode mode = plan->style.mode;
    bool of_branches = mode == REPORT_BRANCHES || mode == REPORT_BLOCKS;
    if (key->level == KEY_BRANCH && !of_branches)
        return error_set(
            error, "the key '%s' needs branch mode, on a recording of `perf record -b COMMAND`",
            key->name);
    if (key->level == KEY_SAMPLE && of_branches)
        return error_set(error, "the key '%s' is for rows of samples: add --no-branch-stack",
                         key->name);
    size_t place = 0;
    while (place < plan->key_count && plan->keys[place] != key)
        place++;
    if (place == MAX_SORT_KEYS)
        return error_set(error, "at most %d sort keys can be used at once", MAX_SORT_KEYS);
    if (place == plan->key_count)
        plan->keys[plan->key_count++] = key;
    list_add(list, (struct report_column){COLUMN_KEY, NULL, place});
    return true;
}

static bool add_name(struct report_plan *plan, struct column_list *list, const char *name,
                     const struct report_facts *facts, struct error *error)
{
    for (size_t i = 0; i < ARRAY_SIZE(derived_columns); i++) {
        if (!strcasecmp(name, derived_columns[i].name)) {
            list_add(list, (struct report_column){.kind = derived_columns[i].kind});
            return true;
        }
    }
    const struct sort_key *key = sort_key_find(name);
    const struct metric *metric = key ? NULL : metric_find(name);
    if (metric) {
        list_add(list, (struct report_column){COLUMN_METRIC, metric, 0});
        return true;
    }
    if (!key && facts->find_key)
        key = facts->find_key(facts->context, name);
    if (!key)
        return error_set(error, "no sort key or column is called '%s'", name);
    return add_key(plan, list, key, error);
}

/* Keys within braces share a level of the hierarchy. */
static bool add_names(struct report_plan *plan, struct column_list *list, const char *names,
                      const struct report_facts *facts, struct error *error)
{
    bool braced = false;
    size_t first_braced = 0;
    while (*names) {
        size_t length = strcspn(names, "{}, ");
        if (!length) {
            if (*names == '{' || *names == '}') {
                braced = *names == '{';
                first_braced = plan->key_count;
            }
            names++;
            continue;
        }
        char *name = xstrndup(names, length);
        bool known = add_name(plan, list, name, facts, error);
        free(name);
        if (!known)
            return false;
        if (braced && plan->key_count > first_braced + 1)
            plan->joined_keys |= 1U << (plan->key_count - 2);
        names += length;
    }
    return true;
}

static bool add_implied_keys(struct report_plan *plan, struct column_list *sort,
                             struct error *error)
{
    const struct report_style *style = &plan->style;
    if ((style->by_parent || style->exclude_other) &&
        !add_key(plan, sort, sort_key_find("parent"), error))
        return false;
    bool names_function = false;
    for (size_t i = 0; i < plan->key_count; i++)
        names_function |= key_groups_functions(plan->keys[i]);
    if (style->symbol_filter && !names_function && !add_key(plan, sort, symbol_key, error))
        return false;
    bool own_order = replaces_default(style->sort);
    if (style->mode == REPORT_HISTORY && !own_order)
        for (enum column_kind kind = COLUMN_PREDICTED; kind <= COLUMN_BRANCH_CYCLES; kind++)
            list_add(sort, (struct report_column){.kind = kind});
    /* perf's rule, which scripts count on: `sym` leaves the column out and `symbol` brings it. */
    if (style->mode != REPORT_BLOCKS &&
        (style->sort ? strstr(style->sort, "symbol") != NULL : style->mode == REPORT_HISTORY))
        list_add(sort, (struct report_column){.kind = COLUMN_IPC});
    return true;
}

static void add_usual_metrics(const struct report_plan *plan, struct column_list *shown)
{
    const struct report_style *style = &plan->style;
    if (plan->children)
        list_add(shown, metric_column(METRIC_CHILDREN));
    list_add(shown, metric_column(METRIC_OVERHEAD));
    if (style->show_utilization) {
        list_add(shown, metric_column(METRIC_SYS));
        list_add(shown, metric_column(METRIC_USER));
    }
    if (style->show_samples)
        list_add(shown, metric_column(METRIC_SAMPLES));
    if (style->show_period)
        list_add(shown, metric_column(METRIC_PERIOD));
}

/* Copies LIST without the columns that cannot be filled. */
static size_t copy_usable(const struct report_plan *plan, const struct column_list *list,
                          struct report_column *out)
{
    size_t count = 0;
    for (size_t i = 0; i < list->count; i++) {
        const struct report_column *column = &list->columns[i];
        bool needs_history = column->kind >= COLUMN_PREDICTED;
        if ((!column->metric || !column->metric->needs_children || plan->children) &&
            (!needs_history || plan->style.mode == REPORT_HISTORY))
            out[count++] = *column;
    }
    return count;
}

static bool choose_columns(struct report_plan *plan, const struct report_facts *facts,
                           struct error *error)
{
    const char *fields = plan->style.fields;
    struct column_list sort = {0};
    struct column_list shown = {0};
    struct column_list order = {0};
    if (!replaces_default(fields))
        add_usual_metrics(plan, &shown);
    if (!add_names(plan, &sort, plan->sort, facts, error))
        return error_prefix(error, "--sort");
    if (fields && !add_names(plan, &shown, fields + (*fields == '+'), facts, error))
        return error_prefix(error, "--fields");
    if (!add_implied_keys(plan, &sort, error))
        return false;
    if (!replaces_default(fields)) {
        bool by_self = list_holds(&sort, metric_column(METRIC_OVERHEAD));
        if (!by_self && !list_holds(&sort, metric_column(METRIC_CHILDREN)))
            list_add(&order, metric_column(METRIC_CHILDREN));
        if (!by_self)
            list_add(&order, metric_column(METRIC_OVERHEAD));
    }
    list_add_all(&order, &sort);
    list_add_all(&order, &shown);
    list_add_all(&shown, &sort);
    plan->column_count = copy_usable(plan, &shown, plan->columns);
    plan->order_count = copy_usable(plan, &order, plan->order);
    if (plan->style.hierarchy && !plan->key_count)
        return error_set(error, "--hierarchy needs a sort key");
    return plan->column_count || error_set(error, "--fields leaves no column to show");
}

bool report_plan_shows(const struct report_plan *plan, enum column_kind kind)
{
    for (size_t i = 0; i < plan->column_count; i++)
        if (plan->columns[i].kind == kind)
            return true;
    return false;
}

bool report_plan_init(struct report_plan *plan, const struct report_style *given,
                      const struct report_facts *facts, struct error *error)
{
    *plan = (struct report_plan){.style = *given};
    struct report_style *style = &plan->style;
    if (style->mode == REPORT_AUTOMATIC)
        style->mode = facts->has_branches ? REPORT_BRANCHES : REPORT_SAMPLES;
    bool of_branches = style->mode == REPORT_BRANCHES || style->mode == REPORT_BLOCKS;
    style->hierarchy &= style->mode != REPORT_BLOCKS;
    plan->children = style->mode == REPORT_SAMPLES && facts->has_stacks && !style->no_children &&
                     !style->hierarchy;
    plan->chains = style->chains.form != CHAINS_NONE && !of_branches &&
                   (facts->has_stacks || style->mode == REPORT_HISTORY);
    if (style->chains.order == ORDER_UNSET)
        style->chains.order = plan->children ? ORDER_CALLER : ORDER_CALLEE;
    plan->sort = report_sort_names(style, style->mode, facts->only_tracepoints);
    if (!choose_columns(plan, facts, error))
        return false;

    for (size_t i = 0; i < plan->key_count; i++)
        plan->needs |=
            plan->keys[i]->needs | (plan->keys[i]->level == KEY_SAMPLE ? NEEDS_SAMPLES : 0);
    if (plan->children || plan->chains)
        plan->needs |= NEEDS_STACKS;
    if (facts->has_branches &&
        (of_branches || style->mode == REPORT_HISTORY || report_plan_shows(plan, COLUMN_IPC)))
        plan->needs |= NEEDS_RECORD;
    return true;
}

void report_plan_deinit(struct report_plan *plan)
{
    free(plan->sort);
}
