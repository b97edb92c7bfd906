#include "cli/installed_scripts.h"

#include "base/command_line.h"
#include "base/escape.h"
#include "base/file.h"
#include "script/dlfilter/folders.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define SUFFIX "-report"

enum { LARGEST_WRAPPER = 1 << 20, USAGE_WIDTH = 36 };

/* For the caller to free; NULL if there is none. */
static char *find_wrapper(const char *language, const char *name)
{
    if (!perf_exec_path() || strchr(name, '/'))
        return NULL;
    char *path = xasprintf("%s/scripts/%s/bin/%s" SUFFIX, perf_exec_path(), language, name);
    if (!access(path, R_OK))
        return path;
    free(path);
    return NULL;
}

bool installed_script_exists(const char *name)
{
    char *path = find_wrapper("python", name);
    bool exists = path;
    free(path);
    return exists;
}

/* Appends the rest of the line that starts with MARK. */
static void append_comment(const char *wrapper, const char *mark, struct text *out)
{
    const char *found = wrapper ? strstr(wrapper, mark) : NULL;
    if (!found)
        return;
    found += strlen(mark);
    found += strspn(found, " \t");
    text_append_escaped_bytes(out, found, strcspn(found, "\r\n"));
}

static int is_wrapper(const struct dirent *entry)
{
    size_t length = strlen(entry->d_name);
    return length > strlen(SUFFIX) && !strcmp(entry->d_name + length - strlen(SUFFIX), SUFFIX);
}

static void list_wrapper(const char *folder, const char *name)
{
    struct error ignored;
    struct text line = {0};
    size_t size;
    char *path = xasprintf("%s/%s", folder, name);
    char *wrapper = file_read_whole(path, LARGEST_WRAPPER, &size, &ignored);
    text_append_escaped_bytes(&line, name, strlen(name) - strlen(SUFFIX));
    text_append_char(&line, ' ');
    append_comment(wrapper, "\n# args:", &line);
    text_repeat(&line, ' ', USAGE_WIDTH - (long)line.length);
    text_append_char(&line, ' ');
    append_comment(wrapper, "\n# description:", &line);
    printf("  %s\n", text_string(&line));
    text_deinit(&line);
    free(wrapper);
    free(path);
}

int installed_scripts_list(void)
{
    struct dirent **entries;
    char *folder = xasprintf("%s/scripts/python/bin", perf_exec_path() ?: "$PERF_EXEC_PATH");
    int count = scandir(folder, &entries, is_wrapper, alphasort);
    if (count < 0) {
        complain("cannot list perf's scripts in %s: %s", folder, strerror(errno));
    } else {
        puts("List of available trace scripts:");
        for (int i = 0; i < count; i++) {
            list_wrapper(folder, entries[i]->d_name);
            free(entries[i]);
        }
        free(entries);
    }
    free(folder);
    return count < 0 ? STATUS_FAILED : STATUS_OK;
}

int installed_script_run(const char *const *flags, size_t count, const char *const *arguments)
{
    /* A Perl script's wrapper leads to the refusal of Perl. */
    char *wrapper = find_wrapper("python", *arguments) ?: find_wrapper("perl", *arguments);
    if (!wrapper) {
        complain("perf has no script '%s' installed; `perfdrill script --list` names those it has",
                 *arguments);
        return STATUS_FAILED;
    }
    char *self = realpath("/proc/self/exe", NULL);
    struct text program = {0};
    text_append(&program, "perf() { shift; ");
    command_add_word(&program, self ?: "perfdrill");
    text_append(&program, " script");
    for (size_t i = 0; i < count; i++) {
        text_append_char(&program, ' ');
        command_add_word(&program, flags[i]);
    }
    text_append(&program, " \"$@\"; }; . \"$0\"");
    word_list words = {0};
    vec_push(&words, "sh");
    vec_push(&words, "-c");
    vec_push(&words, text_string(&program));
    vec_push(&words, wrapper);
    while (*vec_push(&words, *++arguments))
        continue;
    setenv("PERF_EXEC_PATH", perf_exec_path(), true);
    execv("/bin/sh", (char *const *)words.items);
    complain("cannot run /bin/sh for %s: %s", wrapper, strerror(errno));
    vec_deinit(&words);
    text_deinit(&program);
    free(self);
    free(wrapper);
    return STATUS_FAILED;
}
