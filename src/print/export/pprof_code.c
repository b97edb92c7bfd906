#include "print/export/pprof_code.h"

#include "model/functions/functions.h"
#include "model/stacks/stack_roots.h"
#include "print/export/frame_source.h"
#include "symbols/objects/supplied.h"

enum { PAGE = 4096 };

struct mapped {
    struct object *object; /* NULL for a library that stands in for its stacks */
    const char *name;
    uint64_t lowest, highest; /* of its offsets */
    uint64_t bias;            /* turns those into addresses */
    uint64_t period;          /* of its nodes */
    uint32_t id;
    bool has_offsets, has_lines;
};

struct described {
    uint32_t function, line; /* the former is an id */
    uint32_t mapped;         /* NO_ID if none */
    uint64_t offset;         /* NO_OFFSET if none */
};

/* Strings are indexes. */
struct function_key {
    uint32_t name, linkage_name, file, first_line;
};

/* A name, and the chain of those that it is inlined in, or NO_ID. */
struct chain {
    uint32_t name, outer;
};

struct code {
    struct pprof_writer *writer;
    const struct stack_export *stacks;
    struct described *names;
    struct intern_table objects; /* parallel to the next */
    VEC(struct mapped) mapped;
    struct intern_table functions, chains, locations;
};

static uint32_t add_function(struct code *code, struct function_key key)
{
    uint32_t known = code->functions.count;
    uint32_t id = intern(&code->functions, &key, sizeof key) + 1;
    if (id > known) {
        struct text *message = &code->writer->message;
        pprof_put_number(message, FUNCTION_ID, id);
        pprof_put_number(message, FUNCTION_NAME, key.name);
        pprof_put_number(message, FUNCTION_LINKAGE_NAME, key.linkage_name);
        pprof_put_number(message, FUNCTION_FILE, key.file);
        pprof_put_number(message, FUNCTION_FIRST_LINE, key.first_line);
        pprof_end_message(code->writer, PROFILE_FUNCTION);
    }
    return id;
}

/* pprof would shorten a name that equals its linkage name, and that of a template's instance does
 * not stand for all. Namesakes that only their files tell apart share theirs, and would be merged.
 */
static const char *linkage_name_of(const struct profile *profile, const struct export_name *name,
                                   const struct definition *definition)
{
    const struct function *function = profile_function(profile, name->frame->function);
    if (!function->identity ||
        (function_full_name(function) != function_name(function) && strstr(name->label, " (")))
        return NULL;
    const struct symbol *symbol = frame_symbol(name->frame);
    const char *linkage =
        name->frame->inline_depth || !symbol ? definition->linkage_name : symbol->raw_name;
    return linkage && strcmp(linkage, name->label) ? linkage : NULL;
}

/* pprof's lines have no file of their own. One from another file than the function's takes a second
 * entry for the function, without a first line. */
static struct described describe_frame(struct code *code, const struct export_name *name)
{
    struct source_line line = frame_own_line(name->frame);
    struct definition definition = frame_definition(name->frame);
    bool is_elsewhere =
        line.file && definition.file && strcmp(basename(line.file), basename(definition.file));
    struct function_key key;
    key.name = pprof_add_string(code->writer, name->label);
    key.linkage_name =
        pprof_add_string(code->writer, linkage_name_of(code->stacks->profile, name, &definition));
    key.file = pprof_add_string(code->writer, line.file ?: definition.file);
    key.first_line = is_elsewhere ? 0 : definition.line;
    return (struct described){add_function(code, key), line.file ? line.line : 0};
}

static struct described describe_root(struct code *code, const struct export_name *name)
{
    const struct profile *profile = code->stacks->profile;
    enum stack_roots roots = code->stacks->request.selection->roots;
    struct described described = {.mapped = NO_ID, .offset = NO_OFFSET};
    if (roots <= ROOTS_NONE)
        return described;
    struct text label = {0};
    stack_root_label(profile, roots, &profile->contexts[name->context], &label);
    described.function = add_function(
        code, (struct function_key){.name = pprof_add_string(code->writer, text_string(&label))});
    text_deinit(&label);
    return described;
}

