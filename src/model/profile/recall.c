#include "model/profile/recall.h"
#include "symbols/objects/canonical.h"

void recall_init(struct recall *recall, const struct profile *profile)
{
    *recall = (struct recall){.profile = profile, .reader = sample_reader_create(profile)};
}

void recall_deinit(struct recall *recall)
{
    sample_reader_destroy(recall->reader);
}

/* Where the thread had the frame's code. */
static uint64_t address_of(const struct frame *frame, const struct thread_state *thread)
{
    if (!frame->object)
        return frame->offset;
    if (object_is_absolute(frame->object))
        return object_offset_to_address(frame->object, frame->offset);
    for (const struct region *region = space_next(thread->user, 0); region;
         region = space_next(thread->user, region->end)) {
        const struct mapping *mapping = region->mapping;
        if (!mapping || object_known_canonical(mapping->object) != frame->object)
            continue;
        uint64_t address = mapping->start + (frame->offset - mapping->file_offset);
        if (address >= region->start && address < region->end)
            return address;
    }
    return frame->offset;
}

bool recall_sample(struct recall *recall, sample_index index, struct full_sample *out)
{
    if (sample_read(recall->reader, index, out))
        return true;
    const struct profile *profile = recall->profile;
    const struct samples *samples = &profile->samples;
    const struct bucket *bucket = &profile->buckets[samples->bucket[index]];
    const struct context *context = &profile->contexts[bucket->context];
    const struct frame *frame = profile_frame(profile, bucket->frame);
    struct moment moment = {samples->time[index], samples->locator[index]};
    out->input = profile->inputs[context->input];
    out->thread = machine_thread(out->input->machine, context->pid, context->tid, moment);
    recall->rebuilt = (struct sample){
        .event = profile_event_in(profile, context->input, context->event),
        .moment = moment,
        .ip = address_of(frame, &out->thread),
        .time = moment.time,
        .period = samples->period[index],
        .id = UINT64_MAX,
        .stream_id = UINT64_MAX,
        .pid = context->pid,
        .tid = context->tid,
        .cpu = samples->cpu && samples->cpu[index] != NO_CPU ? samples->cpu[index] : -1,
        .misc = frame->cpumode,
        .cpumode = frame->cpumode,
    };
    out->sample = &recall->rebuilt;
    return moment.locator == NO_LOCATOR;
}
