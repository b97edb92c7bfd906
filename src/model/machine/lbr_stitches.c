#include "model/machine/lbr_stitches.h"

#include "base/arena.h"
#include "perfdata/reader.h"

struct lbr_stitches {
    struct intern_table locators; /* of the samples that get calls back */
    VEC(const struct lost_call *) calls;
    struct arena arena;
};

/* A thread's latest sample. */
struct last_stack {
    VEC(struct branch_entry) entries;
    uint64_t top; /* the register of the newest */
    const struct lost_call *lost;
};

static uint64_t branches_among(struct cursor *capabilities)
{
    uint64_t count = 0;
    feature_each (capabilities) {
        bool is_it = !strcmp(feature_string(capabilities), "branches");
        const char *value = feature_string(capabilities);
        count = is_it ? strtoull(value, NULL, 10) : count;
    }
    return count;
}

/* A hybrid CPU lists its capabilities for each kind of core. */
static uint64_t count_registers(const struct recording *recording)
{
    struct cursor in = recording_feature(recording, FEATURE_CPU_PMU_CAPS);
    uint64_t count = branches_among(&in);
    in = recording_feature(recording, FEATURE_PMU_CAPS);
    feature_each (&in) {
        uint64_t own = branches_among(&in);
        count = count ?: own;
        feature_string(&in);
    }
    return count;
}

static bool can_be_stitched(const struct event *event)
{
    return event_has_lbr_call_stack(event) &&
           event->attr.branch_sample_type & BRANCH_SAMPLE_HW_INDEX;
}

static int by_moment(const void *left, const void *right)
{
    return moment_compare(*(const struct moment *)left, *(const struct moment *)right);
}

typedef VEC(struct moment) moment_list;

static moment_list list_samples(struct reader *reader, struct job *job)
{
    moment_list moments = {0};
    struct sample sample;
    struct error told_when_loading;
    for (size_t i = 0; i < reader->recording->chunks.count && !job_cancelled(job) &&
                       reader_open_chunk(reader, i, &told_when_loading);
         i++)
        while (reader_next_sample(reader, &sample))
            if (can_be_stitched(sample.event) && sample.branch_count)
                vec_push(&moments, sample.moment);
    vec_sort(&moments, by_moment);
    return moments;
}

static void follow(struct lbr_stitches *stitches, struct last_stack *last,
                   const struct sample *sample, uint64_t registers)
{
    /* Where in the last stack lies the register of this one's oldest call. */
    uint64_t top = sample->branch_hw_index % registers;
    uint64_t shared = (last->top + registers - top + sample->branch_count - 1) % registers;
    if (shared >= last->entries.count ||
        memcmp(&last->entries.items[shared], &sample->branches[sample->branch_count - 1],
               sizeof *sample->branches)) {
        last->lost = NULL;
        last->entries.count = 0;
    }
    for (size_t i = last->entries.count; i-- > shared + 1;)
        last->lost = arena_copy(&stitches->arena,
                                &(struct lost_call){last->entries.items[i].from, last->lost},
                                sizeof(struct lost_call));
    last->top = top;
    last->entries.count = 0;
    for (size_t i = 0; i < sample->branch_count; i++)
        vec_push(&last->entries, sample->branches[i]);
    if (last->lost &&
        intern_u64(&stitches->locators, sample->moment.locator) == stitches->calls.count)
        vec_push(&stitches->calls, last->lost);
}

struct lbr_stitches *lbr_stitches_create(const struct recording *recording, struct job *job)
{
    uint64_t registers = count_registers(recording);
    bool has_stacks = false;
    vec_each (event, &recording->events)
        has_stacks |= can_be_stitched(*event);
    if (!has_stacks || !registers || registers > UINT16_MAX)
        return NULL;
    struct lbr_stitches *stitches = NEW(struct lbr_stitches, 1);
    struct intern_table threads = {0};
    VEC(struct last_stack) stacks = {0};
    struct reader reader;
    reader_init(&reader, recording);
    moment_list moments = list_samples(&reader, job);
    vec_each (moment, &moments) {
        struct sample sample;
        struct error told_when_loading;
        if (job_cancelled(job) ||
            !reader_fetch_sample(&reader, moment->locator, &sample, &told_when_loading) ||
            !sample.branch_count)
            break;
        uint32_t thread = intern_u64(&threads, (uint32_t)sample.tid);
        if (thread == stacks.count)
            vec_push(&stacks, {.top = 0});
        follow(stitches, &stacks.items[thread], &sample, registers);
    }
    vec_each (stack, &stacks)
        vec_deinit(&stack->entries);
    vec_deinit(&stacks);
    vec_deinit(&moments);
    intern_deinit(&threads);
    reader_deinit(&reader);
    return stitches;
}

void lbr_stitches_destroy(struct lbr_stitches *stitches)
{
    if (!stitches)
        return;
    intern_deinit(&stitches->locators);
    vec_deinit(&stitches->calls);
    arena_deinit(&stitches->arena);
    free(stitches);
}

const struct lost_call *lbr_lost_calls(const struct lbr_stitches *stitches,
                                       const struct sample *sample)
{
    uint32_t place =
        stitches ? intern_find_u64(&stitches->locators, sample->moment.locator) : NO_ID;
    return place == NO_ID ? NULL : stitches->calls.items[place];
}