static uint64_t offset_of(const struct frame *frame)
{
    uint64_t offset = frame_lookup_offset(frame);
    if (!frame->object)
        return frame->offset ? offset : NO_OFFSET;
    if (object_kind(frame->object) == OBJECT_JIT)
        return object_offset_to_address(frame->object, offset);
    bool is_made_up =
        object_kind(frame->object) == OBJECT_SUPPLIED && offset >= FIRST_MADE_UP_OFFSET;
    return is_made_up ? NO_OFFSET : offset;
}

static void place_frame(struct code *code, const struct export_name *name,
                        struct described *described)
{
    struct object *object = name->frame->object;
    described->offset = offset_of(name->frame);
    described->mapped = NO_ID;
    if (!strcmp(name->object, UNKNOWN_NAME))
        return;
    described->mapped = intern_u64(&code->objects, (uintptr_t)object ?: (uintptr_t)name->object);
    if (described->mapped == code->mapped.count)
        vec_push(&code->mapped, {object, name->object, .lowest = UINT64_MAX});
    struct mapped *mapped = &code->mapped.items[described->mapped];
    mapped->has_lines |= described->line > 0;
    if (described->offset != NO_OFFSET) {
        mapped->has_offsets = true;
        mapped->lowest = MIN(mapped->lowest, described->offset);
        mapped->highest = MAX(mapped->highest, described->offset);
    }
}

static bool is_file(const struct mapped *mapped)
{
    return mapped->object && (object_kind(mapped->object) == OBJECT_FILE ||
                              object_kind(mapped->object) == OBJECT_SUPPLIED);
}

/* A binary is placed where one process had it, or else where it was linked to be. */
static void put_range(struct code *code, struct mapped *mapped)
{
    uint64_t start = mapped->lowest & -(uint64_t)PAGE;
    uint64_t last = MIN(mapped->highest | (PAGE - 1), UINT64_MAX - 1);
    const struct mapping *mapping = profile_code_mapping(code->stacks->profile, mapped->object);
    bool is_absolute = !is_file(mapped) && (!mapped->object || object_is_absolute(mapped->object));
    if (mapping && object_kind(mapped->object) != OBJECT_JIT) {
        mapped->bias = is_absolute ? 0 : mapping->start - mapping->file_offset;
        start = MIN(start, mapping->start - mapped->bias);
        last = MAX(last, mapping->end - 1 - mapped->bias);
    } else if (is_file(mapped)) {
        mapped->bias =
            object_offset_to_address(object_code_holder(mapped->object), mapped->lowest) -
            mapped->lowest;
    }
    if (start + mapped->bias >= last + 1 + mapped->bias)
        mapped->bias = 0;
    struct text *message = &code->writer->message;
    pprof_put_number(message, MAPPING_START, start + mapped->bias);
    pprof_put_number(message, MAPPING_END, last + 1 + mapped->bias);
    pprof_put_number(message, MAPPING_OFFSET, is_absolute ? 0 : start);
}

static void write_mapping(struct code *code, struct mapped *mapped, uint32_t id)
{
    struct pprof_writer *writer = code->writer;
    struct text *message = &writer->message;
    pprof_put_number(message, MAPPING_ID, mapped->id = id);
    if (mapped->has_offsets)
        put_range(code, mapped);
    pprof_put_string(writer, message, MAPPING_FILE,
                     is_file(mapped) ? object_long_name(mapped->object) : mapped->name);
    if (mapped->object) {
        char text[BUILD_ID_TEXT_SIZE];
        struct build_id build_id = object_true_build_id(mapped->object);
        pprof_put_string(writer, message, MAPPING_BUILD_ID, build_id_format(&build_id, text));
    }
    pprof_put_number(message, MAPPING_HAS_FUNCTIONS, true);
    pprof_put_number(message, MAPPING_HAS_FILES, mapped->has_lines);
    pprof_put_number(message, MAPPING_HAS_LINES, mapped->has_lines);
    pprof_put_number(message, MAPPING_HAS_INLINES,
                     mapped->has_lines && code->stacks->request.selection->inlines);
    pprof_end_message(writer, PROFILE_MAPPING);
}

static bool is_program(const struct mapped *mapped)
{
    return is_file(mapped) && *mapped->name != '[' && !strstr(mapped->name, ".so");
}

