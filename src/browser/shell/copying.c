#include "browser/shell/copying.h"

#include "browser/shell/following.h"
#include "model/functions/seek_function.h"

void copy_command(struct view *view, int value UNUSED)
{
    struct browser *browser = view->browser;
    const struct explore_request *request = browser->request;
    const struct following *following = explorer_of(browser)->following;
    const char *saved = following ? following->saved_path : NULL;
    if (following && (browser->question.is_diff || (!saved && feed_recorder(following->feed)))) {
        browser_say(browser, "A command needs a file: %s saves one%s",
                    browser_key(browser, "live", "save"),
                    browser->question.is_diff ? ", but not a comparison" : "");
        return;
    }
    function_id subject =
        view->class->subject ? view->class->subject(view) : browser->selected.function;
    struct text function = {0};
    if (subject != NO_ID)
        function_row_label(profile_function(browser->profile, subject), &function);
    struct question question = browser->question;
    question.view = view->class->name;
    question.function = subject == NO_ID ? NULL : text_string(&function);
    question.event = browser->profile->event_count > 1 ? scene_event(browser->scene)->name : NULL;

    struct text command = {0};
    request->describe(request->context, saved, &question,
                      view->class->listing ? view->class->listing(view) : request->annotate,
                      &command);
    browser->loop.display->class->copy(browser->loop.display, text_string(&command));
    /* Not every terminal has a clipboard, so the command is shown too. */
    browser_say(browser, "Copied: %s", text_string(&command));
    text_deinit(&command);
    text_deinit(&function);
}
