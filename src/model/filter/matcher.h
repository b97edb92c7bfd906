/* Filters compiled for asking: each question goes to the predicates of its stage. Any number of
 * threads may ask. */
#pragma once

#include "model/filter/filters.h"

struct matcher;

/* It takes the filters of STAGES, which must outlive it. */
struct matcher *matcher_create(const struct filters *filters, unsigned stages,
                               const struct filter_scope *scope);
void matcher_destroy(struct matcher *matcher);
/* The stages in which it has a filter. */
unsigned matcher_stages(const struct matcher *matcher);

bool matcher_keeps_cpu(const struct matcher *matcher, uint32_t cpu);
bool matcher_keeps_thread(const struct matcher *matcher, const struct thread_facts *thread);
bool matcher_keeps_sample(const struct matcher *matcher, const struct sample_facts *sample);
/* For the derived events: narrows CUT, and then asks only the filters that cannot do that. */
void matcher_cut_waits(const struct matcher *matcher, struct wait_cut *cut);
bool matcher_keeps_wait(const struct matcher *matcher, const struct sample_facts *sample);
/* The same for many points in time; it clears what it drops. False if a filter cannot do that, so
 * that each sample must still be asked about. */
bool matcher_mask_points(const struct matcher *matcher, const uint64_t *times, size_t count,
                         uint8_t *kept);

struct code_verdict {
    uint64_t focus; /* a stack is kept if its frames together have every matcher_focus_bits */
    uint64_t failed_kinds; /* a filter_kind_bit for each kind of STAGE_LEAF that it does not pass */
    bool excluded, ends_stack, hidden;
};

static inline uint64_t filter_kind_bit(enum filter_kind kind)
{
    return 1ULL << kind;
}

/* Adds what the filters of stacks say. */
static inline void verdict_add(struct code_verdict *sum, struct code_verdict more)
{
    sum->focus |= more.focus;
    sum->excluded |= more.excluded;
    sum->hidden |= more.hidden;
}

struct code_verdict matcher_judge_code(const struct matcher *matcher,
                                       const struct code_facts *code);
uint64_t matcher_focus_bits(const struct matcher *matcher);
const owner_rules *matcher_owner_rules(const struct matcher *matcher);
/* Whether the filters that it was made from have one of KIND, in any stage. */
bool matcher_has(const struct matcher *matcher, enum filter_kind kind);

/* If FILTER names things that no question has matched so far, appends a sentence such as "--hide
 * 'x' matches no function", not escaped. With a PROFILE it adds a hint. */
bool matcher_describe_misses(const struct matcher *matcher, const struct filter *filter,
                             const struct profile *profile, struct text *out);
