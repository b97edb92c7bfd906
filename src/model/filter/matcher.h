/* Filters compiled for asking. The questions take plain values, so that they serve a profile's
 * tables and a stream of samples alike. Any number of threads may ask. */
#pragma once

#include "model/filter/filters.h"
#include "model/profile/time_ranges.h"

struct matcher;

/* RECORDING is the span of the samples' times. The filters need not outlive the matcher. */
struct matcher *matcher_create(const struct filters *filters, struct time_range recording);
void matcher_destroy(struct matcher *matcher);

bool matcher_keeps_time(const struct matcher *matcher, uint64_t time);
bool matcher_keeps_cpu(const struct matcher *matcher, uint32_t cpu);
bool matcher_keeps_thread(const struct matcher *matcher, int32_t pid, int32_t tid,
                          const char *comm);

struct code_names {
    const char *function; /* as function_label gives it */
    const char *object, *object_path;
    bool is_named, is_kernel;
};

struct code_verdict {
    uint64_t focus;  /* a stack is kept if its frames together have every matcher_focus_bits */
    bool as_sampled; /* it passes as the sampled address */
    bool excluded, hidden;
};

struct code_verdict matcher_judge_code(const struct matcher *matcher,
                                       const struct code_names *code);
uint64_t matcher_focus_bits(const struct matcher *matcher);
