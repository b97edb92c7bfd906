#include "perfdata/history/feed.h"

#include "base/file.h"
#include "base/thread.h"
#include "perfdata/history/growing_file.h"
#include "perfdata/history/splitter.h"
#include "perfdata/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/statvfs.h>
#include <unistd.h>

#define SECOND 1000000000ULL

enum {
    READ_SIZE = 1 << 20,
    LOOK_MS = 100, /* for what wakes no poll */
    /* A pipe that ends within this time, or brings this much in it, is of a finished recording. */
    PROBE_MS = 250,
    PROBE_BYTES = 64 << 20,
    CATCH_UP_READS = 16,
};

static const struct history_limits default_limits = {10 * SECOND, 300 * SECOND, 1 << 30};

struct feed {
    int fd, stop;
    struct growing_file file; /* its descriptor is FD, or else -1 */
    struct recorder *recorder;
    bool may_be_replay;
    uint64_t first_arrival, first_sample_time; /* of a pipe: by our clock, and by its own */
    pthread_t thread;

    pthread_mutex_t turnstile, lock; /* the first keeps a busy thread from starving the others */
    struct splitter splitter;
    char *damage;

    pthread_mutex_t status_lock; /* it changes under both */
    struct feed_status status;
};

static uint64_t now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_nsec;
}

static void lock(struct feed *feed)
{
    pthread_mutex_lock(&feed->turnstile);
    pthread_mutex_lock(&feed->lock);
    pthread_mutex_unlock(&feed->turnstile);
}

/* As read does where it does not block. The flag for that would be shared with other programs. */
static ssize_t read_pipe(int fd, struct text *into, int wait_ms)
{
    if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, wait_ms) <= 0) {
        errno = EAGAIN;
        return -1;
    }
    ssize_t got = TEMP_FAILURE_RETRY(read(fd, text_extend(into, READ_SIZE), READ_SIZE));
    into->length -= READ_SIZE - (size_t)MAX(got, 0);
    return got;
}

static ssize_t read_more(struct feed *feed)
{
    struct text *input = &feed->splitter.input;
    if (feed->file.fd >= 0) {
        ssize_t got = growing_file_read(&feed->file, text_extend(input, READ_SIZE), READ_SIZE);
        input->length -= READ_SIZE - (size_t)MAX(got, 0);
        return got;
    }
    bool has_ended = feed->recorder && feed->recorder->has_ended(feed->recorder);
    ssize_t got = read_pipe(feed->fd, input, 0);
    return got < 0 && has_ended ? 0 : got;
}

static bool keeps_step_with_clock(const struct feed *feed, const struct history_tally *tally)
{
    uint64_t recorded = tally->last_time - feed->first_sample_time;
    uint64_t passed = now() - feed->first_arrival;
    return tally->last_time &&
           MAX(recorded, passed) - MIN(recorded, passed) <= passed / 20 + SECOND;
}

/* A pipe is judged when it has filled the history. One whose samples came faster or more slowly
 * than they were taken is of a finished recording, and all of that is wanted. It gets half of the
 * disk's room, since a frozen screen can hold as much again. */
static void make_room_for_replay(struct feed *feed, struct feed_status *status)
{
    struct history *history = feed->splitter.history;
    const struct history_tally *tally = history_tally(history);
    if (!feed->first_arrival && tally->samples) {
        feed->first_arrival = now();
        feed->first_sample_time = tally->last_time;
    }
    uint64_t weight = history_weight(history);
    if (weight <= status->limits.size)
        return;
    feed->may_be_replay = false;
    struct statvfs disk;
    if (keeps_step_with_clock(feed, tally) || statvfs(file_scratch_folder(), &disk))
        return;
    uint64_t room = ((uint64_t)disk.f_bavail * disk.f_frsize + weight) / 2;
    status->has_more_room = room > weight;
    if (status->has_more_room)
        history_allow_size(history, status->limits.size = room);
}

static void describe_end(struct feed *feed, const struct error *trouble, struct feed_status *status)
{
    struct recorder *recorder = feed->recorder;
    struct text ending = {0};
    status->has_ended = true;
    if (recorder && recorder->has_ended(recorder)) {
        status->has_failed = !recorder->describe_end(recorder, &status->tally, &ending);
    } else if (feed->file.is_finished && growing_file_is_at(&feed->file, feed->splitter.path)) {
        status->is_whole_file = true;
    } else if (trouble) {
        status->has_failed = true;
        text_append(&ending, trouble->message);
    } else if (feed->file.fd >= 0 && !feed->file.is_finished) {
        status->has_failed = true;
        text_append(&ending, "its recorder ended without finishing the file");
    }
    feed->damage = trouble ? xstrdup(trouble->message) : NULL;
    snprintf(status->ending, sizeof status->ending, "%s", text_string(&ending));
    text_deinit(&ending);
}

