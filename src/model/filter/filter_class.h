/* What a row of filter_rows.h is made of. A predicate is asked about plain values, so that it
 * serves a profile's tables and a stream of samples alike. Any number of threads may ask at once.
 */
#pragma once

#include "base/error.h"
#include "model/owners/written_code.h"
#include "model/profile/ids.h"
#include "model/profile/time_ranges.h"

struct filters;
struct full_sample;
struct input;
struct label;
struct object;
struct profile;
struct wait_cut;
struct waits;

/* When a filter is asked, and what follows from the answer. These are bits, to make sets of. */
enum filter_stage {
    STAGE_CPU = 1 << 0,     /* keeps_cpu; what it drops leaves the total of percentages too */
    STAGE_WINDOW = 1 << 1,  /* keeps_sample; likewise */
    STAGE_SAMPLE = 1 << 2,  /* keeps_sample */
    STAGE_THREAD = 1 << 3,  /* keeps_thread */
    STAGE_LEAF = 1 << 4,    /* matches_code must hold for the sampled address */
    STAGE_FOCUS = 1 << 5,   /* ...for some frame of the stack */
    STAGE_EXCLUDE = 1 << 6, /* ...for no frame */
    STAGE_HIDE = 1 << 7,    /* ...takes the frame out; its Self goes to its caller */
    STAGE_RESHAPE = 1 << 8, /* no predicate: those who build stacks look for the filter */
    STAGE_WAKER = 1 << 9,   /* matches_code must hold for some frame of the waker's stack */
    STAGE_PRUNE = 1 << 10,  /* ...ends the stack at that frame, which takes its callees' cost */

    STAGES_OF_SAMPLES = STAGE_CPU | STAGE_WINDOW | STAGE_SAMPLE,
    STAGES_OF_STACKS = STAGE_FOCUS | STAGE_EXCLUDE | STAGE_PRUNE | STAGE_HIDE,
    STAGES_OF_CODE = STAGE_LEAF | STAGES_OF_STACKS | STAGE_WAKER,
    STAGES_THAT_REWRITE = STAGE_PRUNE | STAGE_HIDE | STAGE_RESHAPE, /* they drop no sample */
    ALL_STAGES = STAGES_OF_SAMPLES | STAGE_THREAD | STAGES_OF_CODE | STAGE_RESHAPE,
};

/* What must be loaded to answer a question. */
enum needs {
    NEEDS_STACKS = 1 << 0,
    NEEDS_SAMPLES = 1 << 1,
    NEEDS_ADDRESSES = 1 << 2, /* frames are told apart within a function */
    NEEDS_RECORD = 1 << 3,    /* key_input.record; implies NEEDS_SAMPLES */
    NEEDS_WAITS = 1 << 4,     /* the derived events */
    NEEDS_WHOLE = 1 << 5,     /* the recording is read ahead, so a pipe cannot be streamed */
};

struct thread_facts {
    int32_t pid, tid;
    const char *comm;
    const struct profile *profile; /* NULL in a stream */
    uint32_t labels;               /* a set of that profile's */
    uint8_t state;                 /* enum wait_state; a recorded sample's thread is running */
    bool is_idle;
};

struct sample_facts {
    uint64_t time;
    int32_t pid, tid;
    sample_index index;             /* in the scope's profile; NO_ID in a stream */
    const struct full_sample *full; /* NULL in a profile, unless a row has NEEDS_RECORD */
};

struct code_facts {
    const char *function;       /* its name, or else its address as function_label gives that */
    const struct label *labels; /* what has told it from its namesakes; may be NULL */
    const char *object_name;
    const struct object *object; /* NULL where nothing was mapped */
    struct written_code written;
    bool is_named, is_kernel;
};

/* What a filter is about to be asked about. Zeroed while only its syntax is checked. */
struct filter_scope {
    struct time_range span;        /* of the samples' times */
    const struct input *input;     /* for the stages of samples */
    struct profile *profile;       /* NULL for a stream that needs no waits */
    const struct waits *waits;     /* the input's, for the stages of samples; may be NULL */
    const struct filters *filters; /* all of them; the matcher sets this */
};

typedef VEC(char *) missed_names;

/* Turns a filter's text into the VALUE that its predicate gets. */
struct filter_syntax {
    size_t size;
    /* VALUE is zeroed, and is deinitialised whether or not this succeeds. */
    bool (*init)(void *value, const char *text, const struct filter_scope *scope,
                 struct error *error);
    void (*deinit)(void *value);
    /* Optional: the text to keep in place of what was typed, or NULL with ERROR set. */
    char *(*expand)(const char *text, struct error *error);
    /* Optional: adds the items of a list that have matched nothing so far. */
    void (*list_misses)(const void *value, missed_names *out);
};

/* What a value stands for, to explain why it matches nothing. */
struct filter_subject {
    const char *noun; /* if set, a value that matches no thread or code gets a warning */
    /* Appends "; " and a hint, or nothing. */
    void (*advise)(const struct profile *profile, const char *text, struct text *out);
};

struct filter_class {
    const char *flag;  /* the long option, without dashes */
    char letter;       /* the short one, or 0 */
    const char *value; /* its placeholder in help, or NULL if it takes none */
    const char *help;
    const char *crumb; /* what a breadcrumb says before the value */
    enum filter_stage stage;
    const struct filter_syntax *syntax; /* NULL if it takes no value */
    union {
        bool (*keeps_cpu)(const void *value, uint32_t cpu);
        bool (*keeps_sample)(const void *value, const struct sample_facts *sample);
        bool (*keeps_thread)(const void *value, const struct thread_facts *thread);
        bool (*matches_code)(const void *value, const struct code_facts *code);
    };
    /* Optional: keeps_sample for a whole column of points in time. It clears what it drops. */
    void (*mask_points)(const void *value, const uint64_t *times, size_t count, uint8_t *kept);
    /* Optional: for the derived events, whose samples last, it takes the place of keeps_sample. */
    void (*cut_waits)(const void *value, struct wait_cut *cut);
    /* Optional: refuses an input that lacks what the filter asks about. */
    bool (*suits)(const char *text, const struct input *input, struct error *error);
    const struct filter_subject *subject; /* optional */
    unsigned needs;                       /* beyond those of its stage */
};
