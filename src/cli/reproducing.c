#include "cli/reproducing.h"

#include "base/command_line.h"
#include "cli/invocation.h"

/* The same settings three times over: as wanted, by default, and as configured. */
struct versions {
    struct settings wanted;
    struct invocation plain, configured;
};

static bool lies_in(const void *field, const void *structure, size_t size)
{
    return (uintptr_t)field - (uintptr_t)structure < size;
}

/* Adds the flags that are of the question, or else the others. A command's own tables are for its
 * text, and are passed over. */
static void add_flags(const struct versions *versions, bool of_question, struct text *out)
{
    const struct option_set *set = &versions->plain.set;
    const struct settings *plain = &versions->plain.settings;
    vec_each (group, &set->groups) {
        if (!lies_in(group->target, plain, sizeof *plain))
            continue;
        ptrdiff_t place = (const char *)group->target - (const char *)plain;
        for (const struct option_spec *row = group->rows; row->parse; row++) {
            const char *field = (const char *)group->target + row->offset;
            if (lies_in(field, &plain->question, sizeof plain->question) == of_question &&
                options_own_name(set, row))
                option_say(row, (const char *)&versions->wanted + place, group->target,
                           (const char *)&versions->configured.settings + place, out);
        }
    }
}

static void add_filters(const struct versions *versions, struct text *out)
{
    const struct filters *configured = &versions->configured.settings.question.filters;
    if (configured->list.count || configured->owners.count)
        command_add_flag(out, "clear-filters", NULL);
    vec_each (rule, &versions->wanted.question.filters.owners)
        command_add_flag(out, rule->is_own ? "own" : "library", rule->pattern);
    vec_each (filter, &versions->wanted.question.filters.list) {
        const struct filter_class *class = &filter_classes[filter->kind];
        command_add_flag(out, class->flag, class->value ? filter->value : NULL);
    }
}

void command_for_question(const struct settings *settings, const struct question *question,
                          const struct annotate_options *listing, struct text *out)
{
    struct versions versions = {.wanted = *settings};
    versions.wanted.question = *question;
    versions.wanted.annotate = *listing;
    const struct command *command = question->is_diff ? &diff_command : &report_command;
    if (!strcmp(question->view, c2c_command.name))
        command = &c2c_command;
    invocation_init(&versions.plain, command);
    invocation_init(&versions.configured, command);
    config_reapply(&settings->config, command->name, &versions.configured.set);
    const char *first_view = command == &c2c_command ? c2c_command.name : "report";
    if (!strcmp(question->view, first_view) && !versions.configured.settings.question.view)
        versions.wanted.question.view = NULL;

    text_printf(out, "perfdrill %s", command->name);
    vec_each (path, &settings->inputs) {
        if (settings->profile.old_runs) {
            command_add_flag(
                out, path - settings->inputs.items < settings->profile.old_runs ? "old" : "new",
                *path);
            continue;
        }
        bool is_operand = command == &diff_command && (**path != '-' || !(*path)[1]);
        text_append(out, is_operand ? " " : command == &diff_command ? " ./" : " -i ");
        command_add_word(out, *path);
    }
    add_flags(&versions, false, out);
    add_filters(&versions, out);
    add_flags(&versions, true, out);
    invocation_deinit(&versions.plain);
    invocation_deinit(&versions.configured);
}
