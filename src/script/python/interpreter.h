/* What the program needs of Python. The module in python/ provides it and is all that is linked to
 * libpython, so Python costs nothing until a script runs. The module uses nothing of the program's.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

/* A Python object. Whatever takes a value takes it over, except where it is called a handler. */
struct value;

/* A function of the module perf_trace_context. ARGUMENT is its last string argument, or NULL. */
struct context_function {
    const char *name;
    struct value *(*call)(void *host, const char *argument);
};

struct interpreter_setup {
    FILE *script;
    const char *const *arguments; /* sys.argv */
    size_t argument_count;
    const char *script_folder;                /* first in sys.path */
    const char *library_folder;               /* last in it; or NULL */
    const struct context_function *functions; /* ended by a NULL name */
    void *host;
};

/* Functions that run the script's code print the traceback of an exception, and return false. */
struct interpreter {
    /* Starts Python and runs the script's top level. Call `finish` whatever the outcome. */
    bool (*start)(const struct interpreter_setup *setup);
    /* False if the script's output could not be written. */
    bool (*finish)(void);
    bool (*flush)(void);

    /* The script's function of that name, or NULL. Valid until the script's code next runs. */
    struct value *(*handler)(const char *name);
    bool (*is_set)(const char *variable);
    /* Its positional parameters, or 0 if that cannot be told. */
    size_t (*parameter_count)(struct value *handler);
    bool (*call)(struct value *handler, struct value *argument_list);

    struct value *(*context)(void); /* for scripts to pass to perf_trace_context */
    struct value *(*none)(void);
    struct value *(*boolean)(bool truth);
    struct value *(*integer)(int64_t number);
    struct value *(*natural)(uint64_t number);
    struct value *(*string)(const char *bytes, size_t size);
    struct value *(*bytes)(const void *bytes, size_t size);
    struct value *(*byte_array)(const void *bytes, size_t size);
    struct value *(*list)(void);
    struct value *(*tuple)(struct value *list);
    struct value *(*dictionary)(void);
    void (*append)(struct value *list, struct value *item);
    void (*set)(struct value *dictionary, const char *key, struct value *item);
    size_t (*length)(struct value *list);
};

/* The one symbol that the module exports. */
extern const struct interpreter perfdrill_interpreter;
