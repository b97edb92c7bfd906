#include "record/runtimes/runtime_settings.h"

#include "base/error.h"
#include "base/file.h"
#include "record/runtimes/agents.h"
#include "record/system/program.h"

#include <unistd.h>

static const struct setting {
    const char *variable, *value;
    bool is_list; /* of options, to which ours are added; any other value of the user's stays */
    const char *rivals[3];  /* other variables that settle the matter */
    const char *options[3]; /* the runtime's own that do */
    bool needs_tmp, needs_agents;
    bool goes_first; /* in its list */
} table[RUNTIME_SETTINGS] = {
    /* The agents' folder is added, of which the value is only the mark. PYTHONPERFSUPPORT would
     * lower the depth of recursion. Either would switch off the JIT that PYTHON_JIT asks for. */
    [PYTHON_MAP] = {"PYTHONPATH", AGENTS_MARK, true,
                    .rivals = {"PYTHONPERFSUPPORT", "PYTHON_PERF_JIT_SUPPORT", "PYTHON_JIT"},
                    .options = {"-X perf", "-Xperf"}, .needs_agents = true, .goes_first = true},
    /* Node refuses to start with an option that it does not know. Before 12 it knows no quotes
     * either, and so stops reading at the first of these. */
    [NODE_DUMP] = {"NODE_OPTIONS", "\"--perf-prof\"", true, .options = {"-perf-prof"}},
    /* A signal costs the dump its last functions, but the map is written line by line. V8 aborts if
     * it cannot create that. */
    [NODE_MAP] = {"NODE_OPTIONS", "\"--perf-basic-prof\"", true, .options = {"-perf-basic-prof"},
                  .needs_tmp = true},
    [NODE_FRAMES] = {"NODE_OPTIONS", "\"--interpreted-frames-native-stack\"", true,
                     .options = {"-interpreted-frames-native-stack", "--jitless"}},
    /* Callers, exact lines, and a socket through which the agent is loaded without a warning. Every
     * Java that reads this variable, which came with 9, knows them all. It heeds the last of two
     * options. */
    [JVM_DUMP] =
        {"JDK_JAVA_OPTIONS",
         "-XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints "
         "-XX:+StartAttachListener -XX:+EnableDynamicAgentLoading",
         true, .options = {"DumpPerfMapAtExit", "libperf"}, .needs_agents = true,
         .goes_first = true},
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
    for (size_t i = 0; i < ARRAY_SIZE(setting->rivals); i++)
        if (value_of(entry, setting->rivals[i]))
            return *value_of(entry, setting->rivals[i]);
    const char *value = value_of(entry, setting->variable);
    if (!value && setting == &table[JVM_DUMP])
        value = value_of(entry, "JAVA_TOOL_OPTIONS") ?: value_of(entry, "_JAVA_OPTIONS");
    if (!value)
        return false;
    return setting->is_list ? has_option(setting, value, strlen(value))
                            : *value && strcmp(value, setting->value);
}

/* 12.0 to 12.3 read past a quote, and refuse the option for frames. */
static bool has_early_node_12(void)
{
    enum { LARGEST_HEADER = 1 << 16, FIRST_WITH_FRAMES = 4 };
    char *named = program_path("node");
    char *node = named ? realpath(named, NULL) : NULL;
    char *path =
        node ? xasprintf("%.*s../include/node/node_version.h", (int)(basename(node) - node), node)
             : NULL;
    struct error ignored;
    size_t size;
    char *header = path ? file_read_whole(path, LARGEST_HEADER, &size, &ignored) : NULL;
    static const char twelve[] = "NODE_MAJOR_VERSION 12\n#define NODE_MINOR_VERSION ";
    const char *version = header ? strstr(header, twelve) : NULL;
    bool is_early = version && strtoul(version + strlen(twelve), NULL, 10) < FIRST_WITH_FRAMES;
    free(header);
    free(path);
    free(node);
    free(named);
    return is_early;
}

static bool is_open(const struct runtime_settings *settings, const struct setting *setting)
{
    for (char **entry = environ; *entry; entry++)
        if (is_settled_by(setting, *entry))
            return false;
    return !strstr(getenv(setting->variable) ?: "", setting->value) &&
           (!setting->needs_tmp || !access("/tmp", W_OK)) &&
           (!setting->needs_agents || settings->agents_folder) &&
           (setting != &table[NODE_FRAMES] || !has_early_node_12());
}

static void add(struct runtime_settings *settings, const struct setting *setting)
{
    bool is_path = setting == &table[PYTHON_MAP];
    const char *ours = is_path ? settings->agents_folder : setting->value;
    vec_each (entry, &settings->environment) {
        const char *theirs = value_of(*entry, setting->variable);
        if (!theirs)
            continue;
        const char *gap = !*theirs ? "" : is_path ? ":" : " ";
        char *longer =
            xasprintf("%s=%s%s%s", setting->variable, setting->goes_first ? ours : theirs, gap,
                      setting->goes_first ? theirs : ours);
        free(*entry);
        *entry = longer;
        return;
    }
    vec_push(&settings->environment, xasprintf("%s=%s", setting->variable, ours));
}

void runtime_settings_init(struct runtime_settings *settings)
{
    *settings = (struct runtime_settings){.agents_folder = agents_unpack()};
    if (!settings->agents_folder)
        complain("Python and Java will have no names: set XDG_CACHE_HOME to a folder of yours "
                 "that programs may run from");
    for (char **entry = environ; *entry; entry++)
        vec_push(&settings->environment, xstrdup(*entry));
    for (size_t i = 0; i < RUNTIME_SETTINGS; i++) {
        if (is_open(settings, &table[i])) {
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
    free(settings->agents_folder);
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
