#include "symbols/jit/jvm_methods.h"

const struct jvm_method *jvm_method_read(struct jvm_methods *methods, struct jit_lines *lines,
                                         struct cursor record)
{
    uint64_t id = cursor_u64(&record);
    uint64_t address = cursor_u64(&record);
    struct jvm_method method = {.size = cursor_u32(&record), .lines.first = lines->all.count};
    method.name = cursor_string(&record);
    method.file = cursor_string(&record);
    if (record.failed || !*method.name || intern_u64(&methods->ids, id) != methods->all.count)
        return NULL;
    method.file = *method.file ? method.file : NULL;
    method.address = address && address < BYTECODE_MARK ? address | BYTECODE_MARK : 0;
    for (; method.file && cursor_left(&record) >= 2 * sizeof(uint32_t); method.lines.count++) {
        uint32_t start = cursor_u32(&record);
        vec_push(&lines->all, {start, {method.file, cursor_u32(&record)}});
    }
    jit_lines_sort(lines, method.lines);
    lines->some_start_before_bias = true;
    return vec_push(&methods->all, method);
}

/* Reads the methods at one place. Its line is none if one of them is unknown. */
static struct jit_line read_place(struct jvm_methods *methods, const struct jit_lines *lines,
                                  struct cursor *record)
{
    struct jit_line place = {0};
    size_t first_call = methods->calls.count;
    uint32_t callee = NO_ID;
    bool is_known = true;
    for (uint32_t left = cursor_u32(record); left && !record->failed; left--) {
        uint32_t index = intern_find_u64(&methods->ids, cursor_u64(record));
        uint32_t bytecode = cursor_u32(record);
        is_known &= index != NO_ID && !record->failed;
        if (!is_known)
            continue;
        const struct jit_line *line =
            jit_lines_find(lines, methods->all.items[index].lines, bytecode);
        struct source_line source = line ? line->source : (struct source_line){0};
        if (callee == NO_ID)
            place.source = source;
        else
            vec_push(&methods->calls, {callee, left == 1, source});
        callee = index;
    }
    if (!is_known) {
        methods->calls.count = first_call;
        return (struct jit_line){0};
    }
    place.inlined = methods->calls.count > first_call ? (uint32_t)first_call + 1 : 0;
    return place;
}

struct jit_line_span jvm_places_read(struct jvm_methods *methods, struct jit_lines *lines,
                                     struct cursor record)
{
    struct jit_line_span span = {.first = lines->all.count};
    uint32_t start = 0;
    while (cursor_left(&record) && !record.failed) {
        uint32_t end = cursor_u32(&record);
        struct jit_line place = read_place(methods, lines, &record);
        if (end <= start)
            continue;
        place.distance = start;
        vec_push(&lines->all, place);
        start = end;
    }
    if (start)
        vec_push(&lines->all, {start}); /* the stubs that follow the method */
    span.count = lines->all.count - span.first;
    return span;
}

size_t jvm_inlines_at(const struct jvm_methods *methods, const struct jit_line *line,
                      struct inline_frame frames[MAX_INLINE_DEPTH])
{
    if (!line || !line->inlined)
        return 0;
    size_t count = 0;
    for (const struct jvm_call *call = &methods->calls.items[line->inlined - 1];; call++) {
        count = MIN(count, MAX_INLINE_DEPTH - 1);
        frames[count++] =
            (struct inline_frame){methods->all.items[call->callee].name, call->site, call->callee};
        if (call->is_last)
            return count;
    }
}

struct definition jvm_definition(const struct jvm_methods *methods, const struct jit_lines *lines,
                                 uint32_t origin)
{
    const struct jvm_method *method = &methods->all.items[origin];
    struct definition definition = {.name = method->name, .file = method->file};
    for (uint32_t i = 0; i < method->lines.count; i++) {
        uint32_t line = lines->all.items[method->lines.first + i].source.line;
        definition.line = i ? MIN(definition.line, line) : line;
        definition.last_line = MAX(definition.last_line, line);
    }
    return definition;
}

void jvm_methods_deinit(struct jvm_methods *methods)
{
    vec_deinit(&methods->all);
    vec_deinit(&methods->calls);
    intern_deinit(&methods->ids);
}
