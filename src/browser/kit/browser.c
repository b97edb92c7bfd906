#include "browser/kit/browser.h"

#include "model/rows/question_settings.h"
#include "ui/starving.h"

void view_query(struct view *view, const struct task_class *class, void *data)
{
    task_start(view->browser->loop.queries, view, class, data);
}

bool view_is_waiting(const struct view *view)
{
    return task_pending(view->browser->loop.queries, view);
}

bool view_do_chore(struct view *view, void (*run)(void *data, struct job *job), void *data)
{
    bool is_done = loop_do_chore(&view->browser->loop, run, data);
    if (task_queue_take_starved(view->browser->loop.chores))
        browser_warn(view->browser, STARVED_MESSAGE);
    else if (!is_done)
        browser_say(view->browser, "Cancelled");
    return is_done;
}

bool view_is_on_screen(const struct view *view)
{
    return view->browser->view == view;
}

void browser_select(struct browser *browser, function_id function)
{
    browser->selected = (struct selected){function, NO_ID, NO_ID, 0};
}

bool browser_set(struct browser *browser, const char *flag, const char *value, struct error *error)
{
    const char *kept = string_pool_get(&browser->typed, string_pool_add(&browser->typed, value));
    return question_set(&browser->question, flag, kept, error);
}

const char *browser_search(const struct browser *browser)
{
    return browser->question.search;
}

struct cost browser_total(const struct browser *browser, const struct scene *scene)
{
    return selection_total(scene->selection, scene->series, browser->question.relative);
}

static void say(struct browser *browser, enum role role, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));

static void say(struct browser *browser, enum role role, const char *format, va_list arguments)
{
    struct line *message = &browser->message;
    struct text raw = {0};
    text_vprintf(&raw, format, arguments);
    line_clear(message);
    line_add(message, role, text_string(&raw));
    text_deinit(&raw);
}

void browser_say(struct browser *browser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(browser, ROLE_STRONG, format, arguments);
    va_end(arguments);
}

void browser_warn(struct browser *browser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    say(browser, ROLE_ERROR, format, arguments);
    va_end(arguments);
}

void browser_show(struct browser *browser, const char *name)
{
    browser->host->show(browser, name);
}

void browser_push_filter(struct browser *browser, enum filter_kind kind, const char *value)
{
    browser->host->push_filter(browser, kind, value);
}

const char *browser_key(struct browser *browser, const char *scope, const char *name)
{
    return browser->host->key(browser, scope, name);
}

bool browser_leap(struct browser *browser, const struct leap *leap)
{
    return browser->host->leap(browser, leap);
}
