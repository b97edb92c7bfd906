#include "../unit.h"
#include "ui/abbreviate.h"
#include "ui/list.h"
#include "ui/prompt.h"
#include "ui/task.h"
#include "ui/theme.h"

#include <sched.h>
#include <sys/eventfd.h>
#include <unistd.h>

static void assert_abbreviated(const char *name, size_t width, const char *expected)
{
    struct text text = {0};
    text_append_abbreviated(&text, name, width);
    assert_string_equal(text_string(&text), expected);
    text_deinit(&text);
}

UNIT_TEST(names_lose_inner_arguments_first)
{
    const char *name = "map<pair<int, long>, hash>::find";
    assert_abbreviated(name, 32, name);
    assert_abbreviated(name, 31, "map<pair<…>, hash>::find");
    assert_abbreviated(name, 12, "map<…>::find");
    assert_abbreviated("out<wide_char>::operator<<", 20, "out<…>::operator<<");
    assert_abbreviated("<Vec<String> as Drop>::drop", 24, "<Vec<…> as Drop>::drop");
    assert_abbreviated("abcdefghijklmnop", 11, "abcd…klmnop");
    assert_abbreviated(name, 10, "map…::find");
    assert_abbreviated("hash_table<int>::find<long>", 12, "hash…::find…");
    assert_abbreviated("hash_table<int>::find<long>", 18, "hash_table…::find…");
    assert_abbreviated("py::<module>:/srv/application/main.py", 31,
                       "py::<module>…pplication/main.py");
    assert_abbreviated("Outer<T>.<init>", 13, "Outer….<init>");
    const char *overload = "library::json::parse(library::detail::input, bool)";
    assert_abbreviated(overload, 40, "library::json::parse(…input, bool)");
    assert_abbreviated(overload, 24, "libr…parse(…input, bool)");
    assert_abbreviated(overload, 17, "…parse(…ut, bool)");
    assert_abbreviated(name, 1, "…");
    assert_abbreviated(name, 0, "");
}

UNIT_TEST(an_abbreviated_name_never_exceeds_its_width)
{
    const char *names[] = {"関数の名前がとても長い関数", "a<b<c", "e\xcc\x81<\x1b>\xff>>"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        for (int width = 0; width < 30; width++) {
            struct line line = {0};
            line_add_name(&line, ROLE_NORMAL, names[i], width);
            assert_in_range(line.width, 0, width);
            line_deinit(&line);
        }
    }
}

static void assert_row(const struct grid *grid, const char *expected)
{
    struct text row = {0};
    for (int x = 0; x < grid->width; x++)
        text_append(&row, grid_cell(grid, x, 0)->glyph);
    assert_string_equal(text_string(&row), expected);
    text_deinit(&row);
}

UNIT_TEST(a_canvas_leaves_no_half_of_a_wide_character)
{
    struct grid grid = {0};
    struct canvas canvas = grid_reset(&grid, 6, 1);
    canvas_text(canvas, -1, 0, ROLE_NORMAL, "一二三四");
    assert_row(&grid, " 二三 ");
    canvas_text(canvas_part(canvas, 2, 0, 2, 1), 0, 0, ROLE_NORMAL, "abc");
    assert_row(&grid, "  ab  ");
    grid_deinit(&grid);
}

UNIT_TEST(a_cell_never_starts_with_a_combining_mark)
{
    struct grid grid = {0};
    canvas_text(grid_reset(&grid, 3, 1), 0, 0, ROLE_NORMAL, "\xcc\x81xe\xcc\x81");
    assert_row(&grid, "xe\xcc\x81 ");
    grid_deinit(&grid);
}

UNIT_TEST(a_line_cut_at_an_ellipsis_gets_no_second)
{
    struct line line = {0};
    line_add(&line, ROLE_NORMAL, "map<…>::find");
    line_cut(&line, 6);
    assert_string_equal(text_string(&line.text), "map<…");
    line_deinit(&line);
}

