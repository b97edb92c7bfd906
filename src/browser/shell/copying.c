/* Puts the command that shows the view again on the clipboard. */
#include "base/escape.h"
#include "browser/shell/explorer.h"

#include <ctype.h>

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
        /* Within single quotes, fish takes a backslash for an escape and other shells do not. */
        if (is_printable && (byte == '\'' || byte == '\\'))
            text_printf(command, "'\\%c'", byte);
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
