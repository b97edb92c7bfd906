#include "../unit.h"
#include "base/cursor.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/ini_file.h"
#include "base/job.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/string_pool.h"
#include "base/thread.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

UNIT_TEST(intern_gives_dense_ids_across_growth)
{
    struct intern_table table = {0};
    assert_int_equal(intern_find_u64(&table, 7), NO_ID);
    for (int pass = 0; pass < 2; pass++)
        for (uint64_t i = 0; i < 10000; i++)
            assert_int_equal(intern_u64(&table, i << 40), i);
    assert_int_equal(intern_find_u64(&table, 1), NO_ID);
    intern_deinit(&table);
}

UNIT_TEST(no_word_undoes_a_change_in_the_word_before)
{
    uint64_t change = hash_step(1, 0) ^ hash_step(1, 1ULL << 63);
    int repeats = 0;
    for (uint64_t seed = 2; seed < 1000; seed++)
        repeats += (hash_step(hash_u64(seed), 0) ^ hash_step(hash_u64(seed), 1ULL << 63)) == change;
    assert_in_range(repeats, 0, 10);
}

UNIT_TEST(string_pool_keeps_strings_in_place)
{
    struct string_pool pool = {0};
    const char *first = string_pool_get(&pool, string_pool_add(&pool, ""));
    for (int i = 1; i < 1000; i++) {
        char name[16];
        snprintf(name, sizeof name, "%d", i);
        assert_int_equal(string_pool_add(&pool, name), i);
    }
    assert_ptr_equal(string_pool_get(&pool, 0), first);
    assert_string_equal(string_pool_get(&pool, 640), "640");
    assert_int_equal(string_pool_find(&pool, "1000"), NO_ID);
    string_pool_deinit(&pool);
}

UNIT_TEST(cursor_stops_where_a_read_overruns)
{
    struct cursor cursor = cursor_over("\x01\x02\x03", 3, !HOST_BIG_ENDIAN);
    assert_int_equal(cursor_u16(&cursor), 0x0102);
    assert_int_equal(cursor_u32(&cursor), 0);
    assert_int_equal(cursor_u8(&cursor), 0);
    assert_true(cursor.failed);
    assert_int_equal(cursor_position(&cursor), 2);
}

UNIT_TEST(escaping_keeps_text_and_shows_other_bytes)
{
    struct text text = {0};
    text_append_escaped(&text, "a\033[1m\n日本\xe6\x97\xc2\x9b");
    assert_string_equal(text_string(&text), "a\\x1b[1m\\x0a日本\\xe6\\x97\\xc2\\x9b");
    text_clear(&text);
    text_append_fitted(&text, "日本語", 5);
    assert_string_equal(text_string(&text), "日本 ");
    text_deinit(&text);
}

UNIT_TEST(escaping_shows_whatever_steers_a_terminal_or_reorders_text)
{
    static const char *const hostile[] = {
        "\x7f",
        "\x9b",
        "\xc2\x85",
        "\xc2\x9d", /* controls */
        "\xd8\x9c",
        "\xe2\x80\x8f",
        "\xe2\x80\xae\xe2\x80\xac",
        "\xe2\x81\xa7\xe2\x81\xa9", /* direction */
        "\xe2\x80\xa8",
        "\xe2\x80\xa9", /* line breaks */
        "\xc0\x9b",
        "\xed\xa0\x80",
        "\xf4\x90\x80\x80",
        "\xf8\x88\x80\x80\x80", /* no characters */
    };
    for (size_t i = 0; i < ARRAY_SIZE(hostile); i++) {
        struct text text = {0};
        text_append_escaped(&text, hostile[i]);
        assert_int_equal(text.length, strlen("\\x00") * strlen(hostile[i]));
        text_deinit(&text);
    }
}

UNIT_TEST(a_long_name_leaves_room_for_the_cause)
{
    struct error error;
    error_format(&error, "the cause");
    error_prefix(&error, "start%3000s", "end");
    assert_int_equal(strncmp(error.message, "start ", strlen("start ")), 0);
    assert_non_null(strstr(error.message, " end: the cause"));
}

static bool refuse_entry(void *context UNUSED, const struct ini_entry *entry, struct error *error)
{
    return error_set(error, "%s", entry->name);
}

UNIT_TEST(a_comment_after_a_bom_may_be_long)
{
    struct error error;
    char *ini = xasprintf("\xef\xbb\xbf#%300s\r\n  name = 1\r\n", "");
    assert_false(ini_file_parse("file", ini, strlen(ini), refuse_entry, NULL, &error));
    assert_string_equal(error.message, "file:2: name");
    free(ini);
}

UNIT_TEST(numbers_are_appended_as_printf_would)
{
    for (uint64_t value = 0, step = 0; step < 130;
         step++, value = step % 2 ? value + 1 : value * 2) {
        struct text ours = {0};
        char *expected = xasprintf("%7" PRIu64 "%09" PRIx64, value, value);
        text_append_decimal(&ours, value, 7, ' ');
        text_append_hex(&ours, value, 9, '0');
        assert_string_equal(text_string(&ours), expected);
        free(expected);
        text_deinit(&ours);
    }
}

UNIT_TEST(file_names_are_made_safe)
{
    char *name = safe_file_name("../a/b<c> $(x).cold");
    assert_string_equal(name, "_._a_b_c____x_.cold");
    free(name);
}

static void count_visit(void *visits, size_t index, unsigned worker)
{
    ((int *)visits)[index] += worker < 4 ? 1 : 2;
}

UNIT_TEST(parallel_job_visits_each_index_once_unless_cancelled)
{
    int visits[500] = {0};
    struct job job = {.workers = 4};
    assert_true(job_parallel(&job, 500, count_visit, visits));
    job.cancelled = true;
    assert_false(job_parallel(&job, 500, count_visit, visits));
    for (int i = 0; i < 500; i++)
        assert_int_equal(visits[i], 1);
}

static void *ask_for_signal_stack(void *stack)
{
    sigaltstack(NULL, stack);
    return stack;
}

UNIT_TEST(a_thread_has_a_stack_for_signals)
{
    pthread_t thread;
    stack_t stack = {.ss_flags = SS_DISABLE};
    void *result;
    assert_true(thread_start(&thread, ask_for_signal_stack, &stack));
    pthread_join(thread, &result);
    assert_ptr_equal(result, &stack);
    assert_false(stack.ss_flags & SS_DISABLE);
}

UNIT_TEST(kernel_interfaces_are_not_opened_as_files)
{
    struct error error;
    size_t size;
    assert_null(file_read_whole("/proc/self/status", 1 << 20, &size, &error));
    assert_string_equal(error.message, "/proc/self/status: not a regular file");
    struct stat status;
    int fd = file_open_regular("/proc/self/exe", &status);
    assert_true(fd >= 0 && file_is_input(&status));
    close(fd);
}
