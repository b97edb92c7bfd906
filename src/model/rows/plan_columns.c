#include "model/rows/plan_columns.h"

#include "base/pattern.h"
#include "model/keys/machine_keys.h"
#include "model/machine/steps.h"
#include "model/rows/key_table.h"

#include <ctype.h>

const struct sort_key *plan_trace_field(const struct row_plan *plan, const struct plan_facts *facts,
                                        size_t place)
{
    char *name = xasprintf(NTH_TRACE_FIELD "%zu%s", place, plan->question->raw_trace ? "/raw" : "");
    const struct sort_key *key =
        facts->finder.find ? facts->finder.find(facts->finder.context, name) : NULL;
    free(name);
    return key;
}

static bool list_holds(const struct column_list *list, struct row_column column)
{
    vec_each (held, list)
        if (held->key == column.key && held->metric == column.metric &&
            held->derived == column.derived)
            return true;
    return false;
}

static struct row_column metric_column(enum metric_index index)
{
    return (struct row_column){.metric = &metrics[index]};
}

static bool can_fill(const struct row_plan *plan, struct row_column column)
{
    return (!column.metric || !column.metric->needs_children || plan->children) &&
           (!column.derived || !column.derived->needs_history || plan->mode == ROWS_WITH_HISTORY);
}

static void list_add(const struct row_plan *plan, struct column_list *list,
                     struct row_column column)
{
    if (!list_holds(list, column) && can_fill(plan, column))
        vec_push(list, column);
}

static void list_add_all(const struct row_plan *plan, struct column_list *list,
                         const struct column_list *more)
{
    vec_each (column, more)
        list_add(plan, list, *column);
}

/* The number of keys if it is none of them. */
static size_t place_of_key(const struct row_plan *plan, const struct sort_key *key)
{
    size_t place = 0;
    while (place < plan->key_count && plan->keys[place] != key)
        place++;
    return place;
}

bool row_plan_has_key(const struct row_plan *plan, const struct sort_key *key)
{
    return place_of_key(plan, key) < plan->key_count;
}

static bool add_key(struct row_plan *plan, struct column_list *list, const struct sort_key *key,
                    struct error *error)
{
    if (key->level == KEY_BRANCH && !plan_is_of_branches(plan))
        return error_set(
            error, "the key '%s' needs branch mode, on a recording of `perf record -b COMMAND`",
            key->name);
    if (key->level == KEY_SAMPLE && plan_is_of_branches(plan))
        return error_set(error, "the key '%s' is for rows of samples: add --no-branch-stack",
                         key->name);
    size_t place = place_of_key(plan, key);
    if (place == MAX_SORT_KEYS)
        return error_set(error, "at most %d sort keys can be used at once", MAX_SORT_KEYS);
    if (place == plan->key_count)
        plan->keys[plan->key_count++] = key;
    list_add(plan, list, (struct row_column){.key = key, .index = place});
    return true;
}

static bool check_column(struct row_plan *plan, const char *name, const struct plan_facts *facts,
                         struct row_column column, struct error *error)
{
    if (column.metric && column.metric->sums && plan_is_of_branches(plan))
        return error_set(error, "'%s' is for rows of samples: add --no-branch-stack", name);
    if (column.derived && column.derived->is_breakdown && plan->mode != ROWS_OF_ACCESSES)
        return error_set(error, "the column '%s' needs --mem-mode", name);
    if (column.derived && column.derived->is_breakdown && plan->question->form != FORM_REPORT)
        return error_set(error, "the column '%s' is for `report --stdio`", name);
    if (column.key != parallelism_key && !(column.metric && column.metric->is_latency))
        return true;
    plan->asks_latency = true;
    return recording_check_switches(facts->recording, error);
}

static bool find_column(struct row_plan *plan, const char *name, size_t length, bool is_field,
                        const struct plan_facts *facts, struct row_column *column,
                        struct error *error)
{
    char *whole = xstrndup(name, length);
    bool found = (is_field && column_find_field(whole, plan->mode == ROWS_OF_ACCESSES, column)) ||
                 column_find(whole, &facts->finder, column, error);
    if (found && plan->question->raw_trace && column->key && column->key->needs & NEEDS_RECORD &&
        column->key != sort_key_find(whole)) {
        char *raw = xasprintf("%s/raw", whole);
        column->key = facts->finder.find(facts->finder.context, raw) ?: column->key;
        free(raw);
    }
    found = found && check_column(plan, whole, facts, *column, error);
    free(whole);
    return found;
}

