#include "browser/views/samples/sample_cells.h"

#include "model/keys/wait_keys.h"
#include "model/machine/place.h"
#include "model/memory/data_source.h"
#include "model/waiting/waits.h"
#include "script/tracepoints/tracepoints.h"

bool shows_field(const struct profile_event *event, const struct event *recorded, enum field field)
{
    if (field >= FIELD_COUNT)
        return event->is_derived;
    return event_has_field(recorded, field) ||
           (event->is_derived &&
            FIELD_BIT(field) & (FIELD(TIME) | FIELD(PID) | FIELD(TID) | FIELD(CPU)));
}

struct time_range sample_span(const struct scene *scene)
{
    const struct profile *profile = scene->profile;
    if (!scene->is_diff)
        return (struct time_range){profile->first_time, profile->last_time};
    const struct input *input = profile->inputs[scene->series.input];
    return (struct time_range){input->first_time, input->last_time};
}

void sample_formats_init(struct sample_formats *formats, const struct scene *scene)
{
    const struct profile *profile = scene->profile;
    *formats = (struct sample_formats){profile, NEW(struct tracepoints *, profile->input_count),
                                       sample_span(scene).first};
    for (size_t i = 0; i < profile->input_count; i++)
        formats->tracepoints[i] = tracepoints_create(profile->inputs[i]->recording);
}

void sample_formats_deinit(struct sample_formats *formats)
{
    for (size_t i = 0; formats->profile && i < formats->profile->input_count; i++)
        tracepoints_destroy(formats->tracepoints[i]);
    free(formats->tracepoints);
}

void sample_cells_init(struct sample_cells *cells, const struct sample_formats *formats)
{
    *cells = (struct sample_cells){
        .formats = formats, .formatters = NEW(struct formatter *, formats->profile->input_count)};
    recall_init(&cells->recall, formats->profile);
}

void sample_cells_deinit(struct sample_cells *cells)
{
    if (!cells->formats)
        return;
    for (size_t i = 0; i < cells->formats->profile->input_count; i++)
        formatter_destroy(cells->formatters[i]);
    free(cells->formatters);
    recall_deinit(&cells->recall);
    text_deinit(&cells->text);
}

void sample_cells_load(struct sample_cells *cells, sample_index index)
{
    const struct profile *profile = cells->formats->profile;
    const struct bucket *bucket = &profile->buckets[profile->samples.bucket[index]];
    cells->context = &profile->contexts[bucket->context];
    cells->frame = bucket->frame;
    cells->is_whole = recall_sample(&cells->recall, index, &cells->full);
}

/* The cells that differ from perf's text: they match the other views, or stand alone. */

static void add_comm(struct sample_cells *cells, UNUSED field_set fields)
{
    text_append(&cells->text, profile_string(cells->formats->profile, cells->context->comm));
}

static void add_cpu(struct sample_cells *cells, UNUSED field_set fields)
{
    if (cells->full.sample->cpu >= 0 || !cells->context->cause)
        text_printf(&cells->text, "%d", cells->full.sample->cpu);
}

/* From the start, as on the timeline. */
static void add_time(struct sample_cells *cells, UNUSED field_set fields)
{
    uint64_t time = cells->full.sample->time;
    uint64_t microseconds = (time - MIN(time, cells->formats->start_time)) / 1000;
    text_append_decimal(&cells->text, microseconds / 1000000, 0, ' ');
    text_append_char(&cells->text, '.');
    text_append_decimal(&cells->text, microseconds % 1000000, 6, '0');
}

static void add_event(struct sample_cells *cells, UNUSED field_set fields)
{
    text_append(&cells->text, cells->full.sample->event->name);
}

static void add_ip(struct sample_cells *cells, UNUSED field_set fields)
{
    text_append_hex(&cells->text, cells->full.sample->ip, 0, ' ');
}

