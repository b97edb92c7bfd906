#include "record/session/perf_command.h"

#include "record/system/proc.h"

#include <inttypes.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum condition {
    WALL = 1 << 0,
    SCHEDULER = 1 << 1, /* --wall, and we may record its tracepoints */
    SYSTEM_CALLS = 1 << 2,
    OWN_STACKS = 1 << 3, /* the user chose how they are recorded */
    COMPRESSED = 1 << 4,
    BUILD_IDS_IN_MMAPS = 1 << 5,
    USER_ONLY = 1 << 6,
    HARDWARE_TRACE = 1 << 7,
    LIVE = 1 << 8,
};

struct building {
    struct perf_command *command;
    const struct perf_words *given;
    const struct abilities *can;
    unsigned conditions;
};

static void add_word(struct building *building, const char *word)
{
    vec_push(&building->command->words, word);
}

/* Frees WORD. */
static void add_made_word(struct building *building, char *word)
{
    add_word(building, arena_string(&building->command->arena, word, strlen(word)));
    free(word);
}

static const struct perf_flag *find_rate(const struct perf_words *given)
{
    return perf_words_find(given, "Fc", "freq count");
}

/* A rate for all events would keep only some of the switches, so the clock gets its own. */
static void add_clock(struct building *building)
{
    const struct perf_flag *rate = find_rate(building->given);
    bool is_period = rate && rate == perf_words_find(building->given, "c", "count");
    const char *value = rate ? rate->value : "999";
    struct text most = {0};
    if (!strcmp(value, "max") && proc_read(&most, "sys/kernel/perf_event_max_sample_rate"))
        value = text_string(&most);
    add_word(building, "-e");
    add_made_word(building, xasprintf("cpu-clock/%s=%.*s,name='cpu-clock'/%s",
                                      is_period ? "period" : "freq", (int)strcspn(value, "\n"),
                                      value, building->conditions & USER_ONLY ? "u" : ""));
    text_deinit(&most);
}

/* A burst of switches overflows perf's own. Each CPU has one, so they shrink on large machines. */
static void add_buffer_size(struct building *building)
{
    enum { MOST_IN_ALL = 512 << 20 };
    uint64_t memory = (uint64_t)get_phys_pages() * (uint64_t)getpagesize();
    uint64_t room = MIN(MIN(MOST_IN_ALL, memory / 16), building->can->lockable_bytes / 2);
    uint64_t mebibytes = 32;
    while (mebibytes && (mebibytes << 20) * (uint64_t)get_nprocs() > room)
        mebibytes /= 2;
    if (mebibytes)
        add_made_word(building, xasprintf("--mmap-pages=%" PRIu64 "M", mebibytes));
}

#define IN_HARD_INTERRUPT "common_flags & 8"

static const struct addition {
    const char *words[5];
    void (*add)(struct building *building); /* for words that vary */
    unsigned when, unless;                  /* all of these conditions, and none of those */
    const char *letters, *names;            /* the user's flags that settle the same matter */
} additions[] = {
    /* Most programs are built without frame pointers. */
    {{"--call-graph=dwarf,16384"},
     .unless = HARDWARE_TRACE | OWN_STACKS,
     .letters = "bj",
     .names = "branch-any branch-filter"},
    /* Some kernels refuse an ordinary user all stacks unless the kernel's part is left out. */
    {{"--user-callchains"}, .when = USER_ONLY, .names = "user-callchains kernel-callchains"},
    /* Off the beat of timers, and low enough for stack dumps. */
    {{"--freq=999"}, .unless = WALL, .letters = "Fce", .names = "freq count event pfm-events"},
    {{"--sample-cpu"}, .names = "sample-cpu no-sample-cpu"},
    /* The clock of jitdumps, and of the side folder. A trace needs perf's own. */
    {{"--clockid=mono"}, .unless = HARDWARE_TRACE, .letters = "k", .names = "clockid no-clockid"},
    /* Otherwise perf writes to standard output where that is a pipe. */
    {{"--output=perf.data"}, .unless = LIVE, .letters = "o", .names = "output"},
    {{"--output=-", "--no-bpf-event"}, .when = LIVE},
    /* A pipe has no list of build ids. */
    {{"--buildid-mmap"},
     .when = LIVE | BUILD_IDS_IN_MMAPS,
     .letters = "B",
     .names = "no-buildid-mmap"},
    /* The buffers must last from one ping to the next, also while we are not scheduled. */
    {.add = add_buffer_size,
     .when = LIVE,
     .unless = SCHEDULER,
     .letters = "m",
     .names = "mmap-pages"},

    {.add = add_clock, .when = WALL},
    /* Only these records tell when a thread runs again. */
    {{"--switch-events"}, .when = WALL},
    /* perf would linger for up to a second to watch for BPF programs. */
    {{"--no-bpf-event"}, .when = WALL, .unless = LIVE},
    {.add = add_buffer_size, .when = SCHEDULER, .letters = "m", .names = "mmap-pages"},
    {{"--compression-level=1"}, .when = COMPRESSED, .letters = "z", .names = "compression-level"},
    /* perf lists no build ids when it compresses. */
    {{"--buildid-mmap"},
     .when = COMPRESSED | BUILD_IDS_IN_MMAPS,
     .letters = "B",
     .names = "no-buildid-mmap"},
    {{"-e", "sched:sched_switch"}, .when = SCHEDULER},
    {{"-e", "sched:sched_waking"}, .when = SCHEDULER},
    /* An interrupt's stack is that of whichever thread it met. */
    {{"--filter=!(" IN_HARD_INTERRUPT ")", "-e", "sched:sched_waking/call-graph=no/",
      "--filter=" IN_HARD_INTERRUPT},
     .when = SCHEDULER},
    {{"-e", "raw_syscalls:sys_enter/call-graph=no/", "-e", "raw_syscalls:sys_exit/call-graph=no/"},
     .when = SYSTEM_CALLS},
};

