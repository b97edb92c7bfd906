/* An input's samples and side-band in time order, in bounded memory, with no profile built. Samples
 * from the input's source are merged in. A sample that reads a group's counters comes once for
 * each member that changed, with that member as its event and the change as its period. */
#pragma once

#include "model/machine/input.h"

struct sample_stream;

/* Valid until the next call. */
struct stream_item {
    const struct sample *sample; /* if neither is set, a live pipe is about to block: flush */
    const struct sideband *sideband;
    const struct thread_state *thread; /* with a sample */
};

struct sample_stream *sample_stream_create(struct input *input);
void sample_stream_destroy(struct sample_stream *stream);
/* Whether threads may share the input out, each with a stream of its own over a range of moments.
 * They may not where samples depend on earlier ones, or come from a source or a live pipe. */
bool sample_stream_can_seek(const struct input *input);
void sample_stream_seek(struct sample_stream *stream, struct moment from, struct moment until);
/* False at the end; sample_stream_error then tells a failure from the true end. */
bool sample_stream_next(struct sample_stream *stream, struct stream_item *item);
const struct error *sample_stream_error(const struct sample_stream *stream);
