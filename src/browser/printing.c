/* Taking a view away: as a text file, or as the command that shows it again. */
#include "base/escape.h"
#include "base/output_file.h"
#include "browser/explorer.h"
#include "browser/timeline.h"

#include <ctype.h>

static void print_title(const struct explorer *explorer, FILE *stream)
{
    struct line line = {0};
    line_printf(&line, ROLE_NORMAL, "# %s of %s%s: ", explorer->view->class->title,
                explorer->browser.request->title, explorer->browser.is_partial ? " (partial)" : "");
    line_add_summary(&line, explorer);
    line_add(&line, ROLE_NORMAL, "  ");
    line_add_breadcrumbs(&line, explorer, LIST_PRINT_WIDTH);
    line_print(&line, stream);
    line_deinit(&line);
}

static char *file_name_for(struct view *view, bool of_pager)
{
    struct text name = {0};
    if (!of_pager && view->class->print_name)
        view->class->print_name(view, &name);
    if (!name.length)
        text_printf(&name, "perfdrill-%s.txt", of_pager ? "text" : view->class->name);
    char *safe = safe_file_name(text_string(&name));
    text_deinit(&name);
    return safe;
}

static void print_contents(struct view *view, FILE *stream)
{
    struct explorer *explorer = explorer_of(view->browser);
    if (explorer->dialog) {
        pager_print(&explorer->dialog->pager, stream);
        return;
    }
    if (!view->class->print_name)
        print_title(explorer, stream);
    timeline_print(explorer->timeline, stream);
    struct list *list = view->class->list ? view->class->list(view) : NULL;
    if (view->class->print)
        view->class->print(view, stream);
    else if (list)
        list_print(list, stream);
}

void print_view(struct view *view, int value UNUSED)
{
    char *name = file_name_for(view, explorer_of(view->browser)->dialog);
    struct output_file file = {0};
    struct error error;
    bool opened = output_file_init(&file, name, OUTPUT_NEXT_FREE, &error);
    if (opened)
        print_contents(view, file.stream);
    if (opened && output_file_commit(&file, &error))
        browser_say(view->browser, "Printed to %s", file.path);
    else
        browser_warn(view->browser, "Not printed: %s", error.message);
    if (opened)
        output_file_deinit(&file);
    free(name);
}

static void append_quoted(struct text *command, const char *word)
{
    bool is_plain = *word;
    for (const char *at = word; *at; at++)
        is_plain &= isalnum((unsigned char)*at) || strchr("_-+=/.,:@%", *at);
    struct text escaped = {0};
    text_append_escaped(&escaped, word);
    bool is_printable = !strcmp(text_string(&escaped), word);
    text_deinit(&escaped);
    if (is_plain) {
        text_append(command, word);
        return;
    }
    /* A control character must not reach the shell's line editor as itself. */
    text_append(command, is_printable ? "'" : "$'");
    for (const char *at = word; *at; at++) {
        unsigned char byte = *at;
        if (is_printable && byte == '\'')
            text_append(command, "'\\''");
        else if (!is_printable && (byte < ' ' || byte > '~' || byte == '\'' || byte == '\\'))
            text_printf(command, "\\x%02x", byte);
        else
            text_append_char(command, *at);
    }
    text_append_char(command, '\'');
}

void command_add_flag(struct text *command, const char *flag, const char *value)
{
    text_printf(command, " --%s%s", flag, value ? "=" : "");
    if (value)
        append_quoted(command, value);
}

static void add_shared_flags(const struct explorer *explorer, struct text *command)
{
    const struct browser *browser = &explorer->browser;
    const struct lens *lens = &explorer->lens;
    vec_each (filter, &lens->filters.list) {
        const struct filter_class *class = &filter_classes[filter->kind];
        command_add_flag(command, class->flag, class->value ? filter->value : NULL);
    }
    if (*lens->search)
        command_add_flag(command, "symbol-filter", lens->search);
    if (!lens->inlines_in_dumps_only &&
        (lens->inlines || scene_event(browser->scene)->has_stack_dumps))
        command_add_flag(command, lens->inlines ? "inline" : "no-inline", NULL);
    if (browser->relative)
        command_add_flag(command, "percentage", "relative");
    if (browser->diff_shares)
        command_add_flag(command, "shares", NULL);
    if (browser->percent_limit > 0)
        text_printf(command, " --percent-limit=%g", browser->percent_limit);
    if (lens->event)
        command_add_flag(command, "event", scene_event(browser->scene)->recorded->name);
}

void copy_command(struct view *view, int value UNUSED)
{
    struct browser *browser = view->browser;
    struct explorer *explorer = explorer_of(browser);
    struct text command = {0};
    text_append(&command, "perfdrill");
    for (const char *const *word = browser->request->command; word && *word; word++) {
        text_append_char(&command, ' ');
        append_quoted(&command, *word);
    }
    add_shared_flags(explorer, &command);
    if (view->class->add_flags)
        view->class->add_flags(view, &command);
    if (view->class != &report_view)
        command_add_flag(&command, "view", view->class->name);
    function_id subject =
        view->class->subject ? view->class->subject(view) : browser->selected.function;
    if (subject != NO_ID) {
        struct text label = {0};
        function_label(profile_function(browser->profile, subject), &label);
        command_add_flag(&command, "select", text_string(&label));
        text_deinit(&label);
    }
    explorer->loop.display->class->copy(explorer->loop.display, text_string(&command));
    /* Not every terminal has a clipboard, so the command is shown too. */
    browser_say(browser, "Copied: %s", text_string(&command));
    text_deinit(&command);
}
