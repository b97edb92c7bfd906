/* The profile: recordings loaded once into compact tables, which every view then queries.
 *
 * What is loaded never changes. Frames, functions and strings can be added later (for inlines, say)
 * but never move, so one thread may run a query while another draws an earlier result. */
#pragma once

#include "base/string_pool.h"
#include "base/text.h"
#include "model/machine/input.h"
#include "model/machine/raw_stack.h"
#include "model/profile/identity.h"
#include "model/profile/ids.h"
#include "symbols/objects/object.h"
#include "symbols/unwind/stack_end.h"

#include <pthread.h>

enum { MAX_INPUTS = 255, MAX_PROFILE_EVENTS = UINT16_MAX };

/* A place in code. */
struct frame {
    struct object *object; /* NULL where nothing was mapped */
    uint64_t offset;       /* in the object, or else the address */
    function_id function;
    uint8_t inline_depth; /* 0: a real frame; N: the Nth function inlined at this place */
    bool calls_inlined;   /* a real frame that is shown above those inlined in it */
    uint8_t cpumode;
    bool is_return;   /* a return address: the call is the instruction before it */
    uint8_t inferred; /* enum inference */
    uint8_t tier;     /* in generated code: see jit_function_name */
};

/* A symbol, an inlined function, or else unnamed code: a function of the unwind tables, or a single
 * address. With several inputs, a function's builds are one; each frame still knows its own object.
 */
struct function {
    struct object *object;
    const struct symbol *symbol;     /* NULL if unnamed; for an inlined function, its host's */
    const char *name;                /* NULL if unnamed */
    const struct identity *identity; /* NULL if it is unnamed, made up, or merged by name */
    uint64_t offset;      /* its start; if unnamed in a module, from the module's start */
    uint32_t object_name; /* a string id: the short name, or "[unknown]" */
    uint8_t cpumode;
    bool inlined;
};

/* A node of the tree of callers. Parents come before their children. */
struct stack {
    stack_id parent; /* the caller's node, or NO_ID */
    frame_id frame;
};

struct context {
    int32_t pid, tid;
    uint32_t comm;           /* a string id */
    uint32_t labels;         /* see labels.h */
    uint32_t whole_plus_one; /* see profile_event; 0 unless the profile joins kinds of core */
    uint32_t cause;          /* 0, or for a derived event: see waiting/waits.h */
    uint16_t event;
    uint8_t input;
    uint8_t stack_end; /* enum stack_end */
};

/* The samples that differ only in time, period and CPU. */
struct bucket {
    context_id context;
    frame_id frame; /* the sampled address */
    stack_id stack; /* its callers, or NO_ID */
};

/* Columns. A recording's samples are in file order. */
struct samples {
    size_t count;
    uint64_t *time, *period;
    uint64_t *locator; /* NO_LOCATOR for a synthesised sample */
    bucket_id *bucket;
    uint16_t *cpu; /* NULL if never recorded; NO_CPU where not recorded */
    /* How many samples each of the first rows stands for, where another tool has added them up. */
    uint64_t *repeats;
    size_t repeats_count;
};

#define NO_LOCATOR UINT64_MAX
#define NO_CPU UINT16_MAX

static inline uint16_t cpu_number(int32_t recorded)
{
    return recorded < 0 || recorded > NO_CPU ? NO_CPU : (uint16_t)recorded;
}

#define EVENT_UNIT_TIME "nanoseconds"
#define EVENT_UNIT_BYTES "bytes"
#define EVENT_UNIT_COUNT "count"

/* Events of different inputs that have the same name and unit are one. The first input's events
 * keep their indexes. */
struct profile_event {
    const char *name;
    const char *unit; /* of its periods: one of the above, another tool's, or NULL if unknown */
    /* For what is particular to perf.data: the event in the first recording that has it. For an
     * imported or derived event it is a blank one, of no type and with no fields. */
    const struct event *recorded;
    /* For one kind of core's form of an event, the sum of all forms; otherwise itself. A sum has
     * its forms' samples, so a walk over all events takes only those that are their own whole. */
    uint32_t whole;
    uint32_t leader, members; /* members: the group's size at its leader, else 1 */
    bool has_stacks, counts_nanoseconds, counts_bytes;
    bool is_derived;    /* from the threads' states; most of its samples last for their period */
    uint64_t rate_unit; /* unless 0, its periods are for each so many nanoseconds: see rates.h */
    struct cost total;
};

struct profile_options {
    bool skip_stacks;          /* nobody will ask for Children, callchains or a stack filter */
    bool skip_samples;         /* nor for single samples: see filters_needs and sort_key.needs */
    bool reads_folded_callers; /* the loader's own: see load/folded_frames.h */
    bool derives_waits;        /* also for recordings that `record --wall` did not make */
    /* An inlined function takes the Self cost of its code and is one function wherever it was
     * inlined. Otherwise, as in perf, Self stays with the host and each host has its own copy. */
    bool inlines_stand_alone;
    /* A diff: functions are matched across renamed binaries, clones and inlining. */
    bool compares_builds;
    uint32_t old_runs;       /* if not 0, that many inputs are its old side and the rest its new */
    bool joins_core_kinds;   /* see core_kinds.h */
    bool period_from_weight; /* as in memory mode; a weight of 0 counts as 1 */
    bool full_source_path, shows_nanoseconds;
    uint64_t time_quantum;      /* nanoseconds, for the `time` key; 0 means 100 ms */
    const char *parent_pattern; /* a valid regex for the `parent` key; NULL means perf's */
};

