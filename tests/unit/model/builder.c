#include "model/build/builder.h"
#include "../unit.h"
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

UNIT_TEST(a_source_supplies_samples_that_stand_for_several)
{
    struct sample_source supplying = {.supply = supply, .destroy = keep};
    struct input *input = input_with(&supplying, NULL);
    struct error error;
    struct profile *profile = profile_load(&input, 1, &(struct profile_options){0}, NULL, &error);
    assert_int_equal(profile->events[0].total.samples, 5);
    assert_int_equal(profile->events[0].total.period, 500);
    assert_int_equal(profile->bucket_count, 1);
    assert_int_equal(profile->first_time, 7);
    assert_int_equal(profile->last_time, 9);
    assert_int_equal(sample_cost(profile, 1).samples, 4);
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
