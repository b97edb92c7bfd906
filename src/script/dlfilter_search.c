/* Finding plugins by name, and listing them. */
#include "base/escape.h"
#include "base/file.h"
#include "script/dlfilter.h"
#include "script/folders.h"
#include "script/format.h"
#include "script/perf_dlfilter.h"

#include <dirent.h>
#include <dlfcn.h>
#include <fnmatch.h>
#include <unistd.h>

enum { MAX_FOLDERS = 2, NAME_WIDTH = 36, MAX_LISTED_SIZE = 256 << 20 };

static size_t list_folders(char *folders[MAX_FOLDERS])
{
    size_t count = 0;
    folders[count++] = shipped_path("examples", PKGLIBDIR "/dlfilters");
    if (perf_exec_path())
        folders[count++] = xasprintf("%s/dlfilters", perf_exec_path());
    return count;
}

char *dlfilter_find(const char *name)
{
    if (strchr(name, '/'))
        return xstrdup(name);
    char *folders[MAX_FOLDERS], *found = NULL;
    for (size_t i = 0, count = list_folders(folders); i < count; i++) {
        found = found ?: installed_file(folders[i], name);
        free(folders[i]);
    }
    return found ?: xasprintf("%s%s", access(name, F_OK) ? "" : "./", name);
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
    size_t start = out->length;
    text_append_escaped(out, name);
    pad_since(out, start, NAME_WIDTH);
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

static void list_folder(const char *folder, bool may_load, bool verbose, struct text *out)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_library, alphasort);
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        char *path = xasprintf("%s/%s", folder, name);
        bool is_plugin = mentions_filter(path);
        if (is_plugin && may_load)
            describe(path, name, verbose, out);
        else if (is_plugin)
            append_entry(name, "(not loaded: it is in the current folder)", out);
        free(path);
        free(entries[i]);
    }
    free(entries);
}

void dlfilter_list(bool verbose, struct text *out)
{
    char *folders[MAX_FOLDERS];
    text_append(out, "List of available dlfilters:\n");
    for (size_t i = 0, count = list_folders(folders); i < count; i++) {
        list_folder(folders[i], true, verbose, out);
        free(folders[i]);
    }
    /* Whoever unpacks an archive owns its files, so their owner says nothing here. */
    list_folder(".", false, verbose, out);
}
