/* Samples that are not records of a perf.data. An input may have several sources, and each sets the
 * members for its own way in, and `destroy`.
 *
 * - It synthesises samples like perf's, as from an Intel PT trace. It adds their events to the
 *   recording when it is made. They carry a moment for ordering and finding their thread, but
 *   cannot be re-read.
 * - It supplies its own events, frames and samples to the builder, as from another tool's file. */
#pragma once

#include "base/job.h"
#include "perfdata/recording.h"

struct builder;
struct health;
struct object;
struct sample_source;

typedef void sample_sink(void *context, const struct sample *sample);
/* INPUT is the index of the source's input in the builder's profile. */
typedef bool source_step(struct sample_source *source, struct builder *builder, size_t input,
                         struct job *job, struct error *error);

/* Instructions that ran in a row, from a branch's target to the next taken branch. */
struct source_block {
    struct object *object;
    uint64_t first, last;   /* offsets of instructions, both included */
    uint64_t count, cycles; /* sums over all its runs */
};

struct sample_source {
    source_step *supply; /* in the builder's first stage */

    /* For the loader: independent pieces, decoded in parallel and in any order. */
    size_t piece_count;
    void (*decode_piece)(struct sample_source *source, size_t piece, unsigned worker,
                         struct job *job, sample_sink *sink, void *context);
    /* For streams: sets either the next sample or the next AUXTRACE_ERROR record, in moment order,
     * and the other to NULL. Each is valid until the next call. False at the end. */
    bool (*next)(struct sample_source *source, const struct sample **sample,
                 const struct sideband **error);
    void (*rewind)(struct sample_source *source);
    void (*destroy)(struct sample_source *source);

    /* Once every sample has been given: adds what could not be decoded, with health_add. */
    void (*diagnose)(struct sample_source *source, struct health *health);
    /* Likewise, and only after the loader's pieces. */
    const struct source_block *blocks;
    size_t block_count;
};
