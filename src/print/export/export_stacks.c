#include "print/export/export_stacks.h"

#include "base/escape.h"
#include "base/grouping.h"

/* Functions that read alike are one here, so the forest's nodes are merged again, by name. */
struct merged_key {
    uint32_t parent, name;
};

struct merged_node {
    struct cost self, total;
    uint32_t size; /* in nodes, with its descendants */
};

struct builder {
    struct stack_export *stacks;
    struct profile *profile;
    struct intern_table
        name_keys; /* two string ids and "is a function"; parallel to stacks->names */
    VEC(uint32_t) function_names; /* by function, plus one */
    struct intern_table keys;
    VEC(struct merged_node) nodes;
    struct text raw, escaped;
};

static uint32_t add_string(struct builder *builder, const char *raw)
{
    text_clear(&builder->escaped);
    text_append_escaped(&builder->escaped, raw);
    return string_pool_add(&builder->stacks->strings, text_string(&builder->escaped));
}

static uint32_t add_name(struct builder *builder, const char *label,
                         const struct function *function)
{
    struct stack_export *stacks = builder->stacks;
    const char *object = function ? profile_string(builder->profile, function->object_name) : "";
    uint32_t key[3] = {add_string(builder, label), add_string(builder, object), function != NULL};
    uint32_t name = intern(&builder->name_keys, key, sizeof key);
    if (name == stacks->names.count)
        vec_push(&stacks->names,
                 (struct export_name){string_pool_get(&stacks->strings, key[0]),
                                      string_pool_get(&stacks->strings, key[1]), function});
    return name;
}

static uint32_t name_of_frame(struct builder *builder, frame_id frame)
{
    function_id id = profile_frame(builder->profile, frame)->function;
    while (builder->function_names.count <= id)
        vec_push(&builder->function_names, 0);
    if (!builder->function_names.items[id]) {
        const struct function *function = profile_function(builder->profile, id);
        text_clear(&builder->raw);
        function_label(function, &builder->raw);
        builder->function_names.items[id] =
            add_name(builder, text_string(&builder->raw), function) + 1;
    }
    return builder->function_names.items[id] - 1;
}

static uint32_t merge(struct builder *builder, struct merged_key key, struct cost self,
                      struct cost total)
{
    uint32_t id = intern(&builder->keys, &key, sizeof key);
    if (id == builder->nodes.count)
        vec_push(&builder->nodes, (struct merged_node){.size = 1});
    cost_add(&builder->nodes.items[id].self, self);
    cost_add(&builder->nodes.items[id].total, total);
    return id;
}

static void merge_forest(struct builder *builder, const struct hists *hists)
{
    const struct call_forest *forest = &hists->forests[0];
    uint32_t *merged = NEW(uint32_t, forest->count);
    intern_reserve(&builder->keys, sizeof(struct merged_key), forest->count);
    for (uint32_t i = 0; i < forest->count; i++) {
        const struct call_node *node = &forest->nodes[i];
        struct merged_key key = {.name = name_of_frame(builder, node->frame)};
        if (node->parent == NO_ID) {
            text_clear(&builder->raw);
            hists_label(hists, &hists->entries[node->row], 0, &builder->raw);
            struct merged_key root = {NO_ID, add_name(builder, text_string(&builder->raw), NULL)};
            key.parent = merge(builder, root, (struct cost){0, 0}, node->total);
            cost_add(&builder->stacks->total, node->total);
        } else {
            key.parent = merged[node->parent];
        }
        merged[i] = merge(builder, key, node->self, node->total);
    }
    free(merged);
}

static int compare_names(const void *left, const void *right)
{
    const struct export_name *a = left;
    const struct export_name *b = right;
    return strcmp(a->label, b->label) ?: strcmp(a->object, b->object) ?: COMPARE(!a->function, !b->function);
}

/* Sorts the names, and returns each node's name by its new number. */
static uint32_t *sort_names(struct builder *builder, const struct merged_key *keys)
{
    struct stack_export *stacks = builder->stacks;
    uint32_t *ranks = NEW(uint32_t, stacks->names.count);
    vec_sort(&stacks->names, compare_names);
    vec_each (name, &stacks->names) {
        uint32_t key[3] = {string_pool_find(&stacks->strings, name->label),
                           string_pool_find(&stacks->strings, name->object),
                           name->function != NULL};
        ranks[intern_find(&builder->name_keys, key, sizeof key)] =
            (uint32_t)(name - stacks->names.items);
    }
    uint32_t *names = NEW(uint32_t, builder->nodes.count);
    for (size_t i = 0; i < builder->nodes.count; i++)
        names[i] = ranks[keys[i].name];
    free(ranks);
    return names;
}

