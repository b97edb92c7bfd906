/* One open recording with what is needed to make sense of it: its binaries and its machine.
 * `script` streams an input; everything else loads one or more into a profile. */
#pragma once

#include "model/machine/machine.h"
#include "model/machine/sample_source.h"
#include "symbols/objects/objects.h"

struct input_options {
    struct recording_options recording;
    struct symbol_options symbols;
    bool libunwind_only; /* --unwinder=libunwind */
    bool branch_history; /* stacks begin with the last branches */
    bool live;           /* a pipe will only be streamed, once, as it arrives */
};

struct input {
    struct recording *recording;
    struct objects *objects;
    struct machine *machine;
    const struct arch *arch;            /* NULL if unknown */
    struct sample_source *source;       /* NULL, or set by the caller; destroyed with the input */
    struct ordered_cursor *live_cursor; /* or NULL */
    bool libunwind_only, branch_history;
    /* Samples that were left out as malformed or absurd: by the loader, or by the streams that
     * have been destroyed. */
    _Atomic uint64_t damaged_samples;
};

/* Opens and scans the recording and replays its side-band. A live pipe's machine starts empty, and
 * its sample stream fills it. */
struct input *input_open(const char *path, const struct input_options *options, struct job *job,
                         struct error *error);
void input_destroy(struct input *input);
