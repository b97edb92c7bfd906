#include "generate.h"

#include "browser/shell/action_tables.h"
#include "browser/shell/explore.h"
#include "cli/help.h"
#include "cli/invocation.h"
#include "config.h"

/* Prints WORDS as a line of roff. */
static void print_words(const char *words)
{
    fputs("\\&", stdout);
    for (; *words; words++) {
        const char *special = *words == '\\'   ? "\\e"
                              : *words == '-'  ? "\\-"
                              : *words == '\'' ? "\\(aq"
                              : *words == '`'  ? "\\(ga"
                              : *words == '\n' ? "\n.br\n\\&"
                                               : NULL;
        if (special)
            fputs(special, stdout);
        else
            putchar(*words);
    }
    putchar('\n');
}

static void print_item(const char *term, const char *meaning)
{
    puts(".TP\n.B");
    print_words(term);
    print_words(meaning);
}

void manual_title(void)
{
    puts(".TH PERFDRILL 1 \"\" \"" PACKAGE_STRING "\" \"User Commands\"");
}

static void print_group(const struct option_set *set, const struct option_group *group)
{
    for (const struct option_spec *row = group->rows; row->parse; row++) {
        if (!help_lists(set, row))
            continue;
        struct text flag = {0};
        struct text meaning = {0};
        help_append_flag(set, row, &flag);
        text_append(&meaning, row->help);
        size_t length = meaning.length;
        text_append(&meaning, "\nfrom: ");
        if (!option_list_values(row, &meaning))
            meaning.length = length;
        print_item(text_string(&flag), text_string(&meaning));
        text_deinit(&flag);
        text_deinit(&meaning);
    }
}

static void print_command(const struct command *command)
{
    struct text line = {0};
    text_printf(&line, "perfdrill %s %s", command->name, command->usage);
    puts(".SS");
    print_words(text_string(&line));
    text_clear(&line);
    text_printf(&line, "%s. %s", command->summary,
                command->description ? command->description : "");
    print_words(text_string(&line));

    struct invocation invocation;
    invocation_init(&invocation, command);
    const struct option_set *set = &invocation.set;
    size_t own = invocation.own_groups;
    text_clear(&line);
    for (size_t i = own; i < set->groups.count; i++)
        text_printf(&line, "%s%s", i == own ? "Shared options: " : ", ",
                    set->groups.items[i].title);
    puts(".PP");
    print_words(text_string(&line));
    for (size_t i = 0; i < own; i++)
        print_group(set, &set->groups.items[i]);
    invocation_deinit(&invocation);
    text_deinit(&line);
}

void manual_commands(void)
{
    for (const struct command *const *command = commands; *command; command++)
        print_command(*command);
}

void manual_shared_options(void)
{
    struct invocation invocation;
    invocation_init(&invocation,
                    &(const struct command){.shared = SHARED_PROFILE | SHARED_EXPLORER});
    vec_each (group, &invocation.set.groups) {
        printf(".SS %s\n", group->title);
        print_group(&invocation.set, group);
    }
    invocation_deinit(&invocation);
}

static void print_key(void *context, const char *title, const char *action, const char *keys,
                      const char *help)
{
    struct text *last_title = context;
    if (strcmp(text_string(last_title), title)) {
        puts(".SS");
        print_words(title);
        text_clear(last_title);
        text_append(last_title, title);
    }
    char *meaning = xasprintf(*keys ? "%s (:%s)" : "%s", help, action);
    char *term = xasprintf("%s%s", *keys ? "" : ":", *keys ? keys : action);
    print_item(term, meaning);
    free(term);
    free(meaning);
}

void manual_keys(void)
{
    struct text last_title = {0};
    explorer_list_keys(print_key, &last_title);
    text_deinit(&last_title);
}

void manual_sort_keys(void)
{
    const struct sort_key *key;
    for (size_t i = 0; (key = sort_key_at(i)); i++)
        print_item(key->name, key->help);
    puts(".SS Columns of numbers");
    for (size_t i = 0; i < METRICS; i++)
        print_item(metrics[i].name, metrics[i].help);
}

void manual_perf_settings(void)
{
    struct string_pool seen = {0};
    struct text names = {0};
    for (const struct command *const *command = commands; *command; command++) {
        struct invocation invocation;
        invocation_init(&invocation, *command);
        vec_each (group, &invocation.set.groups) {
            for (const struct option_spec *row = group->rows; row->parse; row++) {
                if (row->config && string_pool_find(&seen, row->config) == NO_ID) {
                    string_pool_add(&seen, row->config);
                    text_printf(&names, "%s%s", names.length ? ", " : "", row->config);
                }
            }
        }
        invocation_deinit(&invocation);
    }
    text_append_char(&names, '.');
    print_words(text_string(&names));
    text_deinit(&names);
    string_pool_deinit(&seen);
}
