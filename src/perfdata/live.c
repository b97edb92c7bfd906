/* perf writes each CPU's buffer in turn and then a FINISHED_ROUND record. Nothing that comes after
 * a round is older than the newest record of the round before, so that much can be given out. */
#include "perfdata/live.h"

#include "base/heap.h"
#include "base/text.h"
#include "perfdata/inflate.h"
#include "perfdata/resume.h"
#include "perfdata/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

enum {
    READ_SIZE = 1 << 18,
    MAX_QUEUED_BYTES = 256 << 20, /* past this, the oldest records leave before their round ends */
    MAX_HEADER_BYTES = 64 << 20,
    QUEUE_OVERHEAD =
        64, /* of a record: its entry, which may have a spare beside it, and malloc's */
};

struct live {
    struct recording *recording;
    int fd;
    struct text input;
    size_t taken;      /* of the input */
    uint64_t position; /* of the input's first untaken byte in the pipe */
    uint64_t skip;     /* payload still to come and be dropped */
    bool in_header;    /* the input is kept from its start, in case it cannot be streamed */
    uint64_t damage;   /* where the bytes began that are being passed over, or 0 */
    struct gaps gaps;
    bool closed; /* no more input will come */
    bool has_trace, ended, drained, announced_wait;
    struct inflater inflater;

    VEC(struct timed_thing) queue; /* of copies of records */
    uint64_t queued_bytes, sequence;
    uint64_t newest, newest_of_last_round, release_until;
    void *given;
    struct arena sideband_arena;
    struct record_scratch scratch;
};

void live_destroy(struct live *live)
{
    if (!live)
        return;
    if (live->fd >= 0)
        close(live->fd);
    vec_each (entry, &live->queue)
        free(entry->thing);
    vec_deinit(&live->queue);
    text_deinit(&live->input);
    inflater_deinit(&live->inflater);
    arena_deinit(&live->sideband_arena);
    free(live->given);
    free(live);
}

/* What it points to lasts until the next call. */
static bool parse_sideband(struct live *live, const struct record *record,
                           struct sideband *sideband)
{
    arena_deinit(&live->sideband_arena);
    const uint8_t *kept = sideband_keep(live->recording, record, &live->sideband_arena);
    return sideband_parse(live->recording, kept, record->locator, sideband);
}

/* Counts the record and finds its time. False if it is to be skipped. */
static bool admit(struct live *live, const struct record *record, uint64_t *time)
{
    struct recording *recording = live->recording;
    if (record->type != RECORD_SAMPLE) {
        struct sideband sideband;
        if (!parse_sideband(live, record, &sideband)) {
            recording->store->malformed_records++;
            return false;
        }
        recording_count_sideband(recording, &sideband);
        *time = sideband.time;
        return true;
    }
    const struct event *event = sample_event(recording, record);
    if (!event) {
        recording->orphan_samples++;
        return false;
    }
    recording->events.items[event->index]->record_counts[RECORD_SAMPLE]++;
    recording->sample_count++;
    *time = sample_time(event, record, recording->swapped);
    return true;
}

static void enqueue(struct live *live, const struct record *record)
{
    uint64_t time;
    if (!admit(live, record, &time))
        return;
    time = live->recording->ordered_by_time ? time : 0;
    live->newest = MAX(live->newest, time);
    live->queued_bytes += record->size + QUEUE_OVERHEAD;
    heap_push(&live->queue, is_earlier,
              {(struct moment){time, ++live->sequence},
               memcpy(xmalloc(record->size), record->bytes, record->size)});
}

static bool add_event(struct live *live, const struct record *record, struct error *error)
{
    struct recording *recording = live->recording;
    if (!events_add_record(recording, record, error))
        return false;
    struct event *event = *vec_last(&recording->events);
    if (live->in_header)
        recording->ordered_by_time =
            event_is_timed(event) && (recording->ordered_by_time || !event->index);
    else
        event_name_from_attr(recording, event);
    return true;
}

static bool ends_header(uint32_t type)
{
    return type == RECORD_SAMPLE || type == RECORD_FINISHED_ROUND || type == RECORD_FINISHED_INIT ||
           type == RECORD_STAT;
}

static void end_header(struct live *live)
{
    if (live->in_header)
        events_name(live->recording);
    live->in_header = false;
}

