/* An input's samples and side-band in time order, in bounded memory, with no profile built. Samples
 * from the input's source are merged in. A sample that reads a group's counters comes once for
 * each member that changed, with that member as its event and the change as its period. */
#pragma once

#include "model/input.h"

struct sample_stream;

/* Valid until the next call. */
struct stream_item {
    const struct sample *sample; /* one of these two is set */
    const struct sideband *sideband;
    const struct thread_state *thread; /* with a sample */
};

struct sample_stream *sample_stream_create(struct input *input);
void sample_stream_destroy(struct sample_stream *stream);
/* False at the end; sample_stream_error then tells a failure from the true end. */
bool sample_stream_next(struct sample_stream *stream, struct stream_item *item);
const struct error *sample_stream_error(const struct sample_stream *stream);
