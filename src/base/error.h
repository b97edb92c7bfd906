/* A failure, as the one line that the user will read: the file, the place, the cause and what to
 * do. A function that can fail takes a `struct error *` last and returns false or NULL. */
#pragma once

#include <stdbool.h>

struct error {
    char message[1024];
};

void error_format(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Sets the message and yields false: `return error_set(error, ...)`. */
#define error_set(...) (error_format(__VA_ARGS__), error_outcome())

static inline bool error_outcome(void)
{
    return false;
}

/* Puts "CONTEXT: " before the message. Returns false. */
bool error_prefix(struct error *error, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* Writes "perfdrill: MESSAGE" to standard error as one escaped line. */
void complain(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Runs the cleanups, prints MESSAGE and exits with status 1. Safe in a signal handler. */
_Noreturn void fatal(const char *message);

/* Registers what must happen however we end, such as restoring the terminal or removing a
 * temporary folder. CLEANUP must be async-signal-safe, and harmless when run twice. */
void cleanup_register(void (*cleanup)(void));
void cleanup_run(void);
