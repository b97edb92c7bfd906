#include "record/system/mapped_files.h"

#include "base/file.h"
#include "record/system/proc.h"
#include "record/system/program.h"

#include <stdio.h>

/* LINK is one of /proc's, and PATH what the process calls the same file. */
static void add_linked(const char *link, const char *path, struct string_pool *files)
{
    struct stat linked;
    struct stat named;
    bool has_link = !stat(link, &linked);
    if (path && !stat(path, &named) && (!has_link || file_is_same(&linked, &named)))
        string_pool_add(files, path);
    else if (has_link)
        string_pool_add(files, link);
}

void mapped_files_of_process(pid_t pid, struct string_pool *files)
{
    char link[96];
    snprintf(link, sizeof link, "/proc/%d/exe", pid);
    char *program = realpath(link, NULL);
    add_linked(link, program, files);
    free(program);
    struct text maps = {0};
    proc_read(&maps, "%d/maps", pid);
    char *rest = (char *)text_string(&maps);
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *after;
        unsigned long long start = strtoull(line, &after, 16);
        unsigned long long end = strtoull(after + (*after == '-'), &after, 16);
        const char *path = strchr(after, '/');
        snprintf(link, sizeof link, "/proc/%d/map_files/%llx-%llx", pid, start, end);
        if (path && !strncmp(after, " r-x", 4))
            add_linked(link, path, files);
    }
    text_deinit(&maps);
}

void mapped_files_of_program(const char *path, struct string_pool *files)
{
    string_pool_add(files, path);
    struct text listing = {0};
    program_output((const char *const[]){"ldd", path, NULL}, &listing);
    char *rest = (char *)text_string(&listing);
    /* libc.so.6 => /lib/libc.so.6 (0x7f0123456000) */
    for (char *line; (line = strsep(&rest, "\n"));) {
        char *arrow = strstr(line, " => ");
        char *address = strrchr(line, '(');
        if (!address || address == line)
            continue;
        address[-1] = '\0';
        char *library = realpath(arrow ? arrow + strlen(" => ") : line + strspn(line, "\t"), NULL);
        if (library)
            string_pool_add(files, library);
        free(library);
    }
    text_deinit(&listing);
}
