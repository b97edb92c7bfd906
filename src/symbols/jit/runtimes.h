/* Tells the functions of Python, JavaScript, Java and .NET from the machinery that runs them, by
 * the names of binaries and those that the runtimes give their generated code. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* What `record` has them load. */
#define PYTHON_AGENT "perfdrill-python.so"
#define JVM_AGENT "perfdrill-jvm.so"

enum runtime { NO_RUNTIME, RUNTIME_PYTHON, RUNTIME_NODE, RUNTIME_JVM, RUNTIME_DOTNET, RUNTIMES };

enum runtime_role {
    ROLE_UNRELATED,
    ROLE_MACHINERY, /* the interpreter, compiler and collector, and their stubs */
    ROLE_FUNCTION,  /* written in the language, by the user or in a library */
};

/* It points into the name, and is not terminated. Its length is 0 if the name does not tell. */
struct name_part {
    const char *bytes;
    int length;
};

struct runtime_frame {
    enum runtime_role role;
    enum runtime runtime; /* may be unknown for a stub */
    /* The rest is for a function. */
    struct name_part name;     /* "Cart.total", without package and parameters */
    struct name_part file;     /* "/srv/app.js", "node:fs", "<frozen os>" */
    struct name_part package;  /* "java.util", or .NET's namespace */
    struct name_part assembly; /* .NET's: "System.Linq" */
    unsigned line;             /* where it begins */
};

/* The runtime that this binary is a part of, such as libjvm.so or python3.13. */
enum runtime runtime_of_binary(const char *path);
/* PATH is the object's. NAME, with or without its tier, matters only in generated code (an
 * OBJECT_JIT), and may be NULL. */
struct runtime_frame runtime_frame_of(const char *path, bool is_generated, const char *name);

#define RUNTIME_HOME_GAP "  "

/* Appends "dedupe  app.js:2" for the generated code of that NAME, or "Cart.total(List)  com.shop".
 * False, with nothing appended, if it is no function of these languages. */
bool runtime_append_readable(const char *name, struct text *out);
/* The same, with only "dedupe" or "Cart.total". */
bool runtime_append_bare_name(const char *name, struct text *out);