/* A description's PAYLOAD bytes follow it. */
static bool take_record(struct live *live, const struct record *record, size_t payload,
                        struct error *error)
{
    struct recording *recording = live->recording;
    if (record_type_name(record->type))
        recording->record_counts[record->type]++;
    else
        recording->unknown_records++;
    live->has_trace |= record->type == RECORD_AUXTRACE_INFO;
    if (ends_header(record->type))
        end_header(live);

    if (record->type == RECORD_ATTR)
        return add_event(live, record, error);
    if (record->type == RECORD_FINISHED_ROUND) {
        live->release_until = live->newest_of_last_round;
        live->newest_of_last_round = live->newest;
    } else if (record_role(record->type) == ROLE_DESCRIPTION) {
        struct record kept = *record;
        kept.bytes = arena_copy(&recording->store->arena, record->bytes, record->size + payload);
        features_add_record(recording, &kept, payload);
    } else if (record_role(record->type) == ROLE_SIDEBAND) {
        enqueue(live, record);
    }
    return true;
}

static bool take_inflated(void *context, const uint8_t *bytes, size_t size, struct error *error)
{
    struct live *live = context;
    for (size_t at = 0; at < size;) {
        struct record record = record_at(bytes + at, live->recording->swapped, live->position);
        if (!take_record(live, &record, 0, error))
            return false;
        at += record.size;
    }
    return true;
}

static void finish(struct live *live, enum damage_kind kind, const char *trouble)
{
    uint64_t position = live->damage ?: live->position;
    gaps_note(&live->gaps, live->recording, "the pipe", live->position);
    if (trouble)
        recording_note_damage(live->recording, kind, position, 0,
                              "the recording is incomplete: %s; all whole records up to byte %ju "
                              "were read%s",
                              trouble, (uintmax_t)position,
                              kind == DAMAGE_GARBAGE ? ", and nothing after them" : "");
    end_header(live);
    live->ended = true;
}

static void advance(struct live *live, size_t size)
{
    live->taken += size;
    live->position += size;
}

static void finish_input(struct live *live)
{
    bool within_record = live->taken < live->input.length || live->skip || live->inflater.held;
    if (live->damage)
        finish(live, DAMAGE_GARBAGE, "the pipe goes on with something other than records");
    else
        finish(live, DAMAGE_CUT, within_record ? "the pipe ends within a record" : NULL);
}

static bool read_more(struct live *live, struct error *error)
{
    struct text *input = &live->input;
    if (live->closed) {
        finish_input(live);
        return true;
    }
    if (!live->in_header && live->taken) {
        memmove(input->bytes, input->bytes + live->taken, input->length -= live->taken);
        live->taken = 0;
    }
    ssize_t got;
    char *room = text_extend(input, READ_SIZE);
    while ((got = read(live->fd, room, READ_SIZE)) < 0 && (errno == EINTR || errno == EAGAIN))
        poll(&(struct pollfd){live->fd, POLLIN, 0}, 1, -1);
    input->length -= READ_SIZE - (size_t)MAX(got, 0);
    if (got < 0)
        return error_set(error, "%s: %s", live->recording->name, strerror(errno));
    live->recording->size += (uint64_t)got;
    live->closed = !got;
    return true;
}

enum progress { TOOK_RECORD, NEEDS_INPUT, BROKE };

static enum progress pass_damage(struct live *live)
{
    size_t skip;
    bool found = resume_find(live->recording, (const uint8_t *)live->input.bytes + live->taken,
                             live->input.length - live->taken, live->closed, &skip);
    advance(live, skip);
    if (!found)
        return NEEDS_INPUT;
    gaps_add(&live->gaps, live->damage, live->position);
    live->damage = 0;
    return TOOK_RECORD;
}

static enum progress meet_damage(struct live *live)
{
    live->damage = live->position;
    advance(live, 1);
    if (live->inflater.zstd || !live->recording->events.count)
        finish_input(live);
    return TOOK_RECORD;
}

