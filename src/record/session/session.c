#include "record/session/session.h"

#include "record/session/perf_command.h"
#include "record/session/perf_process.h"
#include "record/session/process_watch.h"
#include "record/side/snapshots.h"
#include "record/spans/probes.h"
#include "record/spans/spans.h"
#include "record/system/binary_copies.h"
#include "record/system/urgency.h"

#include <signal.h>
#include <sys/wait.h>

enum {
    PING_NS = 20000000,
    LIVE_PING_NS = 100000000, /* each makes perf write what it has */
    /* Where the user has perf's --control, we cannot ask when it has attached. */
    ASSUMED_ATTACH_NS = 500000000,
};

struct record_session {
    const struct record_request *request;
    struct abilities can;
    target_list targets;
    struct text span_events;
    struct perf_control control;
    struct perf_command command;
    struct outputs outputs;
    struct side_writer side;
    struct runtime_support runtimes;
    struct process_watch watch;
    struct snapshots snapshots;
    struct urgency usual_urgency;
    pid_t perf;
    int status; /* perf's, from waitpid */
    bool was_interrupted;
    uint64_t next_ping, next_poll;
};

static bool attaches_to_waits(const struct record_session *session)
{
    return session->request->wall && session->targets.count;
}

static void build_command(struct record_session *session)
{
    const char *more[4] = {0};
    const char **next = more;
    if (session->span_events.length) {
        *next++ = "-e";
        *next++ = text_string(&session->span_events);
    }
    if (*session->control.flag)
        *next = session->control.flag;
    perf_command_init(&session->command, session->request, &session->can, more);
}

/* Before a long recording is spent on it. */
static void warn_of_lacks(uint32_t lacks)
{
    for (const struct side_lack_wording *row = side_lack_wordings; row->label; row++) {
        if (lacks & row->lack) {
            complain("warning: %s", row->problem);
            complain("    fix: %s", row->remedy);
        }
    }
}

struct record_session *session_create(const struct record_request *request, struct error *error)
{
    struct record_session *session = NEW(struct record_session, 1);
    *session = (struct record_session){.request = request,
                                       .can = abilities_find(request->wall),
                                       .control = PERF_CONTROL_NONE,
                                       .watch.fd = -1,
                                       .snapshots.side = &session->side,
                                       .next_ping = UINT64_MAX,
                                       .next_poll = UINT64_MAX};
    if (request->wall && !session->can.scheduler)
        session->side.lacks |= LACKS_SCHEDULER;
    if (request->system_calls && !session->can.system_calls)
        session->side.lacks |= LACKS_SYSTEM_CALLS;
    targets_find(request->given, &session->targets);
    probes_sweep();
    bool pings = (attaches_to_waits(session) || request->streams) &&
                 !perf_words_find(request->given, "", "control");
    if (!spans_prepare(request, &session->targets, &session->can, &session->side,
                       &session->span_events, error) ||
        (pings && !perf_control_init(&session->control, error))) {
        session_destroy(session);
        return NULL;
    }
    build_command(session);
    if (!request->quiet && !request->is_repeated)
        warn_of_lacks(session->side.lacks);
    return session;
}

bool session_start(struct record_session *session, struct error *error)
{
    bool polls = session->side.lacks & LACKS_SCHEDULER;
    outputs_init(&session->outputs, record_output(session->request));
    struct runtime_support *runtimes = &session->runtimes;
    runtime_support_init(runtimes, session->request, &session->outputs);
    if (runtimes->settings.added)
        side_write_runtime_settings(&session->side);
    process_watch_init(&session->watch,
                       (struct watch_request){&session->targets, polls,
                                              session->command.skips_build_ids,
                                              runtimes->settings.added ? runtimes : NULL},
                       &session->can, &session->side);
    if (!perf_process_start(session->command.words.items, runtimes->settings.environment.items,
                            &session->control, session->request->streams, &session->perf, error))
        return false;
    runtime_support_note_perf(runtimes, session->perf);
    session->watch.ignored = session->perf;
    session->usual_urgency = urgency_raise();
    if (attaches_to_waits(session) || session->request->streams)
        session->next_ping = *session->control.flag ? 0 : monotonic_ns() + ASSUMED_ATTACH_NS;
    if (polls && !attaches_to_waits(session))
        session->next_poll = 0;
    return true;
}

/* A snapshot from before perf has attached could be of a wait that ended unseen. */
static void note_recording(struct record_session *session, uint64_t now)
{
    session->side.end_time = now;
    if (session->side.start_time)
        return;
    session->side.start_time = now;
    if (!attaches_to_waits(session))
        return;
    snapshots_take_all(&session->snapshots, &session->targets, session->request->stop_threads);
    session->side.end_time = monotonic_ns();
    if (session->side.lacks & LACKS_SCHEDULER)
        session->next_poll = now;
}

