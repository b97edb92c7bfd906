/* The stack of filters that all views share. A filter is a kind and a text, exactly as on the
 * command line, so it holds for any profile and a view can be reproduced by flags. The order of
 * filters does not change the result. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "base/vec.h"

enum filter_kind {
    /* Lists with commas, as in perf. A name with a comma in it matches the whole text too. */
    FILTER_COMM,
    FILTER_PID,
    FILTER_TID,
    FILTER_DSO, /* of the sampled address, as are the next three */
    FILTER_SYMBOL,
    FILTER_KERNEL, /* no value */
    FILTER_NAMED,  /* no value; -U */
    FILTER_CPU,
    FILTER_TIME,
    /* One exact name each, matched anywhere in the stack. */
    FILTER_FOCUS,
    FILTER_FOCUS_DSO,
    FILTER_EXCLUDE,
    FILTER_EXCLUDE_DSO,
    /* These change stacks and drop no sample. A hidden frame's Self goes to its caller. */
    FILTER_HIDE,
    FILTER_HIDE_DSO,
    FILTER_FOLD_RECURSION,  /* no value */
    FILTER_MERGE_TEMPLATES, /* no value */
    FILTER_KINDS
};

static inline bool filter_judges_sampled_code(enum filter_kind kind)
{
    return kind >= FILTER_DSO && kind <= FILTER_NAMED;
}

static inline bool filter_judges_stacks(enum filter_kind kind)
{
    return kind >= FILTER_FOCUS && kind <= FILTER_EXCLUDE_DSO;
}

static inline bool filter_changes_stacks(enum filter_kind kind)
{
    return kind >= FILTER_HIDE;
}

/* What must be loaded to answer a question. */
enum needs {
    NEEDS_STACKS = 1 << 0,
    NEEDS_SAMPLES = 1 << 1,
    NEEDS_ADDRESSES = 1 << 2, /* frames are told apart within a function */
    NEEDS_RECORD = 1 << 3,    /* key_input.record; implies NEEDS_SAMPLES */
};

struct filter_class {
    const char *flag;  /* the long option, without dashes */
    char letter;       /* the short one, or 0 */
    const char *value; /* its placeholder in help, or NULL if it takes none */
    const char *help;
    const char *crumb; /* what a breadcrumb says before the value */
    unsigned needs;
};

extern const struct filter_class filter_classes[FILTER_KINDS];

struct filter {
    enum filter_kind kind;
    char *value; /* "" if it takes none */
};

struct filters {
    VEC(struct filter) list;
};

/* Checks the value's syntax. VALUE may be NULL for kinds that take none. */
bool filters_push(struct filters *filters, enum filter_kind kind, const char *value,
                  struct error *error);
void filters_remove(struct filters *filters, size_t index);
struct filters filters_copy(const struct filters *filters);
void filters_deinit(struct filters *filters);

bool filters_have(const struct filters *filters, enum filter_kind kind);
unsigned filters_needs(const struct filters *filters);
/* Such as "without memcpy"; not escaped. */
void filter_describe(const struct filter *filter, struct text *out);
/* Whether there was a filter of KIND. */
bool filters_remove_kind(struct filters *filters, enum filter_kind kind);
bool filters_equal(const struct filters *a, const struct filters *b);
