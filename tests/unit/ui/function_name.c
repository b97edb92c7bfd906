#include "ui/function_name.h"

#include "../unit.h"
#include "base/escape.h"
#include "base/memory.h"

static const struct {
    const char *name;
    size_t width;
    const char *expected;
} cases[] = {
    {"std::__unguarded_partition<int*, std::less<int> >", 29, "std::__unguarded_partition<…>"},
    {"std::__unguarded_partition<int*, std::less<int> >", 24, "…__unguarded_partition…"},
    {"shop::orders::Book<int>::match", 18, "…::Book<…>::match"},
    {"shop::orders::LongClassName::match", 12, "shop…::match"},
    {"<alloc::vec::Vec<T> as core::ops::drop::Drop>::drop", 18, "<all…::Drop>::drop"},
    {"shop::orders::total::{{closure}}", 21, "…::total::{{closure}}"},
    {"github.com/shop/orders.(*Book).Match.func1", 22, "….(*Book).Match.func1"},
    {"java.util.concurrent.ConcurrentHashMap.put", 24, "….ConcurrentHashMap.put"},
    {"unlink_chunk.constprop.0", 13, "unlink_chunk…"},
    {"dedupe  application.js:2", 16, "dedupe  a…n.js:2"},
    {"shop::rank(std::vector<int>, long)", 8, "…rank(s…"},
    {"apply(char, long, bool)::{lambda()#1}", 22, "apply…::{lambda()#1}"},
    {"shop::abcdefghijklmnop", 11, "abcd…klmnop"},
    {"std::ostream::operator<<", 12, "…operator<<"},
    {"名前::関数の名前e\xcc\x81<\x1b>\xff", 0, ""},
};

UNIT_TEST(a_function_keeps_its_own_name_before_its_namespaces)
{
    struct text text = {0};
    for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
        text_clear(&text);
        text_append_function_name(&text, cases[i].name, cases[i].width);
        assert_string_equal(text_string(&text), cases[i].expected);
        for (size_t width = 0; width < 60; width++) {
            text_clear(&text);
            text_append_function_name(&text, cases[i].name, width);
            assert_in_range(escaped_width(text.bytes, text.length), 0, width);
        }
    }
    text_deinit(&text);
}
