#include "cli/settings.h"

#include "base/file.h"
#include "cli/annotate_options.h"
#include "cli/exploring.h"
#include "cli/loading.h"

#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#define SETTING(parser, field) OPTION_FIELD(parser, struct settings, field)

static const char *const unwinders[] = {"cached", "libunwind", NULL};

static bool parse_unwinder(void *field, const char *value, struct error *error)
{
    int place = option_pick(unwinders, value, error);
    *(bool *)field = place == 1;
    return place >= 0;
}

static bool print_unwinder(const void *field, struct text *out)
{
    text_append(out, unwinders[*(const bool *)field]);
    return true;
}

static bool print_itrace(const void *field, struct text *out)
{
    return option_print_string(&((const struct settings *)field)->itrace_letters, out);
}

static bool parse_itrace(void *field, const char *value, struct error *error)
{
    struct settings *settings = field;
    settings->itrace_letters = value;
    return itrace_parse(&settings->itrace, value, error);
}

/* For perf's flags that ask for what always holds here. */
static bool accept_switch(void *field UNUSED, const char *value, struct error *error)
{
    return !strcmp(value, "yes") || error_set(error, "this cannot be turned off");
}

/* For those that choose among perf's helpers, which give what our own readers give. */
static bool accept_any(void *field UNUSED, const char *value UNUSED, struct error *error UNUSED)
{
    return true;
}

static const struct option_spec general_rows[] = {
    {"buildid-dir", 0, "DIR", "the build-id cache, instead of ~/.debug",
     SETTING(option_string, input.symbols.buildid_dir), .config = "buildid.dir"},
    {"workers", 0, "N", "use N threads, instead of one for each usable CPU",
     SETTING(option_positive, worker_limit), .is_unsaid = true},
    {"quiet", 'q', NULL, "print no warnings and no headings", SETTING(option_bool, quiet),
     .is_unsaid = true},
    {"verbose", 'v', NULL, "also warn of problems that touch few samples",
     SETTING(option_bool, verbose), .is_unsaid = true},
    {"help", 'h', NULL, "print this help", SETTING(option_bool, help), .is_unsaid = true},
    {"no-pager", .parse = accept_switch},
    {0},
};

static const struct option_spec input_rows[] = {
    {"input", 'i', "FILE",
     "a recording, a bundle or another tool's profile, or - for standard input; repeat it to merge "
     "several",
     SETTING(option_words, inputs), .is_unsaid = true},
    {"force", 'f', NULL, "read a file that belongs to another user",
     SETTING(option_bool, input.recording.force)},
    {"header", 0, NULL, "print the file's header first", SETTING(option_bool, header),
     .is_unsaid = true},
    {"header-only", 0, NULL, "print only the file's header", SETTING(option_bool, header_only),
     .is_unsaid = true},
    {"show-info", 'I', NULL, "include CPU and memory topology in the header",
     SETTING(option_bool, full_header), .is_unsaid = true},
    {0},
};

static const struct option_spec symbol_rows[] = {
    {"symfs", 0, "DIR", "look for binaries under DIR instead of /",
     SETTING(option_string, input.symbols.symfs)},
    {"vmlinux", 'k', "FILE", "the kernel's image", SETTING(option_string, input.symbols.vmlinux)},
    {"ignore-vmlinux", 0, NULL, "use no image of the kernel, even if one is found",
     SETTING(option_bool, input.symbols.ignores_vmlinux)},
    {"kallsyms", 0, "FILE", "a copy of the recorded kernel's /proc/kallsyms",
     SETTING(option_string, input.symbols.kallsyms)},
    {"no-identity-check", 0, NULL, "use a binary even if its build id is not the recorded one",
     SETTING(option_bool, input.symbols.skip_identity_check)},
    {"demangle", 0, NULL, "demangle C++, Rust and D names (the default)",
     SETTING(option_not, input.symbols.no_demangle)},
    {"inline", 0, NULL, "show inlined functions; by default only for events with stacks",
     SETTING(option_choice, question.inlines)},
    {"infer", 0, NULL,
     "restore the callers that tail calls and frameless leaves hide (the default)",
     SETTING(option_not, input.no_inference)},
    {"stitch-lbr", 0, NULL,
     "extend full LBR call stacks from the sample before, which can be wrong",
     SETTING(option_bool, input.stitches_lbr)},
    {"full-source-path", 0, NULL, "show source files with their folders",
     SETTING(option_bool, profile.full_source_path)},
    {"max-stack", 0, "N", "keep only the N innermost frames of each stack",
     SETTING(option_positive, question.max_stack)},
    {"addr2line", 0, "PATH", .parse = accept_any},
    {"addr2line-style", 0, "STYLE", .parse = accept_any},
    {"unwind-style", 0, "STYLE", .parse = accept_any},
    {"disable-order", .parse = accept_any},
    {"demangle-kernel", .parse = accept_switch},
    {"modules", 'm', .parse = accept_switch},
    {"unwinder", 0, "NAME", "how to unwind DWARF stacks",
     SETTING(parse_unwinder, input.libunwind_only), .print = print_unwinder, .values = unwinders},
    {"itrace", 0, "LETTERS", "what to synthesise from an Intel PT trace, as in perf",
     .parse = parse_itrace, .print = print_itrace, .implied = "", .negated = "no"},
    {0},
};

