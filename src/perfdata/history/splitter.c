#include "perfdata/history/splitter.h"

enum { MAX_PAYLOAD = 64 << 20 };

static const char no_records[] = "it goes on with something other than records";

static bool refuse(const struct splitter *splitter, const char *trouble, struct error *error)
{
    return error_set(error, "%s; all whole records up to byte %ju were read", trouble,
                     (uintmax_t)(splitter->damage ?: splitter->position));
}

static bool take_inflated(void *context, const uint8_t *bytes, size_t size, struct error *error)
{
    struct splitter *splitter = context;
    struct cursor in = cursor_over(bytes, size, splitter->described->swapped);
    for (struct record record; chunk_next_record(&in, splitter->position, &record);)
        if (!history_add(splitter->history, &record, 0, error))
            return false;
    return true;
}

static bool take_record(struct splitter *splitter, const struct record *record, size_t payload,
                        struct error *error)
{
    if (!record_is_compressed(record))
        return history_add(splitter->history, record, payload, error);
    return inflater_feed(&splitter->inflater, splitter->described, record, take_inflated, splitter,
                         error) &&
           (!splitter->inflater.fault || refuse(splitter, "its compressed data is damaged", error));
}

static void advance(struct splitter *splitter, struct cursor *in, size_t size)
{
    cursor_bytes(in, size);
    splitter->position += size;
}

/* False while it goes on. */
static bool pass_damage(struct splitter *splitter, struct cursor *in, bool is_all)
{
    size_t skip;
    bool found = resume_find(splitter->described, in->at, cursor_left(in), is_all, &skip);
    advance(splitter, in, skip);
    if (found) {
        gaps_add(&splitter->gaps, splitter->damage, splitter->position);
        splitter->damage = 0;
    }
    return found;
}

static bool take_records(struct splitter *splitter, struct cursor *in, bool is_all,
                         struct error *error)
{
    while ((!splitter->damage || pass_damage(splitter, in, is_all)) &&
           cursor_left(in) >= RECORD_HEADER_SIZE) {
        struct record record = record_at(in->at, in->swapped, splitter->position);
        if (!record_is_plausible(&record) ||
            record_may_be_torn(&record, cursor_left(in), in->swapped)) {
            splitter->damage = splitter->position;
            if (splitter->inflater.zstd)
                return refuse(splitter, no_records, error);
            advance(splitter, in, 1);
            continue;
        }
        if (record.type == RECORD_AUXTRACE_INFO || record.type == RECORD_AUXTRACE)
            return error_set(error, "a hardware trace cannot be followed; record it to a file, "
                                    "and open that once it is finished");
        if (record.size > cursor_left(in))
            break;
        uint64_t payload = record_payload_size(&record, in->swapped);
        if (payload > MAX_PAYLOAD)
            return refuse(splitter, "its tracepoint formats are past the limit of 64 MB", error);
        if (payload > cursor_left(in) - record.size)
            break;
        if (!take_record(splitter, &record, payload, error))
            return false;
        advance(splitter, in, record.size + payload);
    }
    if (is_all && splitter->damage)
        return refuse(splitter, no_records, error);
    return !is_all || (!cursor_left(in) && !splitter->inflater.held) ||
           refuse(splitter, "it ends within a record", error);
}

static bool take_header(struct splitter *splitter, struct error *error)
{
    struct recording *described = recording_create(splitter->path);
    described->name = splitter->name;
    if (!header_identify(described, (const uint8_t *)splitter->input.bytes, splitter->input.length,
                         error) ||
        (!described->is_pipe && !error_set(error, "it is not in perf's pipe format"))) {
        recording_close(described);
        return false;
    }
    splitter->described = described;
    splitter->history = history_create(described, splitter->limits);
    splitter->position = PIPE_HEADER_SIZE;
    return true;
}

bool splitter_take(struct splitter *splitter, bool is_all, struct error *error)
{
    struct text *input = &splitter->input;
    size_t skipped = splitter->history ? 0 : PIPE_HEADER_SIZE;
    if (input->length < skipped && !is_all)
        return true;
    if (skipped && !take_header(splitter, error))
        return false;
    struct cursor in =
        cursor_over(input->bytes + skipped, input->length - skipped, splitter->described->swapped);
    bool sound = take_records(splitter, &in, is_all, error);
    input->length = cursor_left(&in);
    memmove(input->bytes, in.at, input->length);
    return sound;
}

void splitter_deinit(struct splitter *splitter)
{
    history_destroy(splitter->history);
    inflater_deinit(&splitter->inflater);
    text_deinit(&splitter->input);
}

enum pipe_start judge_pipe_start(const struct text *bytes)
{
    struct recording format = {.name = ""};
    struct error ignored;
    if (bytes->length && !header_has_magic(bytes->bytes, bytes->length))
        return START_OF_OTHER;
    if (!header_identify(&format, (const uint8_t *)bytes->bytes, bytes->length, &ignored))
        return START_UNFINISHED;
    if (!format.is_pipe)
        return START_OF_OTHER;
    struct cursor in = cursor_over(bytes->bytes + PIPE_HEADER_SIZE,
                                   bytes->length - PIPE_HEADER_SIZE, format.swapped);
    bool has_event = false;
    for (struct record record; chunk_next_record(&in, 0, &record);) {
        if (record.type == RECORD_AUXTRACE_INFO || record.type == RECORD_STAT_CONFIG ||
            !record_is_plausible(&record))
            return START_OF_OTHER;
        has_event |= record.type == RECORD_ATTR;
        if (record.type == RECORD_SAMPLE || record.type == RECORD_FINISHED_ROUND ||
            record.type == RECORD_FINISHED_INIT || record_is_compressed(&record))
            return has_event ? START_OF_SAMPLES : START_OF_OTHER;
        cursor_bytes(&in, record_payload_size(&record, format.swapped));
    }
    return START_UNFINISHED;
}
