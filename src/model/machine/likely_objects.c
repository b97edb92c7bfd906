#include "model/machine/likely_objects.h"

#include "model/machine/stack_reader.h"
#include "perfdata/reader.h"
#include "symbols/objects/canonical.h"

enum { CHUNKS_SEEN = 4, SAMPLES_SEEN = 128, FEWEST_CHUNKS = 8 };

struct sightings {
    struct likely_objects likely;
    unsigned counts[MAX_LIKELY_OBJECTS];
};

static void add_sighting(struct sightings *seen, struct object *object)
{
    struct likely_objects *likely = &seen->likely;
    size_t at = 0;
    while (at < likely->count && likely->objects[at] != object)
        at++;
    if (at == MAX_LIKELY_OBJECTS)
        return;
    likely->count = MAX(likely->count, at + 1);
    unsigned count = seen->counts[at] + 1;
    for (; at && seen->counts[at - 1] < count; at--) {
        likely->objects[at] = likely->objects[at - 1];
        seen->counts[at] = seen->counts[at - 1];
    }
    likely->objects[at] = object;
    seen->counts[at] = count;
}

/* To locate an address could itself need symbols. */
static const struct region *region_of(const struct input *input, const struct sample *sample)
{
    struct thread_state thread =
        machine_thread(input->machine, sample->pid, sample->tid, sample->moment);
    return space_find(sample->cpumode == CPUMODE_USER     ? thread.user
                      : sample->cpumode == CPUMODE_KERNEL ? thread.kernel
                                                          : NULL,
                      sample->ip);
}

struct likely_objects likely_objects_of(const struct input *input)
{
    struct sightings seen = {0};
    size_t chunks = input->recording->chunks.count;
    if (chunks < FEWEST_CHUNKS)
        return seen.likely;
    struct reader reader;
    struct error met_again_later;
    struct sample sample;
    reader_init(&reader, input->recording);
    for (size_t i = 0; i < CHUNKS_SEEN; i++) {
        if (!reader_open_chunk(&reader, chunks * (2 * i + 1) / (2 * CHUNKS_SEEN), &met_again_later))
            break;
        for (size_t n = 0; n < SAMPLES_SEEN && reader_next_sample(&reader, &sample); n++) {
            const struct region *region =
                event_has_stacks(sample.event) ? region_of(input, &sample) : NULL;
            if (region && !region->mapping->as_generated)
                add_sighting(&seen, region->mapping->object);
        }
    }
    reader_deinit(&reader);
    return seen.likely;
}

void likely_objects_load(const struct likely_objects *likely, size_t index)
{
    object_symbol_at(object_canonical(likely->objects[index]), 0);
}
