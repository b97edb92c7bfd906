#include "symbols/objects/object_private.h"
#include "unit.h"

static const struct object_status *status_of_self(struct objects *objects, const char *spelling)
{
    struct object_identity identity = {.kind = OBJECT_FILE, .path = spelling};
    return object_status(objects_get(objects, &identity));
}

UNIT_TEST(symbols_that_are_read_again_count_towards_a_limit)
{
    struct objects *objects =
        objects_create(&(struct symbol_options){0}, &(struct recorded_host){0});
    struct rereading *rereading = &objects->rereading;
    assert_non_null(status_of_self(objects, "/proc/self/exe")->path);
    assert_int_equal(rereading->bytes[REREAD_SYMBOLS], 0);

    rereading->bytes[REREAD_SYMBOLS] = MOST_REREAD_BYTES;
    assert_non_null(status_of_self(objects, "/proc/self//exe")->path);
    const struct object_status *refused = status_of_self(objects, "/proc/self/./exe");
    assert_int_equal(refused->state, OBJECT_UNREADABLE);
    assert_non_null(strstr(refused->reason, "the same files too often"));
    objects_destroy(objects);
}
