#include "import/cpuprofile.h"

#include "base/url.h"

#include <jansson.h>
#include <limits.h>
#include <math.h>

/* jansson takes some ten times the size of the text. */
enum { LARGEST_JSON = 256 << 20 };

/* Microseconds; no sum of two overflows, nor one in nanoseconds. */
#define LATEST_TIME 4e15

/* Self samples on one line. */
struct line_ticks {
    struct import_place place;
    uint64_t left;
};

struct node {
    const json_t *json;
    uint32_t parent;
    enum { UNSEEN, ON_PATH, PLACED } state;
    bool is_root; /* it stands for no function */
    struct import_place place;
    stack_id callers;
    size_t next_line, end_line; /* its line_ticks */
};

struct timed_sample {
    uint64_t time; /* nanoseconds */
    uint32_t node, position;
};

struct reader {
    struct importer *importer;
    const json_t *json;
    struct intern_table ids; /* give indexes of nodes */
    VEC(struct node) nodes;
    VEC(struct line_ticks) lines;
    VEC(struct timed_sample) samples;
    VEC(uint32_t) path;
    uint64_t start, end;
    context_id context;
};

static bool recognises(const char *head, size_t size UNUSED)
{
    head += importer_mark_length(head);
    head += strspn(head, " \t\r\n");
    return *head == '{' && head[1 + strspn(head + 1, " \t\r\n")] == '"';
}

/* V8 counts lines and columns from 0, and has -1 for none. */
static uint32_t counted_from_1(const json_t *number)
{
    json_int_t value = json_is_integer(number) ? json_integer_value(number) : -1;
    return value >= 0 && value < INT32_MAX ? (uint32_t)value + 1 : 0;
}

static void add_lines(struct reader *reader, struct node *node, struct supplied_function function)
{
    const json_t *entries = json_object_get(node->json, "positionTicks");
    struct import_place place = node->place;
    struct supplied_line source = {supply_function(place.object, function), {function.file}};
    node->next_line = reader->lines.count;
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_int_t line = json_integer_value(json_object_get(json_array_get(entries, i), "line"));
        json_int_t ticks = json_integer_value(json_object_get(json_array_get(entries, i), "ticks"));
        if (line <= 0 || line > INT32_MAX || ticks <= 0 || ticks > INT32_MAX)
            continue;
        source.at.line = (uint32_t)line;
        place.offset = supply_place(place.object, NO_OFFSET, &source, 1);
        vec_push(&reader->lines, {place, (uint64_t)ticks});
    }
    node->end_line = reader->lines.count;
}

static bool describe_node(struct reader *reader, struct node *node, struct error *error)
{
    const json_t *frame = json_object_get(node->json, "callFrame");
    const char *name = json_string_value(json_object_get(frame, "functionName"));
    if (!name)
        return error_set(error, "it has no callFrame with a functionName");
    char *path = url_path(json_string_value(json_object_get(frame, "url")) ?: "");
    struct supplied_function function = {*name ? name : "(anonymous)", path,
                                         counted_from_1(json_object_get(frame, "lineNumber")),
                                         counted_from_1(json_object_get(frame, "columnNumber"))};
    struct object *script =
        importer_object(reader->importer, *path ? path : "[V8]", (struct build_id){0});
    /* Where a function calls another is not told, so its first line stands for that. */
    node->place = importer_place(script, function, function.line);
    node->is_root = !strcmp(name, "(root)");
    add_lines(reader, node, function);
    free(path);
    return true;
}

static bool read_node(struct reader *reader, const json_t *json, struct error *error)
{
    const json_t *id = json_object_get(json, "id");
    if (!json_is_integer(id))
        return error_set(error, "it has no whole number as its id");
    if (intern_u64(&reader->ids, (uint64_t)json_integer_value(id)) < reader->nodes.count)
        return error_set(error, "an earlier node has its id, %lld",
                         (long long)json_integer_value(id));
    return describe_node(reader, vec_push(&reader->nodes, {json, NO_ID}), error);
}

static bool find_node(const struct reader *reader, const json_t *id, uint32_t *index,
                      struct error *error)
{
    if (!json_is_integer(id))
        return error_set(error, "a node's id is no whole number");
    *index = intern_find_u64(&reader->ids, (uint64_t)json_integer_value(id));
    return *index != NO_ID ||
           error_set(error, "no node has the id %lld", (long long)json_integer_value(id));
}

