/* One file to be profiled, with what is needed to make sense of it: its binaries and its machine.
 * `script` streams an input; everything else loads one or more into a profile. */
#pragma once

#include "base/text.h"
#include "model/machine/machine.h"
#include "model/machine/sample_source.h"
#include "symbols/objects/objects.h"

struct input_options {
    struct recording_options recording;
    struct symbol_options symbols;
    bool libunwind_only; /* --unwinder=libunwind */
    bool no_inference;   /* stacks get no frames that were not recorded */
    bool stitches_lbr;   /* see lbr_stitches.h */
    bool branch_history; /* stacks begin with the last branches */
    bool live;           /* a pipe will only be streamed, once, as it arrives */
};

struct input {
    const char *name;               /* for messages: the path, or "standard input" */
    uint64_t first_time, last_time; /* of its samples; both 0 if unknown */
    /* NULL for perf.data. Else it names the format, such as "folded stacks", and the recording and
     * the machine are empty: of no events, samples, features or threads. */
    const char *imported_from;
    struct text imported_header; /* lines that describe such a file, once it is loaded */
    struct recording *recording;
    struct objects *objects;
    struct machine *machine;
    const struct arch *arch;             /* NULL if unknown */
    VEC(struct sample_source *) sources; /* added by the caller; destroyed with the input */
    struct lbr_stitches *stitches;       /* or NULL */
    struct ordered_cursor *live_cursor;  /* or NULL */
    bool libunwind_only, no_inference, branch_history;
    /* Samples that were left out as malformed or absurd: by the loader, or by the streams that
     * have been destroyed. */
    _Atomic uint64_t damaged_samples;
    /* Kept for input_is_of_wall_time. */
    _Atomic enum { WALL_TIME_UNASKED, WALL_TIME_NO, WALL_TIME_YES } wall_time;
    atomic_uint other_holders;
    struct input
        *lender; /* it is held, since the objects are its own or joined to those; or NULL */
    uint64_t rated_length; /* see profile/rates.h */
};

/* Opens and scans the recording and replays its side-band. A live pipe's machine starts empty, and
 * its sample stream fills it. */
struct input *input_open(const char *path, const struct input_options *options, struct job *job,
                         struct error *error);
/* The same for an open RECORDING, which it takes over. It uses LENDER's objects unless that is
 * NULL. */
struct input *input_adopt(struct recording *recording, const struct input_options *options,
                          struct input *lender, struct job *job, struct error *error);
/* An input whose samples will all come from a source. PATH and FORMAT must outlive it. */
struct input *input_create_imported(const char *path, const char *format,
                                    const struct input_options *options);
/* For several profiles of one input: it lasts until each holder has destroyed it. */
struct input *input_hold(struct input *input);
void input_destroy(struct input *input);

/* Whether any of its events has stacks, for a command that plans before it loads. */
bool input_has_stacks(const struct input *input);
/* False if a file that is still being read was cut or rewritten since it was opened. */
bool input_unchanged(const struct input *input, struct error *error);