struct profile {
    struct profile_options options;
    struct input **inputs;
    size_t input_count;
    struct profile_event *events;
    size_t event_count;

    struct context *contexts;
    struct stack *stacks;
    struct bucket *buckets;
    struct cost *bucket_costs;
    uint32_t context_count, stack_count, bucket_count;
    uint32_t frame_count; /* those loaded; derived frames follow them */
    struct samples samples;
    uint64_t first_time, last_time; /* of the samples; both 0 without times */

    /* Reached through the functions below. */
    struct stable_array frames, functions;
    struct string_pool strings;
    pthread_mutex_t strings_lock;
    struct intern_table input_events;         /* the pairs of an input and an event that it has */
    VEC(const struct event *) input_event_as; /* for each of those */
    struct arena arena;
    struct caches *caches; /* see cache.h */
};

/* For the builder. */
struct profile *profile_create(struct input **inputs, size_t count,
                               const struct profile_options *options);
void profile_note_event_in(struct profile *profile, size_t input, uint32_t event,
                           const struct event *as);

void profile_destroy(struct profile *profile);

/* The profile's EVENT as INPUT has it (see `recorded`), or NULL if it does not. */
const struct event *profile_event_in(const struct profile *profile, size_t input, uint32_t event);

static inline const struct frame *profile_frame(const struct profile *profile, frame_id id)
{
    return stable_at(&profile->frames, id, sizeof(struct frame));
}

static inline const struct function *profile_function(const struct profile *profile, function_id id)
{
    return stable_at(&profile->functions, id, sizeof(struct function));
}

static inline const struct bucket *sample_bucket(const struct profile *profile, sample_index sample)
{
    return &profile->buckets[profile->samples.bucket[sample]];
}

static inline struct cost sample_cost(const struct profile *profile, sample_index sample)
{
    const struct samples *samples = &profile->samples;
    return (struct cost){samples->period[sample],
                         sample < samples->repeats_count ? samples->repeats[sample] : 1};
}

static inline const struct context *sample_context(const struct profile *profile,
                                                   sample_index sample)
{
    return &profile->contexts[sample_bucket(profile, sample)->context];
}

/* Where to look the frame's symbol and line up. */
static inline uint64_t frame_lookup_offset(const struct frame *frame)
{
    return frame->offset - frame->is_return;
}

/* The symbol in the frame's own object, which a function that was merged by name cannot tell. */
static inline const struct symbol *frame_symbol(const struct frame *frame)
{
    return frame->object ? object_symbol_at(frame->object, frame_lookup_offset(frame)) : NULL;
}

/* The bucket's stack without a repeat of the sampled function at its top. A precise event's address
 * lags behind the one that heads its callchain, and an LBR stack starts at the function's entry.
 * Within one function that is no call. */
static inline stack_id bucket_callers(const struct profile *profile, const struct bucket *bucket)
{
    if (bucket->stack == NO_ID)
        return NO_ID;
    const struct stack *top = &profile->stacks[bucket->stack];
    const struct frame *caller = profile_frame(profile, top->frame);
    bool repeats =
        !caller->is_return && caller->function == profile_frame(profile, bucket->frame)->function;
    return repeats ? top->parent : bucket->stack;
}

const char *profile_string(const struct profile *profile, uint32_t id);
/* A string's id; safe on any thread. */
uint32_t profile_intern(struct profile *profile, const char *string);
/* Likewise, and ends TEXT. */
uint32_t profile_intern_text(struct profile *profile, struct text *text);

/* The demangled name, which namesakes share; not escaped, or NULL if unnamed. */
static inline const char *function_name(const struct function *function)
{
    return function->name;
}

/* The name with what tells it from its namesakes, such as `work(int)`; or NULL if unnamed. */
const char *function_full_name(const struct function *function);
/* The full name, or else the offset as 0x and 16 digits; not escaped. */
void function_label(const struct function *function, struct text *out);
/* The letter in perf's `[k]`: k, ., g, u or H. */
char cpumode_letter(uint8_t cpumode);
/* Whether NAME is its label, its plain name, or a label that it had earlier. */
bool function_is_called(const struct function *function, const char *name);
/* The function with this label or else this plain name and, unless NULL, this object name; or
 * NO_ID. It searches all, but knows no inlined function before they are loaded. */
function_id profile_find_function(const struct profile *profile, const char *label,
                                  const char *object_name);
/* The frame's source position, also for an inlined frame. False if unknown. */
bool profile_source_line(const struct profile *profile, frame_id frame, const char **file,
                         unsigned *line);
