#include "print/text/c2c.h"
#include "cli/exploring.h"
#include "cli/loading.h"

struct c2c_options {
    struct c2c_style style;
    bool full_symbols;
};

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
    {"stats", 0, NULL, "print only the totals", FIELD(option_bool, style.statistics_only)},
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
            contention_create(loaded.selection, &settings->question.contention, &settings->job);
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
    if (options->style.statistics_only || !wants_explorer(settings, false))
        return print_text(settings, options);
    return run_explorer(settings, "c2c");
}

const struct command c2c_command = {
    .name = "c2c",
    .summary = "Find cache lines that CPUs fight over",
    .usage = "[report] [OPTIONS]",
    .description = "Reads a recording of `perf c2c record` or `perf mem record`, and ranks cache "
                   "lines by the loads that found them modified in another CPU's cache.",
    .shared = SHARED_PROFILE | SHARED_EXPLORER,
    .asker = ASKED_BY_C2C,
    .tables = {{"Text", rows}},
    .max_operands = 1,
    .options_size = sizeof(struct c2c_options),
    .run = run,
};
