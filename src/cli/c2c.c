#include "print/text/c2c.h"
#include "browser/kit/view.h"
#include "cli/exploring.h"
#include "cli/loading.h"

struct c2c_options {
    struct contention_request request;
    struct c2c_style style;
    bool stdio, tui, full_symbols;
};

static bool parse_display(void *field, const char *value, struct error *error)
{
    const char *names[RANKS] = {0};
    for (int rank = RANK_ALL_HITM; rank < RANKS; rank++)
        names[rank - RANK_ALL_HITM] = contention_rankings[rank].name;
    int picked = option_pick(names, value, error);
    *(enum contention_rank *)field = RANK_ALL_HITM + picked;
    return picked >= 0;
}

static void list_rankings(struct text *out)
{
    for (int rank = RANK_ALL_HITM; rank < RANKS; rank++)
        text_printf(out, "%s ", contention_rankings[rank].name);
}

static bool parse_coalesce(void *field, const char *value, struct error *error)
{
    unsigned *fields = field;
    char *words = xstrdup(value);
    int picked = 0;
    *fields = 0;
    for (char *rest = words, *word; picked >= 0 && (word = strsep(&rest, ","));)
        if ((picked = option_pick(site_field_names, word, error)) >= 0)
            *fields |= 1U << picked;
    free(words);
    return picked >= 0;
}

static bool parse_node_info(void *field, const char *value, struct error *error UNUSED)
{
    unsigned *detail = field;
    *detail = strcmp(value, "no") ? MIN(*detail + 1, 2) : 0;
    return true;
}

static const char *const chain_forms[] = {"folded", "none", NULL};

static bool parse_chains(void *field, const char *value, struct error *error)
{
    int picked = option_pick(chain_forms, value, error);
    *(bool *)field = picked == 1;
    return picked >= 0;
}

#define FIELD(parser, name) OPTION_FIELD(parser, struct c2c_options, name)

static const struct option_spec rows[] = {
    {"stdio", 0, NULL, "print text, even on a terminal", FIELD(option_bool, stdio)},
    {"tui", 0, NULL, "open the explorer", FIELD(option_bool, tui)},
    {"stats", 0, NULL, "print only the totals", FIELD(option_bool, style.statistics_only)},
    {"display", 'd', "KIND", "rank lines by all, local or remote HITM loads, or by peer hits",
     FIELD(parse_display, request.rank), .list_values = list_rankings},
    {"coalesce", 'c', "FIELDS", "what tells a line's rows apart (iaddr)",
     FIELD(parse_coalesce, request.site_fields), .values = site_field_names},
    {"double-cl", 0, NULL, "treat each pair of adjacent lines as one",
     FIELD(option_bool, request.double_lines)},
    {"show-all", 0, NULL, "also show lines under 0.1%", FIELD(option_bool, request.show_all)},
    {"no-source", 0, NULL, "leave out source lines", FIELD(option_bool, request.no_source)},
    {"node-info", 'N', NULL, "show each node's share; twice, its CPUs",
     FIELD(parse_node_info, style.node_detail)},
    {"call-graph", 'g', "FORM", "how to show callchains (folded)",
     FIELD(parse_chains, style.no_chains), .implied = "folded", .detached = true, .negated = "none",
     .values = chain_forms},
    {"full-symbols", 0, NULL, "as in perf; text never cuts a name",
     FIELD(option_bool, full_symbols)},
    {0},
};

static int print_text(struct settings *settings, const struct c2c_options *options)
{
    struct error error;
    struct loaded loaded = {0};
    unsigned needs = NEEDS_RECORD | NEEDS_ADDRESSES | (options->style.no_chains ? 0 : NEEDS_STACKS);
    bool ready =
        load_selection(settings, needs, &loaded, &error) &&
        (profile_has_memory_samples(loaded.profile) ||
         error_set(&error, "%s has no memory samples: record with `perf c2c record COMMAND`",
                   loaded.profile->inputs[0]->name));
    if (ready) {
        struct contention *contention =
            contention_create(loaded.selection, &options->request, &settings->job);
        load_print_headers(settings, loaded.profile);
        load_warn(settings, loaded.selection);
        print_c2c(stdout, contention, &options->style);
        contention_destroy(contention);
        ready = loaded_confirm(&loaded, &error);
    }
    loaded_abandon(&loaded);
    return ready ? STATUS_OK : command_failed(&error);
}

static int run(struct settings *settings, void *context)
{
    const struct c2c_options *options = context;
    const char *verb = settings->operands.count ? settings->operands.items[0] : "report";
    if (strcmp(verb, "report"))
        return command_misused(settings,
                               "it only reports; record with `perf c2c record COMMAND`, and name "
                               "the file with -i");
    if (settings->header_only)
        return load_header_only(settings);
    if (options->stdio || options->style.statistics_only || !(options->tui || explorer_is_wanted()))
        return print_text(settings, options);
    return run_explorer(settings, (struct explore_request){.view = explorer_view_named("c2c"),
                                                           .contention = &options->request});
}

const struct command c2c_command = {
    .name = "c2c",
    .summary = "Find cache lines that CPUs fight over",
    .usage = "[report] [OPTIONS]",
    .description = "Reads a recording of `perf c2c record` or `perf mem record`, and ranks cache "
                   "lines by the loads that found them modified in another CPU's cache.",
    .shared = SHARED_PROFILE | SHARED_EXPLORER,
    .tables = {{"Cache lines", rows}},
    .refused = "stitch-lbr M,disassembler-style objdump",
    .max_operands = 1,
    .options_size = sizeof(struct c2c_options),
    .run = run,
};
