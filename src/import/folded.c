#include "import/folded.h"

#include <ctype.h>

/* Counts that are all multiples of this much or more are periods, such as a clock's nanoseconds. */
enum { SMALLEST_PERIOD = 10000, QUOTED = 40 };

struct span {
    const char *start, *end;
};

struct lines {
    struct span rest;
    size_t number; /* of the one last given */
};

struct reader {
    struct importer *importer;
    struct object *object;
    struct context context;
    struct string_pool names;
    VEC(struct import_place) places; /* by name */
    VEC(frame_id) callers;
    struct text name;
};

static size_t length_of(struct span span)
{
    return (size_t)(span.end - span.start);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t' || c == '\r' || c == '\032'; /* DOS ends a file with the last */
}

static struct span trimmed(struct span span)
{
    while (span.start < span.end && is_blank(*span.start))
        span.start++;
    while (span.start < span.end && is_blank(span.end[-1]))
        span.end--;
    return span;
}

/* Takes the last word off LINE. */
static struct span take_last_word(struct span *line)
{
    struct span word = {line->end, line->end};
    while (word.start > line->start && !is_blank(word.start[-1]))
        word.start--;
    *line = trimmed((struct span){line->start, word.start});
    return word;
}

static bool is_number(struct span word)
{
    return word.start < word.end && strspn(word.start, "0123456789") >= length_of(word);
}

/* A stack may begin with # too, but a comment has a blank after that or no count at its end. */
static bool is_comment(struct span line)
{
    return *line.start == '#' && (is_blank(line.start[1]) || !is_number(take_last_word(&line)));
}

/* The next line that is neither empty nor a comment, trimmed. */
static bool next_line(struct lines *lines, struct span *line)
{
    for (struct span *rest = &lines->rest; rest->start < rest->end;) {
        /* Files that were joined have a mark in the middle. */
        const char *start = rest->start + importer_mark_length(rest->start);
        const char *end = start + strcspn(start, "\r\n");
        while (end < rest->end && !*end)
            end += 1 + strcspn(end + 1, "\r\n");
        rest->start = MIN(end + 1 + (end[0] == '\r' && end[1] == '\n'), rest->end);
        lines->number++;
        *line = trimmed((struct span){start, end});
        if (line->start < line->end && !is_comment(*line))
            return true;
    }
    return false;
}

static bool has_semicolon(struct span span)
{
    return memchr(span.start, ';', length_of(span));
}

static bool is_utf16(const char *bytes)
{
    return !strncmp(bytes, "\xff\xfe", 2) || !strncmp(bytes, "\xfe\xff", 2);
}

static bool recognises(const char *head, size_t size)
{
    if (is_utf16(head))
        return memchr(head, ';', size);
    if (strnlen(head, 512) < MIN(size, 512))
        return false;
    struct lines lines = {{head, head + size}};
    bool all_have_counts = true, any = false;
    for (struct span line; next_line(&lines, &line); any = true) {
        bool is_cut = line.end == head + size && lines.number == 1;
        if (is_cut && has_semicolon(line))
            return true;
        struct span count = take_last_word(&line);
        bool has_count = line.start < line.end && isdigit((unsigned char)*count.start) &&
                         strspn(count.start, "0123456789.,") >= length_of(count);
        if (has_count && has_semicolon(line))
            return true;
        all_have_counts &= has_count || (any && count.end == head + size);
    }
    return any && all_have_counts;
}

/* Takes the count off LINE, which leaves its stack. */
static bool take_count(struct span *line, uint64_t *count, struct error *error)
{
    struct span word = take_last_word(line);
    struct span digits = {word.start, word.start + strspn(word.start, "0123456789")};
    /* 12.0 is whole, but 12.000 may be twelve thousand. */
    size_t zeros = *digits.end == '.' ? strspn(digits.end + 1, "0") : 0;
    bool whole =
        digits.end == word.end || (zeros && zeros != 3 && digits.end + 1 + zeros == word.end);
    const char *quoted = word.end - MIN(length_of(word), QUOTED);
    if (digits.start == digits.end || !whole)
        return error_set(error, "it ends in `%.*s`, and not in a space and a whole number",
                         (int)(word.end - quoted), quoted);
    *count = 0;
    for (const char *digit = digits.start; digit < digits.end; digit++)
        if (__builtin_mul_overflow(*count, 10, count) ||
            __builtin_add_overflow(*count, *digit - '0', count) || *count > INT64_MAX)
            return error_set(error, "its count is past the limit of 2^63 - 1");
    return true;
}

