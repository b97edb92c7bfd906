#include "model/machine/sample_stream.h"

#include "model/machine/counters.h"
#include "perfdata/ordered.h"

/* Past this many, the oldest sample goes out without its user callchain. */
enum { MAX_WAITING_SAMPLES = 4096 };

struct waiting_sample {
    struct record record; /* with a copy of its bytes */
    uint64_t cookie;
    int32_t tid;
};

/* A source of synthesised samples, with the item that it gave last. */
struct feed {
    struct sample_source *source;
    struct stream_item item; /* empty after its last */
    bool pending;            /* the item is yet to be passed on */
};

struct sample_stream {
    struct input *input;
    struct ordered_cursor *cursor;
    struct ordered_item item;
    enum ordered_step step;
    bool step_pending; /* read, but not yet given */
    VEC(struct feed) feeds;
    struct error error;
    struct thread_state thread;

    struct counters counters;
    const struct sample *reading; /* the sample whose counters are being given */
    uint32_t next_counter;
    struct sample member;

    /* In a live pipe, samples wait for their deferred callchain, which comes later. */
    VEC(struct waiting_sample) waiting;
    bool may_release;
    int32_t arrived_tid; /* of the latest chain */
    uint64_t arrived_cookie;
    struct record released;
    struct sample released_sample;
    struct record_scratch scratch;
};

struct sample_stream *sample_stream_create(struct input *input)
{
    struct sample_stream *stream = NEW(struct sample_stream, 1);
    stream->input = input;
    stream->cursor = input->live_cursor ?: ordered_create(input->recording);
    vec_each (source, &input->sources) {
        if (!(*source)->next)
            continue;
        (*source)->rewind(*source);
        vec_push(&stream->feeds, {.source = *source});
    }
    return stream;
}

void sample_stream_destroy(struct sample_stream *stream)
{
    if (!stream)
        return;
    stream->input->damaged_samples += ordered_malformed(stream->cursor);
    if (!stream->input->live_cursor)
        ordered_destroy(stream->cursor);
    vec_each (sample, &stream->waiting)
        free((void *)sample->record.bytes);
    vec_deinit(&stream->waiting);
    vec_deinit(&stream->feeds);
    free((void *)stream->released.bytes);
    counters_deinit(&stream->counters);
    free(stream);
}

bool sample_stream_can_seek(const struct input *input)
{
    vec_each (event, &input->recording->events)
        if (event_has(*event, SAMPLE_READ))
            return false;
    vec_each (source, &input->sources)
        if ((*source)->next)
            return false;
    return !input->live_cursor;
}

void sample_stream_seek(struct sample_stream *stream, struct moment from, struct moment until)
{
    ordered_seek(stream->cursor, from, until);
    stream->step_pending = false;
}

const struct error *sample_stream_error(const struct sample_stream *stream)
{
    return stream->step == ORDERED_FAILED ? &stream->error : NULL;
}

static bool lacks_chain(const struct sample_stream *stream, const struct sample *sample)
{
    size_t length;
    return sample->deferred && !machine_deferred_chain(stream->input->machine, sample->tid,
                                                       sample->deferred_cookie, &length);
}

static void wait_for_chain(struct sample_stream *stream)
{
    struct record copy = stream->item.record;
    copy.bytes = memcpy(xmalloc(copy.size), copy.bytes, copy.size);
    vec_push(&stream->waiting,
             {copy, stream->item.sample.deferred_cookie, stream->item.sample.tid});
    stream->may_release = stream->waiting.count > MAX_WAITING_SAMPLES;
}

static const struct sample *release_waiting(struct sample_stream *stream, bool at_end)
{
    bool takes_oldest = at_end || stream->waiting.count > MAX_WAITING_SAMPLES;
    vec_each (sample, &stream->waiting) {
        if (!takes_oldest &&
            (sample->tid != stream->arrived_tid || sample->cookie != stream->arrived_cookie))
            continue;
        free((void *)stream->released.bytes);
        stream->released = sample->record;
        memmove(sample, sample + 1, (size_t)(vec_last(&stream->waiting) - sample) * sizeof *sample);
        stream->waiting.count--;
        sample_parse(stream->input->recording, &stream->released, &stream->scratch,
                     &stream->released_sample);
        return &stream->released_sample;
    }
    stream->may_release = false;
    return NULL;
}

