/* The filters, asked about one streamed sample at a time. It serves one thread. */
#pragma once

#include "script/fields/stack_judge.h"

struct stream_filter {
    const struct matcher *matcher;
    struct stack_judge *judge;
};

/* The input, and the matcher in STACKS, must outlive it. */
void stream_filter_init(struct stream_filter *filter, const struct input *input,
                        const struct stack_options *stacks);
void stream_filter_deinit(struct stream_filter *filter);
bool stream_filter_keeps(struct stream_filter *filter, const struct full_sample *full);
/* As in perf, a CPU that was not recorded passes. */
bool stream_filter_keeps_cpu(const struct stream_filter *filter, int32_t cpu);
