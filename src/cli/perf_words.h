/* A command line of `perf record`, read as perf will read it: its flags, and then the command. */
#pragma once

#include "base/options.h"

struct perf_flag {
    char letter;       /* 0 for a long flag */
    size_t place;      /* of its word */
    const char *word;  /* as typed, with dashes; several letters may share one */
    const char *value; /* or NULL */
};

struct perf_words {
    VEC(struct perf_flag) flags;
    bool has_command;
};

/* Points into the strings of WORDS. */
void perf_words_init(struct perf_words *read, const word_list *words);
void perf_words_deinit(struct perf_words *read);

/* The last flag that is one of LETTERS or of NAMES, such as "freq count", or NULL. */
const struct perf_flag *perf_words_find(const struct perf_words *read, const char *letters,
                                        const char *names);
