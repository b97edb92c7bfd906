#include "perfdata/inflate.h"

#include <zstd.h>
#include <zstd_errors.h>

enum { OWN_ROOM = 1 << 19, LEAST_STEP = 16 << 10 };

/* Past a free allowance, a compressed byte may stand for this many bytes and records. */
enum {
    FREE_BYTES = 64 << 20,
    MAX_EXPANSION = 4096,
    FREE_RECORDS = 1 << 20,
    MAX_RECORDS_PER_BYTE = 16
};

/* The length of the whole records at the start of BYTES. */
static size_t whole_records(struct inflater *inflater, const uint8_t *bytes, size_t size,
                            bool swapped, struct inflation *sums)
{
    size_t at = 0;
    while (size - at >= RECORD_HEADER_SIZE) {
        struct record record = record_at(bytes + at, swapped, 0);
        if (!record_is_plausible(&record) || record_is_compressed(&record) ||
            record.type == RECORD_AUXTRACE || record.type == RECORD_TRACING_DATA) {
            inflater->fault = "it holds something other than records";
            break;
        }
        if (record.size > size - at)
            break;
        at += record.size;
        sums->records_out++;
    }
    return at;
}

static bool within_limits(const struct inflation *sums, const struct recording *recording,
                          struct error *error)
{
    if (sums->bytes_out <= FREE_BYTES + sums->bytes_in * MAX_EXPANSION &&
        sums->records_out <= FREE_RECORDS + sums->bytes_in * MAX_RECORDS_PER_BYTE)
        return true;
    return error_set(error,
                     "%s: its compressed data expands past the limit of %d bytes or %d "
                     "records for each byte; if it is genuine, record without -z",
                     recording->name, MAX_EXPANSION, MAX_RECORDS_PER_BYTE);
}

static void start(struct inflater *inflater)
{
    inflater->zstd = ZSTD_createDStream();
    if (!inflater->zstd)
        out_of_memory();
    inflater->own_room = inflater->find_room ? NULL : xmalloc(OWN_ROOM);
    inflater->held_bytes = xmalloc(RECORD_MAX_SIZE);
}

/* It begins with the bytes that are held. */
static ZSTD_outBuffer prepare_room(struct inflater *inflater, void *context)
{
    size_t size = OWN_ROOM;
    void *room = inflater->own_room ?: inflater->find_room(context, &size);
    memcpy(room, inflater->held_bytes, inflater->held);
    return (ZSTD_outBuffer){room, MAX(size, inflater->held + LEAST_STEP), inflater->held};
}

bool inflater_feed(struct inflater *inflater, struct recording *recording,
                   const struct record *record, inflated_handler *take, void *context,
                   struct error *error)
{
    if (!inflater->zstd)
        start(inflater);
    struct inflation *sums = &recording->store->inflation;
    struct cursor body = record_body(record, recording->swapped);
    uint64_t size = record->type == RECORD_COMPRESSED2 ? cursor_u64(&body) : cursor_left(&body);
    ZSTD_inBuffer in = {cursor_bytes(&body, size), size, 0};
    if (body.failed)
        inflater->fault = "it is longer than its record";

    for (bool more = true; more && !inflater->fault;) {
        ZSTD_outBuffer out = prepare_room(inflater, context);
        size_t before = in.pos;
        size_t outcome = ZSTD_decompressStream(inflater->zstd, &out, &in);
        if (ZSTD_getErrorCode(outcome) == ZSTD_error_memory_allocation)
            out_of_memory();
        if (ZSTD_isError(outcome))
            inflater->fault = ZSTD_getErrorName(outcome);
        more = in.pos < in.size || out.pos == out.size;
        sums->bytes_in += in.pos - before;
        sums->bytes_out += out.pos - inflater->held;

        size_t whole = whole_records(inflater, out.dst, out.pos, recording->swapped, sums);
        inflater->held = inflater->fault ? 0 : out.pos - whole;
        memcpy(inflater->held_bytes, (uint8_t *)out.dst + whole, inflater->held);
        if (!within_limits(sums, recording, error) || !take(context, out.dst, whole, error))
            return false;
    }
    return true;
}

void inflater_deinit(struct inflater *inflater)
{
    ZSTD_freeDStream(inflater->zstd);
    free(inflater->own_room);
    free(inflater->held_bytes);
}