/* Under the lock. True if there may be more at once. */
static bool take_more(struct feed *feed)
{
    struct feed_status status = feed->status;
    struct splitter *splitter = &feed->splitter;
    struct error error;
    if (status.has_ended)
        return false;
    uint64_t time = feed->recorder ? feed->recorder->time(feed->recorder) : 0;
    ssize_t got = read_more(feed);
    bool sound = (got >= 0 || errno == EAGAIN || error_set(&error, "%s", strerror(errno))) &&
                 splitter_take(splitter, !got, &error);
    if (splitter->history) {
        struct error failure;
        if (got < 0)
            history_note_time(splitter->history, time);
        if (feed->may_be_replay)
            make_room_for_replay(feed, &status);
        if (!history_settle(splitter->history, &failure))
            sound = error_set(&error, "%s", failure.message);
        status.tally = *history_tally(splitter->history);
    }
    if (!sound || !got)
        describe_end(feed, sound ? NULL : &error, &status);
    status.version +=
        got >= 0 || status.has_ended || status.tally.last_time != feed->status.tally.last_time;
    pthread_mutex_lock(&feed->status_lock);
    feed->status = status;
    pthread_mutex_unlock(&feed->status_lock);
    return got > 0 && !status.has_ended;
}

static bool take_turn(struct feed *feed)
{
    lock(feed);
    bool has_more = take_more(feed);
    pthread_mutex_unlock(&feed->lock);
    return has_more;
}

void feed_catch_up(struct feed *feed)
{
    for (int i = 0; i < CATCH_UP_READS && take_turn(feed); i++)
        continue;
}

static void *run(void *data)
{
    struct feed *feed = data;
    struct pollfd watched[] = {{feed->stop, POLLIN, 0},
                               {feed->file.fd >= 0 ? -1 : feed->fd, POLLIN, 0}};
    while (!watched[0].revents && !feed_status(feed).has_ended)
        poll(watched, ARRAY_SIZE(watched), take_turn(feed) ? 0 : LOOK_MS);
    return NULL;
}

static void feed_free(struct feed *feed)
{
    if (!feed->recorder)
        close(feed->fd);
    if (feed->stop >= 0)
        close(feed->stop);
    splitter_deinit(&feed->splitter);
    free(feed->damage);
    free(feed);
}

/* LIKE has the source, the names and the first bytes. */
static struct feed *start_feed(struct feed like, const struct feed_options *options,
                               struct error *error)
{
    struct feed *feed = memcpy(xmalloc(sizeof like), &like, sizeof like);
    const struct history_limits *asked = &options->limits;
    struct history_limits *limits = &feed->splitter.limits;
    limits->window = asked->window ?: default_limits.window;
    /* A finished recording that comes slowly enough looks live, so age alone drops none of it. */
    uint64_t usual = feed->may_be_replay ? UINT64_MAX : default_limits.length;
    limits->length = asked->length ?: MAX(usual, limits->window);
    limits->size = asked->size ?: default_limits.size;
    feed->status.limits = *limits;
    feed->may_be_replay &= !asked->length && !asked->size && !options->is_certain;
    feed->stop = eventfd(0, EFD_CLOEXEC);
    pthread_mutex_init(&feed->turnstile, NULL);
    pthread_mutex_init(&feed->lock, NULL);
    pthread_mutex_init(&feed->status_lock, NULL);
    if (feed->stop >= 0 && thread_start(&feed->thread, run, feed))
        return feed;
    error_format(error, "%s: cannot start to follow it: %s", feed->splitter.name, strerror(errno));
    feed_free(feed);
    return NULL;
}

void feed_destroy(struct feed *feed)
{
    if (!feed)
        return;
    eventfd_write(feed->stop, 1);
    pthread_join(feed->thread, NULL);
    feed_free(feed);
}

