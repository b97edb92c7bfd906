#include "model/machine/value_reader.h"

struct known_site {
    bool is_searched, has_variable;
    struct placed_variable variable;
};

struct value_reader {
    const struct value_path *path;
    struct frame_walker *walker;
    VEC(struct known_site) sites;
};

struct value_reader *value_reader_create(const struct value_path *path)
{
    struct value_reader *reader = NEW(struct value_reader, 1);
    *reader = (struct value_reader){path, frame_walker_create()};
    return reader;
}

void value_reader_destroy(struct value_reader *reader)
{
    if (!reader)
        return;
    frame_walker_destroy(reader->walker);
    vec_deinit(&reader->sites);
    free(reader);
}

static const struct known_site *search(struct value_reader *reader, const struct frame_site *site)
{
    while (reader->sites.count <= site->id)
        vec_push(&reader->sites, {0});
    struct known_site *known = &reader->sites.items[site->id];
    if (!known->is_searched) {
        const struct variable *variable = value_path_find(reader->path, site->scope);
        *known = (struct known_site){true, variable != NULL};
        if (variable)
            known->variable = place_variable(site, variable);
    }
    return known;
}

void value_reader_read(struct value_reader *reader, const struct full_sample *sample,
                       struct value *value)
{
    struct unwind_sample view = unwind_view_of(sample);
    struct live_frame frame;
    enum walk_outcome outcome =
        live_frame_first(&frame, reader->walker, &view, sample->sample->cpumode != CPUMODE_USER);
    for (; outcome == WALK_ON; outcome = live_frame_step(&frame)) {
        const struct known_site *known = frame.site ? search(reader, frame.site) : NULL;
        if (known && known->has_variable)
            return value_read(&frame, &known->variable, reader->path, value);
    }
    value->kind = outcome == WALK_ENDED ? VALUE_ABSENT : VALUE_UNAVAILABLE;
    value->bits = 0;
}

void value_reader_aim(struct value_reader *reader, const struct value_path *path)
{
    reader->path = path;
    reader->sites.count = 0;
}
