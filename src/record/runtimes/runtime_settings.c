#include "record/runtimes/runtime_settings.h"

#include "base/error.h"

#include <unistd.h>

static const struct setting {
    const char *variable, *value;
    bool is_list; /* of options, to which ours are added; any other value of the user's stays */
    const char *rivals[2];  /* other variables that settle the matter */
    const char *options[3]; /* the runtime's own that do */
    bool needs_tmp;
} table[RUNTIME_SETTINGS] = {
    /* From 3.12. It would switch off the JIT that PYTHON_JIT asks for. */
    [PYTHON_MAP] = {"PYTHONPERFSUPPORT", "1", .rivals = {"PYTHON_PERF_JIT_SUPPORT", "PYTHON_JIT"},
                    .options = {"-X perf", "-Xperf"}},
    /* Node refuses to start with an option that it does not know. Before 12 it knows no quotes
     * either, and so stops reading at the first of these. */
    [NODE_DUMP] = {"NODE_OPTIONS", "\"--perf-prof\"", true, .options = {"-perf-prof"}},
    /* A signal costs the dump its last functions, but the map is written line by line. V8 aborts if
     * it cannot create that. */
    [NODE_MAP] = {"NODE_OPTIONS", "\"--perf-basic-prof\"", true, .options = {"-perf-basic-prof"},
                  .needs_tmp = true},
    [NODE_FRAMES] = {"NODE_OPTIONS", "\"--interpreted-frames-native-stack\"", true,
                     .options = {"-interpreted-frames-native-stack", "--jitless"}},
    /* The map came with 16. In JAVA_TOOL_OPTIONS these would stop Java 8, which does not read this
     * variable. */
    [JVM_MAP] = {"JDK_JAVA_OPTIONS",
                 "-XX:+IgnoreUnrecognizedVMOptions -XX:+PreserveFramePointer "
                 "-XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit",
                 true, .options = {"DumpPerfMapAtExit", "libperfmap"}},
    [DOTNET_FILES] = {"DOTNET_PerfMapEnabled", "1", .rivals = {"COMPlus_PerfMapEnabled"}},
    /* By default .NET 10 lists whole blocks of stubs, and its dump ends at one of the first. */
    [DOTNET_STUBS] = {"DOTNET_PerfMapStubGranularity", "6",
                      .rivals = {"COMPlus_PerfMapStubGranularity"}},
};

/* The value of the variable that ENTRY, which is NAME=VALUE, sets; NULL if it is another. */
static const char *value_of(const char *entry, const char *variable)
{
    size_t length = variable ? strlen(variable) : 0;
    return length && !strncmp(entry, variable, length) && entry[length] == '=' ? entry + length + 1
                                                                               : NULL;
}

/* WORDS are parted by spaces or NULs. V8 takes _ for -. */
static bool has_option(const struct setting *setting, const char *words, size_t size)
{
    char *plain = NEW(char, size + 1);
    for (size_t i = 0; i < size; i++)
        plain[i] = (char)(words[i] == '_' ? '-' : words[i] ?: ' ');
    char *ours = setting->is_list ? strstr(plain, setting->value) : NULL;
    if (ours)
        memset(ours, ' ', strlen(setting->value));
    bool has = false;
    for (const char *const *option = setting->options; *option; option++)
        has |= strstr(plain, *option) != NULL;
    free(plain);
    return has;
}

/* Whether ENTRY settles the matter, apart from what we may have put there. */
static bool is_settled_by(const struct setting *setting, const char *entry)
{
    const char *rival = value_of(entry, setting->rivals[0]) ?: value_of(entry, setting->rivals[1]);
    if (rival)
        return *rival;
    const char *value = value_of(entry, setting->variable);
    if (!value && setting == &table[JVM_MAP])
        value = value_of(entry, "JAVA_TOOL_OPTIONS") ?: value_of(entry, "_JAVA_OPTIONS");
    if (!value)
        return false;
    return setting->is_list ? has_option(setting, value, strlen(value))
                            : *value && strcmp(value, setting->value);
}

static bool is_open(const struct setting *setting)
{
    for (char **entry = environ; *entry; entry++)
        if (is_settled_by(setting, *entry))
            return false;
    return !strstr(getenv(setting->variable) ?: "", setting->value) &&
           (!setting->needs_tmp || !access("/tmp", W_OK));
}

static void add(struct runtime_settings *settings, const struct setting *setting)
{
    vec_each (entry, &settings->environment) {
        const char *value = value_of(*entry, setting->variable);
        if (!value)
            continue;
        /* The JVM heeds the last of two options, and an old Node only those before ours. */
        bool goes_first = setting == &table[JVM_MAP];
        char *longer =
            xasprintf("%s=%s%s%s", setting->variable, goes_first ? setting->value : value,
                      *value ? " " : "", goes_first ? value : setting->value);
        free(*entry);
        *entry = longer;
        return;
    }
    vec_push(&settings->environment, xasprintf("%s=%s", setting->variable, setting->value));
}

void runtime_settings_init(struct runtime_settings *settings)
{
    *settings = (struct runtime_settings){0};
    for (char **entry = environ; *entry; entry++)
        vec_push(&settings->environment, xstrdup(*entry));
    for (size_t i = 0; i < RUNTIME_SETTINGS; i++) {
        if (is_open(&table[i])) {
            add(settings, &table[i]);
            settings->added |= 1U << i;
        }
    }
    vec_push(&settings->environment, NULL);
}

void runtime_settings_announce(const struct runtime_settings *settings)
{
    struct text names = {0};
    for (size_t i = 0; i < RUNTIME_SETTINGS; i++)
        if (settings->added >> i & 1 && !strstr(text_string(&names), table[i].variable))
            text_printf(&names, "%s%s", names.length ? ", " : "", table[i].variable);
    if (names.length)
        complain("adding to %s, for function names; --no-runtimes turns that off",
                 text_string(&names));
    text_deinit(&names);
}

void runtime_settings_deinit(struct runtime_settings *settings)
{
    vec_each (entry, &settings->environment)
        free(*entry);
    vec_deinit(&settings->environment);
}

static bool is_asked_by(const struct setting *setting, const struct text *words,
                        const struct text *environment)
{
    bool has_ours = !environment->length;
    const char *end = environment->bytes + environment->length;
    for (const char *entry = environment->bytes; entry < end; entry += strlen(entry) + 1) {
        if (is_settled_by(setting, entry))
            return true;
        has_ours |= strstr(value_of(entry, setting->variable) ?: "", setting->value) != NULL;
    }
    return !has_ours || has_option(setting, words->bytes, words->length);
}

setting_set runtime_settings_asked_by(const struct text *words, const struct text *environment)
{
    setting_set asked = 0;
    for (size_t i = 0; i < RUNTIME_SETTINGS; i++)
        asked |= (setting_set)is_asked_by(&table[i], words, environment) << i;
    return asked;
}
