#include "record/spans/probes.h"

#include "perfdata/span_probe.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

#if defined(__s390__)
#define STACK_POINTER "%r15"
#elif defined(__powerpc__)
#define STACK_POINTER "%gpr1"
#else
#define STACK_POINTER "%sp"
#endif

enum { LONGEST_NAME = 40 }; /* of the function, within the kernel's 63 for an event */

static int list_fd = -1;
static unsigned owner;
/* The line that removes each event, ready for a signal handler. */
static char removals[2 * MOST_SPANS][128];
static atomic_uint event_count;

/* Never with O_TRUNC, which would delete everyone's probes. */
static int open_list(const char *tracefs)
{
    char *path = xasprintf("%s/uprobe_events", tracefs);
    int fd = open(path, O_RDWR | O_APPEND | O_CLOEXEC);
    free(path);
    return fd;
}

static bool lock_owner(int fd, unsigned number)
{
    struct flock byte = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = number, .l_len = 1};
    return !fcntl(fd, F_OFD_SETLK, &byte);
}

static bool send_line(int fd, const char *line)
{
    return write(fd, line, strlen(line)) > 0;
}

static void sweep_list(int fd)
{
    static const char start[] = "p:" SPAN_GROUP_PREFIX;
    struct text list = {0};
    char block[4096];
    for (ssize_t size; (size = read(fd, block, sizeof block)) > 0;)
        text_append_bytes(&list, block, (size_t)size);
    char *rest = (char *)text_string(&list);
    for (char *line; (line = strsep(&rest, "\n"));) {
        if (strncmp(line, start, strlen(start)) != 0 ||
            !isdigit((unsigned char)line[strlen(start)]))
            continue;
        char *end;
        unsigned long number = strtoul(line + strlen(start), &end, 10);
        *line = '-';
        *strchrnul(line, ' ') = '\0';
        if (*end == '/' && number <= INT32_MAX && lock_owner(fd, (unsigned)number))
            send_line(fd, line);
    }
    text_deinit(&list);
}

void probes_sweep(void)
{
    int fd = open_list("/sys/kernel/tracing");
    fd = fd < 0 ? open_list("/sys/kernel/debug/tracing") : fd;
    if (fd < 0)
        return;
    sweep_list(fd);
    close(fd);
}

static void remove_events(void)
{
    for (unsigned count = atomic_exchange(&event_count, 0); count; count--)
        send_line(list_fd, removals[count - 1]);
}

bool probes_open(const char *tracefs)
{
    list_fd = tracefs ? open_list(tracefs) : -1;
    if (list_fd < 0)
        return false;
    /* Another container may have our number. */
    for (owner = (unsigned)getpid(); !lock_owner(list_fd, owner); owner++) {
        if (errno != EAGAIN) {
            probes_close();
            return false;
        }
    }
    cleanup_register(remove_events);
    return true;
}

static void name_event(const char *prefix, const char *function, struct text *out)
{
    text_printf(out, SPAN_GROUP_PREFIX "%u/%s%u_", owner, prefix, event_count / 2);
    for (size_t i = 0; function[i] && i < LONGEST_NAME; i++)
        text_append_char(out, isascii(function[i]) && isalnum(function[i]) ? function[i] : '_');
}

/* The file goes by its descriptor, since the list has no quoting for a path. */
static bool add_event(const char *prefix, const char *function, int file,
                      const offset_list *offsets, struct text *events)
{
    struct text name = {0};
    name_event(prefix, function, &name);
    snprintf(removals[event_count], sizeof *removals, "-:%s", text_string(&name));
    event_count++;
    bool added = true;
    for (size_t i = 0; added && i < offsets->count; i++) {
        char *line = xasprintf("p:%s /proc/self/fd/%d:0x%" PRIx64 " sp=%s", text_string(&name),
                               file, offsets->items[i], STACK_POINTER);
        added = send_line(list_fd, line);
        free(line);
    }
    *strchr(name.bytes, '/') = ':';
    if (offsets->count)
        text_printf(events, "%s%s/call-graph=no/", events->length ? "," : "", name.bytes);
    text_deinit(&name);
    return added;
}

bool probes_add(const struct span_places *places, struct text *events, struct error *error)
{
    if (event_count == ARRAY_SIZE(removals))
        return error_set(error, "more than the limit of %d functions for --span", MOST_SPANS);
    int file = open(places->file, O_PATH | O_CLOEXEC);
    bool added = file >= 0 &&
                 add_event(SPAN_ENTER_PREFIX, places->function, file, &places->entries, events) &&
                 add_event(SPAN_LEAVE_PREFIX, places->function, file, &places->exits, events);
    if (!added)
        error_format(error, "--span %s: the kernel refuses a probe in %s: %s", places->function,
                     places->file, strerror(errno));
    if (file >= 0)
        close(file);
    return added;
}

void probes_close(void)
{
    remove_events();
    if (list_fd >= 0)
        close(list_fd);
    list_fd = -1;
}