static size_t count_many(void *context UNUSED)
{
    return 10000000;
}

static void note_row(void *formatted, size_t row, int width UNUSED, struct line *out)
{
    ++*(int *)formatted;
    line_printf(out, ROLE_NORMAL, "%zu", row);
}

UNIT_TEST(a_list_formats_only_what_is_in_view)
{
    int formatted = 0;
    struct grid grid = {0};
    struct list list = {.class = &(struct list_class){.count = count_many, .format = note_row},
                        .context = &formatted};
    list_move(&list, MOVE_LAST);
    list_draw(&list, grid_reset(&grid, 7, 5));
    assert_int_equal(formatted, 5);
    assert_row(&grid, "9999995");
    grid_deinit(&grid);
}

static void offer_words(void *context UNUSED, struct completions *completions)
{
    completions_offer(completions, "raw_dso");
    completions_offer(completions, "comm");
    completions_offer(completions, "dso");
}

static void assert_typed(struct prompt *prompt, enum prompt_edit edit, const char *expected)
{
    prompt_edit(prompt, edit);
    char *text = prompt_text(prompt);
    assert_string_equal(text, expected);
    free(text);
}

UNIT_TEST(a_prompt_edits_characters_and_completes_the_last_word)
{
    struct prompt prompt;
    prompt_init(&prompt, &(struct prompt_request){.initial = "é,dsé", .complete = offer_words});
    assert_typed(&prompt, PROMPT_ERASE, "é,ds");
    assert_typed(&prompt, PROMPT_COMPLETE, "é,dso");
    assert_typed(&prompt, PROMPT_COMPLETE, "é,raw_dso");
    assert_typed(&prompt, PROMPT_ERASE_WORD, "é,");
    assert_typed(&prompt, PROMPT_START, "é,");
    assert_typed(&prompt, PROMPT_DELETE, ",");
    prompt_deinit(&prompt);
}

UNIT_TEST(a_style_has_colors_for_256_and_for_8)
{
    const char text[] = "[Colors]\r\nBAR = Bold 196 on 25/cyan\r\n";
    struct theme theme = theme_monochrome();
    struct error error;
    assert_true(ini_file_parse("theme", text, strlen(text), theme_take_entry, &theme, &error));
    const struct style *bar = &theme.styles[ROLE_BAR];
    assert_int_equal(bar->flags, STYLE_BOLD);
    assert_int_equal(bar->foreground.full, 196);
    assert_int_equal(bar->foreground.basic, 1);
    assert_int_equal(bar->background.full, 25);
    assert_int_equal(bar->background.basic, 6);
}

struct errand {
    bool waits_to_be_cancelled;
    int finished, destroyed;
};

static void run_errand(void *errand, struct job *job)
{
    while (((struct errand *)errand)->waits_to_be_cancelled && !job_cancelled(job))
        sched_yield();
}

static void finish_errand(void *errand)
{
    ((struct errand *)errand)->finished++;
}

static void destroy_errand(void *errand)
{
    ((struct errand *)errand)->destroyed++;
}

UNIT_TEST(a_newer_task_cancels_the_older_of_its_slot_only)
{
    static const struct task_class class = {run_errand, finish_errand, destroy_errand};
    struct errand errands[3] = {{.waits_to_be_cancelled = true}};
    int wake_fd = eventfd(0, 0);
    struct task_queue *queue = task_queue_create(1, wake_fd);
    task_start(queue, &wake_fd, &class, &errands[0]);
    task_start(queue, errands, &class, &errands[1]);
    task_start(queue, &wake_fd, &class, &errands[2]);
    task_queue_wait(queue, -1);
    task_queue_deliver(queue);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(errands[i].finished, i > 0);
        assert_int_equal(errands[i].destroyed, 1);
    }
    task_queue_destroy(queue);
    close(wake_fd);
}
