#include "record/system/outputs.h"

#include "base/file.h"

#include <dirent.h>

enum { TIMESTAMP_DIGITS = 16 };

typedef void dated_visitor(struct outputs *outputs, const char *path);

static void each_dated(struct outputs *outputs, dated_visitor *visit)
{
    const char *name = basename(outputs->path);
    size_t length = strlen(name);
    char *folder = xasprintf("%.*s.", (int)(name - outputs->path), outputs->path);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        const char *entry = entries[i]->d_name;
        const char *suffix = strncmp(entry, name, length) ? "" : entry + length;
        if (*suffix == '.' && strspn(suffix + 1, "0123456789") == TIMESTAMP_DIGITS &&
            !suffix[1 + TIMESTAMP_DIGITS]) {
            char *path = xasprintf("%s%s", outputs->path, suffix);
            visit(outputs, path);
            free(path);
        }
        free(entries[i]);
    }
    free(entries);
    free(folder);
}

static void note_earlier(struct outputs *outputs, const char *path)
{
    string_pool_add(&outputs->dated_before, path);
}

static void take_if_new(struct outputs *outputs, const char *path)
{
    if (string_pool_find(&outputs->dated_before, path) == NO_ID)
        vec_push(&outputs->written, xstrdup(path));
}

void outputs_init(struct outputs *outputs, const char *path)
{
    *outputs = (struct outputs){.path = path};
    stat(path, &outputs->before);
    each_dated(outputs, note_earlier);
}

void outputs_collect(struct outputs *outputs)
{
    struct stat now;
    char *old = xasprintf("%s.old", outputs->path);
    outputs->made_old = !stat(old, &now) && file_is_same(&now, &outputs->before);
    free(old);
    if (!stat(outputs->path, &now) && now.st_size &&
        memcmp(&now.st_mtim, &outputs->before.st_mtim, sizeof now.st_mtim) != 0)
        vec_push(&outputs->written, xstrdup(outputs->path));
    else
        each_dated(outputs, take_if_new);
}

void outputs_deinit(struct outputs *outputs)
{
    vec_each (path, &outputs->written)
        free(*path);
    vec_deinit(&outputs->written);
    string_pool_deinit(&outputs->dated_before);
}
