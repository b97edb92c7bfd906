#include "model/filter/value_filter.h"

#include "model/machine/value_reader.h"

#include <math.h>
#include <pthread.h>

struct interval {
    long double low, high;
    bool without_low, without_high;
};

/* Those that no thread is using. */
struct spare_readers {
    pthread_mutex_t lock;
    VEC(struct value_reader *) list;
};

struct condition {
    struct value_path path;
    bool is_negated;
    VEC(char *) words;
    VEC(struct interval) intervals;
    struct spare_readers *readers;
};

static bool parse_number(const char *text, size_t length, long double *number)
{
    char *copy = xstrndup(text, length), *end;
    *number = strtold(copy, &end);
    bool is_number = end > copy && !*end && !isnan(*number);
    free(copy);
    return is_number;
}

static void add_item(struct condition *condition, const char *text, size_t length)
{
    char *word = *vec_push(&condition->words, xstrndup(text, length));
    const char *dots = strstr(word, "..");
    struct interval interval = {.without_high = dots && dots[2] == '<'};
    const char *high = dots ? dots + 2 + interval.without_high : word;
    if (parse_number(word, dots ? (size_t)(dots - word) : length, &interval.low) &&
        parse_number(high, strlen(high), &interval.high))
        vec_push(&condition->intervals, interval);
}

/* A function's name may hold < and >, and so may `->`. */
static const char *find_comparison(const char *text)
{
    const char *equals = strchr(text, '=');
    if (equals)
        return equals > text && strchr("<>!", equals[-1]) ? equals - 1 : equals;
    for (const char *at = text + strlen(text); at-- > text;)
        if (*at == '<' || (*at == '>' && (at == text || at[-1] != '-')))
            return at;
    return NULL;
}

static bool parse_comparison(struct condition *condition, const char *sign, struct error *error)
{
    bool has_equals = *sign != '=' && sign[1] == '=';
    const char *rest = sign + 1 + has_equals;
    rest += strspn(rest, "= ");
    if (*sign == '<' || *sign == '>') {
        struct interval interval = {-INFINITY, INFINITY, !has_equals, !has_equals};
        if (!parse_number(rest, strlen(rest), *sign == '<' ? &interval.high : &interval.low))
            return error_set(error, "'%s' is not a number", rest);
        vec_push(&condition->intervals, interval);
        return true;
    }
    condition->is_negated = *sign == '!';
    add_item(condition, rest, strlen(rest));
    /* A quoted string may hold commas. */
    for (const char *at = rest; *at; at += *at == ',') {
        const char *quote = *at == '"' ? strchr(at + 1, '"') : NULL;
        size_t length = quote ? (size_t)(quote - at) + strcspn(quote, ",") : strcspn(at, ",");
        add_item(condition, at, length);
        at += length;
    }
    return *rest || error_set(error, "a value must follow the =");
}

static bool condition_init(void *value, const char *text, const struct filter_scope *scope UNUSED,
                           struct error *error)
{
    struct condition *condition = value;
    condition->readers = NEW(struct spare_readers, 1);
    pthread_mutex_init(&condition->readers->lock, NULL);
    const char *sign = find_comparison(text);
    if (!sign)
        return error_set(error, "'%s' is not a condition, such as format=CSV or rows>100", text);
    size_t length = (size_t)(sign - text);
    while (length && text[length - 1] == ' ')
        length--;
    char *name = xstrndup(text, length);
    bool is_valid = value_path_init(&condition->path, name, error);
    free(name);
    return is_valid && parse_comparison(condition, sign, error);
}

static void condition_deinit(void *value)
{
    struct condition *condition = value;
    vec_each (reader, &condition->readers->list)
        value_reader_destroy(*reader);
    vec_deinit(&condition->readers->list);
    pthread_mutex_destroy(&condition->readers->lock);
    free(condition->readers);
    value_path_deinit(&condition->path);
    vec_each (word, &condition->words)
        free(*word);
    vec_deinit(&condition->words);
    vec_deinit(&condition->intervals);
}

const struct filter_syntax condition_syntax = {sizeof(struct condition), condition_init,
                                               condition_deinit};

static void read_value(const struct condition *condition, const struct full_sample *sample,
                       struct value *value)
{
    struct spare_readers *spare = condition->readers;
    pthread_mutex_lock(&spare->lock);
    struct value_reader *reader = spare->list.count ? spare->list.items[--spare->list.count]
                                                    : value_reader_create(&condition->path);
    pthread_mutex_unlock(&spare->lock);
    value_reader_read(reader, sample, value);
    pthread_mutex_lock(&spare->lock);
    vec_push(&spare->list, reader);
    pthread_mutex_unlock(&spare->lock);
}

/* The quotes of a string or a character may be left out. */
static bool is_listed(const struct condition *condition, const struct value *value)
{
    struct text text = {0};
    value_format(value, &text);
    const char *label = text_string(&text);
    bool is_quoted = value->kind == VALUE_STRING || value->kind == VALUE_CHARACTER;
    bool found = false;
    vec_each (word, &condition->words)
        found |= !strcmp(*word, label) || (is_quoted && strlen(*word) + 2 == text.length &&
                                           !strncmp(*word, label + 1, text.length - 2));
    text_deinit(&text);
    return found;
}

bool meets_condition(const void *given, const struct sample_facts *sample)
{
    const struct condition *condition = given;
    struct value value;
    long double number;
    read_value(condition, sample->full, &value);
    bool matches = is_listed(condition, &value);
    if (value_number(value.kind, value.bits, &number))
        vec_each (at, &condition->intervals)
            matches |= (at->without_low ? number > at->low : number >= at->low) &&
                       (at->without_high ? number < at->high : number <= at->high);
    return condition->is_negated ? !matches && value_is_known(value.kind) : matches;
}
