#include "script/dlfilter/folders.h"

#include "base/memory.h"

#include <libgen.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

const char *perf_exec_path(void)
{
    static const char *const usual[] = {"/usr/lib/perf-core", "/usr/libexec/perf-core",
                                        "/usr/local/libexec/perf-core"};
    const char *chosen = getenv("PERF_EXEC_PATH");
    if (chosen && *chosen)
        return chosen;
    for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
        if (!access(usual[i], X_OK))
            return usual[i];
    return NULL;
}

char *shipped_path(const char *in_build_tree, const char *installed)
{
    char *program = realpath("/proc/self/exe", NULL);
    const char *folder = program ? dirname(program) : NULL;
    struct stat status;
    /* Beside a copy in /tmp, anybody could put anything. */
    bool is_private = folder && !stat(folder, &status) && !(status.st_mode & S_IWOTH);
    char *path = is_private ? xasprintf("%s/%s", folder, in_build_tree) : NULL;
    free(program);
    if (path && !access(path, R_OK))
        return path;
    free(path);
    return xstrdup(installed);
}
