#include "model/functions/clone_suffix.h"

#include "base/memory.h"

#include <stdbool.h>

enum part { PART_UNKNOWN, PART_NUMBER, PART_CLONE, PART_UNIQUE };

static const struct {
    const char *word;
    enum part part;
} words[] = {
    {"cold", PART_CLONE},    {"constprop", PART_CLONE},   {"isra", PART_CLONE},
    {"part", PART_CLONE},    {"clone", PART_CLONE},       {"specialized", PART_CLONE},
    {"__part", PART_CLONE},  {"argprom", PART_CLONE},     {"argelim", PART_CLONE},
    {"warm", PART_CLONE},    {"llvm", PART_UNIQUE},       {"lto_priv", PART_UNIQUE},
    {"__uniq", PART_UNIQUE}, {"localalias", PART_UNIQUE},
};

/* Of the part that follows DOT. */
static enum part part_after(const char *dot)
{
    size_t length = strcspn(dot + 1, ".");
    if (length && strspn(dot + 1, "0123456789") == length)
        return PART_NUMBER;
    for (size_t i = 0; i < ARRAY_SIZE(words); i++)
        if (strlen(words[i].word) == length && !memcmp(dot + 1, words[i].word, length))
            return words[i].part;
    return PART_UNKNOWN;
}

const char *clone_suffix(const char *name)
{
    const char *end = strchr(name, '\0');
    const char *suffix = end;
    for (const char *dot;
         (dot = memrchr(name, '.', (size_t)(suffix - name))) && dot > name && part_after(dot);)
        suffix = dot;
    /* In Go's `main.init.0`, the dots belong to the name. */
    bool is_mangled = name[0] == '_' && (name[1] == 'Z' || name[1] == 'R');
    return is_mangled || suffix == strchr(name, '.') ? suffix : end;
}

void append_clone_kind(const char *suffix, struct text *out)
{
    bool kept = false;
    for (const char *next; *suffix; suffix = next) {
        next = strchrnul(suffix + 1, '.');
        enum part part = part_after(suffix);
        kept = part == PART_NUMBER ? kept : part == PART_CLONE;
        if (kept)
            text_append_bytes(out, suffix, (size_t)(next - suffix));
    }
}

size_t stem_length(const char *name, const char *suffix)
{
    size_t length = strlen(name), less = strlen(suffix);
    return less < length && !strcmp(name + length - less, suffix) ? length - less : length;
}
