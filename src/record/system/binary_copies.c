#include "record/system/binary_copies.h"

#include "record/system/program.h"

static void add_to_cache(struct text *list, const char *buildid_dir)
{
    const char *words[] = {"perf",  "--buildid-dir",   buildid_dir, "buildid-cache",
                           "--add", text_string(list), NULL};
    if (!buildid_dir)
        words[2] = words[0];
    struct text ignored = {0};
    program_output(buildid_dir ? words : words + 2, &ignored);
    text_deinit(&ignored);
    text_clear(list);
}

void binary_copies_keep(const struct string_pool *paths, const char *buildid_dir)
{
    enum { LONGEST_LIST = 64 << 10 }; /* well within what one argument may hold */
    struct text list = {0};
    for (uint32_t i = 0; i < paths->strings.count; i++) {
        const char *path = string_pool_get(paths, i);
        if (!strchr(path, ','))
            text_printf(&list, "%s%s", list.length ? "," : "", path);
        if (list.length > LONGEST_LIST)
            add_to_cache(&list, buildid_dir);
    }
    if (list.length)
        add_to_cache(&list, buildid_dir);
    text_deinit(&list);
}
