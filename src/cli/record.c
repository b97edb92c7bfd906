/* `perfdrill record` runs perf with defaults that give whole stacks, and opens the result. */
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
    const char *letters;
    const char *names[7];
} defaults[] = {
    /* Most programs are built without frame pointers. */
    {"--call-graph=dwarf,16384",
     "gbjS",
     {"--call-graph", "--branch-any", "--branch-filter", "--aux-sample", "--snapshot"}},
    /* Off the beat of timers, and low enough for stack dumps. */
    {"--freq=999", "Fce", {"--freq", "--count", "--event"}},
    {"--sample-cpu", "", {"--sample-cpu", "--no-sample-cpu"}},
    /* Otherwise perf writes to standard output where that is a pipe. */
    {"--output=perf.data", "o", {"--output"}},
};

/* perf record's letters that take a value, which ends a bundle such as `-gF99`. */
static const char letters_with_value[] = "cCDeFGjkmoprtu";

static bool is_long_flag(const char *word, const char *name)
{
    size_t length = strcspn(word, "=");
    return length > 3 && !strncmp(word, name, length);
}

/* Where in a bundle of short flags one of LETTERS stands, or NULL. */
static const char *find_letter(const char *word, const char *letters)
{
    if (word[0] != '-' || word[1] == '-')
        return NULL;
    for (const char *at = word + 1; *at; at++) {
        if (strchr(letters, *at))
            return at;
        if (strchr(letters_with_value, *at))
            break;
    }
    return NULL;
}

/* How many words are perf's flags and their values, and not the command. */
static size_t count_flags(const word_list *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (!strcmp(words->items[i], "--"))
            return i;
    size_t count = 0;
    for (bool may_be_value = false; count < words->count; count++) {
        const char *word = words->items[count];
        if (word[0] != '-' && !may_be_value)
            break;
        const char *letter = find_letter(word, letters_with_value);
        may_be_value = letter ? !letter[1] : !strncmp(word, "--", 2) && !strchr(word, '=');
    }
    return count;
}

static bool is_settled(const struct perf_default *matter, const word_list *words)
{
    for (size_t i = 0, count = count_flags(words); i < count; i++) {
        /* A hardware trace refuses stack dumps. */
        if (find_letter(words->items[i], matter->letters) ||
            (strchr(matter->letters, 'g') && strstr(words->items[i], "intel_pt/")))
            return true;
        for (const char *const *name = matter->names; *name; name++)
            if (is_long_flag(words->items[i], *name))
                return true;
    }
    return false;
}

static const char *output_path(const word_list *words)
{
    const char *path = "perf.data";
    for (size_t i = 0, count = count_flags(words); i < count; i++) {
        const char *word = words->items[i];
        const char *letter = find_letter(word, "o");
        const char *next = i + 1 < words->count ? words->items[i + 1] : path;
        if (letter)
            path = letter[1] ? letter + 1 : next;
        else if (is_long_flag(word, "--output"))
            path = strchr(word, '=') ? strchr(word, '=') + 1 : next;
    }
    return path;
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
    pid_t perf;
    int failure = posix_spawnp(&perf, "perf", NULL, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    if (!failure)
        TEMP_FAILURE_RETRY(waitpid(perf, status, 0));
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

static word_list begin_words(const struct settings *settings, const char *program,
                             const char *command)
{
    word_list words = {0};
    if (program)
        vec_push(&words, program);
    if (settings->input.symbols.buildid_dir) {
        vec_push(&words, "--buildid-dir");
        vec_push(&words, settings->input.symbols.buildid_dir);
    }
    vec_push(&words, command);
    if (settings->quiet || settings->verbose)
        vec_push(&words, settings->quiet ? "-q" : "-v");
    return words;
}

static bool record(const struct settings *settings, const char *path, struct error *error)
{
    word_list words = begin_words(settings, "perf", "record");
    for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
        if (!is_settled(&defaults[i], &settings->operands))
            vec_push(&words, defaults[i].flag);
    vec_each (word, &settings->operands)
        vec_push(&words, *word);
    vec_push(&words, NULL);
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

static int run(struct settings *settings, void *own)
{
    const struct record_options *options = own;
    /* Left alone, perf would record the whole system. */
    if (!settings->operands.count || !strcmp(*vec_last(&settings->operands), "--"))
        return command_misused(settings, "name a command, as in `perfdrill record -- ./program`");
    const char *path = output_path(&settings->operands);
    if (!strcmp(path, "-"))
        return command_misused(settings, "for a pipe, use `perf record -o - ... | perfdrill`");
    struct error error;
    if (!record(settings, path, &error))
        return command_failed(&error);
    if (options->no_open)
        return STATUS_OK;
    word_list words = begin_words(settings, NULL, "report");
    vec_push(&words, "--input");
    vec_push(&words, path);
    vec_push(&words, NULL);
    int status = command_line_run(words.items);
    vec_deinit(&words);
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
                   "--freq=999 and --sample-cpu. Ctrl-C ends the recording and opens it.",
    .tables = {{"Recording", rows}},
    .stop_at_operand = true,
    .pass_unknown = true,
    .max_operands = UINT32_MAX,
    .options_size = sizeof(struct record_options),
    .run = run,
};
