#include "base/regex_limit.h"

#include "../unit.h"

UNIT_TEST(usual_patterns_are_affordable)
{
    assert_true(regex_is_affordable("^(sys_|do_page_fault).*[0-9]{1,20}$"));
    assert_true(regex_is_affordable("operator++"));
    assert_true(regex_is_affordable("[][:alpha:]++++++++++++++++++++]\\+\\+"));
    assert_true(regex_is_affordable("a{") && regex_is_affordable("[") &&
                regex_is_affordable(")\\"));
}

UNIT_TEST(patterns_that_explode_are_not)
{
    assert_false(regex_is_affordable("a++++++++++++++++++++"));
    assert_false(regex_is_affordable("(a{99}){99}"));
    assert_false(regex_is_affordable("a{1,30000}"));
    assert_false(regex_is_affordable("((((((((((((a+)+)+)+)+)+)+)+)+)+)+)+)+"));
}
