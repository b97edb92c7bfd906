#include "symbols/jit/jit_lines.h"

/* V8 and LLVM add the size of an ELF header to each line's address, for the sake of `perf inject`.
 */
enum { BIAS = 64 };
/* The V8 of node 20 writes many file names from freed memory, where malloc has put this many bytes
 * of its own. Those hold NULs, so such a name does not end at the first one. */
enum { V8_SPOILED_BYTES = 16 };

struct name {
    const char *bytes; /* NULL if unknown */
    size_t length;
};

static struct name take_name(struct cursor *record)
{
    const char *string = cursor_string(record);
    return (struct name){string, string ? strlen(string) : 0};
}

/* It ends where the next entry begins, with an address in the code, or else with the record. */
static struct name take_v8_name(struct cursor *record, uint64_t address, uint64_t size)
{
    struct name name = {(const char *)record->at, 0};
    for (struct name piece; cursor_left(record) && (piece = take_name(record)).bytes;) {
        struct cursor next = *record;
        bool ends = cursor_u64(&next) - address <= size + BIAS && !next.failed;
        if (piece.length || ends)
            name.length = piece.bytes + piece.length - name.bytes;
        if (ends)
            break;
    }
    return name;
}

/* V8 calls a function "JS:*spin /src/work.js:2:14". This is the part up to the file's end. */
static struct name without_position(const char *function)
{
    const char *column = strrchr(function, ':');
    const char *line = column ? memrchr(function, ':', column - function) : NULL;
    return (struct name){function, line ? line - function : 0};
}

static bool is_file_of(struct name function, const char *file)
{
    size_t length = strlen(file);
    return length < function.length &&
           !memcmp(function.bytes + function.length - length, file, length);
}

/* The function's own file, if what is left of SPOILED agrees. Inlined code may be from another. */
static struct name mend_name(struct name spoiled, struct name function)
{
    if (spoiled.length >= function.length)
        return (struct name){0};
    const char *own = function.bytes + function.length - spoiled.length;
    size_t lost = MIN(spoiled.length, V8_SPOILED_BYTES);
    bool agrees =
        own[-1] == ' ' && !memcmp(own + lost, spoiled.bytes + lost, spoiled.length - lost);
    return agrees ? (struct name){own, spoiled.length} : (struct name){0};
}

/* As in "JS:^spin". V8 gives the positions of its bytecode, which do not fit the machine code. */
static bool is_baseline_code(const char *name)
{
    const char *colon = strchr(name, ':');
    return colon && colon[1] == '^';
}

static const char *keep(struct jit_lines *lines, struct name file)
{
    if (!file.bytes)
        return NULL;
    lines->files = lines->files ?: NEW(struct string_pool, 1);
    return string_pool_get(lines->files,
                           string_pool_add_bytes(lines->files, file.bytes, file.length));
}

struct position {
    const char *file; /* kept */
    uint64_t line, column;
};

static struct position start_of(struct name function, const char *file)
{
    char *end;
    uint64_t line = strtoull(function.bytes + function.length + 1, &end, 10);
    return (struct position){file, line, *end ? strtoull(end + 1, NULL, 10) : 0};
}

static bool is_known(const struct jit_lines *lines, struct position position)
{
    return intern_find(&lines->v8_positions, &position, sizeof position) != NO_ID;
}

/* V8 names the function's own file also for code that it inlined from another. Baseline code
 * inlines nothing and comes first, so it tells which positions a file has. */
static bool is_from_other_file(const struct jit_lines *lines, struct name function,
                               struct position position)
{
    return position.file && is_file_of(function, position.file) && !is_known(lines, position) &&
           is_known(lines, start_of(function, position.file));
}

static void learn(struct jit_lines *lines, struct name function, struct position position)
{
    if (!position.file || !is_file_of(function, position.file))
        return;
    struct position start = start_of(function, position.file);
    intern(&lines->v8_positions, &start, sizeof start);
    intern(&lines->v8_positions, &position, sizeof position);
}

static int compare_lines(const void *left, const void *right)
{
    const struct jit_line *a = left;
    const struct jit_line *b = right;
    return COMPARE(a->distance, b->distance) ?: COMPARE(a->source.line, b->source.line);
}

void jit_lines_sort(struct jit_lines *lines, struct jit_line_span span)
{
    if (span.count)
        qsort(lines->all.items + span.first, span.count, sizeof *lines->all.items, compare_lines);
}

struct jit_line_span jit_lines_read(struct jit_lines *lines, struct cursor record, bool is_v8,
                                    const char *name, uint64_t address, uint64_t size)
{
    struct jit_line_span span = {.first = lines->all.count};
    if (cursor_u64(&record) != address)
        return span;
    bool is_baseline = is_v8 && is_baseline_code(name);
    struct name function = without_position(name);
    const char *kept = NULL;
    for (uint64_t left = cursor_u64(&record); left; left--) {
        uint64_t distance = cursor_u64(&record) - address;
        uint32_t line = cursor_u32(&record);
        uint32_t column = cursor_u32(&record);
        struct name file = is_v8 ? take_v8_name(&record, address, size) : take_name(&record);
        if (record.failed)
            break;
        bool repeats = file.length == 1 && file.bytes[0] == '\xff';
        if (!repeats)
            kept =
                keep(lines, memchr(file.bytes, 0, file.length) ? mend_name(file, function) : file);
        struct position position = {kept, line, column};
        if (is_baseline) {
            learn(lines, function, position);
            continue;
        }
        if (is_v8)
            distance -= MIN(distance, BIAS);
        bool has_line = kept && !(is_v8 && is_from_other_file(lines, function, position));
        vec_push(&lines->all,
                 (struct jit_line){distance, {has_line ? kept : NULL, has_line ? line : 0}});
        span.count++;
    }
    if (!span.count)
        return span;
    struct jit_line *first = lines->all.items + span.first;
    jit_lines_sort(lines, span);
    lines->some_start_before_bias |= is_v8 || first->distance < BIAS;
    lines->some_start_after_bias |= first->distance > BIAS;
    lines->some_lie_past_code |= first[span.count - 1].distance > size;
    return span;
}

/* LLVM does not sign its files. But a function's first line is that of its first byte, and no line
 * lies beyond its last. */
static uint64_t inferred_bias(const struct jit_lines *lines)
{
    bool is_shifted = !lines->some_start_before_bias &&
                      (!lines->some_start_after_bias || lines->some_lie_past_code);
    return is_shifted ? BIAS : 0;
}

const struct jit_line *jit_lines_find(const struct jit_lines *lines, struct jit_line_span span,
                                      uint64_t distance)
{
    if (!span.count)
        return NULL;
    distance += inferred_bias(lines);
    const struct jit_line *line = &lines->all.items[span.first];
    for (uint32_t left = span.count; left > 1; left -= left / 2)
        line += line[left / 2].distance <= distance ? left / 2 : 0;
    return line;
}

void jit_lines_deinit(struct jit_lines *lines)
{
    vec_deinit(&lines->all);
    intern_deinit(&lines->v8_positions);
    if (lines->files)
        string_pool_deinit(lines->files);
    free(lines->files);
}
