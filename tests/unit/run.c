/* Usage: run [--list | PATTERN] */
#include "base/vec.h"
#include "unit.h"

#include <stdio.h>
#include <string.h>

static VEC(struct CMUnitTest) tests;

void unit_register(const char *name, CMUnitTestFunction function)
{
    vec_push(&tests, {.name = name, .test_func = function});
}

int main(int argc, char **argv)
{
    if (argc > 1 && !strcmp(argv[1], "--list")) {
        vec_each (test, &tests)
            puts(test->name);
        return 0;
    }
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    return _cmocka_run_group_tests("unit", tests.items, tests.count, NULL, NULL) != 0;
}
