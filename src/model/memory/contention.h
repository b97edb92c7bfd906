/* Cache lines that several CPUs fight over, from the memory samples of every event: what
 * `perfdrill c2c` shows. A line opens to its sites, each an offset within it and the code that
 * touched it. */
#pragma once

#include "base/vec.h"
#include "model/filter/selection.h"
#include "model/memory/access_counts.h"

enum contention_rank {
    RANK_BY_DATA, /* RANK_PEER if there are peer hits but no HITM, as on Arm; else RANK_ALL_HITM */
    RANK_ALL_HITM,
    RANK_LOCAL_HITM,
    RANK_REMOTE_HITM,
    RANK_PEER,
    RANKS
};

struct contention_ranking {
    const char *name;  /* for --display */
    const char *title; /* perf's */
    access_set classes;
};

extern const struct contention_ranking contention_rankings[RANKS];

/* What tells sites apart, beside the offset. */
enum site_fields { SITE_PID = 1, SITE_TID = 2, SITE_CODE = 4, SITE_OBJECT = 8 };
/* For --coalesce, in the order of the bits and ended by NULL. */
extern const char *const site_field_names[];

struct contention_request {
    enum contention_rank rank;
    unsigned site_fields; /* enum site_fields; 0 is SITE_CODE */
    bool double_lines;    /* pairs of lines, which a prefetcher may move together */
    bool no_source;
    bool show_all; /* also lines under 0.1% */
};

/* What a line or a site was touched by. */
struct contention_totals {
    struct access_counts counts;
    VEC(struct cpu_accesses) cpus; /* rising */
    uint32_t physical_lines;
    uint64_t memory_nodes; /* a bit for each */
};

struct cpu_accesses {
    uint32_t cpu, node;
    uint32_t ranked, stores;
};

struct site_chain {
    frame_id *frames; /* innermost first */
    size_t depth;
    uint32_t samples;
    sample_index first_sample;
};

struct contention_site {
    uint32_t offset;
    sample_index first_sample; /* which the next five are of */
    frame_id frame;
    context_id context;
    uint64_t code_address;
    const char *source;    /* as the srcline key shows it; NULL under no_source */
    const char *data_name; /* `variable+0x8`, or NULL */
    const char *field;     /* `order.price`, or NULL */
    bool has_line;         /* otherwise the source only repeats the symbol */
    struct contention_totals totals;
    VEC(struct site_chain) chains; /* commonest first; empty without callchains */
};

struct contended_line {
    uint64_t address;
    const struct contention_site *busiest;
    const char *object_name; /* or "[unknown]" */
    struct contention_totals totals;
    VEC(struct contention_site) sites; /* by offset, then by rank */
};

struct contention {
    const struct profile *profile;
    struct contention_request request; /* with the rank and the fields settled */
    bool has_fields;                   /* some site has one */
    uint32_t line_size;
    struct access_counts all;
    struct access_counts shared; /* on lines with a HITM, a peer hit or a store */
    uint32_t shared_lines;
    VEC(struct contended_line) lines; /* by rank */
};

bool profile_has_memory_samples(const struct profile *profile);
/* NULL only if cancelled. */
struct contention *contention_create(const struct selection *selection,
                                     const struct contention_request *request, struct job *job);
void contention_destroy(struct contention *contention);

static inline uint64_t contention_ranked(const struct contention *contention,
                                         const struct access_counts *counts)
{
    return access_count(counts, contention_rankings[contention->request.rank].classes);
}

/* Such as 0-3,8: the CPUs of NODE, or all for NO_ID. */
void contention_list_cpus(const struct contention_totals *totals, uint32_t node, struct text *out);
/* Function names from the innermost outward, not escaped. */
void site_chain_label(const struct profile *profile, const struct site_chain *chain,
                      const char *separator, struct text *out);
