/* Finding plugins by name, and listing them. */
#include "base/escape.h"
#include "base/file.h"
#include "script/dlfilter/dlfilter.h"
#include "script/dlfilter/folders.h"
#include "script/perf_dlfilter.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <unistd.h>

enum { MAX_FOLDERS = 3, NAME_WIDTH = 36, MAX_LISTED_SIZE = 256 << 20 };

static size_t list_folders(char *folders[MAX_FOLDERS])
{
    size_t count = 0;
    folders[count++] = xstrdup(".");
    folders[count++] = shipped_path("examples", PKGLIBDIR "/dlfilters");
    if (perf_exec_path())
        folders[count++] = xasprintf("%s/dlfilters", perf_exec_path());
    return count;
}

char *dlfilter_find(const char *name)
{
    char *folders[MAX_FOLDERS], *found = NULL;
    size_t count = strchr(name, '/') ? 0 : list_folders(folders);
    for (size_t i = 0; i < count; i++) {
        char *path = xasprintf("%s/%s", folders[i], name);
        if (!found && !access(path, F_OK))
            found = path;
        else
            free(path);
        free(folders[i]);
    }
    return found ?: xstrdup(name);
}

/* Loading a library runs it, so look before. */
static bool mentions_filter(const char *path)
{
    static const char name[] = "filter_event";
    size_t size = 0;
    struct error ignored;
    char *bytes = file_read_whole(path, MAX_LISTED_SIZE, &size, &ignored);
    bool found = bytes && memmem(bytes, size, name, strlen(name));
    free(bytes);
    return found;
}

static bool is_trusted(const char *path)
{
    struct stat status;
    return !stat(path, &status) && (!status.st_uid || status.st_uid == geteuid()) &&
           !(status.st_mode & S_IWOTH);
}

static void append_entry(const char *name, const char *description, struct text *out)
{
    text_append(out, "  ");
    text_append_escaped(out, name);
    text_repeat(out, ' ', NAME_WIDTH - (long)strlen(name));
    text_append_char(out, ' ');
    text_append_escaped(out, description);
    text_append_char(out, '\n');
}

static void describe(const char *path, const char *name, bool verbose, struct text *out)
{
    if (!is_trusted(path)) {
        append_entry(name, "(not loaded: another user could have written it)", out);
        return;
    }
    void *library = dlopen(path, RTLD_LAZY);
    if (!library) {
        append_entry(name, "(cannot be loaded: --dlfilter says why)", out);
        return;
    }
    if (dlsym(library, "filter_event") || dlsym(library, "filter_event_early")) {
        __typeof__(filter_description) *ask = dlsym(library, "filter_description");
        const char *details = NULL, *summary = ask ? ask(&details) : NULL;
        append_entry(name, summary ?: "", out);
        if (verbose && details)
            append_entry("", details, out);
    }
    dlclose(library);
}

static int is_library(const struct dirent *entry)
{
    return !fnmatch("*.so", entry->d_name, 0);
}

void dlfilter_list(bool verbose, struct text *out)
{
    char *folders[MAX_FOLDERS];
    size_t count = list_folders(folders);
    text_append(out, "List of available dlfilters:\n");
    for (size_t i = 0; i < count; i++) {
        struct dirent **entries = NULL;
        int found = scandir(folders[i], &entries, is_library, alphasort);
        for (int entry = 0; entry < found; entry++) {
            char *path = xasprintf("%s/%s", folders[i], entries[entry]->d_name);
            if (mentions_filter(path))
                describe(path, entries[entry]->d_name, verbose, out);
            free(path);
            free(entries[entry]);
        }
        free(entries);
        free(folders[i]);
    }
}
