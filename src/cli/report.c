#include "cli/events.h"
#include "cli/exploring.h"
#include "cli/invocation.h"
#include "cli/loading.h"
#include "cli/report_options.h"
#include "model/branch/branches.h"
#include "model/machine/stack_reader.h"
#include "print/text/stats.h"
#include "print/text/tasks.h"
#include "script/tracepoints/trace_keys.h"

static void init(void *context)
{
    struct report_options *options = context;
    options->style.chains.threshold = 0.5;
}

/* Settles the mode, and hands the loader the flags that are its. */
static bool settle(struct settings *settings, struct report_options *options, struct error *error)
{
    struct report_style *style = &options->style;
    bool branches = options->branch_stack == CHOICE_YES;
    if (options->memory + options->branch_history + (options->total_cycles || branches) > 1 &&
        (options->memory || options->total_cycles))
        return error_set(error, "-b, --branch-history, --total-cycles and --mem-mode are different "
                                "reports: choose one");
    if (options->total_cycles && (style->sort || style->fields))
        return error_set(error, "--total-cycles has its own columns; try -b --sort block,KEYS");
    style->mode = options->memory                      ? REPORT_MEMORY
                  : options->branch_history            ? REPORT_HISTORY
                  : options->total_cycles              ? REPORT_BLOCKS
                  : branches                           ? REPORT_BRANCHES
                  : options->branch_stack == CHOICE_NO ? REPORT_SAMPLES
                                                       : REPORT_AUTOMATIC;
    if (options->branch_history)
        style->chains.key = CHAIN_BY_ADDRESS;
    settings->wants_memory = options->memory;
    settings->wants_branches = branches || options->total_cycles || options->branch_history;
    style->quiet = settings->quiet;
    style->by_parent = options->parent_pattern;
    settings->input.branch_history = options->branch_history;
    settings->profile.period_from_weight = options->memory;
    settings->profile.parent_pattern = options->parent_pattern;
    settings->time_quantum = options->time_quantum;
    return !options->time_quantum ||
           option_duration(&settings->profile.time_quantum, options->time_quantum, error);
}

/* The style's --sort for the explorer, which has defaults of its own; empty for those. */
static void append_explorer_sort(const struct report_style *style, struct text *sort)
{
    if (style->sort) {
        text_append(sort, style->sort);
    } else if (style->mode == REPORT_BLOCKS ||
               (style->default_sort && style->mode <= REPORT_SAMPLES)) {
        char *names = report_sort_names(style, style->mode ?: REPORT_SAMPLES, false);
        text_append(sort, names);
        free(names);
    }
    if (style->by_parent)
        text_append(sort, sort->length ? ",parent" : "+parent");
}

static void append_explorer_fields(const struct report_style *style, struct text *fields)
{
    const char *more[] = {style->show_utilization ? "overhead_sys,overhead_us" : NULL,
                          style->show_samples ? "sample" : NULL,
                          style->show_period ? "period" : NULL};
    text_append(fields, style->fields ?: "");
    for (size_t i = 0; i < ARRAY_SIZE(more); i++)
        if (more[i])
            text_printf(fields, "%c%s", fields->length ? ',' : '+', more[i]);
}

static int start_explorer(struct settings *settings, const struct report_options *options)
{
    const struct report_style *style = &options->style;
    struct text sort = {0};
    struct text fields = {0};
    append_explorer_sort(style, &sort);
    append_explorer_fields(style, &fields);
    int status = run_explorer(
        settings,
        (struct explore_request){
            .relative = style->relative,
            .percent_limit = style->percent_limit,
            .report = {.sort = sort.length ? text_string(&sort) : NULL,
                       .fields = fields.length ? text_string(&fields) : NULL,
                       .symbol_filter = style->symbol_filter,
                       .hierarchy = style->hierarchy,
                       .no_children = style->no_children,
                       .no_group = style->grouping == GROUP_NONE,
                       .toward_callees = style->chains.order == ORDER_CALLER,
                       .branches = style->mode == REPORT_BRANCHES || style->mode == REPORT_BLOCKS,
                       .no_branches =
                           style->mode == REPORT_SAMPLES || style->mode >= REPORT_HISTORY,
                       .memory = style->mode == REPORT_MEMORY},
        });
    text_deinit(&sort);
    text_deinit(&fields);
    return status;
}

/* --stats, --tasks and --mmaps, which need no profile. */
static int print_records(struct settings *settings, const struct report_options *options)
{
    settings_input(settings);
    vec_each (path, &settings->inputs) {
        struct error error;
        struct input *input = load_input(settings, *path, &error);
        if (!input)
            return command_failed(&error);
        load_print_header(settings, input->recording);
        if (options->stats) {
            struct text text = {0};
            print_stats(&text, input->recording, !options->style.keep_empty);
            fputs(text_string(&text), stdout);
            text_deinit(&text);
        } else {
            print_tasks(stdout, input, options->mmaps);
        }
        vec_each (damage, &input->recording->damage)
            if (!settings->quiet)
                complain("%s: %s", input->recording->name, damage->sentence);
        input_destroy(input);
    }
    return STATUS_OK;
}

static const struct sort_key *find_trace_key(void *keys, const char *name)
{
    return trace_keys_find(keys, name);
}

static struct report_facts facts_of(input_list *inputs, struct trace_keys *keys)
{
    struct report_facts facts = {.only_tracepoints = trace_keys_are_default(keys),
                                 .find_key = find_trace_key,
                                 .context = keys};
    vec_each (input, inputs) {
        facts.has_branches |= recording_has_branches((*input)->recording);
        vec_each (event, &(*input)->recording->events) {
            facts.has_stacks |= event_has_stacks(*event);
            /* perf sorts by `trace` only if not even a dummy event is among them. */
            facts.only_tracepoints &= !event_is_dummy(*event);
        }
    }
    return facts;
}

