#include "base/options.h"

#include <string.h>

/* What a flag on the command line turned out to be. */
struct match {
    const struct option_group *group;
    const struct option_spec *row;
    bool negated;
};

struct parser {
    const struct option_set *set;
    const char *const *next;
    struct error *error;
};

enum outcome { TAKEN, UNKNOWN, WRONG };

static struct match find_letter(const struct option_set *set, char letter)
{
    vec_each (group, &set->groups)
        for (const struct option_spec *row = group->rows; row->parse; row++)
            if (row->letter == letter)
                return (struct match){group, row, false};
    return (struct match){0};
}

bool options_own_letter(const struct option_set *set, const struct option_spec *row)
{
    return row->letter && find_letter(set, row->letter).row == row;
}

bool options_own_name(const struct option_set *set, const struct option_spec *row)
{
    vec_each (group, &set->groups)
        for (const struct option_spec *other = group->rows; row->name && other->parse; other++)
            if (other->name && !strcmp(other->name, row->name))
                return other == row;
    return false;
}

bool option_list_values(const struct option_spec *row, struct text *out)
{
    for (const char *const *value = row->values; value && *value; value++)
        text_printf(out, "%s ", *value);
    if (row->list_values)
        row->list_values(out);
    return row->values || row->list_values;
}

/* One of perf's flags that we lack. */
struct refusal {
    char letter;
    const char *name;
    int length;
};

static bool next_refusal(const char **list, struct refusal *refusal)
{
    if (!*list)
        return false;
    const char *at = *list + strspn(*list, " ");
    if (!*at)
        return false;
    bool lettered = at[1] == ',';
    refusal->letter = lettered ? at[0] : '\0';
    refusal->name = lettered ? at + 2 : at;
    refusal->length = (int)strcspn(refusal->name, " ");
    *list = refusal->name + refusal->length;
    return true;
}

static enum outcome refuse(struct parser *parser, const struct refusal *refusal)
{
    char letter[8] = {' ', '(', '-', refusal->letter, ')'};
    error_format(parser->error, "perf's option --%.*s%s is not supported", refusal->length,
                 refusal->name, refusal->letter ? letter : "");
    return WRONG;
}

/* ATTACHED is what followed the `=` or the letter, or NULL. */
static enum outcome apply(struct parser *parser, struct match match, const char *attached)
{
    const struct option_spec *row = match.row;
    const char *value = attached;
    const char *following = *parser->next;
    if (match.negated || !row->value) {
        if (attached) {
            error_format(parser->error, "--%s%s takes no value",
                         match.negated && row->value ? "no-" : "", row->name);
            return WRONG;
        }
        value = !match.negated ? "yes" : row->value ? row->negated : "no";
    } else if (!value && row->implied) {
        value = row->detached && following && *following != '-' ? *parser->next++ : row->implied;
    } else if (!value) {
        if (!following) {
            error_format(parser->error, "--%s needs a value: --%s %s", row->name, row->name,
                         row->value);
            return WRONG;
        }
        value = *parser->next++;
    }
    if (row->parse((char *)match.group->target + row->offset, value, parser->error))
        return TAKEN;
    error_prefix(parser->error, "--%s", row->name);
    return WRONG;
}

enum likeness { DIFFERENT, ABBREVIATED, SAME };

static enum likeness likeness(const char *typed, size_t length, const char *name,
                              size_t name_length)
{
    if (!length || length > name_length || memcmp(typed, name, length))
        return DIFFERENT;
    return length == name_length ? SAME : ABBREVIATED;
}

static enum likeness row_likeness(const char *typed, size_t length, struct match *match)
{
    const char *name = match->row->name;
    enum likeness plain = likeness(typed, length, name, strlen(name));
    if (plain || (match->row->value && !match->row->negated))
        return plain;
    match->negated = true;
    if (!strncmp(name, "no-", 3))
        return likeness(typed, length, name + 3, strlen(name + 3));
    if (length > 3 && !strncmp(typed, "no-", 3))
        return likeness(typed + 3, length - 3, name, strlen(name));
    return DIFFERENT;
}

static enum likeness refusal_likeness(const char *typed, size_t length, const struct refusal *flag)
{
    enum likeness plain = likeness(typed, length, flag->name, flag->length);
    if (plain || length <= 3 || strncmp(typed, "no-", 3))
        return plain;
    return likeness(typed + 3, length - 3, flag->name, flag->length);
}

