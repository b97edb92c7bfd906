#include "model/filter/value_list.h"

#include "base/file.h"
#include "base/text.h"

#include <errno.h>

enum { MAX_NAME_FILE = 64 << 20 };

static bool read_number(const char **at, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoll(*at, &end, 10);
    bool valid = end != *at && !errno;
    *at = end + strspn(end, " ");
    return valid;
}

bool number_list_init(struct number_list *list, const char *text, struct error *error)
{
    *list = (struct number_list){0};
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
        vec_push(&list->ranges, range);
        if (!*at)
            return true;
    }
}

bool number_list_has(const struct number_list *list, int64_t number)
{
    vec_each (range, &list->ranges)
        if (number >= range->first && number <= range->last)
            return true;
    return false;
}

void number_list_deinit(struct number_list *list)
{
    vec_deinit(&list->ranges);
}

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

char *name_list_read_files(const char *text, struct error *error)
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

static void add_trimmed(struct string_pool *names, const char *start, const char *end)
{
    while (start < end && *start == ' ')
        start++;
    while (end > start && end[-1] == ' ')
        end--;
    if (end > start)
        string_pool_add_bytes(names, start, (size_t)(end - start));
}

void name_list_add(struct string_pool *names, const char *text)
{
    string_pool_add(names, text);
    /* Both ways, since `operator<` opens a bracket that never closes. */
    const char *plain = text;
    const char *bracketed = text;
    long depth = 0;
    for (const char *at = text;; at++) {
        depth += (*at == '<' || *at == '(') - (depth && (*at == '>' || *at == ')'));
        if (*at && *at != ',')
            continue;
        add_trimmed(names, plain, at);
        plain = at + 1;
        if (!depth || !*at) {
            add_trimmed(names, bracketed, at);
            bracketed = at + 1;
        }
        if (!*at)
            return;
    }
}
