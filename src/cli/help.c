#include "cli/help.h"

#include "cli/invocation.h"
#include "config.h"

enum { PAGE_WIDTH = 79, HELP_COLUMN = 30 };

/* Appends WORDS to the last line of PAGE, going on at column INDENT where they do not fit. */
static void append_wrapped(struct text *page, const char *words, size_t indent)
{
    const char *newline = memrchr(text_string(page), '\n', page->length);
    size_t column = page->length - (newline ? (size_t)(newline + 1 - page->bytes) : 0);
    for (bool first = true; *(words += strspn(words, " ")); first = false) {
        size_t length = strcspn(words, " \n");
        if (*words == '\n' ||
            (first ? column + 2 > indent && column : column + 1 + length > PAGE_WIDTH)) {
            text_append_char(page, '\n');
            column = 0;
        }
        if (length) {
            size_t gap = column < indent ? indent - column : column > 0;
            text_repeat(page, ' ', (long)gap);
            text_append_bytes(page, words, length);
            column += gap + length;
        }
        words += length ? length : 1;
    }
    text_append_char(page, '\n');
}

bool help_lists(const struct option_set *set, const struct option_spec *row)
{
    return row->help && options_own_name(set, row);
}

bool help_negates(const struct option_spec *row)
{
    return (row->negated || row->parse == option_choice || row->parse == option_not) &&
           strncmp(row->name, "no-", 3);
}

void help_append_flag(const struct option_set *set, const struct option_spec *row, struct text *out)
{
    if (options_own_letter(set, row))
        text_printf(out, "-%c, ", row->letter);
    text_printf(out, "--%s%s", help_negates(row) ? "[no-]" : "", row->name);
    if (row->value)
        text_printf(out, !row->implied ? " %s" : row->detached ? " [%s]" : "[=%s]", row->value);
}

static void append_group(struct text *page, const struct option_set *set,
                         const struct option_group *group)
{
    bool titled = false;
    for (const struct option_spec *row = group->rows; row->parse; row++) {
        if (!help_lists(set, row))
            continue;
        if (!titled)
            text_printf(page, "\n%s:\n", group->title);
        titled = true;
        text_repeat(page, ' ', options_own_letter(set, row) ? 2 : 6);
        help_append_flag(set, row, page);
        append_wrapped(page, row->help, HELP_COLUMN);
        struct text values = {0};
        text_append(&values, "from: ");
        if (option_list_values(row, &values))
            append_wrapped(page, text_string(&values), HELP_COLUMN);
        text_deinit(&values);
    }
}

static void append_overview(struct text *page)
{
    text_append(page, "Usage: perfdrill [OPTIONS] [FILE]\n"
                      "       perfdrill COMMAND [OPTIONS]\n\n");
    append_wrapped(page, explore_command.description, 0);
    text_append(page, "\nCommands:\n");
    for (const struct command *const *command = commands; *command; command++) {
        text_printf(page, "  %s", (*command)->name);
        append_wrapped(page, (*command)->summary, 16);
    }
    text_append_char(page, '\n');
    append_wrapped(page,
                   "`perfdrill COMMAND --help` lists a command's options; without a command, those "
                   "of `report` apply. `perfdrill --version` lists the features of this build.",
                   0);
}

static void append_command(struct text *page, const struct command *command)
{
    text_printf(page, "Usage: perfdrill %s %s\n\n%s.\n", command->name, command->usage,
                command->summary);
    if (command->description) {
        text_append_char(page, '\n');
        append_wrapped(page, command->description, 0);
    }
    struct invocation invocation;
    invocation_init(&invocation, command);
    vec_each (group, &invocation.set.groups)
        append_group(page, &invocation.set, group);
    invocation_deinit(&invocation);
}

void help_print_command(const struct command *command, FILE *out)
{
    struct text page = {0};
    if (command == &explore_command)
        append_overview(&page);
    else
        append_command(&page, command);
    fputs(text_string(&page), out);
    text_deinit(&page);
}

/* A macro of config.h spells "1" if it is defined, and its own name if not. */
#define SPELLING(macro) #macro
#define FEATURE(macro, name, purpose)                                                              \
    {                                                                                              \
        name, purpose, sizeof SPELLING(macro) == sizeof "1"                                        \
    }

void help_print_version(FILE *out)
{
    static const struct {
        const char *name, *purpose;
        bool enabled;
    } features[] = {
        FEATURE(HAVE_LIBIBERTY, "libiberty", "C++, Rust and D names"),
        FEATURE(HAVE_ZYDIS, "zydis", "x86 instructions that capstone misreads"),
        FEATURE(HAVE_LIBTRACEEVENT, "libtraceevent", "tracepoint fields"),
        FEATURE(HAVE_LIBSECCOMP, "libseccomp", "names of system calls"),
        FEATURE(HAVE_LIBIPT, "libipt", "Intel PT"),
        FEATURE(HAVE_LIBARCHIVE, "libarchive", "bundles"),
        FEATURE(HAVE_DEBUGINFOD, "debuginfod", "fetching debug files"),
        FEATURE(HAVE_PYTHON, "python", "script -s"),
    };
    fputs(PACKAGE_STRING "\n", out);
    for (size_t i = 0; i < ARRAY_SIZE(features); i++)
        fprintf(out, "  %-14s %-4s %s\n", features[i].name, features[i].enabled ? "on" : "off",
                features[i].purpose);
}
