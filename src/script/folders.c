#include "script/folders.h"

#include "base/memory.h"

#include <libgen.h>
#include <stdlib.h>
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
    char *path = program ? xasprintf("%s/%s", dirname(program), in_build_tree) : NULL;
    free(program);
    if (path && !access(path, R_OK))
        return path;
    free(path);
    return xstrdup(installed);
}