static enum progress take_next(struct live *live, struct error *error)
{
    struct recording *recording = live->recording;
    if (live->damage)
        return pass_damage(live);
    size_t dropped = MIN(live->skip, live->input.length - live->taken);
    live->skip -= dropped;
    advance(live, dropped);
    size_t left = live->input.length - live->taken;
    if (left < RECORD_HEADER_SIZE)
        return NEEDS_INPUT;
    struct record record = record_at((const uint8_t *)live->input.bytes + live->taken,
                                     recording->swapped, live->position);
    if (!record_is_plausible(&record) || record_may_be_torn(&record, left, recording->swapped))
        return meet_damage(live);
    /* The next header vouches for a record of the kernel's. perf ends each write with a round. */
    size_t voucher = record.type < RECORD_ATTR && !live->closed ? RECORD_HEADER_SIZE : 0;
    if (record.size + voucher > left)
        return NEEDS_INPUT;
    uint64_t payload = record_payload_size(&record, recording->swapped);
    size_t kept = record_role(record.type) == ROLE_DESCRIPTION ? payload : 0;
    if (kept > left - record.size)
        return NEEDS_INPUT;
    if (!take_record(live, &record, kept, error) ||
        (record_is_compressed(&record) &&
         !inflater_feed(&live->inflater, recording, &record, take_inflated, live, error)))
        return BROKE;
    if (live->inflater.fault)
        finish(live, DAMAGE_GARBAGE, "its compressed data is damaged");
    advance(live, record.size);
    live->skip = payload;
    return TOOK_RECORD;
}

static bool read_header(struct live *live, struct error *error)
{
    struct recording *recording = live->recording;
    while (!live->ended && live->input.length < PIPE_HEADER_SIZE)
        if (!read_more(live, error))
            return false;
    if (!header_identify(recording, (const uint8_t *)live->input.bytes, live->input.length, error))
        return false;
    advance(live, PIPE_HEADER_SIZE);
    while (recording->is_pipe && live->in_header && !live->has_trace) {
        enum progress progress = take_next(live, error);
        if (progress == BROKE || (progress == NEEDS_INPUT && !read_more(live, error)))
            return false;
        if (live->taken > MAX_HEADER_BYTES)
            end_header(live);
    }
    return true;
}

bool live_create(struct recording *recording, struct live **result, struct error *error)
{
    int fd = strcmp(recording->path, "-") ? open(recording->path, O_RDONLY | O_CLOEXEC)
                                          : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return error_set(error, "%s: %s", recording->name, strerror(errno));
    struct live *live = NEW(struct live, 1);
    live->recording = recording;
    live->fd = fd;
    live->in_header = true;
    bool sound = read_header(live, error);
    if (sound && recording->is_pipe && recording->events.count && !live->has_trace) {
        *result = live;
        return true;
    }
    /* What is no perf.data is refused here, but may be another tool's profile. */
    bool is_foreign =
        live->input.length && !header_has_magic(live->input.bytes, live->input.length);
    if ((sound || is_foreign) && ordered_can_stream(recording->path)) {
        live->fd = -1;
        sound = spool_adopt(recording->path, recording->name, fd, live->input.bytes,
                            live->input.length, error) &&
                sound;
    }
    live_destroy(live);
    return sound;
}

/* Gives out the oldest record. False if it is malformed. */
static bool release(struct live *live, struct ordered_item *item)
{
    struct timed_thing oldest = *live->queue.items;
    heap_drop_first(&live->queue, is_earlier);
    free(live->given);
    live->given = oldest.thing;
    item->record = record_at(oldest.thing, live->recording->swapped, oldest.moment.locator);
    live->queued_bytes -= item->record.size + QUEUE_OVERHEAD;
    return item->record.type == RECORD_SAMPLE
               ? sample_parse(live->recording, &item->record, &live->scratch, &item->sample)
               : parse_sideband(live, &item->record, &item->sideband);
}

enum ordered_step live_next(struct live *live, struct ordered_item *item, struct error *error)
{
    for (;;) {
        if (live->queue.count && (live->ended || live->queued_bytes > MAX_QUEUED_BYTES ||
                                  live->queue.items->moment.time <= live->release_until)) {
            if (release(live, item))
                return item->record.type == RECORD_SAMPLE ? ORDERED_SAMPLE : ORDERED_SIDEBAND;
            live->recording->store->malformed_records++;
            continue;
        }
        if (live->ended) {
            if (!live->drained)
                recording_note_skipped(live->recording);
            live->drained = true;
            return ORDERED_END;
        }
        enum progress progress = take_next(live, error);
        if (progress == BROKE)
            return ORDERED_FAILED;
        if (progress == TOOK_RECORD)
            continue;
        live->announced_wait =
            !live->announced_wait && poll(&(struct pollfd){live->fd, POLLIN, 0}, 1, 0) <= 0;
        if (live->announced_wait)
            return ORDERED_WAITING;
        if (!read_more(live, error))
            return ORDERED_FAILED;
    }
}