static struct moment moment_of(const struct stream_item *item)
{
    return item->sample ? item->sample->moment : item->sideband->moment;
}

/* The feed whose item comes first, or NULL when all have ended. */
static struct feed *earliest_feed(struct sample_stream *stream)
{
    struct feed *earliest = NULL;
    vec_each (feed, &stream->feeds) {
        struct stream_item *item = &feed->item;
        if (!feed->pending && !feed->source->next(feed->source, &item->sample, &item->sideband))
            *item = (struct stream_item){0};
        feed->pending = true;
        if ((item->sample || item->sideband) &&
            (!earliest || moment_before(moment_of(item), moment_of(&earliest->item))))
            earliest = feed;
    }
    return earliest;
}

/* Gives the sources' next item, unless the file's next record comes before it. */
static bool take_synthesised(struct sample_stream *stream, struct stream_item *item)
{
    struct feed *feed = earliest_feed(stream);
    if (!feed)
        return false;
    if (stream->step != ORDERED_END) {
        struct moment recorded = stream->step == ORDERED_SAMPLE ? stream->item.sample.moment
                                                                : stream->item.sideband.moment;
        if (!moment_before(moment_of(&feed->item), recorded))
            return false;
    }
    feed->pending = false;
    *item = feed->item;
    return true;
}

static void apply_live(struct sample_stream *stream, const struct sideband *record)
{
    machine_apply(stream->input->machine, record);
    stream->thread.until = (struct moment){0, 0};
    stream->may_release = record->type == RECORD_CALLCHAIN_DEFERRED;
    if (stream->may_release) {
        stream->arrived_tid = record->tid;
        stream->arrived_cookie = record->deferred.cookie;
    }
}

/* The next sample or side-band record as it was recorded or synthesised. */
static bool next_record(struct sample_stream *stream, struct stream_item *item)
{
    bool live = stream->input->live_cursor;
    for (;;) {
        if (stream->may_release && (item->sample = release_waiting(stream, false)))
            return true;
        if (!stream->step_pending)
            stream->step = ordered_next(stream->cursor, &stream->item, &stream->error);
        stream->step_pending = true;
        if (stream->step == ORDERED_FAILED)
            return false;
        if (stream->feeds.count && take_synthesised(stream, item))
            return true;
        if (stream->step == ORDERED_END)
            return (item->sample = release_waiting(stream, true)) != NULL;
        stream->step_pending = false;
        if (stream->step != ORDERED_SAMPLE || !live || !lacks_chain(stream, &stream->item.sample))
            break;
        wait_for_chain(stream);
    }
    if (stream->step == ORDERED_SAMPLE)
        item->sample = &stream->item.sample;
    if (stream->step == ORDERED_SIDEBAND)
        item->sideband = &stream->item.sideband;
    if (item->sideband && live)
        apply_live(stream, item->sideband);
    return true;
}

static const struct sample *next_changed_counter(struct sample_stream *stream)
{
    while (stream->reading && stream->next_counter < stream->reading->read.count) {
        struct counter_reading reading;
        const struct event *event = sample_counter(stream->input->recording, stream->reading,
                                                   stream->next_counter++, &reading);
        uint64_t change = event ? counters_advance(&stream->counters, reading) : 0;
        if (change) {
            stream->member = *stream->reading;
            stream->member.event = event;
            stream->member.id = reading.id;
            stream->member.period = change;
            return &stream->member;
        }
    }
    stream->reading = NULL;
    return NULL;
}

bool sample_stream_next(struct sample_stream *stream, struct stream_item *item)
{
    *item = (struct stream_item){0};
    while (!(item->sample = next_changed_counter(stream))) {
        if (!next_record(stream, item))
            return false;
        if (!item->sample)
            return true;
        if (!sample_reads_counters(item->sample))
            break;
        stream->reading = item->sample;
        stream->next_counter = 0;
    }
    const struct sample *sample = item->sample;
    if (!thread_state_holds(&stream->thread, sample))
        stream->thread =
            machine_thread(stream->input->machine, sample->pid, sample->tid, sample->moment);
    item->thread = &stream->thread;
    return true;
}
