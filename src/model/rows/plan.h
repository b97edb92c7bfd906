/* A question and a few facts about the recordings make a plan: keys, columns, an order of rows, and
 * what must be loaded for them. As in perf, every sort key is also shown and every field also
 * sorts; the two lists only differ in which comes first. */
#pragma once

#include "model/rows/columns.h"
#include "model/rows/question.h"

struct plan_facts {
    bool has_stacks, has_branches, only_tracepoints;
    const struct recording *recording; /* one with switch records, if there is any */
    bool offers_latency;               /* its columns come unasked */
    struct key_finder finder;
};

struct column_list {
    struct row_column *items;
    size_t count, capacity;
};

struct row_plan {
    const struct question *question;
    enum row_mode mode; /* never automatic */
    bool hierarchy, children;
    bool has_chains;
    struct chain_style chains; /* with its order settled */

    char *sort; /* the names that the keys came from */
    const struct sort_key *keys[MAX_SORT_KEYS];
    size_t key_count;
    uint32_t joined_keys; /* a bit for each that shares a level of the hierarchy with the next */
    uint32_t field_keys;  /* and for each of `trace_fields`, which only some events have */
    struct column_list columns;
    struct column_list order; /* the same, as criteria for sorting */
    /* The key or metric that --order-by names, or else the metric that --sort starts with; or
     * neither. Its member is the N of COLUMN@N, or NO_ID. */
    struct row_column lead;
    uint32_t lead_member;

    bool asks_latency;   /* or parallelism, by name */
    size_t sum_count;    /* as in hists_request */
    unsigned needs;      /* enum needs */
    const char *culprit; /* after a failure, the question's string that was wrong, or NULL */
};

/* QUESTION must outlive the plan. Fails only for wrong names, and must be deinitialised even so. */
bool row_plan_init(struct row_plan *plan, const struct question *question,
                   const struct plan_facts *facts, struct error *error);
void row_plan_deinit(struct row_plan *plan);

bool row_plan_has_key(const struct row_plan *plan, const struct sort_key *key);
bool row_plan_shows(const struct row_plan *plan, const struct derived_column *derived);
/* The result points at SERIES. */
struct hists_request row_plan_request(const struct row_plan *plan, const struct series *series,
                                      size_t count);

/* Whether inlined functions, where they are shown, take the Self cost of their code. PLAN is NULL
 * where it is not known before loading. */
bool question_charges_inlined(const struct question *question, const struct row_plan *plan);
