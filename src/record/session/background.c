#include "record/session/background.h"

#include "base/thread.h"
#include "record/session/session.h"
#include "record/side/side_window.h"
#include "record/system/group_guard.h"
#include "record/system/proc.h"

#include <errno.h>
#include <fcntl.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LOOK_NS = 100000000, /* for perf's end, since no signal comes to this thread */
    PIPE_SIZE = 1 << 20,
    KEPT_OUTPUT = 1 << 20,
};

struct background {
    struct recorder recorder;
    struct record_request request;
    struct perf_streams their_ends;
    int output, stop;
    struct group_guard guard;
    pthread_t thread;
    sem_t started;
    struct error *failure; /* of the start; NULL once that has succeeded */

    pthread_mutex_t lock;
    struct record_session *session;
    struct text printed;
    uint64_t notes_kept_since;
    _Atomic uint64_t written_until;
    atomic_bool has_ended;
};

static struct background *background_of(struct recorder *recorder)
{
    return (struct background *)recorder;
}

/* Returns whether there may be more. */
static bool take_output(struct background *background)
{
    struct text *printed = &background->printed;
    char bytes[1 << 16];
    ssize_t got = read(background->output, bytes, sizeof bytes);
    if (got <= 0)
        return false;
    text_append_bytes(printed, bytes, (size_t)got);
    if (printed->length > 2 * (size_t)KEPT_OUTPUT) {
        memmove(printed->bytes, printed->bytes + printed->length - KEPT_OUTPUT, KEPT_OUTPUT);
        printed->length = KEPT_OUTPUT;
    }
    return true;
}

/* Returns when it is due again. */
static uint64_t tend(struct background *background, struct pollfd polled[SESSION_POLLED])
{
    uint64_t due = UINT64_MAX;
    pthread_mutex_lock(&background->lock);
    /* perf answers before it writes, so only the answer before vouches for the records. */
    const struct side_writer *side = session_side(background->session);
    uint64_t answered = side->end_time;
    bool ends = !background->has_ended && !session_tend(background->session, polled, &due);
    if (side->end_time != answered)
        background->written_until = answered;
    for (int reads = ends ? PIPE_SIZE >> 16 : 1; reads && take_output(background); reads--)
        continue;
    if (ends)
        background->has_ended = true;
    pthread_mutex_unlock(&background->lock);
    for (int i = 0; background->has_ended && i < SESSION_POLLED; i++)
        polled[i].fd = -1;
    group_guard_tend(&background->guard);
    return due;
}

static void drive(struct background *background)
{
    enum { OUTPUT = SESSION_POLLED, STOP, RECORDS };
    struct pollfd polled[] = {[OUTPUT] = {background->output, POLLIN, 0},
                              [STOP] = {background->stop, POLLIN, 0},
                              [RECORDS] = {-1, POLLIN, 0}};
    for (bool is_stopping = false;;) {
        uint64_t due = tend(background, polled);
        if (is_stopping && background->has_ended)
            return;
        uint64_t left = MIN(due - MIN(due, monotonic_ns()), is_stopping ? LOOK_NS / 10 : LOOK_NS);
        ppoll(polled, ARRAY_SIZE(polled), &(struct timespec){0, (long)left}, NULL);
        char dropped[1 << 16];
        if (polled[RECORDS].revents)
            (void)!read(polled[RECORDS].fd, dropped, sizeof dropped);
        if (polled[STOP].revents) {
            is_stopping = true;
            polled[STOP].fd = -1;
            polled[RECORDS].fd = background->recorder.records;
            group_guard_let_go(&background->guard);
        }
    }
}

/* perf must be started here, since it does not outlive the thread that does. */
static void *run(void *data)
{
    struct background *background = data;
    struct record_session *session = background->session;
    bool runs = session_start(session, background->failure) &&
                group_guard_init(&background->guard, session_perf(session), background->failure);
    if (runs)
        background->failure = NULL;
    sem_post(&background->started);
    if (runs)
        drive(background);
    group_guard_deinit(&background->guard);
    return NULL;
}

static uint64_t written_until(struct recorder *recorder)
{
    return background_of(recorder)->written_until;
}

static uint64_t no_time(struct recorder *recorder UNUSED)
{
    return 0;
}

static void add_notes(struct recorder *recorder, struct cut *cut, uint64_t kept_since)
{
    struct background *background = background_of(recorder);
    pthread_mutex_lock(&background->lock);
    struct side_writer *side = session_side(background->session);
    if (recorder->time == written_until && kept_since > background->notes_kept_since)
        side_writer_forget(side, background->notes_kept_since = kept_since);
    if (recorder->time == written_until)
        side_writer_window(side, cut->starts_midway ? cut->since : 0, cut->until, &cut->side_notes);
    pthread_mutex_unlock(&background->lock);
}