static bool has_hardware_trace(const struct perf_words *given)
{
    static const char *const sources[] = {"intel_pt/", "intel_bts/", "cs_etm/", "arm_spe"};
    vec_each (flag, &given->flags)
        for (size_t i = 0; flag->value && i < ARRAY_SIZE(sources); i++)
            if (strstr(flag->value, sources[i]))
                return true;
    return perf_words_find(given, "S", "aux-sample snapshot");
}

static unsigned conditions_of(const struct record_request *request, const struct abilities *can)
{
    const struct perf_flag *graph = perf_words_find(request->given, "", "call-graph");
    bool own_stacks = graph || perf_words_find(request->given, "g", "");
    bool has_dumps = !own_stacks || (graph && graph->value && strstr(graph->value, "dwarf"));
    bool scheduler = request->wall && can->scheduler;
    return request->wall * WALL | scheduler * SCHEDULER |
           (request->system_calls && can->system_calls) * SYSTEM_CALLS | own_stacks * OWN_STACKS |
           (scheduler && has_dumps && can->compression && !request->streams) * COMPRESSED |
           (request->streams != NULL) * LIVE | can->build_ids_in_mmaps * BUILD_IDS_IN_MMAPS |
           !can->kernel * USER_ONLY | has_hardware_trace(request->given) * HARDWARE_TRACE;
}

static void add_if_due(struct building *building, const struct addition *addition)
{
    if (addition->when & ~building->conditions || addition->unless & building->conditions ||
        perf_words_find(building->given, addition->letters ?: "", addition->names ?: ""))
        return;
    for (const char *const *word = addition->words; *word; word++)
        add_word(building, *word);
    if (addition->add)
        addition->add(building);
}

static const struct perf_flag *rate_in_word(const struct perf_words *given, size_t place)
{
    vec_each (flag, &given->flags)
        if (flag->place == place && perf_flag_is(flag, "Fc", "freq count"))
            return flag;
    return NULL;
}

static void add_given_words(struct building *building)
{
    const struct perf_words *given = building->given;
    for (size_t i = 0; i < given->count; i++) {
        const char *word = given->words[i];
        const struct perf_flag *rate = building->conditions & WALL ? rate_in_word(given, i) : NULL;
        if (!rate) {
            add_word(building, word);
            continue;
        }
        /* The clock has it. Of -gF99, the -g stays. */
        size_t before = rate->letter ? (size_t)(strchr(word, rate->letter) - word) : 0;
        if (before > 1)
            add_made_word(building, xstrndup(word, before));
        i += i + 1 < given->count && rate->value == given->words[i + 1];
    }
}

bool perf_command_check(const struct record_request *request, struct error *error)
{
    const struct perf_flag *rate = request->wall ? find_rate(request->given) : NULL;
    if (!rate)
        return true;
    if (perf_words_find(request->given, "e", "event pfm-events"))
        return error_set(error, "with --wall, -F and -c apply only to the clock; give your event "
                                "its own rate, as in -e cycles/freq=999/");
    const char *value = rate->value ?: "";
    return (*value && !value[strspn(value, "0123456789")]) || !strcmp(value, "max") ||
           error_set(error, "-F and -c need a number");
}

void perf_command_init(struct perf_command *command, const struct record_request *request,
                       const struct abilities *can, const char *const *more)
{
    struct building building = {command, request->given, can, conditions_of(request, can)};
    *command = (struct perf_command){
        .skips_build_ids = building.conditions & COMPRESSED &&
                           !perf_words_find(request->given, "BN", "no-buildid-cache")};
    add_word(&building, "perf");
    if (request->symbols->buildid_dir) {
        add_word(&building, "--buildid-dir");
        add_word(&building, request->symbols->buildid_dir);
    }
    add_word(&building, "record");
    if (request->quiet || request->verbose)
        add_word(&building, request->quiet ? "-q" : "-v");
    for (size_t i = 0; i < ARRAY_SIZE(additions); i++)
        add_if_due(&building, &additions[i]);
    while (*more)
        add_word(&building, *more++);
    add_given_words(&building);
    add_word(&building, NULL);
}

void perf_command_deinit(struct perf_command *command)
{
    vec_deinit(&command->words);
    arena_deinit(&command->arena);
}
