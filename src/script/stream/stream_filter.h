/* The filter flags, asked about one streamed sample at a time. */
#pragma once

#include "script/fields/format.h"

struct filters;

/* The input must outlive it. */
struct stream_filter *stream_filter_create(const struct input *input, const struct filters *filters,
                                           const struct stack_options *stacks);
void stream_filter_destroy(struct stream_filter *filter);
bool stream_filter_keeps(struct stream_filter *filter, const struct full_sample *full);
/* A CPU that was not recorded passes. */
bool stream_filter_keeps_cpu(const struct stream_filter *filter, int32_t cpu);
