#include "perfdata/resume.h"

enum { RUN_RECORDS = 8, SIMPLEPERF_FIRST_TYPE = 32768, SIMPLEPERF_TYPES = 32 };
enum { COMPRESSED2_HEAD = RECORD_HEADER_SIZE + sizeof(uint64_t) };

struct search {
    const struct recording *recording;
    size_t least_bytes; /* of a run */
    struct record_scratch *scratch;
};

/* Records that fit together, from one place on. */
struct run {
    enum { RUN_BREAKS, RUN_HOLDS, RUN_NEEDS_MORE } verdict;
    size_t count;
    size_t second, last;  /* where these records begin */
    struct sample sample; /* the latest; without an event if there is none */
};

/* A sample that holds a piece of memory may hold records, but fewer bytes of them than its own. */
static size_t least_run_bytes(const struct recording *recording)
{
    vec_each (event, &recording->events)
        if (event_has(*event, SAMPLE_STACK_USER | SAMPLE_RAW | SAMPLE_AUX))
            return RECORD_MAX_SIZE;
    return 0;
}

static bool is_known_header(const struct record *record)
{
    if (record->size < RECORD_HEADER_SIZE || record_is_compressed(record))
        return false;
    if (record->type < RECORD_ATTR && record->size % sizeof(uint32_t))
        return false;
    return record_type_name(record->type) ||
           record->type - SIMPLEPERF_FIRST_TYPE < SIMPLEPERF_TYPES;
}

/* A stale record in each of several stack dumps can seem to lead to the next, but is the same. */
static bool take_sample(const struct search *search, const struct record *record, struct run *run)
{
    const struct event *event = run->sample.event;
    uint64_t time = run->sample.time;
    int32_t tid = run->sample.tid;
    return sample_parse(search->recording, record, search->scratch, &run->sample) &&
           !(run->sample.stack && time && event == run->sample.event && time == run->sample.time &&
             tid == run->sample.tid);
}

static void follow_run(const struct search *search, struct cursor in, bool is_all, struct run *run)
{
    run->count = run->second = 0;
    run->sample.event = NULL;
    run->verdict = RUN_BREAKS;
    while (cursor_left(&in) >= RECORD_HEADER_SIZE) {
        struct record record = record_at(in.at, in.swapped, 0);
        size_t start = cursor_position(&in);
        if (!is_known_header(&record))
            return;
        if (!cursor_bytes(&in, record.size))
            break;
        if (record.type == RECORD_SAMPLE && !take_sample(search, &record, run))
            return;
        if (!cursor_bytes(&in, record_payload_size(&record, in.swapped)))
            break;
        run->last = start;
        run->second = run->second ?: cursor_position(&in);
        run->count++;
        if ((run->count >= RUN_RECORDS && cursor_position(&in) > search->least_bytes) ||
            (run->count >= 2 && is_all && !cursor_left(&in))) {
            run->verdict = RUN_HOLDS;
            return;
        }
    }
    if (!is_all && in.end - in.start < RESUME_VIEW)
        run->verdict = RUN_NEEDS_MORE;
}

static bool find_run(const struct recording *recording, const uint8_t *bytes, size_t size,
                     bool is_all, size_t *skip)
{
    struct search search = {recording, least_run_bytes(recording),
                            xmalloc(sizeof(struct record_scratch))};
    struct run run = {RUN_BREAKS};
    size_t at = 0;
    while (at < size) {
        size_t view = MIN(size - at, RESUME_VIEW);
        follow_run(&search, cursor_over(bytes + at, view, recording->swapped),
                   is_all && at + view == size, &run);
        if (run.verdict != RUN_BREAKS)
            break;
        /* From any of its records, a run would break in the same place. */
        at += 1 + (run.count >= RUN_RECORDS ? run.last : 0);
    }
    free(search.scratch);
    /* The first may be the end of the damage, or other bytes that happen to lead to a record. */
    *skip = run.verdict == RUN_HOLDS ? at + run.second : at;
    return run.verdict == RUN_HOLDS;
}

/* Where the record lies that opens a zstd frame, or SIZE. */
static size_t find_frame(const uint8_t *bytes, size_t size, bool swapped)
{
    static const char magic[4] = "\x28\xb5\x2f\xfd";
    for (const uint8_t *at = bytes;
         (at = memmem(at, size - (size_t)(at - bytes), magic, sizeof magic)); at++)
        for (size_t head = RECORD_HEADER_SIZE; head <= COMPRESSED2_HEAD; head += sizeof(uint64_t))
            if ((size_t)(at - bytes) >= head &&
                record_at(at - head, swapped, 0).type ==
                    (head == COMPRESSED2_HEAD ? RECORD_COMPRESSED2 : RECORD_COMPRESSED))
                return (size_t)(at - bytes) - head;
    return size;
}

bool resume_find(const struct recording *recording, const uint8_t *bytes, size_t size, bool is_all,
                 size_t *skip)
{
    if (!recording->features.sections[FEATURE_COMPRESSED].size)
        return find_run(recording, bytes, size, is_all, skip);
    /* perf writes one frame, which cannot be entered midway and may hold pieces of records as they
     * are. So only what is known to lie before it is searched. */
    size_t frame = find_frame(bytes, size, recording->swapped);
    if (frame == size)
        *skip = is_all ? size : size - MIN(size, RESUME_VIEW);
    else if (!find_run(recording, bytes, frame, true, skip))
        *skip = frame;
    return frame < size;
}

void gaps_add(struct gaps *gaps, uint64_t from, uint64_t until)
{
    if (!gaps->count++)
        gaps->first = from;
    gaps->bytes += until - from;
}

void gaps_note(const struct gaps *gaps, struct recording *recording, const char *file,
               uint64_t total)
{
    if (!gaps->count)
        return;
    char *more = gaps->count == 1 ? xstrdup("")
                                  : xasprintf(", the first of %ju places", (uintmax_t)gaps->count);
    double share = 100.0 * (double)gaps->bytes / (double)total;
    recording_note_damage(recording, DAMAGE_MALFORMED, gaps->first, gaps->bytes,
                          "%s is damaged at byte %ju%s; %ju bytes of records (%s%.1f%%) were "
                          "skipped, and those after them were read",
                          file, (uintmax_t)gaps->first, more, (uintmax_t)gaps->bytes,
                          share < 0.1 ? "under " : "", MAX(share, 0.1));
    free(more);
}
