#include "cli/run_sets.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

bool names_a_folder_of_runs(const char *path)
{
    struct stat status;
    char *header = xasprintf("%s/data", path);
    bool is_one = !stat(path, &status) && S_ISDIR(status.st_mode) && access(header, F_OK);
    free(header);
    return is_one;
}

/* What `record` leaves beside the runs that it finished. */
static bool is_no_run(const char *name)
{
    return *name == '.' || !fnmatch("*.side", name, 0) || !fnmatch("*.old", name, 0) ||
           !strcmp(name, "unfinished");
}

/* A run that was replaced or cut off counts only if the pattern asks for it, as `*.old` does. */
static bool is_meant_by(const char *pattern, const char *path)
{
    return fnmatch("*.side", path, 0) &&
           (!is_no_run(basename(path)) || is_no_run(basename(pattern)));
}

static void add_path(word_list *paths, const char *path, struct string_pool *names)
{
    vec_push(paths, string_pool_get(names, string_pool_add(names, path)));
}

static bool add_folder(word_list *paths, const char *folder, struct string_pool *names,
                       struct error *error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, versionsort);
    if (count < 0)
        return error_set(error, "%s: %s", folder, strerror(errno));
    bool has_recordings = false;
    for (int i = 0; i < count; i++)
        has_recordings |= !fnmatch("*.data", entries[i]->d_name, FNM_PERIOD);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char *path =
            xasprintf("%s%s%s", folder, folder[strlen(folder) - 1] == '/' ? "" : "/", name);
        if (has_recordings ? !fnmatch("*.data", name, FNM_PERIOD) : !is_no_run(name))
            add_path(paths, path, names);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return true;
}

bool run_set_add(word_list *paths, const char *name, struct string_pool *names, struct error *error)
{
    size_t before = paths->count;
    glob_t found;
    if (names_a_folder_of_runs(name)) {
        if (!add_folder(paths, name, names, error))
            return false;
    } else if (!access(name, F_OK) || !strpbrk(name, "*?[")) {
        vec_push(paths, name);
    } else if (!glob(name, 0, NULL, &found)) {
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (is_meant_by(name, found.gl_pathv[i]))
                add_path(paths, found.gl_pathv[i], names);
        globfree(&found);
    }
    return paths->count > before || error_set(error, "%s: no recording is there", name);
}
