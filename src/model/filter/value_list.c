#include "model/filter/value_list.h"

#include "base/file.h"
#include "base/string_pool.h"
#include "base/text.h"

#include <errno.h>
#include <stdatomic.h>

enum { MAX_NAME_FILE = 64 << 20 };

struct number_range {
    int64_t first, last;
};

typedef VEC(struct number_range) number_list;

struct names {
    char *text;
    struct string_pool pool;
    atomic_bool *has_matched; /* by id in the pool */
};

static bool read_number(const char **at, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(*at, &end, 10);
    bool valid = end != *at && !errno;
    *at = end + strspn(end, " ");
    return valid;
}

static bool numbers_init(void *value, const char *text, const struct filter_scope *scope UNUSED,
                         struct error *error)
{
    number_list *list = value;
    for (const char *at = text;; at++) {
        struct number_range range;
        bool valid = read_number(&at, &range.first);
        range.last = range.first;
        if (valid && *at == '-') {
            at++;
            valid = read_number(&at, &range.last) && range.last >= range.first;
        }
        if (!valid || (*at && *at != ','))
            return error_set(error, "'%s' is not a list of numbers, such as 1,4-6", text);
        vec_push(list, range);
        if (!*at)
            return true;
    }
}

bool numbers_have(const void *value, int64_t number)
{
    vec_each (range, (const number_list *)value)
        if (number >= range->first && number <= range->last)
            return true;
    return false;
}

static void numbers_deinit(void *value)
{
    vec_deinit((number_list *)value);
}

const struct filter_syntax number_list_syntax = {sizeof(number_list), numbers_init, numbers_deinit};

static bool append_lines(struct text *list, const char *path, struct error *error)
{
    size_t size;
    char *content = file_read_whole(path, MAX_NAME_FILE, &size, error);
    if (!content)
        return false;
    bool is_text =
        strlen(content) == size || error_set(error, "%s: holds NUL bytes; save it as UTF-8", path);
    char *rest = content + (strncmp(content, "\xef\xbb\xbf", 3) ? 0 : 3);
    for (char *line; (line = strtok_r(rest, "\r\n", &rest));)
        text_printf(list, "%s,", line);
    free(content);
    return is_text;
}

static char *read_files(const char *text, struct error *error)
{
    static const char scheme[] = "file://";
    struct text list = {0};
    for (const char *at = text; *at;) {
        size_t length = strcspn(at, ",");
        size_t with_comma = length + (at[length] == ',');
        if (strncmp(at, scheme, strlen(scheme))) {
            text_append_bytes(&list, at, with_comma);
        } else {
            char *path = xstrndup(at + strlen(scheme), length - strlen(scheme));
            bool read = append_lines(&list, path, error);
            free(path);
            if (!read) {
                text_deinit(&list);
                return NULL;
            }
        }
        at += with_comma;
    }
    return text_take(&list);
}

/* Cuts the next item off *REST, which is NULL after the last. The caller frees it. */
static char *take_item(const char **rest, bool keeps_brackets)
{
    const char *start = *rest + strspn(*rest, " \t");
    const char *end = start;
    for (long depth = 0; *end && (*end != ',' || (depth && keeps_brackets)); end++)
        depth += (*end == '<' || *end == '(') - (depth && (*end == '>' || *end == ')'));
    *rest = *end ? end + 1 : NULL;
    while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
        end--;
    return xstrndup(start, end - start);
}

static bool name_init(void *value, const char *text, const struct filter_scope *scope UNUSED,
                      struct error *error UNUSED)
{
    struct names *names = value;
    names->text = xstrdup(text);
    string_pool_add(&names->pool, text);
    names->has_matched = NEW(atomic_bool, names->pool.strings.count);
    return true;
}

static bool name_list_init(void *value, const char *text, const struct filter_scope *scope,
                           struct error *error)
{
    /* Both ways, since `operator<` opens a bracket that never closes. */
    for (int keeps_brackets = 0; keeps_brackets < 2; keeps_brackets++) {
        for (const char *rest = text; rest;) {
            char *item = take_item(&rest, keeps_brackets);
            if (*item)
                string_pool_add(&((struct names *)value)->pool, item);
            free(item);
        }
    }
    return name_init(value, text, scope, error);
}

static void names_deinit(void *value)
{
    struct names *names = value;
    free(names->text);
    free(names->has_matched);
    string_pool_deinit(&names->pool);
}

bool names_have(const void *value, const char *name)
{
    const struct names *names = value;
    uint32_t id = name ? string_pool_find(&names->pool, name) : NO_ID;
    if (id != NO_ID && !names->has_matched[id])
        names->has_matched[id] = true;
    return id != NO_ID;
}

static bool is_missed(const struct names *names, const char *name)
{
    return *name && !names->has_matched[string_pool_find(&names->pool, name)];
}

/* ITEM may hold commas. If a piece between them has matched, it was several names after all. */
static void add_missed_item(const struct names *names, const char *item, missed_names *out)
{
    size_t first = out->count;
    bool is_several = false;
    for (const char *rest = item; rest;) {
        char *piece = take_item(&rest, false);
        if (is_missed(names, piece)) {
            vec_push(out, piece);
            continue;
        }
        is_several |= *piece != '\0';
        free(piece);
    }
    if (is_several)
        return;
    while (out->count > first)
        free(out->items[--out->count]);
    vec_push(out, xstrdup(item));
}

static void list_missed_names(const void *value, missed_names *out)
{
    const struct names *names = value;
    for (const char *rest = is_missed(names, names->text) ? names->text : NULL; rest;) {
        char *item = take_item(&rest, true);
        if (is_missed(names, item))
            add_missed_item(names, item, out);
        free(item);
    }
}

const struct filter_syntax name_syntax = {sizeof(struct names), name_init, names_deinit};
const struct filter_syntax name_list_syntax = {sizeof(struct names), name_list_init, names_deinit,
                                               read_files, list_missed_names};
