#include "script/stream/stream_filter.h"

#include "model/machine/place.h"

void stream_filter_init(struct stream_filter *filter, const struct input *input,
                        const struct stack_options *stacks)
{
    *filter = (struct stream_filter){stacks->matcher, stack_judge_create(input, stacks)};
}

void stream_filter_deinit(struct stream_filter *filter)
{
    stack_judge_destroy(filter->judge);
}

bool stream_filter_keeps_cpu(const struct stream_filter *filter, int32_t cpu)
{
    return cpu < 0 || matcher_keeps_cpu(filter->matcher, cpu);
}

static bool keeps_thread(const struct stream_filter *filter, const struct full_sample *full)
{
    char buffer[COMM_BUFFER_SIZE];
    struct thread_facts thread = {full->sample->pid, full->sample->tid, sample_comm(full, buffer)};
    return matcher_keeps_thread(filter->matcher, &thread);
}

/* Recorded samples are points in time, so none is cut. */
static bool keeps_sample(struct stream_filter *filter, const struct full_sample *full)
{
    struct sample_facts facts = {full->sample->time, full->sample->pid, full->sample->tid, NO_ID,
                                 full};
    /* A recorded sample is no wait, and so has no waker. */
    return !(matcher_stages(filter->matcher) & STAGE_WAKER) &&
           matcher_keeps_sample(filter->matcher, &facts);
}

bool stream_filter_keeps(struct stream_filter *filter, const struct full_sample *full)
{
    unsigned stages = matcher_stages(filter->matcher);
    return (!(stages & STAGE_THREAD) || keeps_thread(filter, full)) &&
           (!(stages & STAGE_CPU) || stream_filter_keeps_cpu(filter, full->sample->cpu)) &&
           (!(stages & (STAGE_WINDOW | STAGE_SAMPLE)) || keeps_sample(filter, full)) &&
           (!(stages & STAGES_OF_CODE & ~STAGE_HIDE) || stack_judge_keeps(filter->judge, full));
}