static bool save_notes(const struct text *notes, const char *path, struct error *error)
{
    struct recording *header =
        recording_open(path, &(struct recording_options){.header_only = true}, NULL, error);
    bool saved = header && side_writer_save(&(struct side_writer){.notes = *notes}, header, error);
    recording_close(header);
    return saved;
}

static void copy_output(struct recorder *recorder, struct text *out)
{
    struct background *background = background_of(recorder);
    pthread_mutex_lock(&background->lock);
    size_t length = MIN(background->printed.length, KEPT_OUTPUT);
    if (length)
        text_append_bytes(out, background->printed.bytes + background->printed.length - length,
                          length);
    pthread_mutex_unlock(&background->lock);
}

static bool has_ended(struct recorder *recorder)
{
    return background_of(recorder)->has_ended;
}

static void add_last_printed_line(struct background *background, struct text *out)
{
    pthread_mutex_lock(&background->lock);
    const char *printed = text_string(&background->printed);
    size_t end = background->printed.length;
    while (end && printed[end - 1] == '\n')
        end--;
    const char *start = memrchr(printed, '\n', end);
    start = start ? start + 1 : printed;
    if (end)
        text_printf(out, ": %.*s", (int)(printed + end - start), start);
    pthread_mutex_unlock(&background->lock);
}

/* perf ends as its command did, so only the records tell whose end it was. */
static bool describe_end(struct recorder *recorder, const struct history_tally *tally,
                         struct text *out)
{
    struct background *background = background_of(recorder);
    int status = session_wait_status(background->session);
    bool has_command = background->request.given->command;
    bool is_theirs = has_command && tally->command_has_exited;
    if (!is_theirs && !status) {
        text_append(out, has_command ? "perf has stopped" : "what perf watched has ended");
        return true;
    }
    text_append(out, is_theirs ? "the command " : "perf ");
    if (WIFSIGNALED(status))
        text_printf(out, "was killed by SIG%s", sigabbrev_np(WTERMSIG(status)) ?: "NAL");
    else
        text_printf(out, "exited with status %d", WEXITSTATUS(status));
    if (!is_theirs && WIFEXITED(status))
        add_last_printed_line(background, out);
    return is_theirs;
}

static void background_destroy(struct background *background)
{
    if (background->session)
        session_destroy(background->session);
    int fds[] = {background->recorder.records, background->their_ends.records, background->output,
                 background->their_ends.output, background->stop};
    for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
        if (fds[i] >= 0)
            close(fds[i]);
    sem_destroy(&background->started);
    text_deinit(&background->printed);
    free(background);
}

static struct background *background_create(const struct record_request *request,
                                            struct error *error)
{
    int records[2] = {-1, -1};
    int output[2] = {-1, -1};
    int stop = eventfd(0, EFD_CLOEXEC);
    bool has_pipes = stop >= 0 && !pipe2(records, O_CLOEXEC) && !pipe2(output, O_CLOEXEC);
    if (!has_pipes)
        error_format(error, "cannot run perf: %s", strerror(errno));
    fcntl(records[0], F_SETPIPE_SZ, PIPE_SIZE);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    bool has_own_clock = perf_words_find(request->given, "k", "clockid no-clockid");
    struct background *background = NEW(struct background, 1);
    *background = (struct background){
        .recorder = {records[0], has_own_clock ? no_time : written_until, add_notes, save_notes,
                     copy_output, has_ended, describe_end},
        .request = *request,
        .their_ends = {records[1], output[1]},
        .output = output[0],
        .stop = stop,
        .failure = error,
        .lock = PTHREAD_MUTEX_INITIALIZER,
    };
    sem_init(&background->started, 0, 0);
    background->request.streams = &background->their_ends;
    background->session = has_pipes ? session_create(&background->request, error) : NULL;
    return background;
}

struct recorder *background_start(const struct record_request *request, struct error *error)
{
    struct background *background = background_create(request, error);
    if (background->session && (thread_start(&background->thread, run, background) ||
                                error_set(error, "cannot run perf: no thread can be started"))) {
        TEMP_FAILURE_RETRY(sem_wait(&background->started));
        if (!background->failure)
            return &background->recorder;
        pthread_join(background->thread, NULL);
    }
    background_destroy(background);
    return NULL;
}

void background_stop(struct recorder *recorder)
{
    struct background *background = background_of(recorder);
    eventfd_write(background->stop, 1);
    pthread_join(background->thread, NULL);
    background_destroy(background);
}
