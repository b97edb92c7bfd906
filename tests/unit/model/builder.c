#include "model/profile/builder.h"
#include "../unit.h"
#include "model/filter/selection.h"
#include "model/load/loader.h"

static void keep(struct sample_source *source UNUSED)
{
}

static struct input *input_with(struct sample_source *first, struct sample_source *second)
{
    struct input *input = input_create_imported("made-up", "test", &(struct input_options){0});
    vec_push(&input->sources, first);
    if (second)
        vec_push(&input->sources, second);
    return input;
}

static void add_sample(struct builder *builder, struct context context, struct bucket bucket,
                       struct sample_row row, uint64_t repeats)
{
    bucket.context = builder_context(builder, context);
    row.bucket = builder_bucket(builder, bucket);
    row.locator = NO_LOCATOR;
    builder_sample(builder, row, repeats);
}

/* Five samples in 0x30, called by 0x20, called by 0x10. */
static bool supply(struct sample_source *source UNUSED, struct builder *builder, size_t input,
                   struct job *job UNUSED, struct error *error UNUSED)
{
    uint16_t event = builder_event(
        builder, input, &(struct event_request){"cpu", EVENT_UNIT_TIME, .has_stacks = true});
    frame_id frames[3];
    for (size_t i = 0; i < ARRAY_SIZE(frames); i++)
        frames[i] = builder_frame(builder, (struct frame_key){.offset = 0x10 * (i + 1)});
    stack_id callers = builder_path(builder, frames, 2);
    assert_int_equal(builder_stack(builder, builder_stack(builder, NO_ID, frames[0]), frames[1]),
                     callers);
    struct context context = {
        .comm = profile_intern(builder->profile, "app"), .event = event, .input = (uint8_t)input};
    struct bucket bucket = {.frame = frames[2], .stack = callers};
    add_sample(builder, context, bucket, (struct sample_row){7, 100, .cpu = NO_CPU}, 1);
    add_sample(builder, context, bucket, (struct sample_row){9, 400, .cpu = NO_CPU}, 4);
    return true;
}

/* After each sample, a wait below it that is twice as long. */
static bool derive(struct sample_source *source UNUSED, struct builder *builder, size_t input,
                   struct job *job UNUSED, struct error *error UNUSED)
{
    const struct profile *profile = builder->profile;
    uint16_t event = builder_event(
        builder, input, &(struct event_request){.name = "waiting", .unit = EVENT_UNIT_TIME});
    for (sample_index i = 0, count = (sample_index)profile->samples.count; i < count; i++) {
        struct bucket bucket = *sample_bucket(profile, i);
        struct context context = *sample_context(profile, i);
        context.event = event;
        bucket.stack = builder_stack(builder, bucket.stack, bucket.frame);
        bucket.frame = builder_made_up_frame(builder, "[asleep]");
        struct sample_row row = {profile->samples.time[i] + 1, 2 * profile->samples.period[i],
                                 .cpu = 3};
        add_sample(builder, context, bucket, row, 1);
    }
    return true;
}

UNIT_TEST(samples_are_derived_from_those_of_another_source)
{
    struct sample_source deriving = {.derive = derive, .destroy = keep};
    struct sample_source supplying = {.supply = supply, .destroy = keep};
    struct input *input = input_with(&deriving, &supplying);
    struct error error;
    struct profile *profile =
        profile_load(&input, 1, &(struct profile_options){.skip_samples = true}, NULL, &error);
    assert_int_equal(profile->event_count, 2);
    assert_int_equal(profile->events[0].total.samples, 5);
    assert_string_equal(profile->events[1].name, "waiting");
    assert_int_equal(profile->events[1].total.period, 1000);
    assert_int_equal(profile->bucket_count, 2);
    assert_int_equal(profile->frame_count, 4);
    assert_int_equal(profile->first_time, 7);
    assert_int_equal(profile->last_time, 10);
    assert_int_equal(sample_cost(profile, 1).samples, 4);
    assert_int_equal(sample_cost(profile, 3).samples, 1);
    assert_int_equal(profile->samples.cpu[1], NO_CPU);
    assert_int_equal(profile->samples.cpu[3], 3);
    const struct bucket *wait = sample_bucket(profile, 3);
    const struct frame *frame = profile_frame(profile, wait->frame);
    assert_string_equal(function_name(profile_function(profile, frame->function)), "[asleep]");
    assert_int_equal(profile_frame(profile, profile->stacks[wait->stack].frame)->offset, 0x30);
    profile_destroy(profile);
}

UNIT_TEST(an_input_that_is_held_serves_a_second_profile)
{
    struct sample_source supplying = {.supply = supply, .destroy = keep};
    struct input *input = input_with(&supplying, NULL);
    for (int round = 0; round < 2; round++) {
        struct error error;
        struct input *held = input_hold(input);
        struct profile *profile =
            profile_load(&held, 1, &(struct profile_options){0}, NULL, &error);
        assert_int_equal(profile->events[0].total.period, 500);
        profile_destroy(profile);
    }
    input_destroy(input);
}

UNIT_TEST(time_filters_cut_a_wait)
{
    struct sample_source deriving = {.derive = derive, .destroy = keep};
    struct sample_source supplying = {.supply = supply, .destroy = keep};
    struct input *input = input_with(&deriving, &supplying);
    struct error error;
    struct profile *profile = profile_load(&input, 1, &(struct profile_options){0}, NULL, &error);
    /* The waits are 8 to 207 and 10 to 809. Both filters leave 200 to 249 and 300 to 349. */
    struct filters filters = {0};
    assert_true(filters_push(&filters, FILTER_TIME, "0.000000200,0.000000349", &error));
    assert_true(filters_push(
        &filters, FILTER_TIME,
        "0.000000300,0.000000500 0.000000100,0.000000249 0.000000150,0.000000220", &error));
    struct selection *selection =
        selection_create(profile, &(struct selection_request){&filters}, NULL);
    assert_int_equal(selection_sample_cost(selection, 2).period, 8);
    assert_int_equal(selection_sample_cost(selection, 3).period, 100);
    assert_int_equal(selection_total(selection, (struct series){1, NO_ID}, false).period, 108);
    selection_destroy(selection);
    filters_deinit(&filters);
    profile_destroy(profile);
}
