#include "cli/invocation.h"

const struct command *const commands[] = {
    &report_command, &annotate_command, &script_command, &diff_command,         &c2c_command,
    &mem_command,    &sched_command,    &evlist_command, &buildid_list_command, &export_command,
    &bundle_command, &record_command,   &top_command,    &demo_command,         NULL,
};

const struct command *command_named(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (!strcmp((*command)->name, name))
            return *command;
    return NULL;
}

void invocation_init(struct invocation *invocation, const struct command *command)
{
    *invocation = (struct invocation){
        .options = xcalloc(1, command->options_size + 1),
        .set = {.refused = command->refused,
                .stop_at_operand = command->stop_at_operand,
                .pass_unknown = command->pass_unknown},
    };
    settings_init(&invocation->settings, command);
    if (command->init)
        command->init(invocation->options);
    for (size_t i = 0; i < ARRAY_SIZE(command->tables) && command->tables[i].rows; i++) {
        const struct command_table *table = &command->tables[i];
        vec_push(&invocation->set.groups,
                 {table->title, table->rows, (char *)invocation->options + table->offset});
    }
    settings_add_question(&invocation->settings, &invocation->set);
    invocation->own_groups = invocation->set.groups.count;
    settings_add_groups(&invocation->settings, &invocation->set);
}

bool invocation_parse(struct invocation *invocation, const char *const *words, struct error *error)
{
    struct settings *settings = &invocation->settings;
    if (!options_parse(&invocation->set, words, &settings->operands, error))
        return false;
    if (settings->operands.count > settings->command->max_operands)
        return error_set(error, "unexpected word '%s'",
                         settings->operands.items[settings->command->max_operands]);
    return true;
}

void invocation_deinit(struct invocation *invocation)
{
    if (invocation->settings.command->deinit)
        invocation->settings.command->deinit(invocation->options);
    free(invocation->options);
    vec_deinit(&invocation->set.groups);
    settings_deinit(&invocation->settings);
}
