#include "ui/shipped.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"

#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static const struct shipped {
    const char *path, *text;
} files[] = {
#include "ui/shipped.inc"
};

static const struct shipped *shipped_at(const char *folder, size_t index)
{
    for (size_t i = 0; i < ARRAY_SIZE(files); i++)
        if (!strncmp(files[i].path, folder, strlen(folder)) && !index--)
            return &files[i];
    return NULL;
}

const char *shipped_name(const char *folder, size_t index)
{
    const struct shipped *file = shipped_at(folder, index);
    return file ? file->path + strlen(folder) + 1 : NULL;
}

bool shipped_parse(const char *folder, const char *name, ini_entry_handler handler, void *context,
                   struct error *error)
{
    for (size_t i = 0; shipped_name(folder, i); i++) {
        const struct shipped *file = shipped_at(folder, i);
        if (!strcasecmp(name, shipped_name(folder, i)))
            return ini_file_parse(file->path, file->text, strlen(file->text), handler, context,
                                  error);
    }
    struct text known = {0};
    for (size_t i = 0; shipped_name(folder, i); i++)
        text_printf(&known, "%s%s", i ? ", " : "", shipped_name(folder, i));
    error_format(error, "'%s' is none of the %s: %s", name, folder, text_string(&known));
    text_deinit(&known);
    return false;
}

static char *users_path(const char *folder, const char *name)
{
    const char *config = getenv("XDG_CONFIG_HOME");
    const char *home = getenv("HOME") ?: "";
    if (!strncmp(name, "~/", 2))
        return xasprintf("%s%s", home, name + 1);
    if (strchr(name, '/'))
        return xstrdup(name);
    if (config && *config)
        return xasprintf("%s/perfdrill/%s/%s", config, folder, name);
    return xasprintf("%s/.config/perfdrill/%s/%s", home, folder, name);
}

bool named_file_parse(const char *folder, const char *name, ini_entry_handler handler,
                      void *context, struct error *error)
{
    char *path = users_path(folder, name);
    bool parsed;
    if (strchr(name, '/') || (*name && !access(path, F_OK))) {
        size_t size;
        char *bytes = file_read_whole(path, INI_FILE_LIMIT, &size, error);
        parsed = bytes && ini_file_parse(path, bytes, size, handler, context, error);
        free(bytes);
    } else {
        parsed = shipped_parse(folder, name, handler, context, error);
    }
    free(path);
    return parsed;
}
