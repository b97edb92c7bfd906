#include "base/options.h"
#include "../unit.h"

struct chosen {
    bool all, ask;
    const char *name, *trace;
};

static const struct option_spec rows[] = {
    {"all", 'a', NULL, "", OPTION_FIELD(option_bool, struct chosen, all)},
    {"no-ask", 0, NULL, "", OPTION_FIELD(option_not, struct chosen, ask)},
    {"name", 'n', "TEXT", "", OPTION_FIELD(option_string, struct chosen, name)},
    {"trace", 0, "TEXT", "", OPTION_FIELD(option_string, struct chosen, trace), .implied = "usual",
     .negated = "off"},
    {0},
};

/* Parses WORDS, which must be right, and holds the operands against EXPECTED. */
static struct chosen parse(struct option_set set, const char *const *words, const char *expected)
{
    struct chosen chosen = {0};
    word_list operands = {0};
    struct error error;
    struct text joined = {0};
    vec_push(&set.groups, {"", rows, &chosen});
    assert_true(options_parse(&set, words, &operands, &error));
    vec_each (operand, &operands)
        text_printf(&joined, "%s ", *operand);
    assert_string_equal(text_string(&joined), expected);
    text_deinit(&joined);
    vec_deinit(&operands);
    vec_deinit(&set.groups);
    return chosen;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

UNIT_TEST(an_optional_value_must_be_attached)
{
    struct option_set set = {0};
    assert_string_equal(parse(set, WORDS("--trace", "b"), "b ").trace, "usual");
    assert_string_equal(parse(set, WORDS("--tr=b"), "").trace, "b");
    assert_string_equal(parse(set, WORDS("--no-trace"), "").trace, "off");
}

UNIT_TEST(a_needed_value_may_look_like_a_flag)
{
    struct chosen chosen =
        parse((struct option_set){0}, WORDS("x", "-an", "-a", "--", "-n"), "x -n ");
    assert_true(chosen.all);
    assert_string_equal(chosen.name, "-a");
}

UNIT_TEST(a_negative_flag_is_undone_by_its_positive)
{
    assert_true(parse((struct option_set){0}, WORDS("--no-ask", "--ask"), "").ask);
}

UNIT_TEST(options_can_end_at_an_operand)
{
    assert_false(
        parse((struct option_set){.stop_at_operand = true}, WORDS("x", "-a"), "x -a ").all);
}

UNIT_TEST(another_programs_flags_pass_through_unabbreviated)
{
    struct option_set set = {.pass_unknown = true};
    assert_false(
        parse(set, WORDS("-F", "99", "--al", "--", "ls", "-a"), "-F 99 --al -- ls -a ").all);
}

UNIT_TEST(durations_have_units)
{
    uint64_t nanoseconds;
    struct error error;
    assert_true(option_duration(&nanoseconds, "1.5ms", &error));
    assert_int_equal(nanoseconds, 1500000);
    assert_false(option_duration(&nanoseconds, "0s", &error));
    assert_false(option_duration(&nanoseconds, "1e3", &error));
}