/* A process that only sleeps leaves no record of how long it was watched, so we keep asking. */
static void tend_pings(struct record_session *session)
{
    uint64_t now = monotonic_ns();
    if (perf_control_take_answer(&session->control))
        note_recording(session, now);
    if (now < session->next_ping)
        return;
    if (*session->control.flag)
        perf_control_ping(&session->control);
    else
        note_recording(session, now);
    session->next_ping = now + (session->request->streams ? LIVE_PING_NS : PING_NS);
}

bool session_tend(struct record_session *session, struct pollfd polled[SESSION_POLLED],
                  uint64_t *due)
{
    bool has_ended = perf_process_reap(&session->status);
    *due = process_watch_tend(&session->watch);
    if (has_ended) {
        process_watch_stop(&session->watch);
        urgency_restore(session->usual_urgency);
        return false;
    }
    tend_pings(session);
    if (monotonic_ns() >= session->next_poll)
        session->next_poll = snapshots_poll(&session->snapshots, &session->watch.processes);
    uint64_t next_request = runtime_support_tend(&session->runtimes);
    *due = MIN(MIN(*due, next_request), MIN(session->next_ping, session->next_poll));
    polled[0] = (struct pollfd){session->watch.fd, POLLIN, 0};
    polled[1] = (struct pollfd){session->control.answers, POLLIN, 0};
    return true;
}

pid_t session_perf(const struct record_session *session)
{
    return session->perf;
}

struct side_writer *session_side(struct record_session *session)
{
    return &session->side;
}

int session_wait_status(const struct record_session *session)
{
    return session->status;
}

void session_interrupt(struct record_session *session, int signal)
{
    session->was_interrupted = true;
    if (signal)
        kill(session->perf, signal);
}

/* perf ends as the command did. Ctrl-C is how a recording is meant to end, and no failure. */
static int note_status(struct record_session *session)
{
    int signal = WIFSIGNALED(session->status) ? WTERMSIG(session->status) : 0;
    int code = signal ? 0 : WEXITSTATUS(session->status);
    if (session->was_interrupted)
        return code;
    if (session->request->given->command) {
        session->side.exit_status = (uint32_t)code;
        session->side.fatal_signal = (uint32_t)signal;
    }
    return signal ? 128 + signal : code;
}

/* When it cannot start the command, perf fails and leaves a header that it never finished. */
static bool was_abandoned(const struct recording *header, int status)
{
    if (header->data_size || !WIFEXITED(status) || !WEXITSTATUS(status))
        return false;
    struct error ignored;
    struct recording *whole = recording_open(header->path, NULL, NULL, &ignored);
    bool abandoned = whole && !whole->record_counts[RECORD_SAMPLE] && whole->damage.count;
    recording_close(whole);
    return abandoned;
}

/* False if PATH holds no recording after all. */
static bool add_side_folder(struct record_session *session, const char *path)
{
    struct error error;
    struct recording *header =
        recording_open(path, &(struct recording_options){.header_only = true}, NULL, &error);
    bool is_recording = header && !was_abandoned(header, session->status);
    if (is_recording && !side_writer_save(&session->side, header, &error)) {
        complain("warning: %s; the recording is whole, but has no command lines", error.message);
        runtime_support_leave(&session->runtimes);
    } else if (is_recording && !runtime_support_save(&session->runtimes, path, &error)) {
        complain("warning: %s", error.message);
        runtime_support_leave(&session->runtimes);
    }
    recording_close(header);
    return is_recording;
}

static bool explain_failure(const struct record_session *session, struct error *error)
{
    const struct perf_flag *attached = perf_words_find(session->request->given, "pt", "pid tid");
    if (attached && attached->value && !session->targets.count)
        return error_set(error, "there is no process or thread %s", attached->value);
    return abilities_check_any(error) &&
           error_set(error, "perf wrote nothing to %s; its message above says why",
                     session->outputs.path);
}

bool session_finish(struct record_session *session, struct record_result *result,
                    struct error *error)
{
    struct outputs *outputs = &session->outputs;
    probes_close();
    outputs_collect(outputs);
    if (outputs->made_old)
        side_folder_make_old(outputs->path);
    int status = note_status(session);
    runtime_support_gather(&session->runtimes, session->watch.has_missed);
    /* perf passes the command's status on, so only the files tell whether it recorded. */
    bool has_recorded = false;
    vec_each (path, &outputs->written)
        has_recorded |= add_side_folder(session, *path);
    if (!has_recorded)
        return explain_failure(session, error);
    binary_copies_keep(&session->watch.binaries, session->request->symbols->buildid_dir);
    *result = (struct record_result){*outputs, status, session->was_interrupted};
    *outputs = (struct outputs){0};
    return true;
}

void session_destroy(struct record_session *session)
{
    probes_close();
    process_watch_deinit(&session->watch);
    runtime_support_deinit(&session->runtimes);
    snapshots_deinit(&session->snapshots);
    side_writer_deinit(&session->side);
    outputs_deinit(&session->outputs);
    perf_command_deinit(&session->command);
    perf_control_deinit(&session->control);
    text_deinit(&session->span_events);
    vec_deinit(&session->targets);
    free(session);
}
