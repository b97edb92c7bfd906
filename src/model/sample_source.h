/* Samples that are not in the file but are synthesised from it, as from an Intel PT trace. A source
 * adds its events to the recording when it is made, and `cli` hands it to the input. The samples
 * carry a moment for ordering and finding their thread, but cannot be re-read. */
#pragma once

#include "base/job.h"
#include "perfdata/recording.h"

typedef void sample_sink(void *context, const struct sample *sample);

struct sample_source {
    /* For the loader: independent pieces, decoded in parallel and in any order. */
    size_t piece_count;
    void (*decode_piece)(struct sample_source *source, size_t piece, unsigned worker,
                         struct job *job, sample_sink *sink, void *context);
    /* For streams: every sample in moment order, each valid until the next call; then NULL. */
    const struct sample *(*next)(struct sample_source *source);
    void (*rewind)(struct sample_source *source);
    void (*destroy)(struct sample_source *source);
};