/* The flags that a long option could stand for. */
struct candidates {
    struct match exact, abbreviated[2];
    struct refusal refused;
    enum likeness refused_likeness;
};

static struct candidates find_candidates(const struct option_set *set, const char *typed,
                                         size_t length)
{
    struct candidates found = {0};
    vec_each (group, &set->groups) {
        for (const struct option_spec *row = group->rows; row->parse; row++) {
            struct match match = {group, row, false};
            enum likeness like = row->name ? row_likeness(typed, length, &match) : DIFFERENT;
            if (!like || !options_own_name(set, row))
                continue;
            if (like == SAME && (!found.exact.row || (found.exact.negated && !match.negated)))
                found.exact = match;
            else if (like == ABBREVIATED)
                found.abbreviated[found.abbreviated[0].row != NULL] = match;
        }
    }
    struct refusal refusal;
    for (const char *list = set->refused; next_refusal(&list, &refusal);) {
        enum likeness like = refusal_likeness(typed, length, &refusal);
        if (like > found.refused_likeness) {
            found.refused = refusal;
            found.refused_likeness = like;
        }
    }
    return found;
}

static enum outcome parse_long(struct parser *parser, const char *typed)
{
    size_t length = strcspn(typed, "=");
    const char *attached = typed[length] ? typed + length + 1 : NULL;
    struct candidates found = find_candidates(parser->set, typed, length);
    if (found.exact.row)
        return apply(parser, found.exact, attached);
    /* What looks like an abbreviation may be the other program's whole flag. */
    if (parser->set->pass_unknown)
        return UNKNOWN;
    if (found.refused_likeness > (found.abbreviated[0].row ? ABBREVIATED : DIFFERENT))
        return refuse(parser, &found.refused);
    if (found.abbreviated[1].row) {
        error_format(parser->error, "--%.*s is ambiguous: it could be --%s or --%s", (int)length,
                     typed, found.abbreviated[0].row->name, found.abbreviated[1].row->name);
        return WRONG;
    }
    if (found.abbreviated[0].row)
        return apply(parser, found.abbreviated[0], attached);
    error_format(parser->error, "unknown option --%.*s", (int)length, typed);
    return UNKNOWN;
}

static enum outcome unknown_letter(struct parser *parser, char letter)
{
    struct refusal refusal;
    for (const char *list = parser->set->refused; next_refusal(&list, &refusal);)
        if (refusal.letter == letter)
            return refuse(parser, &refusal);
    error_format(parser->error, "unknown option -%c", letter);
    return UNKNOWN;
}

static enum outcome parse_letters(struct parser *parser, const char *letters)
{
    /* -stdio would otherwise be read as -s tdio. */
    if (!parser->set->pass_unknown && strlen(letters) > 3 &&
        find_candidates(parser->set, letters, strcspn(letters, "=")).exact.row) {
        error_format(parser->error, "-%s: did you mean --%s, with two dashes?", letters, letters);
        return WRONG;
    }
    for (const char *at = letters; *at; at++) {
        struct match match = find_letter(parser->set, *at);
        if (!match.row)
            return unknown_letter(parser, *at);
        if (match.row->value)
            return apply(parser, match, at[1] ? at + 1 : NULL);
        if (apply(parser, match, NULL) != TAKEN)
            return WRONG;
    }
    return TAKEN;
}

bool options_parse(const struct option_set *set, const char *const *words, word_list *operands,
                   struct error *error)
{
    struct parser parser = {set, words, error};
    bool options_ended = false;
    while (*parser.next) {
        const char *word = *parser.next++;
        if (options_ended || word[0] != '-' || !word[1]) {
            vec_push(operands, word);
            options_ended |= set->stop_at_operand;
            continue;
        }
        enum outcome outcome;
        if (!strcmp(word, "--")) {
            options_ended = true;
            outcome = set->pass_unknown ? UNKNOWN : TAKEN;
        } else {
            outcome =
                word[1] == '-' ? parse_long(&parser, word + 2) : parse_letters(&parser, word + 1);
        }
        if (outcome == UNKNOWN && set->pass_unknown)
            vec_push(operands, word);
        else if (outcome != TAKEN)
            return false;
    }
    return true;
}
