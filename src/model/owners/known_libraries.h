/* What counts as a library without being told. */
#pragma once

/* A stack without code of the user's is put down to its outermost library of the highest rank. */
enum library_rank {
    NO_LIBRARY, /* the user's */
    LIBRARY_UNKNOWN,
    LIBRARY_KERNEL,
    LIBRARY_SYSTEM,      /* what starts every thread: the C library and the loader */
    LIBRARY_STANDARD,    /* a language's own library and runtime */
    LIBRARY_INTERPRETER, /* the JVM's, whose frames may stand for methods of the user's */
    LIBRARY_INSTALLED,
};

/* A table ends with a NULL pattern. The first row that matches holds. */
struct known_library {
    const char *pattern;
    enum library_rank rank;
    const char *what; /* for the menu */
};

/* For path_holds, on a source file and on a shared object. */
extern const struct known_library known_sources[], known_objects[];
/* Beginnings of names, where no source is known. In a package, a dot also stands for a slash. */
extern const struct known_library known_names[], known_packages[];