static bool adopt(struct reader *reader, uint32_t parent, uint32_t child, struct error *error)
{
    struct node *node = &reader->nodes.items[child];
    if (node->parent != NO_ID && node->parent != parent)
        return error_set(error, "nodes[%u] has another parent already", child);
    node->parent = parent;
    return true;
}

/* A node names its children, or in a trace its parent. */
static bool link_node(struct reader *reader, uint32_t index, struct error *error)
{
    const json_t *json = reader->nodes.items[index].json;
    const json_t *parent = json_object_get(json, "parent");
    const json_t *children = json_object_get(json, "children");
    uint32_t other;
    if (parent && !(find_node(reader, parent, &other, error) && adopt(reader, other, index, error)))
        return false;
    for (size_t i = 0; i < json_array_size(children); i++)
        if (!find_node(reader, json_array_get(children, i), &other, error) ||
            !adopt(reader, index, other, error))
            return false;
    return true;
}

/* Gives the node, and those above it, their callers. */
static bool place_node(struct reader *reader, uint32_t index, struct error *error)
{
    struct node *nodes = reader->nodes.items;
    for (; index != NO_ID && nodes[index].state == UNSEEN; index = nodes[index].parent) {
        nodes[index].state = ON_PATH;
        vec_push(&reader->path, index);
    }
    if (index != NO_ID && nodes[index].state == ON_PATH)
        return error_set(error, "its parents go round in a circle");
    while (reader->path.count) {
        struct node *node = &nodes[reader->path.items[--reader->path.count]];
        struct node *parent = node->parent == NO_ID ? NULL : &nodes[node->parent];
        node->state = PLACED;
        node->callers = NO_ID;
        if (parent && !(parent->is_root && parent->parent == NO_ID) &&
            !reader->importer->profile->options.skip_stacks)
            node->callers = builder_stack(reader->importer->builder, parent->callers,
                                          importer_frame(reader->importer, &parent->place, true));
    }
    return true;
}

static bool read_nodes(struct reader *reader, struct error *error)
{
    const json_t *nodes = json_object_get(reader->json, "nodes");
    if (!json_is_array(nodes))
        return error_set(error, "it is JSON, but not a .cpuprofile: it has no array `nodes`");
    for (uint32_t i = 0; i < json_array_size(nodes); i++)
        if (!read_node(reader, json_array_get(nodes, i), error))
            return error_prefix(error, "nodes[%u]", i);
    for (uint32_t i = 0; i < reader->nodes.count; i++)
        if (!link_node(reader, i, error))
            return error_prefix(error, "nodes[%u]", i);
    for (uint32_t i = 0; i < reader->nodes.count; i++)
        if (!place_node(reader, i, error))
            return error_prefix(error, "nodes[%u]", i);
    return true;
}

/* Adds a number of microseconds to the nanoseconds in *TIME. */
static bool advance(uint64_t *time, const json_t *number, struct error *error)
{
    double change = json_number_value(number);
    if (!json_is_number(number))
        return error_set(error, "it is no number");
    int64_t moved = fabs(change) > LATEST_TIME
                        ? -1
                        : (int64_t)*time + (int64_t)change * 1000 + llround(fmod(change, 1) * 1000);
    if (moved < 0 || moved > (int64_t)LATEST_TIME * 1000)
        return error_set(error,
                         "it leads to a time before 0 or past the limit of 4e15 microseconds");
    *time = (uint64_t)moved;
    return true;
}

static bool read_span(struct reader *reader, struct error *error)
{
    if (!advance(&reader->start, json_object_get(reader->json, "startTime"), error))
        return error_prefix(error, "startTime");
    if (!advance(&reader->end, json_object_get(reader->json, "endTime"), error))
        return error_prefix(error, "endTime");
    if (reader->end < reader->start)
        return error_set(error, "endTime: it is before startTime");
    importer_describe(reader->importer, "duration", "%.3f s",
                      (double)(reader->end - reader->start) / 1e9);
    return true;
}

static int by_time(const void *left, const void *right)
{
    const struct timed_sample *a = left, *b = right;
    return COMPARE(a->time, b->time) ?: COMPARE(a->position, b->position);
}

