/* The records of a history from some time on, as they were at one moment. A cut never changes, and
 * keeps its records for as long as it is held. It opens as a recording like any other. */
#pragma once

#include "base/text.h"
#include "perfdata/recording.h"

#include <stdio.h>

struct cut_range {
    struct segment *segment;
    uint64_t begin, end;
};

struct cut {
    const char *path, *name; /* as in a recording; they outlive it */
    uint64_t since, until;   /* by the samples' clock; both 0 if there is none */
    bool starts_midway;      /* earlier samples were left out */
    atomic_bool is_newest;   /* no record has come since that would change its stacks */
    bool is_last;            /* no more records will come */
    char *damage;            /* why the records end early, or NULL */
    struct gaps *gaps;       /* in all the BYTES_READ since the start, or NULL */
    uint64_t bytes_read;
    struct text side_notes; /* as in side_format.h, without the first */

    /* Private. */
    atomic_uint holders;
    int start; /* a pipe's header, the descriptions, and the records that were copied */
    VEC(struct cut_range) ranges;
    VEC(struct segment *) segments; /* all that its tickets may name, by serial */
};

struct cut *cut_hold(struct cut *cut);
/* Takes NULL. */
void cut_release(struct cut *cut);

/* The recording holds the cut. */
struct recording *cut_open(struct cut *cut, struct job *job, struct error *error);
/* One with only its events and features, which holds nothing. */
struct recording *cut_open_header(const struct cut *cut, struct error *error);
/* Its samples from TIME on are to be unwound again. */
void cut_forget_stacks(const struct cut *cut, uint64_t time);
/* Writes a perf.data to the empty file OUT. A failed write is left for ferror. */
bool cut_save(struct cut *cut, FILE *out, struct job *job, struct error *error);

/* For the readers of such a recording. */

/* The dump that the ticket in SAMPLE names, or NULL. */
struct dump *cut_dump(const struct cut *cut, const struct sample *sample);
/* Gives SAMPLE its dump's memo, or else its bytes, which go into SCRATCH after RECORD's own. */
void cut_attach_dump(const struct cut *cut, const struct record *record,
                     struct record_scratch *scratch, struct sample *sample);
/* Gives it the bytes in any case, and no memo. */
void cut_fetch_dump(const struct record *record, struct record_scratch *scratch,
                    struct sample *sample);