static bool add_trace_fields(struct row_plan *plan, struct column_list *list,
                             const struct plan_facts *facts, struct error *error)
{
    size_t place = 0;
    for (const struct sort_key *key; (key = plan_trace_field(plan, facts, place)); place++) {
        if (!add_key(plan, list, key, error))
            return false;
        plan->field_keys |= 1U << place_of_key(plan, key);
    }
    return place || error_set(error, "'trace_fields' needs a recording of tracepoints");
}

static bool add_name(struct row_plan *plan, struct column_list *list, const char *name,
                     size_t length, const struct plan_facts *facts, struct error *error)
{
    if (length == strlen("trace_fields") && !strncasecmp(name, "trace_fields", length))
        return add_trace_fields(plan, list, facts, error);
    struct row_column column;
    if (!find_column(plan, name, length, list == &plan->columns, facts, &column, error))
        return false;
    if (column.key)
        return add_key(plan, list, column.key, error);
    list_add(plan, list, column);
    return true;
}

/* Keys within braces share a level of the hierarchy. */
static bool add_names(struct row_plan *plan, struct column_list *list, const char *names,
                      const struct plan_facts *facts, struct error *error)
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
        if (!add_name(plan, list, names, length, facts, error))
            return false;
        if (braced && plan->key_count > first_braced + 1)
            plan->joined_keys |= 1U << (plan->key_count - 2);
        names += length;
    }
    return true;
}

static bool add_implied_keys(struct row_plan *plan, struct column_list *sort, struct error *error)
{
    const struct question *question = plan->question;
    if ((question->parent || question->exclude_other) &&
        !add_key(plan, sort, sort_key_find("parent"), error))
        return false;
    bool names_function = false;
    for (size_t i = 0; i < plan->key_count; i++)
        names_function |= key_groups_functions(plan->keys[i]);
    /* perf's --symbol-filter is about symbols, whatever the keys are. */
    if (pattern_is_quoted(question->search) && !names_function &&
        !add_key(plan, sort, symbol_key, error))
        return false;
    for (const struct derived_column *derived = derived_columns; derived->name; derived++)
        if (derived->needs_history && !names_replace_default(question->sort))
            list_add(plan, sort, (struct row_column){.derived = derived});
    /* perf's rule, which scripts count on: `sym` leaves the column out and `symbol` brings it. */
    if (question->form == FORM_REPORT && plan->mode != ROWS_OF_BLOCKS &&
        (question->sort ? !!strstr(question->sort, "symbol") : plan->mode == ROWS_WITH_HISTORY))
        list_add(plan, sort, (struct row_column){.derived = ipc_column});
    return true;
}

static bool sorts_by(const struct row_plan *plan, const char *start)
{
    const char *at = strstr(plan->sort, start);
    return at && (at == plan->sort || strchr(",{ ", at[-1]));
}

/* As in perf, a share that --sort names takes the place of those that would come unasked. */
static void add_usual_metrics(struct row_plan *plan, const struct plan_facts *facts)
{
    const struct question *question = plan->question;
    bool shows_overhead =
        question->latency || !sorts_by(plan, "latency") || sorts_by(plan, "overhead");
    bool offers_latency = facts->offers_latency && !plan_is_of_branches(plan) &&
                          !sorts_by(plan, "latency") && !sorts_by(plan, "overhead");
    const struct {
        enum metric_index metric;
        bool is_wanted;
    } usual[] = {
        {METRIC_LATENCY_CHILDREN, question->latency},
        {METRIC_CHILDREN, shows_overhead},
        {METRIC_LATENCY_CHILDREN, offers_latency},
        {METRIC_LATENCY, question->latency},
        {METRIC_OVERHEAD, shows_overhead},
        {METRIC_LATENCY, offers_latency},
        {METRIC_SYS, question->show_utilization},
        {METRIC_USER, question->show_utilization},
        {METRIC_SAMPLES, question->show_samples},
        {METRIC_PERIOD, question->show_period},
    };
    for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
        if (usual[i].is_wanted)
            list_add(plan, &plan->columns, metric_column(usual[i].metric));
}