/* Whether the rows are source lines or files, and nothing asks for a sample's real function. */
static bool is_by_source_alone(const struct settings *settings, const struct report_plan *plan)
{
    bool by_source = false;
    for (size_t i = 0; i < plan->key_count; i++) {
        const struct sort_key *key = plan->keys[i];
        bool is_source = key == srcline_key || !strcmp(key->name, "srcfile");
        if (key->level == KEY_FRAME && !is_source && key != dso_key)
            return false;
        by_source |= is_source;
    }
    return by_source && !filters_have(&settings->filters, FILTER_SYMBOL);
}

static void print_selection(struct settings *settings, const struct report_plan *plan,
                            const struct selection *selection)
{
    const struct profile *profile = selection->profile;
    load_print_headers(settings, profile);
    if (!settings->header && !settings->quiet)
        fputs("# To display the perf.data header info, please use --header/--header-only "
              "options.\n#\n",
              stdout);
    if (profile->bucket_count)
        print_report(stdout, plan, selection, &settings->job);
    fflush(stdout);
    if (!profile->bucket_count && !settings->quiet)
        complain("%s has no samples", profile->inputs[0]->recording->name);
    load_warn(settings, selection);
}

static int load_and_print(struct settings *settings, const struct report_plan *plan,
                          input_list *inputs)
{
    struct loaded loaded;
    struct error error;
    /* The line that calls inlined code then has that code among its Children. */
    settings->profile.inlines_stand_alone =
        plan->needs & NEEDS_STACKS && is_by_source_alone(settings, plan);
    bool fine = load_selection_of(settings, inputs, plan->needs, &loaded, &error) &&
                events_check_count(loaded.profile, plan->style.keep_empty, &error);
    if (fine) {
        print_selection(settings, plan, loaded.selection);
        fine = loaded_confirm(&loaded, &error);
    }
    loaded_abandon(&loaded);
    return fine ? STATUS_OK : command_failed(&error);
}

static int print_text(struct settings *settings, const struct report_options *options)
{
    input_list inputs = {0};
    struct error error;
    if (!load_inputs(settings, 0, &inputs, &settings->job, &error))
        return command_failed(&error);
    struct trace_keys *keys = trace_keys_create(inputs.items, inputs.count);
    struct report_facts facts = facts_of(&inputs, keys);
    struct report_plan plan = {0};
    int status;
    if (!report_plan_init(&plan, &options->style, &facts, &error))
        status = command_misused(settings, "%s", error.message);
    else
        status = load_and_print(settings, &plan, &inputs);
    report_plan_deinit(&plan);
    trace_keys_destroy(keys);
    input_list_deinit(&inputs);
    return status;
}

/* Some keys come from the recording, so a wrong one shows only when the report fails. */
static void blame_configuration(const struct config *config, const char *names)
{
    if (!names)
        return;
    struct error error;
    struct report_plan plan;
    bool known = report_plan_init(&plan, &(struct report_style){.sort = names},
                                  &(struct report_facts){0}, &error);
    report_plan_deinit(&plan);
    if (known)
        return;
    error_format(&error, "the keys '%s' come from this line", names);
    if (config_locate(config, names, &error))
        complain("%s", error.message);
}

static int run(struct settings *settings, void *context)
{
    struct report_options *options = context;
    struct error error;
    if (settings->operands.count && settings->command == &explore_command)
        vec_push(&settings->inputs, settings->operands.items[0]);
    else if (settings->operands.count)
        options->style.symbol_filter = settings->operands.items[0];
    if (!settle(settings, options, &error))
        return command_misused(settings, "%s", error.message);
    if (settings->header_only)
        return load_header_only(settings);
    if (options->stats || options->tasks || options->mmaps)
        return print_records(settings, options);
    const struct report_style *style = &options->style;
    bool only_for_text =
        settings->header || style->separator || style->widths || style->exclude_other;
    int status = choice_or(options->explorer, !only_for_text && explorer_is_wanted())
                     ? start_explorer(settings, options)
                     : print_text(settings, options);
    if (status != STATUS_OK) {
        blame_configuration(&settings->config, style->sort ?: style->default_sort);
        blame_configuration(&settings->config, style->fields);
    }
    return status;
}

#define REPORT_COMMAND                                                                             \
    .name = "report", .shared = SHARED_PROFILE | SHARED_EXPLORER,                                  \
    .tables = {{"Report", report_rows, 0}, {"Callchains and branches", report_chain_rows, 0}},     \
    .refused = "D,dump-raw-trace m,modules T,threads addr2line addr2line-style demangle-kernel "   \
               "disable-order gtk ignore-callees ignore-vmlinux latency ns parallelism pretty "    \
               "raw-trace samples show-on-off-events show-ref-call-graph socket-filter "           \
               "stitch-lbr switch-off switch-on unwind-style",                                     \
    .max_operands = 1, .options_size = sizeof(struct report_options), .init = init, .run = run

const struct command report_command = {
    REPORT_COMMAND,
    .summary = "Show where the cost lies, on screen or as text",
    .usage = "[OPTIONS] [SYMBOL]",
    .description = "On a terminal this opens the explorer. With --stdio, or when piped, it prints "
                   "the text of `perf report`. SYMBOL is short for --symbol-filter.",
};

const struct command explore_command = {
    REPORT_COMMAND,
    .description = "Explore a recording of `perf record`: FILE, or else ./perf.data. In the "
                   "explorer, ? lists the keys and q quits.",
};
