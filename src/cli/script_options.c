#include "cli/script_options.h"

#include <strings.h>

static const char *const languages[] = {"python", "py", NULL};
static const char *const instruction_forms[] = {"raw", "disasm", NULL};

static bool parse_fields(void *field, const char *value, struct error *error)
{
    return field_choice_apply(field, value, error);
}

static void list_fields(struct text *out)
{
    for (enum field field = 0; field < FIELD_COUNT; field++)
        text_printf(out, "%s ", field_specs[field].name);
}

static bool parse_language(void *field, const char *value, struct error *error)
{
    const char *suffix = strrchr(value, '.') ?: "";
    if (!strcasecmp(value, "perl") || !strcasecmp(value, "pl") || !strcasecmp(suffix, ".pl"))
        return error_set(error, "Perl scripts are not supported, only Python");
    *(const char **)field = value;
    return !strcasecmp(suffix, ".py") || option_pick(languages, value, error) >= 0;
}

static bool show_trace(struct script_options *options, const char *letters, const char *fields,
                       struct error *error)
{
    options->trace_letters = letters;
    options->format.nanoseconds = true;
    return field_choice_apply(&options->format.fields, fields, error);
}

static bool parse_call_trace(void *options, const char *value, struct error *error)
{
    if (!strcmp(value, "no"))
        return true;
    ((struct script_options *)options)->format.pad_objects = true;
    return show_trace(options, "cewp", "-ip,-addr,-event,-period,+callindent", error);
}

static bool parse_return_trace(void *options, const char *value, struct error *error)
{
    return !strcmp(value, "no") ||
           show_trace(options, "crewp", "-ip,-addr,-event,-period,+callindent,+flags", error);
}

static bool parse_instruction_trace(void *options, const char *value, struct error *error)
{
    int form = option_pick(instruction_forms, value, error);
    return form >= 0 && show_trace(options, "i0nse",
                                   form ? "+disasm,-event,-period" : "+insn,-event,-period", error);
}

#define SETS(parser, field) OPTION_FIELD(parser, struct script_options, field)

const struct option_spec script_output_rows[] = {
    {"fields", 'F', "LIST",
     "the fields to print; +FIELD adds one, -FIELD drops one, and hw:, sw:, "
     "trace:, raw:, break: or synth: in front picks a type of event",
     SETS(parse_fields, format.fields), .list_values = list_fields},
    {"hide-call-graph", 'G', NULL, "print no stacks", SETS(option_bool, format.stacks.hidden)},
    {"ns", 0, NULL, "print times to the nanosecond", SETS(option_bool, format.nanoseconds)},
    {"reltime", 0, NULL, "count times from the first line", SETS(option_bool, from_first)},
    {"deltatime", 0, NULL, "count times from the line before", SETS(option_bool, from_previous)},
    {"max-blocks", 0, "N", "print at most N blocks for brstackinsn",
     SETS(option_unsigned, format.max_blocks)},
    {"call-trace", 0, NULL, "print the calls in a hardware trace", .parse = parse_call_trace},
    {"call-ret-trace", 0, NULL, "print its calls and returns", .parse = parse_return_trace},
    {"insn-trace", 0, "FORM", "print its instructions, raw or as disasm",
     .parse = parse_instruction_trace, .implied = "raw", .values = instruction_forms},
    {"graph-function", 0, "NAME,...", "of its calls, print only these and what they call",
     SETS(option_string, graph_functions)},
    {"stop-bt", 0, "NAME,...", "end stacks at these functions",
     SETS(option_string, format.stacks.stop_at)},
    {"merge-callchains", 0, NULL, "join deferred user callchains to their samples (the default)",
     SETS(option_not, format.split_deferred)},
    {"show-kernel-path", 0, NULL, "name the kernel and its modules by their files",
     SETS(option_bool, format.kernel_paths)},
    {"Latency", 'L', NULL, "give the thread's name and the CPU less room",
     SETS(option_bool, format.narrow)},
    {"per-event-dump", 0, NULL, "write each event's samples to INPUT.EVENT.dump",
     SETS(option_bool, per_event)},
    {"all-cpus", 'a', SETS(option_bool, all_cpus)}, /* in perf, it only changes `script record` */
    {0},
};

const struct option_spec script_record_rows[] = {
    {"show-task-events", 0, NULL, "also print forks, names and exits",
     SETS(option_bool, shown.tasks)},
    {"show-mmap-events", 0, NULL, "also print mappings", SETS(option_bool, shown.mmaps)},
    {"show-switch-events", 0, NULL, "also print context switches",
     SETS(option_bool, shown.switches)},
    {"show-lost-events", 0, NULL, "also print where records were lost",
     SETS(option_bool, shown.losses)},
    {"show-namespace-events", 0, NULL, "also print namespaces",
     SETS(option_bool, shown.namespaces)},
    {"show-cgroup-events", 0, NULL, "also print control groups", SETS(option_bool, shown.cgroups)},
    {"show-bpf-events", 0, NULL, "also print BPF programs", SETS(option_bool, shown.bpf)},
    {"show-text-poke-events", 0, NULL, "also print changes to the kernel's code",
     SETS(option_bool, shown.text_pokes)},
    {"show-round-events", 0, NULL, "also print where the recorder emptied its buffers",
     SETS(option_bool, shows_rounds)},
    {"dump-raw-trace", 'D', NULL, "also print every record, with its offset and bytes",
     SETS(option_bool, dumps)},
    {"dump-unsorted-raw-trace", 0, NULL, "the same, in the order of the file",
     SETS(option_bool, dumps_unsorted)},
    {0},
};

const struct option_spec script_program_rows[] = {
    {"script", 's', "FILE", "run this Python script on the samples", SETS(option_string, script)},
    {"gen-script", 'g', "FILE.py", "write a script to start from; `python` means perf-script.py",
     SETS(parse_language, generated)},
    {"list", 'l', NULL, "list perf's scripts, for `script report NAME`",
     SETS(option_bool, list_scripts)},
    {"list-dlfilters", 0, NULL, "list the plugins that --dlfilter finds; -v says more",
     SETS(option_bool, list_plugins)},
    {0},
};
