#include "record/system/proc.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

bool proc_read(struct text *out, const char *format, ...)
{
    enum { BLOCK = 4096 };
    text_clear(out);
    text_append(out, "/proc/");
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(out, format, arguments);
    va_end(arguments);
    int fd = open(text_string(out), O_RDONLY | O_CLOEXEC);
    text_clear(out);
    if (fd < 0)
        return false;
    ssize_t size;
    do {
        size = read(fd, text_extend(out, BLOCK), BLOCK);
        out->length -= BLOCK - (size_t)MAX(size, 0);
    } while (size > 0);
    int cause = errno;
    close(fd);
    errno = cause;
    return !size;
}

const char *proc_status_field(const char *status, const char *name)
{
    size_t length = strlen(name);
    for (const char *line = status; (line = strchr(line, '\n'));)
        if (!strncmp(++line, name, length) && line[length] == ':')
            return line + length + 1 + strspn(line + length + 1, " \t");
    return "";
}

bool proc_list_threads(pid_t pid, pid_list *threads)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (*entry->d_name != '.')
            vec_push(threads, (pid_t)strtol(entry->d_name, NULL, 10));
    closedir(folder);
    return true;
}

uint64_t monotonic_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}
