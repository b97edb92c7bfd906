/* `perfdrill record` runs perf with defaults that give whole stacks, and opens the result. */
#include "cli/perf_words.h"
#include "cli/settings.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct record_options {
    bool no_open;
};

/* Each is given to perf unless the user's flags settle the same matter. */
static const struct perf_default {
    const char *flag;
    const char *letters, *names;
    bool refused_by_traces;
} defaults[] = {
    /* Most programs are built without frame pointers. */
    {"--call-graph=dwarf,16384", "gbjS", "call-graph branch-any branch-filter aux-sample snapshot",
     true},
    /* Off the beat of timers, and low enough for stack dumps. */
    {"--freq=999", "Fce", "freq count event", false},
    {"--sample-cpu", "", "sample-cpu no-sample-cpu", false},
    /* Otherwise perf writes to standard output where that is a pipe. */
    {"--output=perf.data", "o", "output", false},
};

static bool is_settled(const struct perf_default *matter, const struct perf_words *given)
{
    vec_each (flag, &given->flags)
        if (matter->refused_by_traces && flag->value && strstr(flag->value, "intel_pt/"))
            return true;
    return perf_words_find(given, matter->letters, matter->names);
}

static bool is_no_open(const struct perf_flag *flag)
{
    return !strcmp(flag->word, "--no-open");
}

static bool check_permission(struct error *error)
{
    struct perf_event_attr attr = {.type = PERF_TYPE_SOFTWARE, .size = PERF_ATTR_SIZE_VER0};
    attr.disabled = attr.exclude_kernel = attr.exclude_hv = 1;
    long fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    if (fd >= 0)
        return !close((int)fd);
    if (errno == ENOSYS)
        return error_set(error, "this kernel or container offers no perf events; in a container, "
                                "allow the system call perf_event_open");
    return error_set(
        error,
        "not permitted to record (%s); run `sudo sysctl kernel.perf_event_paranoid=1`, "
        "or record as root; a container needs --cap-add PERFMON",
        strerror(errno));
}

static _Atomic pid_t running_perf;

/* Whatever ends us must not leave perf recording. */
static void stop_perf(void)
{
    pid_t perf = running_perf;
    if (perf)
        kill(perf, SIGTERM);
}

/* Ctrl-C ends the recording, and is no reason for us to end. */
static bool run_perf(const char *const *words, int *status, struct error *error)
{
    struct sigaction before;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = SIG_IGN}, &before);
    sigset_t usual;
    sigemptyset(&usual);
    sigaddset(&usual, SIGINT);
    sigaddset(&usual, SIGXFSZ);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &usual);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    cleanup_register(stop_perf);
    pid_t perf;
    int failure = posix_spawnp(&perf, "perf", NULL, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    if (!failure) {
        running_perf = perf;
        TEMP_FAILURE_RETRY(waitpid(perf, status, 0));
        running_perf = 0;
    }
    sigaction(SIGINT, &before, NULL);
    if (failure == ENOENT)
        return error_set(error, "perf is not installed; install linux-perf (Debian), "
                                "linux-tools-generic (Ubuntu) or perf (Fedora, SUSE, Arch)");
    return !failure || error_set(error, "cannot run perf: %s", strerror(failure));
}

static bool is_new_recording(const char *path, const struct stat *before)
{
    struct stat now;
    return !stat(path, &now) && now.st_size &&
           memcmp(&now.st_mtim, &before->st_mtim, sizeof now.st_mtim) != 0;
}

/* When it cannot start the command, perf fails and leaves a header that it never finished. */
static bool was_abandoned(const char *path, int status)
{
    if (!WIFEXITED(status) || !WEXITSTATUS(status))
        return false;
    struct error ignored;
    struct job job = {0};
    struct recording *recording =
        recording_open(path, &(struct recording_options){0}, &job, &ignored);
    bool abandoned =
        recording && !recording->record_counts[RECORD_SAMPLE] && recording->damage.count;
    if (recording)
        recording_close(recording);
    return abandoned;
}

static word_list perf_command(const struct settings *settings, const struct perf_words *given)
{
    word_list words = {0};
    vec_push(&words, "perf");
    if (settings->input.symbols.buildid_dir) {
        vec_push(&words, "--buildid-dir");
        vec_push(&words, settings->input.symbols.buildid_dir);
    }
    vec_push(&words, "record");
    if (settings->quiet || settings->verbose)
        vec_push(&words, settings->quiet ? "-q" : "-v");
    for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
        if (!is_settled(&defaults[i], given))
            vec_push(&words, defaults[i].flag);
    for (size_t i = 0; i < settings->operands.count; i++) {
        bool is_ours = false;
        vec_each (flag, &given->flags)
            is_ours |= flag->place == i && is_no_open(flag);
        if (!is_ours)
            vec_push(&words, settings->operands.items[i]);
    }
    vec_push(&words, NULL);
    return words;
}

static bool record(const struct settings *settings, const struct perf_words *given,
                   const char *path, struct error *error)
{
    word_list words = perf_command(settings, given);
    struct stat before = {0};
    stat(path, &before);
    int status = 0;
    bool ran = run_perf(words.items, &status, error);
    vec_deinit(&words);
    /* perf passes the command's status on, so only the file tells whether it recorded. */
    if (!ran || (is_new_recording(path, &before) && !was_abandoned(path, status)))
        return ran;
    return check_permission(error) &&
           error_set(error, "perf wrote nothing to %s; its message above says why", path);
}

static int record_and_open(struct settings *settings, const struct perf_words *given, bool no_open)
{
    /* With neither, perf would record the whole system. */
    if (!given->has_command && !perf_words_find(given, "aCptuG", "all-cpus cpu pid tid uid cgroup"))
        return command_misused(settings, "name a command, as in `perfdrill record -- ./program`, "
                                         "or a running process with -p PID");
    const struct perf_flag *output = perf_words_find(given, "o", "output");
    const char *path = output && output->value ? output->value : "perf.data";
    if (!strcmp(path, "-"))
        return command_misused(settings, "for a pipe, use `perf record -o - COMMAND | perfdrill`");
    struct error error;
    if (!record(settings, given, path, &error))
        return command_failed(&error);
    /* Our own flags are read only up to the first value of perf's. */
    vec_each (flag, &given->flags)
        no_open |= is_no_open(flag);
    return no_open ? STATUS_OK
                   : command_hand_over(settings, &report_command,
                                       (const char *const[]){"--input", path, NULL});
}

static int run(struct settings *settings, void *own)
{
    const struct record_options *options = own;
    struct perf_words given;
    perf_words_init(&given, &settings->operands);
    int status = record_and_open(settings, &given, options->no_open);
    perf_words_deinit(&given);
    return status;
}

static const struct option_spec rows[] = {
    {"no-open", 0, NULL, "only record", OPTION_FIELD(option_bool, struct record_options, no_open)},
    {0},
};

const struct command record_command = {
    .name = "record",
    .summary = "Run perf record with good defaults, and open the result",
    .usage = "[PERF RECORD OPTIONS] -- COMMAND",
    .description = "Unless its own flags say otherwise, perf gets --call-graph=dwarf,16384, "
                   "--freq=999 and --sample-cpu. Ctrl-C ends the recording and opens it. "
                   "Without a COMMAND, a flag such as -p or -a must say what to record.",
    .tables = {{"Recording", rows}},
    .stop_at_operand = true,
    .pass_unknown = true,
    .max_operands = UINT32_MAX,
    .options_size = sizeof(struct record_options),
    .run = run,
};
