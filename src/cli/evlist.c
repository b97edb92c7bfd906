/* The command `evlist`: a recording's events. */
#include "base/escape.h"
#include "cli/loading.h"
#include "print/text/event_attr.h"
#include "script/tracepoints/tracepoints.h"

#include <inttypes.h>
#include <stdio.h>

struct evlist_options {
    bool frequency, groups, trace_fields;
};

static bool leads_group(const struct event *event)
{
    return event->member_count > 1;
}

static void describe_group(const struct recording *recording, const struct event *leader,
                           struct text *out)
{
    if (leader->group_name && strcmp(leader->group_name, "{anon_group}"))
        text_append(out, leader->group_name);
    for (uint32_t i = 0; i < leader->member_count; i++)
        text_printf(out, "%c%s", i ? ',' : '{', recording->events.items[leader->index + i]->name);
    text_append_char(out, '}');
}

static void describe_fields(const struct tracepoints *tracepoints, const struct event *event,
                            struct text *out)
{
    const struct tracepoint *tracepoint = tracepoints_find(tracepoints, event);
    if (event->attr.type != EVENT_TYPE_TRACEPOINT)
        text_append(out, ", (not a tracepoint)");
    else if (!tracepoint || !tracepoint->fields.count)
        text_append(out, ", (no trace field)");
    else
        vec_each (field, &tracepoint->fields)
            text_printf(out, "%s%s", field == tracepoint->fields.items ? ", trace_fields: " : ",",
                        field->name);
}

static void describe_event(const struct recording *recording, const struct tracepoints *tracepoints,
                           const struct event *event, const struct evlist_options *options,
                           bool verbose, struct text *out)
{
    text_append(out, event->name);
    size_t details = out->length;
    if (verbose)
        print_event_attr(out, recording, event, ": ");
    else if (options->frequency)
        text_printf(out, ", sample_%s=%" PRIu64, event_flag(event, ATTR_FREQ) ? "freq" : "period",
                    event->attr.sample_period);
    if (options->trace_fields)
        describe_fields(tracepoints, event, out);
    if (out->length > details)
        out->bytes[details] = ':';
}

static void list_events(const struct recording *recording, const struct evlist_options *options,
                        bool verbose)
{
    struct tracepoints *tracepoints = tracepoints_create(recording);
    struct text raw = {0}, line = {0};
    bool has_groups = false, has_tracepoints = false;
    vec_each (each, &recording->events) {
        const struct event *event = *each;
        has_groups |= leads_group(event);
        has_tracepoints |= event->attr.type == EVENT_TYPE_TRACEPOINT;
        if (options->groups && event->leader != event)
            continue;
        if (options->groups && leads_group(event))
            describe_group(recording, event, &raw);
        else
            describe_event(recording, tracepoints, event, options, verbose, &raw);
        text_append_escaped(&line, text_string(&raw));
        puts(text_string(&line));
        text_clear(&raw);
        text_clear(&line);
    }
    if (has_tracepoints && !options->trace_fields)
        puts("# Tip: use 'perf evlist --trace-fields' to show fields for tracepoint events");
    if (has_groups && !options->groups)
        puts("# Tip: use 'perf evlist -g' to show group information");
    text_deinit(&raw);
    text_deinit(&line);
    tracepoints_destroy(tracepoints);
}

static int run(struct settings *settings, void *context)
{
    const struct evlist_options *options = context;
    if (options->groups && (settings->verbose || options->frequency))
        return command_misused(settings, "--group goes with neither -v nor -F");
    if (settings->header_only)
        return load_header_only(settings);
    settings->input.recording.header_only = true;
    settings_input(settings);
    vec_each (path, &settings->inputs) {
        struct error error;
        struct input *input = load_input(settings, *path, &error);
        if (!input)
            return command_failed(&error);
        load_print_header(settings, input);
        list_events(input->recording, options, settings->verbose);
        input_destroy(input);
    }
    return STATUS_OK;
}

#define SETS(field) OPTION_FIELD(option_bool, struct evlist_options, field)

static const struct option_spec rows[] = {
    {"freq", 'F', NULL, "add each event's frequency or period", SETS(frequency)},
    {"group", 'g', NULL, "put the events of a group on one line", SETS(groups)},
    {"trace-fields", 0, NULL, "add the fields of each tracepoint", SETS(trace_fields)},
    {0},
};

const struct command evlist_command = {
    .name = "evlist",
    .summary = "List the recording's events",
    .usage = "[OPTIONS]",
    .description = "With -v, it adds the attributes that each was opened with.",
    .shared = SHARED_INPUT,
    .tables = {{"List", rows}},
    .options_size = sizeof(struct evlist_options),
    .run = run,
};
