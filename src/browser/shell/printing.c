#include "browser/shell/printing.h"

#include "base/output_file.h"
#include "browser/shell/timeline.h"
#include "browser/shell/title.h"

struct printing {
    struct view *view;
    char *name;
    char *path; /* once the file is whole */
    struct error error;
};

static void print_title(const struct explorer *explorer, FILE *stream)
{
    struct line line = {0};
    line_printf(&line, ROLE_NORMAL, "# %s of %s%s: ", explorer->browser.view->class->title,
                explorer->browser.request->title, explorer->browser.is_partial ? " (partial)" : "");
    line_add_summary(&line, explorer, LIST_PRINT_WIDTH);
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

static void print_contents(struct view *view, FILE *stream, struct job *job)
{
    struct explorer *explorer = explorer_of(view->browser);
    if (explorer->browser.dialog) {
        pager_print(&explorer->browser.dialog->pager, stream);
        return;
    }
    if (!view->class->print_name)
        print_title(explorer, stream);
    timeline_print(explorer->timeline, stream);
    struct list *list = view->class->list ? view->class->list(view) : NULL;
    if (view->class->print)
        view->class->print(view, stream, job);
    else if (list)
        list_print(list, stream, job);
}

static void write_file(void *data, struct job *job)
{
    struct printing *printing = data;
    struct output_file file;
    job_begin_stage(job, "Printing", 0);
    if (!output_file_init(&file, printing->name, OUTPUT_NEXT_FREE, &printing->error))
        return;
    print_contents(printing->view, file.stream, job);
    job_begin_stage(job, "Saving", 0);
    if (!job_cancelled(job) && output_file_commit(&file, &printing->error))
        printing->path = xstrdup(file.path);
    output_file_deinit(&file);
}

void print_view(struct view *view, int value UNUSED)
{
    struct printing printing = {view, .name = file_name_for(view, view->browser->dialog)};
    bool is_done = view_do_chore(view, write_file, &printing);
    if (printing.path)
        browser_say(view->browser, "Printed to %s", printing.path);
    else if (is_done)
        browser_warn(view->browser, "Not printed: %s", printing.error.message);
    free(printing.path);
    free(printing.name);
}
