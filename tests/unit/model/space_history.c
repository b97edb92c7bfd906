#include "model/machine/space_history.h"

#include "../unit.h"

#include <stdlib.h>

static void assert_same_regions(const struct space *a, const struct space *b, uint64_t size)
{
    for (uint64_t at = 0; at < size; at++) {
        const struct region *ours = space_find(a, at), *theirs = space_find(b, at);
        assert_int_equal(!ours, !theirs);
        if (ours)
            assert_memory_equal(ours, theirs, sizeof *ours);
    }
}

UNIT_TEST(spaces_do_not_depend_on_the_order_of_questions)
{
    enum { VERSIONS = 200, SIZE = 1500, PID = 7, STRIDE = 37 };
    static struct mapping mappings[VERSIONS];
    struct space_history eager, lazy;
    space_history_init(&eager);
    space_history_init(&lazy);
    unsigned seed = 1;
    for (uint64_t i = 0; i < VERSIONS; i++) {
        uint64_t start = (uint64_t)rand_r(&seed) % SIZE;
        mappings[i] = (struct mapping){start, start + rand_r(&seed) % 20, .absolute = i % 3};
        space_history_lay(&lazy, PID, (struct moment){i}, &mappings[i]);
        space_history_lay(&eager, PID, (struct moment){i}, &mappings[i]);
        space_history_built(&eager, PID, versions_latest(&eager.versions, PID));
    }
    for (size_t i = 1; i <= VERSIONS; i++) {
        size_t index = i * STRIDE % VERSIONS;
        const struct version *expected = versions_first(&eager.versions, PID) + index;
        const struct version *built =
            space_history_built(&lazy, PID, versions_first(&lazy.versions, PID) + index);
        assert_memory_equal(&built->stamp, &expected->stamp, sizeof built->stamp);
        assert_same_regions(built->space, expected->space, SIZE);
        assert_same_regions(built->files, expected->files, SIZE);
    }
    space_history_deinit(&eager);
    space_history_deinit(&lazy);
}