static bool pipe_goes_on(struct feed *like, bool is_certain, struct job *job)
{
    struct text *input = &like->splitter.input;
    enum pipe_start start = START_UNFINISHED;
    uint64_t began = 0;
    bool has_said = false;
    while (!job_cancelled(job) && input->length < PROBE_BYTES) {
        ssize_t got = read_pipe(like->fd, input, LOOK_MS / 4);
        if (!got || (got < 0 && errno != EAGAIN))
            return false;
        if (got > 0 && start == START_UNFINISHED) {
            start = judge_pipe_start(input);
            began = now();
        }
        if (start == START_OF_OTHER)
            return false;
        /* An old perf does not mark the end of its descriptions. */
        if (!has_said && start == START_UNFINISHED && began && now() - began > SECOND) {
            job_begin_stage(job, "Waiting for perf to write; --no-buffering hurries it", 0);
            has_said = true;
        }
        bool has_hung_up = poll(&(struct pollfd){like->fd, 0, 0}, 1, 0) > 0;
        if (start == START_OF_SAMPLES &&
            (is_certain || (!has_hung_up && now() - began > PROBE_MS * (SECOND / 1000))))
            return true;
    }
    return false;
}

bool feed_open(const char *path, const struct feed_options *options, struct feed **feed,
               struct job *job, struct error *error)
{
    bool is_stdin = !strcmp(path, "-");
    struct feed like = {.file.fd = -1, .splitter = {path, is_stdin ? "standard input" : path}};
    struct text *input = &like.splitter.input;
    struct stat status;
    bool sound = true;
    *feed = NULL;
    if (is_stdin ? fstat(STDIN_FILENO, &status) : stat(path, &status))
        return true;
    if (S_ISFIFO(status.st_mode) || (is_stdin && S_ISSOCK(status.st_mode))) {
        like.fd = is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                           : open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        if (like.fd < 0)
            return true;
        fcntl(like.fd, F_SETPIPE_SZ, READ_SIZE);
        job_begin_stage(job, "Reading the pipe", 0);
        like.may_be_replay = true;
        if (pipe_goes_on(&like, options->is_certain, job))
            return (*feed = start_feed(like, options, error));
        sound = spool_adopt(path, like.splitter.name, like.fd, input->bytes, input->length, error);
    } else if (!is_stdin && growing_file_init(&like.file, path, options->force, input)) {
        like.fd = like.file.fd;
        return (*feed = start_feed(like, options, error));
    }
    text_deinit(input);
    return sound;
}

struct feed *feed_of_recorder(struct recorder *recorder, const char *name,
                              const struct feed_options *options, struct job *job,
                              struct error *error)
{
    struct feed like = {recorder->records, .file.fd = -1, .recorder = recorder,
                        .splitter = {"", name}};
    struct text *input = &like.splitter.input;
    enum pipe_start start = START_UNFINISHED;
    job_begin_stage(job, "Starting perf", 0);
    for (bool may_come = true; may_come && start == START_UNFINISHED && !job_cancelled(job);) {
        may_come = !recorder->has_ended(recorder);
        may_come |= read_pipe(like.fd, input, LOOK_MS / 4) > 0;
        start = judge_pipe_start(input);
    }
    if (start == START_OF_SAMPLES)
        return start_feed(like, options, error);
    text_deinit(input);
    if (start == START_OF_OTHER)
        error_format(error, "perf writes something that cannot be followed, such as a hardware "
                            "trace; use `perfdrill record`");
    else
        error_format(error, "perf recorded nothing");
    return NULL;
}

struct recorder *feed_recorder(const struct feed *feed)
{
    return feed->recorder;
}

struct feed_status feed_status(struct feed *feed)
{
    pthread_mutex_lock(&feed->status_lock);
    struct feed_status status = feed->status;
    pthread_mutex_unlock(&feed->status_lock);
    return status;
}

struct cut *feed_cut(struct feed *feed, enum history_part part, struct feed_status *status,
                     struct error *error)
{
    struct cut *cut = NULL;
    lock(feed);
    if (feed->splitter.history)
        cut = history_cut(feed->splitter.history, part, error);
    else
        error_format(error, "%s: %s", feed->splitter.name, feed->damage ?: "holds no records");
    if (cut) {
        cut->is_last = feed->status.has_ended;
        cut->damage = feed->damage ? xstrdup(feed->damage) : NULL;
        cut->gaps = memcpy(NEW(struct gaps, 1), &feed->splitter.gaps, sizeof *cut->gaps);
        cut->bytes_read = feed->splitter.position;
    }
    if (cut && feed->recorder)
        feed->recorder->add_notes(feed->recorder, cut, feed->status.tally.kept_since);
    if (status)
        *status = feed->status;
    pthread_mutex_unlock(&feed->lock);
    return cut;
}

void feed_restart_window(struct feed *feed, uint64_t time)
{
    lock(feed);
    if (feed->splitter.history)
        history_restart_window(feed->splitter.history, time);
    pthread_mutex_unlock(&feed->lock);
}