/* pprof takes the first for the main binary. */
static void write_mappings(struct code *code)
{
    const struct stack_export *stacks = code->stacks;
    for (uint32_t i = 0; i < stacks->node_count; i++) {
        uint32_t mapped = code->names[stacks->nodes[i].name].mapped;
        if (mapped != NO_ID)
            code->mapped.items[mapped].period =
                MAX(code->mapped.items[mapped].period, stacks->nodes[i].total.period);
    }
    struct mapped *first = code->mapped.items;
    vec_each (mapped, &code->mapped)
        if ((COMPARE(is_program(mapped), is_program(first))
                 ?: COMPARE(mapped->period, first->period)) > 0)
            first = mapped;
    uint32_t count = 0;
    if (first)
        write_mapping(code, first, ++count);
    vec_each (mapped, &code->mapped)
        if (mapped != first)
            write_mapping(code, mapped, ++count);
}

static uint32_t location_of(struct code *code, uint32_t chain)
{
    uint32_t known = code->locations.count;
    uint32_t id = intern_u64(&code->locations, chain) + 1;
    if (id <= known)
        return id;
    struct pprof_writer *writer = code->writer;
    const struct chain *chains = code->chains.keys;
    const struct described *name = &code->names[chains[chain].name];
    const struct mapped *mapped = name->mapped == NO_ID ? NULL : &code->mapped.items[name->mapped];
    pprof_put_number(&writer->message, LOCATION_ID, id);
    if (mapped)
        pprof_put_number(&writer->message, LOCATION_MAPPING, mapped->id);
    if (name->offset != NO_OFFSET)
        pprof_put_number(&writer->message, LOCATION_ADDRESS,
                         name->offset + (mapped ? mapped->bias : 0));
    for (; chain != NO_ID; chain = chains[chain].outer) {
        name = &code->names[chains[chain].name];
        pprof_put_number(&writer->part, LINE_FUNCTION, name->function);
        pprof_put_number(&writer->part, LINE_NUMBER, name->line);
        pprof_put_nested(&writer->message, LOCATION_LINE, &writer->part);
    }
    pprof_end_message(writer, PROFILE_LOCATION);
    return id;
}

static bool is_inlined_in_parent(const struct stack_export *stacks, uint32_t index)
{
    const struct export_node *node = &stacks->nodes[index];
    if (node->parent == NO_ID)
        return false;
    const struct frame *inner = stacks->names.items[node->name].frame;
    const struct frame *outer = stacks->names.items[stacks->nodes[node->parent].name].frame;
    return outer && inner->inline_depth > outer->inline_depth && inner->object == outer->object &&
           inner->offset == outer->offset && inner->is_return == outer->is_return;
}

/* A chain becomes a location only where a stack ends in it, or calls from it. */
static struct pprof_step *write_locations(struct code *code)
{
    const struct stack_export *stacks = code->stacks;
    struct pprof_step *steps = NEW(struct pprof_step, stacks->node_count);
    uint32_t *chains = NEW(uint32_t, stacks->depth_count);
    for (uint32_t i = 0; i < stacks->node_count; i++) {
        const struct export_node *node = &stacks->nodes[i];
        bool is_inlined = is_inlined_in_parent(stacks, i);
        struct chain chain = {node->name, is_inlined ? chains[node->depth - 1] : NO_ID};
        chains[node->depth] = intern(&code->chains, &chain, sizeof chain);
        steps[i].caller = is_inlined ? steps[node->parent].caller : node->parent;
        if (!is_inlined && node->depth && !steps[node->parent].location &&
            code->names[stacks->nodes[node->parent].name].function)
            steps[node->parent].location = location_of(code, chains[node->depth - 1]);
        if (node->self.samples)
            steps[i].location = location_of(code, chains[node->depth]);
    }
    free(chains);
    return steps;
}

struct pprof_step *pprof_write_code(struct pprof_writer *writer, const struct stack_export *stacks)
{
    struct code code = {writer, stacks, NEW(struct described, stacks->names.count)};
    for (size_t i = 0; i < stacks->names.count; i++) {
        const struct export_name *name = &stacks->names.items[i];
        code.names[i] = name->frame ? describe_frame(&code, name) : describe_root(&code, name);
        if (name->frame)
            place_frame(&code, name, &code.names[i]);
    }
    write_mappings(&code);
    struct pprof_step *steps = write_locations(&code);
    free(code.names);
    intern_deinit(&code.objects);
    vec_deinit(&code.mapped);
    intern_deinit(&code.functions);
    intern_deinit(&code.chains);
    intern_deinit(&code.locations);
    return steps;
}
