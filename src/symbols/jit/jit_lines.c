#include "symbols/jit/jit_lines.h"

#include "symbols/jit/script_text.h"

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

static void learn(struct jit_lines *lines, struct name function, struct position position)
{
    if (!position.file || !is_file_of(function, position.file))
        return;
    struct position whole = {position.file};
    if (!is_known(lines, whole))
        vec_push(&lines->baseline_files, position.file);
    intern(&lines->v8_positions, &whole, sizeof whole);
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
    lines->has_nodes_scripts |= is_v8 && strstr(name, " node:");
    if (cursor_u64(&record) != address)
        return span;
    bool is_baseline = is_v8 && is_baseline_code(name);
    struct name function = without_position(name);
    const char *kept = NULL, *own_file = NULL;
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
        if (is_v8 && !own_file && kept && is_file_of(function, kept))
            own_file = kept;
        vec_push(&lines->all, {distance, {kept, kept ? line : 0}, column});
        span.count++;
    }
    if (!span.count)
        return span;
    if (own_file) {
        struct position start = start_of(function, own_file);
        vec_push(&lines->v8_codes, {span, own_file, (uint32_t)start.line, (uint32_t)start.column,
                                    !strncmp(name, "JS:", 3)});
    }
    struct jit_line *first = lines->all.items + span.first;
    jit_lines_sort(lines, span);
    lines->some_start_before_bias |= is_v8 || first->distance < BIAS;
    lines->some_start_after_bias |= first->distance > BIAS;
    lines->some_lie_past_code |= first[span.count - 1].distance > size;
    return span;
}

static bool fits_source(const struct jit_lines *lines, const struct v8_code *code,
                        const struct script_text *script)
{
    const struct jit_line *line = lines->all.items + code->span.first;
    for (const struct jit_line *end = line + code->span.count; line < end; line++)
        if (line->source.file == code->file &&
            !script_text_has_position(script, line->source.line, line->column))
            return false;
    return true;
}

/* Baseline code inlines nothing, so it tells which positions a file has. */
static bool is_in(const struct jit_lines *lines, const char *file, const struct jit_line *line)
{
    return is_known(lines, (struct position){file, line->source.line, line->column});
}

typedef VEC(struct jit_line *) line_list;

/* The only file that has them all, if there are too many for that to be chance; or else NULL. */
static const char *file_of_strays(const struct jit_lines *lines, const line_list *strays)
{
    enum { FEWEST_POSITIONS = 3, MOST_FILES = 2048 };
    struct intern_table distinct = {0};
    size_t count = 0;
    vec_each (stray, strays)
        count += intern_u64(&distinct, (uint64_t)(*stray)->source.line << 32 | (*stray)->column) ==
                 count;
    intern_deinit(&distinct);
    if (count < FEWEST_POSITIONS || lines->baseline_files.count > MOST_FILES)
        return NULL;
    const char *found = NULL;
    vec_each (file, &lines->baseline_files) {
        size_t held = 0;
        while (held < strays->count && is_in(lines, *file, strays->items[held]))
            held++;
        if (held == strays->count && found)
            return NULL;
        found = held == strays->count ? *file : found;
    }
    return found;
}

static void move_strays(struct jit_lines *lines, const struct v8_code *code)
{
    line_list strays = {0};
    struct jit_line *line = lines->all.items + code->span.first;
    for (const struct jit_line *end = line + code->span.count; line < end; line++)
        if (line->source.file == code->file && !is_in(lines, code->file, line))
            vec_push(&strays, line);
    const char *file = file_of_strays(lines, &strays);
    vec_each (stray, &strays)
        (*stray)->source = (struct source_line){file, file ? (*stray)->source.line : 0};
    vec_deinit(&strays);
}

static int compare_files(const void *left, const void *right)
{
    return COMPARE((uintptr_t)((const struct v8_code *)left)->file,
                   (uintptr_t)((const struct v8_code *)right)->file);
}

/* A function without baseline code keeps its lines if they all fit the source. */
void jit_lines_check_files(struct jit_lines *lines, char *(*read_source)(void *, const char *path),
                           void *context)
{
    struct script_text script = {0};
    const char *script_file = NULL;
    vec_sort(&lines->v8_codes, compare_files);
    vec_each (code, &lines->v8_codes) {
        bool has_baseline =
            is_known(lines, (struct position){code->file, code->line, code->column});
        if (!has_baseline && !(code->is_recent && lines->has_nodes_scripts))
            continue;
        if (!has_baseline && script_file != code->file) {
            script_text_deinit(&script);
            script_file = code->file;
            script_text_init(&script, read_source(context, script_file));
        }
        if (has_baseline || !fits_source(lines, code, &script))
            move_strays(lines, code);
    }
    script_text_deinit(&script);
    vec_deinit(&lines->v8_codes);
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
    vec_deinit(&lines->v8_codes);
    vec_deinit(&lines->baseline_files);
    intern_deinit(&lines->v8_positions);
    if (lines->files)
        string_pool_deinit(lines->files);
    free(lines->files);
}