static const struct option_spec plugin_rows[] = {
    {"dlfilter", 0, "FILE", "keep the samples that this perf plugin accepts",
     SETTING(option_string, dlfilter)},
    {"dlarg", 0, "WORD", "an argument for the plugin; may be repeated",
     SETTING(option_words, dlfilter_arguments)},
    {0},
};

static const struct option_spec explorer_rows[] = {
    {"stdio", 0, NULL, "print text, as when the output is not a terminal",
     SETTING(option_opposite_choice, explorer)},
    {"tui", 0, NULL, "open the explorer, as on a terminal", SETTING(option_choice, explorer),
     .is_unsaid = true},
    {"view", 0, "NAME", "the view to start in", SETTING(option_view, question.view),
     .print = option_print_string, .list_values = list_views},
    {"bottom-up", 0, NULL, "start the Tree and Flame views at the sampled functions",
     SETTING(option_bool, question.bottom_up)},
    {"select", 0, "SYMBOL", "the function to start on", SETTING(option_string, question.function)},
    {0},
};

/* FIELD is the kind's own element of `filter_targets`. */
static bool parse_filter(void *field, const char *value, struct error *error)
{
    const struct filter_target *target = field;
    struct filters *filters = target->filters;
    if (filter_classes[target->kind].value)
        return filters_push(filters, target->kind, value, error);
    for (size_t i = filters->list.count; i-- > 0;)
        if (filters->list.items[i].kind == target->kind)
            filters_remove(filters, i);
    return !strcmp(value, "no") || filters_push(filters, target->kind, NULL, error);
}

static bool parse_clear_filters(void *field, const char *value, struct error *error UNUSED)
{
    if (strcmp(value, "no"))
        filters_deinit(((const struct filter_target *)field)->filters);
    return true;
}

static bool add_owner_rule(void *field, bool is_own, const char *pattern, struct error *error)
{
    if (!*pattern)
        return error_set(error, "the value is empty");
    vec_push(&((const struct filter_target *)field)->filters->owners, {is_own, xstrdup(pattern)});
    return true;
}

static bool parse_own(void *field, const char *value, struct error *error)
{
    return add_owner_rule(field, true, value, error);
}

static bool parse_library(void *field, const char *value, struct error *error)
{
    return add_owner_rule(field, false, value, error);
}

/* These follow the filters' own rows. */
static const struct option_spec other_filter_rows[] = {
    {"own", 0, "PATTERN",
     "count as yours the code whose source or object has this in its path, or whose name starts so",
     .parse = parse_own},
    {"library", 0, "PATTERN", "count such code as a library's; the last pattern that matches holds",
     .parse = parse_library},
    {"clear-filters",
     .help = "drop the filters and patterns so far, such as those of the configuration",
     .parse = parse_clear_filters},
};

void settings_init(struct settings *settings, const struct command *command)
{
    *settings = (struct settings){.command = command};
    question_init(&settings->question);
    settings->question.is_diff = command->asker == ASKED_BY_DIFF;
    memcpy(&settings->filter_rows[FILTER_KINDS], other_filter_rows, sizeof other_filter_rows);
    for (enum filter_kind kind = 0; kind < FILTER_KINDS; kind++) {
        const struct filter_class *class = &filter_classes[kind];
        settings->filter_targets[kind] = (struct filter_target){&settings->question.filters, kind};
        settings->filter_rows[kind] = (struct option_spec){
            class->flag, class->letter,         class->value,
            class->help, .parse = parse_filter, .offset = kind * sizeof(struct filter_target)};
    }
}

