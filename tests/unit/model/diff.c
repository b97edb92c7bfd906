#include "model/rows/diff.h"

#include "../unit.h"
#include "base/student.h"

static struct cost milliseconds(uint64_t count)
{
    return (struct cost){count * 1000000, count};
}

static struct diff_change change_of(uint64_t old, uint64_t new, enum diff_basis basis)
{
    const struct cost totals[DIFF_SIDES] = {milliseconds(2000), milliseconds(1000)};
    return diff_costs(&(struct diff_runs){0}, milliseconds(old), milliseconds(new), totals, basis);
}

UNIT_TEST(an_unchanged_cost_moves_only_as_a_share)
{
    assert_false(change_of(500, 500, DIFF_ABSOLUTE).significant);
    assert_float_equal(change_of(500, 500, DIFF_ABSOLUTE).percent, 0, 0);
    assert_true(change_of(500, 500, DIFF_SHARES).significant);
    assert_float_equal(change_of(500, 500, DIFF_SHARES).percent, 25, 0);
}

UNIT_TEST(a_share_of_equal_totals_does_not_move_by_rounding)
{
    const struct cost totals[DIFF_SIDES] = {{3000000001, 3000}, {3000000001, 3000}};
    for (struct cost cost = {1000003, 1}; cost.samples < 3000;
         cost_add(&cost, (struct cost){1000003, 1}))
        assert_true(diff_costs(&(struct diff_runs){0}, cost, cost, totals, DIFF_SHARES).period ==
                    0);
}

UNIT_TEST(noise_is_three_deviations_of_the_counts)
{
    /* sqrt(400 + 500) = 30 */
    assert_float_equal(change_of(400, 500, DIFF_ABSOLUTE).noise / 1e6, 90, 1e-3);
    assert_true(change_of(400, 500, DIFF_ABSOLUTE).significant);
    assert_false(change_of(400, 480, DIFF_ABSOLUTE).significant);
    assert_false(change_of(0, 9, DIFF_ABSOLUTE).significant);
    assert_true(change_of(0, 10, DIFF_ABSOLUTE).significant);
}

UNIT_TEST(a_small_real_change_ranks_above_a_large_noisy_one)
{
    struct diff_change real = change_of(0, 20, DIFF_ABSOLUTE);
    struct diff_change noisy = change_of(900, 950, DIFF_ABSOLUTE);
    assert_true(diff_change_order(&real, &noisy) < 0);
}

UNIT_TEST(changes_read_as_words_and_short_numbers)
{
    static const struct {
        uint64_t old, new;
        const char *text;
    } cases[] = {{0, 5, "+5.0M new"},
                 {5, 0, "-5.0M gone"},
                 {5, 5, "0 0%"},
                 {100, 135, "+35.0M +35%"},
                 {1, 1001, "+1.0G 1001x"}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        struct text text = {0};
        struct diff_change change = change_of(cases[i].old, cases[i].new, DIFF_ABSOLUTE);
        diff_format(&change, DIFF_ABSOLUTE, false, &text);
        text_append_char(&text, ' ');
        diff_format_growth(&change, &text);
        assert_string_equal(text_string(&text), cases[i].text);
        text_deinit(&text);
    }
}

UNIT_TEST(limits_of_t_are_those_of_the_printed_tables)
{
    const struct {
        double chance;
        unsigned freedom;
        double limit;
    } cases[] = {{0.05, 1, 12.706}, {0.05, 2, 4.303},  {0.05, 3, 3.182},
                 {0.01, 8, 3.355},  {0.001, 5, 6.869}, {0.05, 120, 1.980}};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++)
        assert_float_equal(student_limit(cases[i].chance, cases[i].freedom), cases[i].limit, 0.001);
}
