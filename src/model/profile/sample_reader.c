#include "model/profile/sample_reader.h"

#include "perfdata/reader.h"

struct sample_reader {
    const struct profile *profile;
    const struct input *input; /* that `reader` is open on, or NULL */
    struct reader reader;
    struct sample sample;
    struct thread_state thread;
};

struct sample_reader *sample_reader_create(const struct profile *profile)
{
    struct sample_reader *reader = NEW(struct sample_reader, 1);
    reader->profile = profile;
    return reader;
}

void sample_reader_destroy(struct sample_reader *reader)
{
    if (reader && reader->input)
        reader_deinit(&reader->reader);
    free(reader);
}

/* The event that the profile counts the sample for: in a group that was read, not the record's. */
static const struct event *counted_event(const struct sample_reader *reader,
                                         const struct context *context)
{
    const struct event *own = reader->sample.event;
    if (reader->profile->events[context->event].recorded == own)
        return own;
    const struct event *counted = profile_event_in(reader->profile, context->input, context->event);
    bool is_derived = counted->index == NO_ID;
    return is_derived || (context->input && !strcmp(counted->name, own->name)) ? own : counted;
}

bool sample_read(struct sample_reader *reader, sample_index index, struct full_sample *out)
{
    const struct profile *profile = reader->profile;
    const struct samples *samples = &profile->samples;
    if (samples->locator[index] == NO_LOCATOR)
        return false;
    const struct context *context = sample_context(profile, index);
    const struct input *input = profile->inputs[context->input];
    if (input != reader->input) {
        if (reader->input)
            reader_deinit(&reader->reader);
        reader_init(&reader->reader, input->recording);
        reader->input = input;
        reader->thread = (struct thread_state){0};
    }
    struct error error;
    struct sample *sample = &reader->sample;
    if (!reader_fetch_sample(&reader->reader, samples->locator[index], sample, &error))
        return false;
    sample->event = counted_event(reader, context);
    sample->period = samples->period[index];
    if (!thread_state_holds(&reader->thread, sample))
        reader->thread = machine_thread(input->machine, sample->pid, sample->tid, sample->moment);
    *out = (struct full_sample){sample, reader->thread, input};
    return true;
}
