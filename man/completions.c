#include "generate.h"

#include "cli/help.h"
#include "cli/invocation.h"

typedef void row_printer(const struct option_set *set, const struct option_spec *row);

static void print_rows(const struct command *command, row_printer *print)
{
    struct invocation invocation;
    invocation_init(&invocation, command);
    vec_each (group, &invocation.set.groups)
        for (const struct option_spec *row = group->rows; row->parse; row++)
            if (help_lists(&invocation.set, row))
                print(&invocation.set, row);
    invocation_deinit(&invocation);
}

/* Prints the words of ROW's value between BEFORE and AFTER, if it lists any. */
static bool print_values(const struct option_spec *row, const char *before, const char *after)
{
    struct text values = {0};
    bool listed = option_list_values(row, &values);
    if (listed)
        printf("%s%s%s", before, text_string(&values), after);
    text_deinit(&values);
    return listed;
}

static bool takes_path(const struct option_spec *row)
{
    return strstr(row->value, "FILE") || strstr(row->value, "PATH") || strstr(row->value, "DIR") ||
           strstr(row->value, "FOLDER") || strstr(row->value, "PROGRAM");
}

void bash_commands(void)
{
    fputs("    local commands='help", stdout);
    for (const struct command *const *command = commands; *command; command++)
        printf(" %s", (*command)->name);
    puts("'");
}

static void print_bash_flag(const struct option_set *set UNUSED, const struct option_spec *row)
{
    printf(" --%s", row->name);
    if (help_negates(row))
        printf(" --no-%s", row->name);
}

static void print_bash_value(const struct option_set *set, const struct option_spec *row)
{
    if (!row->value)
        return;
    printf("        --%s=", row->name);
    if (!row->implied || row->detached) {
        printf(" | --%s", row->name);
        if (options_own_letter(set, row))
            printf(" | -%c", row->letter);
    }
    if (!print_values(row, ") wanted=list values='", "' ;;\n"))
        printf(") wanted=%s ;;\n", takes_path(row) ? "path" : "text");
}

void bash_options(void)
{
    for (const struct command *const *command = commands; *command; command++) {
        if (*command == &demo_command)
            continue;
        printf("    %s)\n        flags='", (*command)->name);
        print_rows(*command, print_bash_flag);
        puts("'\n        case $previous in");
        print_rows(*command, print_bash_value);
        puts("        esac\n        ;;");
    }
}

/* Within single quotes, and within a specification of _arguments. */
static void print_zsh_words(const char *words)
{
    for (; *words; words++) {
        if (*words == '\'')
            fputs("'\\''", stdout);
        else
            printf("%s%c", strchr("[]:\\", *words) ? "\\" : "", *words);
    }
}

void zsh_commands(void)
{
    for (const struct command *const *command = commands; *command; command++) {
        printf("    '%s:", (*command)->name);
        print_zsh_words((*command)->summary);
        puts("'");
    }
}

static void print_zsh_rest(const struct option_spec *row)
{
    putchar('[');
    print_zsh_words(row->help);
    putchar(']');
    if (row->value) {
        fputs(row->implied ? "::" : ":", stdout);
        print_zsh_words(row->value);
        putchar(':');
        if (!print_values(row, "_sequence compadd - ", ""))
            fputs(takes_path(row) ? "_files" : " ", stdout);
    }
    puts("'");
}

static void print_zsh_flag(const struct option_set *set, const struct option_spec *row)
{
    bool attached = row->implied && !row->detached;
    printf("        '*--%s%s", row->name, !row->value ? "" : attached ? "=-" : "=");
    print_zsh_rest(row);
    if (options_own_letter(set, row)) {
        printf("        '*-%c%s", row->letter, !row->value ? "" : attached ? "-" : "+");
        print_zsh_rest(row);
    }
    if (help_negates(row))
        printf("        '*--no-%s[the opposite of --%s]'\n", row->name, row->name);
}

void zsh_options(void)
{
    for (const struct command *const *command = commands; *command; command++) {
        if (*command == &demo_command)
            continue;
        printf("%s)\n    flags=(\n", (*command)->name);
        print_rows(*command, print_zsh_flag);
        puts("    )\n    ;;");
    }
}