static bool read_order_by(struct row_plan *plan, const struct plan_facts *facts,
                          struct error *error)
{
    const char *name = plan->question->order_by;
    const char *at = strrchr(name, '@');
    bool has_member = at && isdigit((unsigned char)at[1]);
    if ((has_member && !option_unsigned(&plan->lead_member, at + 1, error)) ||
        !find_column(plan, name, has_member ? (size_t)(at - name) : strlen(name), false, facts,
                     &plan->lead, error))
        return false;
    if (plan->lead.derived)
        return error_set(error, "rows cannot be ordered by '%s'", name);
    plan->lead.index = place_of_key(plan, plan->lead.key);
    /* The order outlasts its column, and holds again when that comes back. */
    if (plan->lead.key ? plan->lead.index == plan->key_count : !can_fill(plan, plan->lead))
        plan->lead = (struct row_column){0};
    return true;
}

static bool is_usual_share(const struct metric *metric)
{
    return metric && (metric->is_latency || metric == &metrics[METRIC_OVERHEAD] ||
                      metric == &metrics[METRIC_CHILDREN]);
}

static void choose_order(struct row_plan *plan, const struct column_list *sort)
{
    if (!plan->question->order_by && sort->count && sort->items->metric)
        plan->lead = *sort->items;
    if (!plan->question->order_by && plan->question->latency)
        plan->lead = metric_column(METRIC_LATENCY);
    bool sorts_by_self = list_holds(sort, metric_column(METRIC_OVERHEAD)) ||
                         list_holds(sort, metric_column(METRIC_LATENCY));
    if (!names_replace_default(plan->question->fields) &&
        (!sorts_by_self || plan->question->latency))
        vec_each (column, &plan->columns)
            if (is_usual_share(column->metric) && !list_holds(sort, *column))
                list_add(plan, &plan->order, *column);
    list_add_all(plan, &plan->order, sort);
    list_add_all(plan, &plan->order, &plan->columns);
}

static bool blame(struct row_plan *plan, const char *flag, const char *names, struct error *error)
{
    plan->culprit = names;
    return error_prefix(error, "%s", flag);
}

static bool choose_columns(struct row_plan *plan, struct column_list *sort,
                           const struct plan_facts *facts, struct error *error)
{
    const struct question *question = plan->question;
    const char *fields = question->fields;
    if (question->latency &&
        !check_column(plan, "--latency", facts, metric_column(METRIC_LATENCY), error))
        return false;
    if (!names_replace_default(fields))
        add_usual_metrics(plan, facts);
    if (!add_names(plan, sort, plan->sort, facts, error))
        return blame(plan, "--sort", question->sort ?: question->default_sort, error);
    if (fields && !add_names(plan, &plan->columns, fields + (*fields == '+'), facts, error))
        return blame(plan, "--fields", fields, error);
    if (!add_implied_keys(plan, sort, error))
        return false;
    if (question->order_by && !read_order_by(plan, facts, error))
        return blame(plan, "--order-by", question->order_by, error);
    choose_order(plan, sort);
    list_add_all(plan, &plan->columns, sort);
    if (!plan->key_count && question->form != FORM_REPORT)
        return error_set(error, "choose at least one sort key");
    if (!plan->key_count && plan->hierarchy)
        return error_set(error, "--hierarchy needs a sort key");
    return plan->columns.count || error_set(error, "--fields leaves no column to show");
}

bool plan_choose_columns(struct row_plan *plan, const struct plan_facts *facts, struct error *error)
{
    struct column_list sort = {0};
    bool chosen = choose_columns(plan, &sort, facts, error);
    vec_deinit(&sort);
    return chosen;
}

bool row_plan_shows(const struct row_plan *plan, const struct derived_column *derived)
{
    return list_holds(&plan->columns, (struct row_column){.derived = derived});
}
