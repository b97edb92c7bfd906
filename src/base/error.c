#include "base/error.h"

#include "base/escape.h"
#include "base/memory.h"

#include <assert.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

typedef void (*cleanup_function)(void);
static _Atomic(cleanup_function) cleanups[8];
static _Atomic pid_t cleaning_process;

void error_format(struct error *error, const char *format, ...)
{
    static const char gap[] = "...";
    enum { KEPT = (sizeof error->message - sizeof gap) / 2 };
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    const char *whole = text_string(&line);
    /* A long name must not push out the cause, which comes last. */
    if (line.length < sizeof error->message)
        memcpy(error->message, whole, line.length + 1);
    else
        snprintf(error->message, sizeof error->message, "%.*s%s%.*s", KEPT, whole, gap, KEPT,
                 whole + line.length - KEPT);
    text_deinit(&line);
}

bool error_prefix(struct error *error, const char *format, ...)
{
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&line, format, arguments);
    va_end(arguments);
    text_printf(&line, ": %s", error->message);
    error_format(error, "%s", text_string(&line));
    text_deinit(&line);
    return false;
}

void complain(const char *format, ...)
{
    struct text raw = {0};
    struct text line = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&raw, format, arguments);
    va_end(arguments);
    text_append_escaped(&line, text_string(&raw));
    fprintf(stderr, "perfdrill: %s\n", text_string(&line));
    text_deinit(&line);
    text_deinit(&raw);
}

void fatal(const char *message)
{
    struct iovec parts[] = {{"perfdrill: ", 11}, {(char *)message, strlen(message)}, {"\n", 1}};
    cleanup_run();
    (void)!writev(STDERR_FILENO, parts, ARRAY_SIZE(parts));
    _exit(1);
}

void cleanup_register(void (*cleanup)(void))
{
    atomic_compare_exchange_strong(&cleaning_process, &(pid_t){0}, getpid());
    for (size_t i = 0; i < ARRAY_SIZE(cleanups); i++) {
        cleanup_function found = NULL;
        if (atomic_compare_exchange_strong(&cleanups[i], &found, cleanup) || found == cleanup)
            return;
    }
    assert(!"too many cleanups");
}

void cleanup_run(void)
{
    /* A child that a script or plugin forked must leave our files and terminal alone. */
    if (cleaning_process != getpid())
        return;
    for (size_t i = ARRAY_SIZE(cleanups); i-- > 0;) {
        cleanup_function cleanup = cleanups[i];
        if (cleanup)
            cleanup();
    }
}