/* Gives each node its offset among its parent's descendants, visiting all in the order of names. */
static uint32_t *offsets_among_siblings(const struct builder *builder,
                                        const struct merged_key *keys, const uint32_t *names)
{
    size_t count = builder->nodes.count;
    struct grouping by_name = grouping_of(names, count, (uint32_t)builder->stacks->names.count);
    uint32_t *offsets = NEW(uint32_t, count);
    uint32_t *filled = NEW(uint32_t, count + 1); /* the last is for the roots */
    for (size_t i = 0; i < count; i++) {
        uint32_t node = by_name.members[i];
        uint32_t *room = &filled[MIN(keys[node].parent, count)];
        offsets[node] = *room;
        *room += builder->nodes.items[node].size;
    }
    grouping_deinit(&by_name);
    free(filled);
    return offsets;
}

/* Parents come before their children among the merged nodes. */
static void lay_out(struct builder *builder, const struct merged_key *keys)
{
    struct stack_export *stacks = builder->stacks;
    struct merged_node *nodes = builder->nodes.items;
    stacks->node_count = (uint32_t)builder->nodes.count;
    for (uint32_t i = stacks->node_count; i--;)
        if (keys[i].parent != NO_ID)
            nodes[keys[i].parent].size += nodes[i].size;
    uint32_t *names = sort_names(builder, keys);
    uint32_t *places = offsets_among_siblings(builder, keys, names);
    stacks->nodes = NEW(struct export_node, stacks->node_count);
    for (uint32_t i = 0; i < stacks->node_count; i++) {
        uint32_t depth = 0;
        if (keys[i].parent != NO_ID) {
            places[i] += places[keys[i].parent] + 1;
            depth = stacks->nodes[places[keys[i].parent]].depth + 1;
        }
        stacks->nodes[places[i]] =
            (struct export_node){names[i], depth, nodes[i].self, nodes[i].total};
        stacks->depth_count = MAX(stacks->depth_count, depth + 1);
    }
    free(places);
    free(names);
}

bool stack_export_init(struct stack_export *stacks, const struct export_request *request)
{
    struct profile *profile = request->selection->profile;
    struct hists_request by_command = {.keys = {comm_key},
                                       .whole_waits = true,
                                       .key_count = 1,
                                       .series = request->series,
                                       .series_count = 1,
                                       .callchains = true};
    struct hists *hists = hists_create(request->selection, &by_command, request->job);
    if (!hists)
        return false;
    *stacks = (struct stack_export){.event = &profile->events[request->series->event],
                                    .selection = request->selection};
    struct builder builder = {.stacks = stacks, .profile = profile};
    merge_forest(&builder, hists);
    hists_destroy(hists);
    struct merged_key *keys = intern_take_keys(&builder.keys);
    lay_out(&builder, keys);

    free(keys);
    intern_deinit(&builder.name_keys);
    vec_deinit(&builder.function_names);
    vec_deinit(&builder.nodes);
    text_deinit(&builder.raw);
    text_deinit(&builder.escaped);
    return true;
}

void stack_export_deinit(struct stack_export *stacks)
{
    vec_deinit(&stacks->names);
    free(stacks->nodes);
    string_pool_deinit(&stacks->strings);
}

void stack_export_each(const struct stack_export *stacks, const struct stack_writer *writer)
{
    struct text path = {0};
    size_t *lengths = NEW(size_t, stacks->depth_count + 1); /* of the path, before each depth */
    for (uint32_t i = 0; i < stacks->node_count; i++) {
        const struct export_node *node = &stacks->nodes[i];
        path.length = lengths[node->depth];
        writer->add_frame(stacks, node, &path);
        lengths[node->depth + 1] = path.length;
        if (node->self.samples && !writer->write(writer->context, &path, node->self))
            break;
    }
    free(lengths);
    text_deinit(&path);
}
