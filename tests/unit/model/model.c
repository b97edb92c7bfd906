#include "../unit.h"
#include "model/filter/value_list.h"
#include "model/functions/template_name.h"
#include "model/machine/space.h"
#include "model/profile/time_ranges.h"

#include <stdlib.h>

UNIT_TEST(every_version_of_a_space_keeps_its_contents)
{
    enum { VERSIONS = 300, SIZE = 200 };
    static struct mapping mappings[VERSIONS];
    static const struct mapping *expected[VERSIONS][SIZE];
    const struct space *spaces[VERSIONS] = {NULL};
    struct arena arena = {0};
    unsigned seed = 1;
    for (int version = 1; version < VERSIONS; version++) {
        int base = version % 7 ? version - 1 : rand_r(&seed) % version;
        uint64_t start = (uint64_t)rand_r(&seed) % SIZE;
        uint64_t length = (uint64_t)rand_r(&seed) % 30;
        struct region region = {start, MIN(start + length, SIZE), &mappings[version]};
        /* The first is hidden again, by the same editor. */
        struct space_editor editor = {&arena};
        struct region hidden = {region.start + 1, region.end - !!length, mappings};
        spaces[version] = space_with(space_with(spaces[base], hidden, &editor), region, &editor);
        for (uint64_t at = 0; at < SIZE; at++)
            expected[version][at] =
                at >= region.start && at < region.end ? region.mapping : expected[base][at];
    }
    for (int version = 0; version < VERSIONS; version++) {
        for (uint64_t at = 0; at < SIZE; at++) {
            const struct region *found = space_find(spaces[version], at);
            assert_ptr_equal(found ? found->mapping : NULL, expected[version][at]);
            if (found)
                assert_ptr_equal(space_next(spaces[version], at), found);
        }
    }
    arena_deinit(&arena);
}

static void assert_range(const char *text, uint64_t first, uint64_t last)
{
    struct time_ranges ranges;
    struct error error;
    assert_true(time_ranges_init(&ranges, text, (struct time_range){5000, 15000}, &error));
    assert_int_equal(ranges.list.items[0].first, first);
    assert_int_equal(ranges.list.items[0].last, last);
    time_ranges_deinit(&ranges);
}

UNIT_TEST(time_ranges_take_every_form)
{
    assert_range("1234567.123456789,1234568", 1234567123456789, 1234568000000000);
    assert_range(",2", 0, 2000000000);
    assert_range("2,", 2000000000, UINT64_MAX);
    assert_range("1.2s,1.8S", 1200005000, 1800005000);
    assert_range("1.5us, 2ms", 6500, 2005000);
    assert_range("1,2s", 1000005000, 2000005000);
    assert_range("35%-55%", 8500, 10499);
    assert_range("10%/2", 6000, 6999);
    assert_range("10%/10", 14000, 15000);
}

UNIT_TEST(wrong_time_ranges_are_refused)
{
    const char *wrong[] = {"x",      "2,1",     "1,2,3",   "1h,2h",
                           "10%/11", "60%-50%", "0%-101%", "99999999999999999999,"};
    for (size_t i = 0; i < ARRAY_SIZE(wrong); i++) {
        struct time_ranges ranges;
        struct error error;
        assert_false(time_ranges_init(&ranges, wrong[i], (struct time_range){0, 1}, &error));
        assert_non_null(strstr(error.message, wrong[i]));
        time_ranges_deinit(&ranges);
    }
}

UNIT_TEST(durations_have_three_digits)
{
    const uint64_t values[] = {0, 999, 1730000000, 563400000, 999700000, 12345, 4000000000000};
    struct text text = {0};
    for (size_t i = 0; i < ARRAY_SIZE(values); i++) {
        duration_format(values[i], &text);
        text_append_char(&text, ';');
    }
    time_range_format((struct time_range){0, 1200000001}, &text);
    assert_string_equal(text_string(&text),
                        "0 ns;999 ns;1.73 s;563 ms;1.00 s;12.3 us;4000 s;0s,1.200000001s");
    text_deinit(&text);
}

UNIT_TEST(template_arguments_are_stripped_but_operators_kept)
{
    const char *const pairs[][2] = {
        {"std::vector<std::pair<int, int> >::push_back", "std::vector<>::push_back"},
        {"a<int>::operator<< <char>", "a<>::operator<< <>"},
        {"a<int>::operator->", "a<>::operator->"},
        {"<Vec<u8> as Drop>::drop", "<Vec<> as Drop>::drop"},
        {"call<fn() -> u8>", "call<>"},
        {"unbalanced<int", "unbalanced<int"},
    };
    struct text text = {0};
    for (size_t i = 0; i < ARRAY_SIZE(pairs); i++) {
        text_clear(&text);
        strip_template_arguments(pairs[i][0], &text);
        assert_string_equal(text_string(&text), pairs[i][1]);
    }
    text_deinit(&text);
}

UNIT_TEST(name_lists_keep_names_with_commas)
{
    void *names = xcalloc(1, name_list_syntax.size);
    name_list_syntax.init(names, "main, map<int, int>::at,operator<,last", NULL, NULL);
    const char *wanted[] = {"main", "map<int, int>::at", "operator<", "last"};
    for (size_t i = 0; i < ARRAY_SIZE(wanted); i++)
        assert_true(names_have(names, wanted[i]));
    assert_false(names_have(names, "at"));
    name_list_syntax.deinit(names);
    free(names);
}