void settings_add_question(struct settings *settings, struct option_set *set)
{
    size_t count = 0;
    while (question_settings[count].topic)
        count++;
    struct option_spec *next = settings->question_rows = NEW(struct option_spec, 2 * count + 1);
    const char *topic = NULL;
    for (const struct question_setting *row = question_settings; row->topic; row++) {
        if (!(row->askers & settings->command->asker))
            continue;
        if (row->topic != topic) /* a zeroed row ends the last group */
            vec_push(&set->groups, {topic = row->topic, ++next, &settings->question});
        *next++ = row->option;
    }
}

void settings_add_groups(struct settings *settings, struct option_set *set)
{
    unsigned shared = settings->command->shared;
    if (shared & SHARED_EXPLORER)
        vec_push(&set->groups, {"Explorer", explorer_rows, settings});
    if (shared & SHARED_EXPLORER && !settings->question.is_diff)
        vec_push(&set->groups, {"Live recordings", live_rows, &settings->live});
    if (shared & SHARED_INPUT)
        vec_push(&set->groups, {"Input", input_rows, settings});
    if (shared & SHARED_FILTERS) {
        vec_push(&set->groups, {"Filters", settings->filter_rows, settings->filter_targets});
        vec_push(&set->groups, {"Plugins", plugin_rows, settings});
    }
    if (shared & SHARED_SYMBOLS)
        vec_push(&set->groups, {"Symbols and stacks", symbol_rows, settings});
    if (shared & SHARED_EXPLORER)
        vec_push(&set->groups, {"Listings", annotate_rows, &settings->annotate});
    vec_push(&set->groups, {"General", general_rows, settings});
}

/* A mistyped path would otherwise only show as missing symbols. */
static bool check_path(const struct settings *settings, const char *flag, const char *path,
                       struct error *error)
{
    struct stat status;
    if (!path || !*path)
        return true;
    if (access(path, R_OK) || stat(path, &status)) {
        error_format(error, "%s %s: %s", flag, path, strerror(errno));
        config_locate(&settings->config, path, error);
        return false;
    }
    file_note_input(&status); /* even if no sample needs it */
    return true;
}

bool settings_finish(struct settings *settings, struct error *error)
{
    struct symbol_options *symbols = &settings->input.symbols;
    if (symbols->ignores_vmlinux)
        symbols->vmlinux = NULL;
    settings->job.workers = settings->worker_limit ?: default_workers();
    question_loading(&settings->question, &settings->input, &settings->profile);
    return check_path(settings, "--symfs", symbols->symfs, error) &&
           check_path(settings, "--vmlinux", symbols->vmlinux, error) &&
           check_path(settings, "--kallsyms", symbols->kallsyms, error);
}

void settings_deinit(struct settings *settings)
{
    vec_each (unpacked, &settings->unpacked)
        unpacked_input_destroy(*unpacked);
    vec_deinit(&settings->unpacked);
    vec_deinit(&settings->dlfilter_arguments);
    free(settings->question_rows);
    question_deinit(&settings->question);
    vec_deinit(&settings->inputs);
    vec_deinit(&settings->configured_inputs);
    config_deinit(&settings->config);
    vec_deinit(&settings->operands);
}

/* ssh and build systems give their commands a pipe that ends at once. */
static bool recording_is_piped(void)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) || !S_ISFIFO(status.st_mode))
        return false;
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    if (!poll(&input, 1, 2000) && !access("perf.data", F_OK))
        complain("waiting for a recording on standard input; to read the file, add -i perf.data");
    return poll(&input, 1, -1) > 0 && input.revents & POLLIN;
}

const char *settings_input(struct settings *settings)
{
    if (!settings->inputs.count)
        vec_each (path, &settings->configured_inputs)
            vec_push(&settings->inputs, *path);
    if (!settings->inputs.count)
        vec_push(&settings->inputs, recording_is_piped() ? "-" : "perf.data");
    return settings->inputs.items[0];
}

bool settings_names_input(struct settings *settings, const char *path)
{
    struct stat named;
    struct stat input;
    if (stat(path, &named) || !S_ISREG(named.st_mode))
        return false;
    settings_input(settings);
    vec_each (name, &settings->inputs)
        if (!(strcmp(*name, "-") ? stat(*name, &input) : fstat(STDIN_FILENO, &input)) &&
            file_is_same(&input, &named))
            return true;
    return false;
}