/* Two threads take V8's samples, so they are not quite in order. */
static bool read_times(struct reader *reader, const json_t *samples, struct error *error)
{
    const json_t *deltas = json_object_get(reader->json, "timeDeltas");
    if (json_array_size(deltas) != json_array_size(samples))
        return error_set(error, "timeDeltas: it has %zu entries for %zu samples",
                         json_array_size(deltas), json_array_size(samples));
    struct timed_sample sample = {reader->start};
    for (; sample.position < json_array_size(samples); sample.position++) {
        if (!find_node(reader, json_array_get(samples, sample.position), &sample.node, error))
            return error_prefix(error, "samples[%u]", sample.position);
        if (!advance(&sample.time, json_array_get(deltas, sample.position), error))
            return error_prefix(error, "timeDeltas[%u]", sample.position);
        vec_push(&reader->samples, sample);
    }
    vec_sort(&reader->samples, by_time);
    return true;
}

/* Adds up to COUNT samples of the node on one line, and returns how many. The file counts a node's
 * samples by line, but does not say which they were. */
static uint64_t add_samples(struct reader *reader, struct node *node, uint64_t time,
                            uint64_t period, uint64_t count)
{
    struct import_place *place = &node->place;
    if (node->next_line < node->end_line) {
        struct line_ticks *line = &reader->lines.items[node->next_line];
        count = MIN(count, line->left);
        line->left -= count;
        node->next_line += !line->left;
        place = &line->place;
    }
    struct bucket bucket = {reader->context, importer_frame(reader->importer, place, false),
                            node->callers};
    importer_sample(reader->importer, bucket, time, (struct cost){count * period, count});
    return count;
}

/* Each lasts until the next. */
static void add_timed_samples(struct reader *reader)
{
    vec_each (sample, &reader->samples) {
        uint64_t next =
            sample == vec_last(&reader->samples) ? MAX(reader->end, sample->time) : sample[1].time;
        add_samples(reader, &reader->nodes.items[sample->node], sample->time, next - sample->time,
                    1);
    }
}

static uint64_t hits_of(const struct node *node)
{
    json_int_t hits = json_integer_value(json_object_get(node->json, "hitCount"));
    return (uint64_t)MIN(MAX(hits, 0), INT32_MAX);
}

/* Without a list of samples, each has an equal share of the time. */
static void add_hits(struct reader *reader)
{
    uint64_t all = 0;
    vec_each (node, &reader->nodes)
        all += hits_of(node);
    vec_each (node, &reader->nodes)
        for (uint64_t left = hits_of(node); left;)
            left -= add_samples(reader, node, 0, (reader->end - reader->start) / all, left);
}

static bool read_profile(struct reader *reader, struct error *error)
{
    struct importer *importer = reader->importer;
    const json_t *samples = json_object_get(reader->json, "samples");
    if (!read_nodes(reader, error) || !read_span(reader, error))
        return false;
    if (samples && !json_is_array(samples))
        return error_set(error, "samples: it is no array");
    if (samples && !read_times(reader, samples, error))
        return false;
    /* V8 samples by the wall clock, also while it is idle. */
    struct event_request event = {"time", EVENT_UNIT_TIME, .has_stacks = true,
                                  .joins_by_unit = true};
    struct context context = importer_context(importer, NULL);
    context.event = builder_event(importer->builder, importer->index, &event);
    reader->context = builder_context(importer->builder, context);
    if (reader->samples.count)
        add_timed_samples(reader);
    else
        add_hits(reader);
    return true;
}

static bool read_cpuprofile(struct importer *importer, const char *bytes, size_t size,
                            struct error *error)
{
    size_t mark = importer_mark_length(bytes);
    json_error_t trouble;
    json_t *json = json_loadb(bytes + mark, size - mark, JSON_ALLOW_NUL, &trouble);
    if (!json)
        return error_set(error, "line %d, column %d: malformed JSON: %s", trouble.line,
                         trouble.column, trouble.text);
    struct reader reader = {importer, json};
    bool whole = read_profile(&reader, error);
    intern_deinit(&reader.ids);
    vec_deinit(&reader.nodes);
    vec_deinit(&reader.lines);
    vec_deinit(&reader.samples);
    vec_deinit(&reader.path);
    json_decref(json);
    return whole;
}

const struct import_format cpuprofile_format = {"a V8 CPU profile", LARGEST_JSON, recognises,
                                                read_cpuprofile};
