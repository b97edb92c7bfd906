#include "perfdata/history/cut.h"

#include "perfdata/history/segment.h"
#include "perfdata/resume.h"
#include "perfdata/side_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

struct cut *cut_hold(struct cut *cut)
{
    cut->holders++;
    return cut;
}

void cut_release(struct cut *cut)
{
    if (!cut || --cut->holders)
        return;
    if (cut->start >= 0)
        close(cut->start);
    vec_each (segment, &cut->segments)
        segment_release(*segment);
    vec_deinit(&cut->segments);
    vec_deinit(&cut->ranges);
    text_deinit(&cut->side_notes);
    free(cut->damage);
    free(cut->gaps);
    free(cut);
}

static bool add_range(struct recording *recording, int file, uint64_t begin, uint64_t end,
                      struct error *error)
{
    int fd = fcntl(file, F_DUPFD_CLOEXEC, 0);
    if (fd < 0)
        return error_set(error, "%s: %s", recording->name, strerror(errno));
    struct stream *stream = recording_add_stream(recording);
    stream_init(stream, recording->name, fd, end);
    stream->begin = begin;
    recording->size += end - begin;
    return true;
}

static struct recording *open_ranges(const struct cut *cut, size_t count, struct job *job,
                                     struct error *error)
{
    struct recording *recording = recording_create(cut->path);
    struct stat start = {0};
    fstat(cut->start, &start);
    recording->name = cut->name;
    recording->store->leaves_switches = true;
    bool sound = add_range(recording, cut->start, 0, (uint64_t)start.st_size, error) &&
                 header_read(recording, recording->store->streams.items, error);
    for (size_t i = 0; sound && i < count; i++) {
        const struct cut_range *range = &cut->ranges.items[i];
        sound = add_range(recording, range->segment->records.fd, range->begin, range->end, error);
    }
    if (!sound || !scan_records(recording, 0, job, error) ||
        (job_cancelled(job) && !error_set(error, "cancelled"))) {
        recording_close(recording);
        return NULL;
    }
    events_name(recording);
    recording_note_skipped(recording);
    return recording;
}

struct recording *cut_open_header(const struct cut *cut, struct error *error)
{
    return open_ranges(cut, 0, NULL, error);
}

struct recording *cut_open(struct cut *cut, struct job *job, struct error *error)
{
    struct recording *recording = open_ranges(cut, cut->ranges.count, job, error);
    if (!recording)
        return NULL;
    recording->store->cut = cut_hold(cut);
    recording->starts_midway = cut->starts_midway;
    if (cut->gaps)
        gaps_note(cut->gaps, recording, "the stream", cut->bytes_read);
    if (cut->damage)
        recording_note_damage(recording, DAMAGE_CUT, 0, 0, "the recording is incomplete: %s",
                              cut->damage);
    if (cut->side_notes.length)
        recording->side = side_folder_of_notes(cut->side_notes.bytes, cut->side_notes.length);
    /* Threads that were there before count from its start, and not from their first record. */
    if (!recording->side && cut->starts_midway) {
        recording->side = side_folder_of_notes("", 0);
        recording->side->start_time = recording->side->end_time = cut->since;
    }
    return recording;
}

void cut_forget_stacks(const struct cut *cut, uint64_t time)
{
    vec_each (segment, &cut->segments)
        segment_forget_memos(*segment, time);
}

static int compare_serial(const void *serial, const void *segment)
{
    return COMPARE(*(const uint32_t *)serial, (*(struct segment *const *)segment)->serial);
}

struct dump *cut_dump(const struct cut *cut, const struct sample *sample)
{
    struct ticket ticket;
    if (!sample_ticket(sample, &ticket) || !cut->segments.count)
        return NULL;
    struct segment **segment = bsearch(&ticket.segment, cut->segments.items, cut->segments.count,
                                       sizeof(struct segment *), compare_serial);
    return segment ? segment_dump(*segment, ticket.dump) : NULL;
}

/* The record with its ticket and the dump are a word longer than what perf wrote. */
static void load_dump(const struct dump *dump, const struct record *record,
                      struct record_scratch *scratch, struct sample *sample)
{
    enum { WORD = sizeof(uint64_t) };
    uint8_t *bytes = (uint8_t *)&scratch->words[record->size / WORD];
    bool fits = dump->size <= sizeof scratch->words - (size_t)record->size / WORD * WORD;
    sample->stack = bytes;
    sample->stack_size = fits && dump_read(dump, bytes) ? dump->size : 0;
    sample->stack_requested = dump->requested;
}

void cut_attach_dump(const struct cut *cut, const struct record *record,
                     struct record_scratch *scratch, struct sample *sample)
{
    struct dump *dump = cut_dump(cut, sample);
    if (!dump)
        return;
    sample->memo = dump->memo;
    if (sample->memo)
        sample->stack_size = 0;
    else
        load_dump(dump, record, scratch, sample);
    sample->dump = sample->memo || cut->is_newest ? dump : NULL;
}

void cut_fetch_dump(const struct record *record, struct record_scratch *scratch,
                    struct sample *sample)
{
    if (sample->memo)
        load_dump(sample->dump, record, scratch, sample);
    sample->memo = NULL;
    sample->dump = NULL;
}