static void add_symbol(struct sample_cells *cells, field_set fields)
{
    const struct profile *profile = cells->formats->profile;
    const struct frame *frame = profile_frame(profile, cells->frame);
    function_label(profile_function(profile, frame->function), &cells->text);
    if (fields & FIELD(SYMOFF)) {
        struct place place = place_of_ip(&cells->full);
        place_append_symbol_offset(&place, &cells->text);
    }
}

static void add_object(struct sample_cells *cells, field_set fields)
{
    const struct profile *profile = cells->formats->profile;
    const struct frame *frame = profile_frame(profile, cells->frame);
    text_append(&cells->text,
                profile_string(profile, profile_function(profile, frame->function)->object_name));
    if (fields & FIELD(DSOFF) && frame->object && !object_is_absolute(frame->object)) {
        text_append(&cells->text, "+0x");
        text_append_hex(&cells->text, frame->offset, 0, ' ');
    }
}

static void add_source_line(struct sample_cells *cells, UNUSED field_set fields)
{
    struct place place = place_of_ip(&cells->full);
    struct source_line line = place_line(&place);
    if (line.file)
        place_append_line(&place, line, cells->formats->profile->options.full_source_path,
                          &cells->text);
}

static void add_data_source(struct sample_cells *cells, UNUSED field_set fields)
{
    if (data_source_decode(cells->full.sample->data_src).operation <= 1)
        return; /* neither a load nor a store */
    data_source_operation(cells->full.sample->data_src, &cells->text);
    text_append_char(&cells->text, ' ');
    data_source_level(cells->full.sample->data_src, &cells->text);
}

static void add_length(struct sample_cells *cells, UNUSED field_set fields)
{
    duration_format(cells->full.sample->period, &cells->text);
}

static void add_key(struct sample_cells *cells, const struct sort_key *key)
{
    struct profile *profile = (struct profile *)cells->formats->profile;
    uint64_t group = key->group(key, profile, &(struct key_input){.context = cells->context});
    if (group != NO_ID)
        key->label(key, profile, group, &cells->text);
}

static void add_state(struct sample_cells *cells, UNUSED field_set fields)
{
    add_key(cells, state_key);
}

static void add_wait_call(struct sample_cells *cells, UNUSED field_set fields)
{
    add_key(cells, wait_call_key);
}

static void add_waker(struct sample_cells *cells, UNUSED field_set fields)
{
    add_key(cells, waker_key);
}

static void (*const own_cells[SCREEN_FIELDS])(struct sample_cells *cells, field_set fields) = {
    [FIELD_COMM] = add_comm,
    [FIELD_CPU] = add_cpu,
    [FIELD_TIME] = add_time,
    [FIELD_EVENT] = add_event,
    [FIELD_IP] = add_ip,
    [FIELD_SYM] = add_symbol,
    [FIELD_DSO] = add_object,
    [FIELD_SRCLINE] = add_source_line,
    [FIELD_DATA_SRC] = add_data_source,
    [FIELD_LENGTH] = add_length,
    [FIELD_STATE] = add_state,
    [FIELD_WAITS_IN] = add_wait_call,
    [FIELD_WAKER] = add_waker,
};

static void add_as_in_script(struct sample_cells *cells, enum field field)
{
    uint8_t input = cells->context->input;
    if (!cells->formatters[input])
        cells->formatters[input] = formatter_create(
            cells->full.input, cells->formats->tracepoints[input], &(struct format_options){0});
    format_field(cells->formatters[input], &cells->full, field, FIELD(SYM) | FIELD(SYMOFF),
                 &cells->text);
}

const char *sample_cell(struct sample_cells *cells, enum field field, field_set fields)
{
    struct text *text = &cells->text;
    text_clear(text);
    if (!shows_field(&cells->formats->profile->events[cells->context->event],
                     cells->full.sample->event, field))
        return "";
    if (own_cells[field])
        own_cells[field](cells, fields);
    else
        add_as_in_script(cells, field);
    while (text->length && text->bytes[text->length - 1] == ' ')
        text->length--;
    const char *start = text_string(text);
    return start + strspn(start, " \t");
}