static uint64_t common_divisor(uint64_t a, uint64_t b)
{
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* Checks every line, and works out what one sample counts for. */
static bool survey(struct lines lines, uint64_t *period, struct error *error)
{
    bool all_have_two_counts = true, any_has_callers = false;
    uint64_t divisor = 0;
    size_t count_of_lines = 0;
    for (struct span line; next_line(&lines, &line); count_of_lines++) {
        uint64_t count;
        if (memchr(line.start, 0, length_of(line)))
            return error_set(error, "line %zu: it holds a NUL byte", lines.number);
        if (!take_count(&line, &count, error))
            return error_prefix(error, "line %zu", lines.number);
        divisor = common_divisor(count, divisor);
        any_has_callers = any_has_callers || has_semicolon(line);
        all_have_two_counts = all_have_two_counts && is_number(take_last_word(&line));
    }
    if (all_have_two_counts && any_has_callers && count_of_lines > 1)
        return error_set(error,
                         "line %zu: it ends in two counts, like all the others, so this is a "
                         "difference; give the two files behind it to `perfdrill diff`",
                         lines.number);
    *period = divisor >= SMALLEST_PERIOD ? divisor : 1;
    return true;
}

/* Takes off `_[k]` for the kernel, or the like for inlined, JIT, interpreted or waking code. */
static char take_kind(struct text *name)
{
    const char *end = name->bytes + name->length;
    if (name->length <= 4 || memcmp(end - 4, "_[", 2) || end[-1] != ']' ||
        !strchr("kijw01", end[-2]))
        return 0;
    name->length -= 4;
    return end[-2];
}

/* The " (" of the pair that is open at END. Both a name and a path may hold other pairs. */
static const char *opening_before(const char *start, const char *end)
{
    for (size_t depth = 0; --end > start;)
        if (*end == ')')
            depth++;
        else if (*end == '(' && !depth--)
            return end[-1] == ' ' ? end - 1 : NULL;
    return NULL;
}

/* Turns `name (file.py:12)`, as py-spy writes it, into `name (file.py)`. Returns the file, for the
 * caller to free, or NULL. */
static char *take_source_line(struct text *name, uint32_t *line)
{
    const char *start = text_string(name);
    const char *colon = strrchr(start, ':');
    const char *open = colon && colon > start ? opening_before(start, colon) : NULL;
    size_t digits = colon ? strspn(colon + 1, "0123456789") : 0;
    if (!open || !digits || digits > 9 || colon <= open + 2 || strcmp(colon + 1 + digits, ")"))
        return NULL;
    *line = (uint32_t)strtoul(colon + 1, NULL, 10);
    char *file = xstrndup(open + 2, (size_t)(colon - open - 2));
    name->length = (size_t)(colon - start);
    text_append_char(name, ')');
    return file;
}

static struct import_place *place_named(struct reader *reader, struct span span)
{
    uint32_t id = string_pool_add_bytes(&reader->names, span.start, length_of(span));
    if (id < reader->places.count)
        return &reader->places.items[id];
    struct text *name = &reader->name;
    span = trimmed(span);
    text_clear(name);
    text_append_bytes(name, span.start, length_of(span));
    if (!name->length)
        text_append(name, UNKNOWN_NAME);
    bool in_kernel = take_kind(name) == 'k';
    uint32_t line = 0;
    char *file = take_source_line(name, &line);
    struct import_place place =
        importer_place(reader->object, (struct supplied_function){text_string(name), file}, line);
    free(file);
    place.cpumode = in_kernel ? CPUMODE_KERNEL : CPUMODE_USER;
    return vec_push(&reader->places, place);
}

/* Sets the bucket's frame and stack. */
static bool read_stack(struct reader *reader, struct span stack, struct bucket *bucket,
                       struct error *error)
{
    struct importer *importer = reader->importer;
    size_t depth = 1;
    reader->callers.count = 0;
    while (stack.start < stack.end && stack.end[-1] == ';')
        stack.end--;
    for (const char *end; (end = memchr(stack.start, ';', length_of(stack)));
         stack.start = end + 1) {
        if (++depth > DEEPEST_IMPORTED_STACK)
            return error_set(error, "more than the limit of %d frames", DEEPEST_IMPORTED_STACK);
        if (!importer->profile->options.skip_stacks)
            vec_push(&reader->callers,
                     importer_frame(importer, place_named(reader, (struct span){stack.start, end}),
                                    true));
    }
    struct import_place nowhere;
    if (stack.start == stack.end)
        nowhere = importer_nowhere(importer);
    bucket->frame = importer_frame(
        importer, stack.start < stack.end ? place_named(reader, stack) : &nowhere, false);
    bucket->stack = builder_path(importer->builder, reader->callers.items, reader->callers.count);
    return true;
}

static bool read_lines(struct reader *reader, struct lines lines, uint64_t period,
                       struct error *error)
{
    struct importer *importer = reader->importer;
    struct bucket bucket = {builder_context(importer->builder, reader->context)};
    for (struct span line; next_line(&lines, &line) && !job_cancelled(importer->job);) {
        job_advance(importer->job, length_of(line) + 1);
        uint64_t count;
        if (!take_count(&line, &count, error) ||
            (count && !read_stack(reader, line, &bucket, error)))
            return error_prefix(error, "line %zu", lines.number);
        if (count)
            importer_sample(importer, bucket, 0, (struct cost){count, count / period});
    }
    return true;
}

static bool read_folded(struct importer *importer, const char *bytes, size_t size,
                        struct error *error)
{
    if (is_utf16(bytes))
        return error_set(error,
                         "line 1: the text is UTF-16; convert it with `iconv -f UTF-16 -t UTF-8`");
    struct lines lines = {{bytes, bytes + size}};
    uint64_t period = 1;
    if (!survey(lines, &period, error))
        return false;
    if (period > 1)
        importer_describe(importer, "period", "%ju, which divides every count", (uintmax_t)period);
    struct reader reader = {.importer = importer,
                            .object = importer_object(importer, NULL, (struct build_id){.size = 0}),
                            .context = importer_context(importer, NULL)};
    struct event_request event = {"samples", .has_stacks = true, .joins_by_unit = true};
    reader.context.event = builder_event(importer->builder, importer->index, &event);
    bool whole = read_lines(&reader, lines, period, error);
    string_pool_deinit(&reader.names);
    vec_deinit(&reader.places);
    vec_deinit(&reader.callers);
    text_deinit(&reader.name);
    return whole;
}

const struct import_format folded_format = {"folded stacks", LARGEST_IMPORT, recognises,
                                            read_folded};
