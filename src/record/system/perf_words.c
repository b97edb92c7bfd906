#include "record/system/perf_words.h"

#include <string.h>

/* The flags of perf 6.1 to 7.2 whose value may be the next word. */
static const char letters_with_value[] = "cCDeFGjkmoprtu";
static const char names_with_value[] =
    "affinity branch-filter call-graph cgroup clang-opt clang-path clockid control count cpu delay "
    "event filter freq max-size mmap-flush mmap-pages num-thread-synthesize off-cpu-thresh output "
    "pfm-events pid proc-map-timeout realtime setup-filter switch-max-files switch-output-event "
    "synth tid uid "
    "vmlinux";
/* These have a value only within their own word. */
static const char letters_with_optional_value[] = "ISz";

/* Whether the long flag in WORD is one of NAMES, or the start of one. */
static bool is_among(const char *word, const char *names)
{
    const char *name = word + 2;
    size_t length = strcspn(name, "=");
    for (const char *at = names; length && *at; at += strspn(at, " ")) {
        if (!strncmp(at, name, length))
            return true;
        at += strcspn(at, " ");
    }
    return false;
}

/* Adds the flags of one word. Returns whether the last takes the next word for its value. */
static bool read_word(struct perf_words *read, const char *word, size_t place)
{
    if (word[1] == '-') {
        const char *equals = strchr(word, '=');
        vec_push(&read->flags, {0, place, word, equals ? equals + 1 : NULL});
        /* These two are flags of their own, and no abbreviations. */
        return !equals && is_among(word, names_with_value) && strcmp(word, "--off-cpu") &&
               strcmp(word, "--switch-output");
    }
    for (const char *at = word + 1; *at; at++) {
        struct perf_flag *flag = vec_push(&read->flags, {*at, place, word, NULL});
        bool needs_value = strchr(letters_with_value, *at);
        if (needs_value || strchr(letters_with_optional_value, *at)) {
            flag->value = at[1] ? at + 1 : NULL;
            return needs_value && !flag->value;
        }
    }
    return false;
}

void perf_words_init(struct perf_words *read, const char *const *words, size_t count)
{
    *read = (struct perf_words){.words = words, .count = count, .flag_words = count};
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        bool ends_flags = !strcmp(word, "--");
        if (ends_flags || word[0] != '-' || !word[1]) {
            read->command = i + ends_flags < count ? words[i + ends_flags] : NULL;
            read->flag_words = i;
            return;
        }
        if (read_word(read, word, i) && ++i < count)
            vec_last(&read->flags)->value = words[i];
    }
}

void perf_words_deinit(struct perf_words *read)
{
    vec_deinit(&read->flags);
}

bool perf_flag_is(const struct perf_flag *flag, const char *letters, const char *names)
{
    return flag->letter ? strchr(letters, flag->letter) != NULL : is_among(flag->word, names);
}

const struct perf_flag *perf_words_find(const struct perf_words *read, const char *letters,
                                        const char *names)
{
    const struct perf_flag *found = NULL;
    vec_each (flag, &read->flags)
        if (perf_flag_is(flag, letters, names))
            found = flag;
    return found;
}
