/* A command line of `perf record`, read as perf will read it: its flags, and then the command. */
#pragma once

#include "base/vec.h"

#include <stdbool.h>

struct perf_flag {
    char letter;       /* 0 for a long flag */
    size_t place;      /* of its word */
    const char *word;  /* as typed, with dashes; several letters may share one */
    const char *value; /* or NULL */
};

struct perf_words {
    VEC(struct perf_flag) flags;
    const char *const *words;
    size_t count, flag_words; /* all, and those before the command and its "--" */
    const char *command;      /* its first word, or NULL */
};

/* Points into WORDS. */
void perf_words_init(struct perf_words *read, const char *const *words, size_t count);
void perf_words_deinit(struct perf_words *read);

/* Whether it is one of LETTERS or of NAMES, such as "freq count". */
bool perf_flag_is(const struct perf_flag *flag, const char *letters, const char *names);
/* The last such flag, or NULL. */
const struct perf_flag *perf_words_find(const struct perf_words *read, const char *letters,
                                        const char *names);
