/* The labels that a program put on its samples, such as a tenant or a route. A context holds a set
 * of them as a number, and equal sets have equal numbers. */
#pragma once

#include "model/profile/profile.h"

enum { NO_LABELS = 0 };

/* The first of a set, in the order of keys. */
struct sample_label {
    uint32_t key, value; /* string ids */
    uint32_t rest;       /* the set of the others */
};

/* While the profile is built: the set of these, which it sorts. Their `rest` is not read. */
uint32_t labels_set_of(struct profile *profile, struct sample_label *labels, size_t count);
/* NULL for NO_LABELS. */
const struct sample_label *labels_first(const struct profile *profile, uint32_t set);

#define labels_each(label, profile, set)                                                           \
    for (const struct sample_label *label = labels_first(profile, set); label;                     \
         label = labels_first(profile, label->rest))
