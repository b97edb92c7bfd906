#include "browser/shell/live_actions.h"

#include "base/output_file.h"
#include "browser/kit/format.h"
#include "browser/shell/following.h"
#include "model/machine/jit_copies.h"

#include <sys/stat.h>

static struct following *following_of(struct view *view)
{
    return explorer_of(view->browser)->following;
}

static void thaw(struct following *following)
{
    cut_release(following->frozen);
    following->frozen = NULL;
    following->due_ms = 0;
}

static bool refuse_after_end(struct view *view)
{
    bool has_ended = following_of(view)->shown.status.has_ended;
    if (has_ended)
        browser_say(view->browser, "The recording has ended, so nothing more will come");
    return has_ended;
}

static void freeze(struct view *view, int value UNUSED)
{
    struct following *following = following_of(view);
    struct error error;
    if (following->frozen)
        thaw(following);
    else if (!refuse_after_end(view) &&
             !(following->frozen = feed_cut(following->feed, HISTORY_WHOLE, NULL, &error)))
        browser_warn(view->browser, "%s", error.message);
}

static void compare(struct view *view, int value UNUSED)
{
    struct following *following = following_of(view);
    if (following->before) {
        cut_release(following->before);
        following->before = NULL;
    } else if (refuse_after_end(view)) {
        return;
    } else if (following->shown.part != LIVE_WINDOW) {
        browser_say(view->browser,
                    "Before is the last few seconds; take the range of time off first");
        return;
    } else if (following->window->until == following->window->since) {
        browser_say(view->browser, "No time has been recorded yet to compare with");
        return;
    } else {
        following->before = cut_hold(following->window);
        feed_restart_window(following->feed, following->before->until);
    }
    thaw(following);
    following->is_stale = true;
}

struct saving {
    struct following *following;
    const char *path;
    struct output_file file;
    uint64_t length;
    bool is_saved, lacks_notes;
    struct error error;
};

/* Samples hold pieces of stacks, so the file is as private as perf makes it. */
static bool write_cut(struct saving *saving, struct cut *cut, struct job *job)
{
    struct output_file *file = &saving->file;
    if (!output_file_init(file, saving->path, OUTPUT_NEXT_FREE, &saving->error))
        return false;
    fchmod(fileno(file->stream), S_IRUSR | S_IWUSR);
    return cut_save(cut, file->stream, job, &saving->error) &&
           output_file_commit(file, &saving->error);
}

static void run_saving(void *data, struct job *job)
{
    struct saving *saving = data;
    struct following *following = saving->following;
    struct recorder *recorder = feed_recorder(following->feed);
    struct cut *cut = following->frozen
                          ? cut_hold(following->frozen)
                          : feed_cut(following->feed, HISTORY_WHOLE, NULL, &saving->error);
    saving->is_saved = cut && write_cut(saving, cut, job);
    if (saving->is_saved) {
        saving->length = cut->until - cut->since;
        saving->lacks_notes =
            cut->side_notes.length &&
            !(recorder->save_notes(&cut->side_notes, saving->file.path, &saving->error) &&
              jit_copies_keep(saving->file.path, job, &saving->error));
    }
    cut_release(cut);
}

static void save_to(struct view *view, const char *path)
{
    struct browser *browser = view->browser;
    struct saving saving = {following_of(view), path};
    bool is_done = view_do_chore(view, run_saving, &saving);
    struct text length = {0};
    duration_format(saving.length, &length);
    if (saving.is_saved) {
        free(saving.following->saved_path);
        saving.following->saved_path = xstrdup(saving.file.path);
    }
    if (saving.lacks_notes)
        browser_warn(browser, "Saved to %s, but %s", saving.file.path, saving.error.message);
    else if (saving.is_saved)
        browser_say(browser, "Saved %s to %s", text_string(&length), saving.file.path);
    else if (is_done)
        browser_warn(browser, "%s", saving.error.message);
    output_file_deinit(&saving.file);
    text_deinit(&length);
}

static void save(struct view *view, int value UNUSED)
{
    save_to(view, "perf.data");
}

static bool accept_path(void *view, const char *text, struct error *error UNUSED)
{
    save_to(view, *text ? text : "perf.data");
    return true;
}

static void save_as(struct view *view, int value UNUSED)
{
    browser_prompt(view->browser, &(struct prompt_request){.label = "Save as: ",
                                                           .placeholder = "perf.data",
                                                           .accept = accept_path,
                                                           .context = view});
}

/* As a terminal would leave it, without colours: a carriage return starts the line again. */
static void add_printed_line(struct pager *pager, const char *raw, const char *end)
{
    struct text plain = {0};
    for (const char *at = raw; at < end; at++) {
        if (*at == '\033' && at + 1 < end && at[1] == '[') {
            for (at += 2; at + 1 < end && (*at < '@' || *at > '~');)
                at++;
        } else if (*at == '\t') {
            text_repeat(&plain, ' ', 8 - (long)(plain.length % 8));
        } else if (*at != '\r') {
            text_append_char(&plain, *at);
        } else if (at + 1 < end) {
            text_clear(&plain);
        }
    }
    line_add_bytes(pager_add_line(pager), ROLE_NORMAL, text_string(&plain), plain.length);
    text_deinit(&plain);
}

static void show_output(struct view *view, int value UNUSED)
{
    struct recorder *recorder = feed_recorder(following_of(view)->feed);
    struct text printed = {0};
    if (recorder)
        recorder->output(recorder, &printed);
    if (!printed.length) {
        browser_say(view->browser, recorder ? "Nothing has been printed yet"
                                            : "Only a command that perfdrill top runs prints here");
        return;
    }
    struct pager *pager = browser_pager(view->browser, "Output");
    const char *end = printed.bytes + printed.length;
    for (const char *line = printed.bytes, *next; line < end; line = next + 1)
        add_printed_line(pager, line, next = memchr(line, '\n', (size_t)(end - line)) ?: end);
    list_jump(&pager->list, SIZE_MAX);
    text_deinit(&printed);
}

static const struct action rows[] = {
    {"freeze", "hold the screen still while recording goes on", .run = freeze},
    {"before", "mark this as before and compare now, or stop", .run = compare},
    {"save", "save the history as perf.data", .run = save},
    {"save-as", "save the history under a name", .run = save_as},
    {"output", "read what the command has printed", .run = show_output},
    {0},
};

const struct action_table live_actions = {"live", "While recording goes on", rows};
