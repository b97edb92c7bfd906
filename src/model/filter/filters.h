/* The stack of filters that all views share. A filter is a kind and a text, exactly as on the
 * command line, so it holds for any profile and a view can be reproduced by flags. The order of
 * filters does not change the result. */
#pragma once

#include "model/filter/filter_class.h"
#include "model/owners/owners.h"

enum filter_kind {
#define FILTER(name, ...) FILTER_##name,
#include "model/filter/filter_rows.h"
#undef FILTER
    FILTER_KINDS
};

extern const struct filter_class filter_classes[FILTER_KINDS];

static inline bool filter_changes_stacks(enum filter_kind kind)
{
    return filter_classes[kind].stage & STAGES_THAT_REWRITE;
}

struct filter {
    enum filter_kind kind;
    char *value; /* "" if it takes none */
};

struct filters {
    VEC(struct filter) list;
    owner_rules owners; /* for --own-code; they stay when filters go */
};

/* Checks the value's syntax. VALUE may be NULL for kinds that take none. */
bool filters_push(struct filters *filters, enum filter_kind kind, const char *value,
                  struct error *error);
void filters_remove(struct filters *filters, size_t index);
struct filters filters_copy(const struct filters *filters);
void filters_deinit(struct filters *filters);

bool filters_have(const struct filters *filters, enum filter_kind kind);
bool filters_hold(const struct filters *filters, enum filter_kind kind, const char *value);
/* The set of their stages. */
unsigned filters_stages(const struct filters *filters);
unsigned filters_needs(const struct filters *filters);
bool filters_suit(const struct filters *filters, const struct input *input, struct error *error);
/* Such as "without memcpy"; not escaped. */
void filter_describe(const struct filter *filter, struct text *out);
/* Whether there was a filter of KIND. */
bool filters_remove_kind(struct filters *filters, enum filter_kind kind);
bool filters_equal(const struct filters *a, const struct filters *b);
