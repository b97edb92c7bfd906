/* The fields of a profile's samples as short texts, for the Script view's columns and its pane. */
#pragma once

#include "browser/kit/scene.h"
#include "model/profile/recall.h"
#include "model/profile/time_ranges.h"
#include "script/fields/format.h"

/* Fields that only the derived events have, and only on screen. */
#define FIELD_LENGTH ((enum field)(FIELD_COUNT + 0))
#define FIELD_STATE ((enum field)(FIELD_COUNT + 1))
#define FIELD_WAITS_IN ((enum field)(FIELD_COUNT + 2))
#define FIELD_WAKER ((enum field)(FIELD_COUNT + 3))
enum { SCREEN_FIELDS = FIELD_COUNT + 4 };

/* RECORDED is EVENT as one input has it. */
bool shows_field(const struct profile_event *event, const struct event *recorded, enum field field);

/* What is read once for each of a profile's inputs, and then shared among threads. */
struct sample_formats {
    const struct profile *profile;
    struct tracepoints **tracepoints;
    uint64_t start_time;
};

/* What listed times count within: in a diff, the new recording alone. */
struct time_range sample_span(const struct scene *scene);

void sample_formats_init(struct sample_formats *formats, const struct scene *scene);
void sample_formats_deinit(struct sample_formats *formats);

/* Serves one thread. */
struct sample_cells {
    const struct sample_formats *formats;
    struct recall recall;
    struct formatter **formatters; /* by input, made when needed */
    struct text text;

    /* The sample last loaded. */
    struct full_sample full;
    const struct context *context;
    frame_id frame;
    bool is_whole; /* false if its record could not be read again */
};

void sample_cells_init(struct sample_cells *cells, const struct sample_formats *formats);
void sample_cells_deinit(struct sample_cells *cells);
void sample_cells_load(struct sample_cells *cells, sample_index index);
/* The field without its padding and on one line, or "" if the sample lacks it. FIELDS may ask for
 * offsets. Valid until the next call. */
const char *sample_cell(struct sample_cells *cells, enum field field, field_set fields);
