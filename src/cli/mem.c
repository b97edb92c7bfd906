/* perfdrill mem */
#include "cli/loading.h"
#include "print/text/access_list.h"

#include <limits.h>

struct mem_options {
    struct access_list_style style;
    const char *sort;
    bool lists, only_stores, by_type;
};

static const char *const operations[] = {"load", "store", "load,store", "store,load", NULL};

static bool parse_operations(void *field, const char *value, struct error *error)
{
    int place = option_pick(operations, value, error);
    *(bool *)field = place == 1;
    return place >= 0;
}

#define FIELD(parser, field) OPTION_FIELD(parser, struct mem_options, field)

static const struct option_spec rows[] = {
    {"sort", 's', "KEYS", "what makes a row, as in report", FIELD(option_string, sort)},
    {"type", 't', "KINDS", "load, store or both; stores alone get fewer columns",
     FIELD(parse_operations, only_stores)},
    {"type-profile", 'T', NULL, "make a row of each data type", FIELD(option_bool, by_type)},
    {"phys-data", 'p', NULL, "add the physical address", FIELD(option_bool, style.physical)},
    {"data-page-size", 0, NULL, "add the size of the data's page",
     FIELD(option_bool, style.page_size)},
    {"field-separator", 'x', "TEXT", "put TEXT between columns",
     FIELD(option_string, style.separator)},
    {"dump-raw-samples", 'D', NULL, "print a line for each access", FIELD(option_bool, lists)},
    {0},
};

static int list_accesses(struct settings *settings, void *data)
{
    const struct mem_options *options = data;
    struct loaded loaded = {0};
    struct error error;
    bool ready = load_selection(settings, NEEDS_RECORD, &loaded, &error);
    if (ready) {
        print_access_list(stdout, loaded.selection, &options->style);
        ready = loaded_confirm(&loaded, &error);
    }
    loaded_abandon(&loaded);
    return ready ? STATUS_OK : command_failed(&error);
}

static const struct command list_command = {
    .name = "mem",
    .shared = SHARED_PROFILE | SHARED_EXPLORER,
    .tables = {{"Memory", rows}},
    .options_size = sizeof(struct mem_options),
    .run = list_accesses,
};

/* Nothing where report's own keys will do. */
static void append_keys(const struct mem_options *options, struct text *keys)
{
    if (options->sort)
        text_append(keys, options->sort);
    else if (options->by_type)
        text_append(keys, "mem,snoop,tlb,type");
    else if (options->only_stores)
        text_append(keys, "mem,sym,dso,symbol_daddr,dso_daddr,tlb,locked");
    else if (options->style.physical || options->style.page_size)
        text_append(keys,
                    "local_weight,mem,sym,dso,symbol_daddr,dso_daddr,snoop,tlb,locked,blocked");
    text_append(keys, options->style.physical ? ",phys_daddr" : "");
    text_append(keys, options->style.page_size ? ",data_page_size" : "");
}

static void add_own_words(const struct mem_options *options, const char *keys, word_list *words)
{
    const struct {
        const char *flag, *value;
        bool is_wanted;
    } own[] = {
        {"--mem-mode", NULL, !options->lists},
        {"--show-nr-samples", NULL, !options->lists},
        {"--sort", keys, !options->lists && *keys},
        {"--phys-data", NULL, options->lists && options->style.physical},
        {"--data-page-size", NULL, options->lists && options->style.page_size},
        {"--field-separator", options->style.separator, options->style.separator},
    };
    for (size_t i = 0; i < ARRAY_SIZE(own); i++) {
        if (own[i].is_wanted)
            vec_push(words, own[i].flag);
        if (own[i].is_wanted && own[i].value)
            vec_push(words, own[i].value);
    }
}

/* The operands are the verb, and the flags that are not ours. */
static int run(struct settings *settings, void *data)
{
    const struct mem_options *options = data;
    const word_list *given = &settings->operands;
    size_t verb = 0;
    while (verb < given->count && strcmp(given->items[verb], "report") &&
           strcmp(given->items[verb], "record"))
        verb++;
    if (verb < given->count && !strcmp(given->items[verb], "record"))
        return command_misused(settings, "it only reports; record with `perf mem record COMMAND`");
    struct text keys = {0};
    word_list words = {0};
    append_keys(options, &keys);
    add_own_words(options, text_string(&keys), &words);
    for (size_t i = 0; i < given->count; i++)
        if (i != verb)
            vec_push(&words, given->items[i]);
    vec_push(&words, NULL);
    int status =
        command_hand_over(settings, options->lists ? &list_command : &report_command, words.items);
    vec_deinit(&words);
    text_deinit(&keys);
    return status;
}

const struct command mem_command = {
    .name = "mem",
    .summary = "Show where memory accesses were served",
    .usage = "[report] [OPTIONS]",
    .description =
        "Reads a recording of `perf mem record`, as `report --mem-mode -n` does. It takes "
        "the other options of report too, such as -i.",
    .tables = {{"Memory", rows}},
    .pass_unknown = true,
    .max_operands = UINT_MAX,
    .options_size = sizeof(struct mem_options),
    .run = run,
};
