/* Reads the samples of an open recording, a chunk at a time or one by one. Each thread has a
 * reader of its own. A file that was cut or rewritten since it was opened gives an error. */
#pragma once

#include "perfdata/recording.h"
#include "perfdata/sample_run.h"

struct reader {
    const struct recording *recording;
    uint64_t malformed; /* samples skipped so far because they are shorter than their fields */
    /* If set, it is given the switch records that reader_next_sample passes. */
    void (*take_switch)(void *context, const struct sideband *record);
    void *context;

    struct reader_state *state;
};

void reader_init(struct reader *reader, const struct recording *recording);
void reader_deinit(struct reader *reader);

/* So many neighbours, a power of two, are cheapest for one reader to open in turn. */
size_t reader_chunks_in_a_window(const struct recording *recording);
bool reader_open_chunk(struct reader *reader, size_t index, struct error *error);
/* The open chunk's next sample, in file order. False at its end. */
bool reader_next_sample(struct reader *reader, struct sample *sample);
/* The samples that come next, if they are like the last one. Their callchains lie in the chunk. */
bool reader_next_run(struct reader *reader, const struct sample *like, struct sample_run *run);
/* Whether a field of a sample lies in the chunk itself, and so lasts while that is open. */
bool reader_chunk_holds(const struct reader *reader, const void *bytes);

/* These end the reading of a chunk. They are cheap while locators come nearly in order. */
bool reader_fetch(struct reader *reader, uint64_t locator, struct record *record,
                  struct error *error);
bool reader_fetch_sample(struct reader *reader, uint64_t locator, struct sample *sample,
                         struct error *error);
