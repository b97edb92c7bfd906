#include "perfdata/history/local_recorder.h"

#include <dirent.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

enum { WORD = sizeof(uint64_t) };

#define APPEND_NUMBER(out, type, value) text_append_bytes(out, &(type){(type)(value)}, sizeof(type))

static void append_with_nul(struct text *out, const char *string)
{
    text_append_bytes(out, string, strlen(string) + 1);
}

/* The kernel's files have no size. */
static void append_file(struct text *out, const char *folder, const char *name)
{
    char *path = xasprintf("%s/%s", folder, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    char bytes[4096];
    for (ssize_t got; fd >= 0 && (got = read(fd, bytes, sizeof bytes)) > 0;)
        text_append_bytes(out, bytes, (size_t)got);
    if (fd >= 0)
        close(fd);
    free(path);
}

static void append_sized_file(struct text *out, const char *folder, const char *name)
{
    struct text content = {0};
    append_file(&content, folder, name);
    APPEND_NUMBER(out, uint64_t, content.length);
    text_append_bytes(out, text_string(&content), content.length);
    text_deinit(&content);
}

static const char *link_target(int folder, const char *name, char target[PATH_MAX])
{
    ssize_t length = readlinkat(folder, name, target, PATH_MAX - 1);
    target[MAX(length, 0)] = '\0';
    return target;
}

/* By the descriptors' names, since looking at another's files could hang on a dead mount. */
static bool records_into(const char *process, const char *file)
{
    char *path = xasprintf("%s/fd", process);
    DIR *descriptors = opendir(path);
    bool has_file = false, has_events = false;
    char target[PATH_MAX];
    for (struct dirent *entry; descriptors && (entry = readdir(descriptors));) {
        has_file |= !strcmp(link_target(dirfd(descriptors), entry->d_name, target), file);
        has_events |= !strcmp(target, "anon_inode:[perf_event]");
    }
    if (descriptors)
        closedir(descriptors);
    free(path);
    return has_file && has_events;
}

/* Its folder in /proc, to be freed; or NULL. */
static char *find_recorder(int fd)
{
    char own[64], file[PATH_MAX];
    snprintf(own, sizeof own, "/proc/self/fd/%d", fd);
    glob_t processes;
    if (!*link_target(AT_FDCWD, own, file) || glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &processes))
        return NULL;
    char *found = NULL;
    for (size_t i = 0; !found && i < processes.gl_pathc; i++)
        if (records_into(processes.gl_pathv[i], file))
            found = xstrdup(processes.gl_pathv[i]);
    globfree(&processes);
    return found;
}

static void append_record_header(struct text *out, uint32_t type, size_t body_size)
{
    APPEND_NUMBER(out, uint32_t, type);
    APPEND_NUMBER(out, uint16_t, 0);
    APPEND_NUMBER(out, uint16_t, RECORD_HEADER_SIZE + body_size);
}

static void pad_to_word(struct text *out)
{
    text_repeat(out, '\0', (long)(-out->length % WORD));
}

static void append_command_line(struct text *out, const char *process)
{
    struct text words = {0}, list = {0};
    append_file(&words, process, "cmdline");
    const char *all = text_string(&words);
    uint32_t count = 0;
    APPEND_NUMBER(&list, uint32_t, 0);
    for (const char *word = all; word < all + words.length; word += strlen(word) + 1, count++) {
        APPEND_NUMBER(&list, uint32_t, strlen(word) + 1);
        append_with_nul(&list, word);
    }
    memcpy(list.bytes, &count, sizeof count);
    pad_to_word(&list);
    if (RECORD_HEADER_SIZE + WORD + list.length < RECORD_MAX_SIZE) {
        append_record_header(out, RECORD_FEATURE, WORD + list.length);
        APPEND_NUMBER(out, uint64_t, FEATURE_CMDLINE);
        text_append_bytes(out, list.bytes, list.length);
    }
    text_deinit(&words);
    text_deinit(&list);
}

static bool is_recorded(const struct recording *header, const char *tracepoint)
{
    struct text id = {0};
    append_file(&id, tracepoint, "id");
    bool found = false;
    vec_each (event, &header->events)
        found |= id.length && (*event)->attr.type == EVENT_TYPE_TRACEPOINT &&
                 (*event)->attr.config == strtoull(text_string(&id), NULL, 10);
    text_deinit(&id);
    return found;
}

/* Each as a system of its own, which the format allows. Returns how many. */
static uint32_t append_formats(struct text *out, const struct recording *header, const char *events)
{
    char *pattern = xasprintf("%s/*/*", events);
    glob_t folders = {0};
    glob(pattern, GLOB_ONLYDIR, NULL, &folders);
    uint32_t count = 0;
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        const char *folder = folders.gl_pathv[i], *system = folder + strlen(events) + 1;
        if (!is_recorded(header, folder))
            continue;
        text_append_bytes(out, system, strcspn(system, "/"));
        text_append_char(out, '\0');
        APPEND_NUMBER(out, uint32_t, 1);
        append_sized_file(out, folder, "format");
        count++;
    }
    globfree(&folders);
    free(pattern);
    return count;
}

/* As tracing_data.c reads it, and perf too. False if EVENTS has none of the formats. */
static bool append_tracing_data(struct text *out, const struct recording *header,
                                const char *events)
{
    struct text data = {0};
    append_with_nul(&data, "\x17\x08\x44tracing0.5");
    APPEND_NUMBER(&data, uint8_t, HOST_BIG_ENDIAN);
    APPEND_NUMBER(&data, uint8_t, sizeof(long));
    APPEND_NUMBER(&data, uint32_t, getpagesize());
    static const char *const layouts[] = {"header_page", "header_event"};
    for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
        append_with_nul(&data, layouts[i]);
        append_sized_file(&data, events, layouts[i]);
    }
    APPEND_NUMBER(&data, uint32_t, 0); /* ftrace's own formats */
    size_t count_at = data.length;
    APPEND_NUMBER(&data, uint32_t, 0);
    uint32_t count = append_formats(&data, header, events);
    memcpy(data.bytes + count_at, &count, sizeof count);
    APPEND_NUMBER(&data, uint64_t, 0); /* the sizes of kallsyms and of the constant strings */
    pad_to_word(&data);
    if (count) {
        append_record_header(out, RECORD_TRACING_DATA, WORD);
        APPEND_NUMBER(out, uint32_t, data.length);
        APPEND_NUMBER(out, uint32_t, 0);
        text_append_bytes(out, data.bytes, data.length);
    }
    text_deinit(&data);
    return count;
}

void local_recorder_describe(int fd, const struct recording *header, struct text *out)
{
    bool has_tracepoints = false;
    vec_each (event, &header->events)
        has_tracepoints |= (*event)->attr.type == EVENT_TYPE_TRACEPOINT;
    char *process = has_tracepoints && !header->swapped ? find_recorder(fd) : NULL;
    if (!process)
        return;
    append_command_line(out, process);
    if (!append_tracing_data(out, header, "/sys/kernel/tracing/events"))
        append_tracing_data(out, header, "/sys/kernel/debug/tracing/events");
    free(process);
}
