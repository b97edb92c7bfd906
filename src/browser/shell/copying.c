#include "browser/shell/copying.h"

#include "browser/kit/command.h"

static void add_shared_flags(const struct explorer *explorer, struct text *command)
{
    const struct browser *browser = &explorer->browser;
    const struct lens *lens = &explorer->browser.lens;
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
        command_add_flag(command, "event", scene_event(browser->scene)->name);
}

void copy_command(struct view *view, int value UNUSED)
{
    struct browser *browser = view->browser;
    struct explorer *explorer = explorer_of(browser);
    struct text command = {0};
    text_append(&command, "perfdrill");
    for (const char *const *word = browser->request->command; word && *word; word++) {
        text_append_char(&command, ' ');
        command_add_word(&command, *word);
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
    explorer->browser.loop.display->class->copy(explorer->browser.loop.display,
                                                text_string(&command));
    /* Not every terminal has a clipboard, so the command is shown too. */
    browser_say(browser, "Copied: %s", text_string(&command));
    text_deinit(&command);
}
