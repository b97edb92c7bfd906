#include "print/export/pprof_writer.h"

#include "base/escape.h"
#include "base/vec.h"

enum { WIRE_NUMBER = 0, WIRE_BYTES = 2 };
enum { BATCH_SIZE = 1 << 16 };

void pprof_writer_init(struct pprof_writer *writer, FILE *stream)
{
    enum { GZIP_WINDOW = MAX_WBITS + 16 };
    *writer = (struct pprof_writer){.stream = stream};
    if (deflateInit2(&writer->gzip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW, MAX_MEM_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        out_of_memory();
    string_pool_add(&writer->strings, ""); /* the format wants it first */
}

uint32_t pprof_add_string(struct pprof_writer *writer, const char *raw)
{
    text_clear(&writer->escaped);
    text_append_escaped(&writer->escaped, raw ?: "");
    return string_pool_add(&writer->strings, text_string(&writer->escaped));
}

void pprof_put_varint(struct text *out, uint64_t value)
{
    for (; value > 0x7f; value >>= 7)
        text_append_char(out, (char)(value | 0x80));
    text_append_char(out, (char)value);
}

void pprof_put_number(struct text *out, unsigned field, uint64_t value)
{
    pprof_put_varint(out, field << 3 | WIRE_NUMBER);
    pprof_put_varint(out, value);
}

void pprof_put_string(struct pprof_writer *writer, struct text *out, unsigned field,
                      const char *raw)
{
    pprof_put_number(out, field, pprof_add_string(writer, raw));
}

void pprof_put_nested(struct text *out, unsigned field, struct text *inner)
{
    pprof_put_varint(out, field << 3 | WIRE_BYTES);
    pprof_put_varint(out, inner->length);
    text_append_bytes(out, inner->bytes, inner->length);
    text_clear(inner);
}

static void compress_batch(struct pprof_writer *writer, int flush)
{
    writer->gzip.next_in = (const Bytef *)writer->profile.bytes;
    writer->gzip.avail_in = (uInt)writer->profile.length;
    do {
        Bytef packed[BATCH_SIZE];
        writer->gzip.next_out = packed;
        writer->gzip.avail_out = sizeof packed;
        deflate(&writer->gzip, flush);
        fwrite(packed, 1, sizeof packed - writer->gzip.avail_out, writer->stream);
    } while (!writer->gzip.avail_out);
    text_clear(&writer->profile);
}

void pprof_end_message(struct pprof_writer *writer, unsigned field)
{
    pprof_put_nested(&writer->profile, field, &writer->message);
    if (writer->profile.length >= BATCH_SIZE)
        compress_batch(writer, Z_NO_FLUSH);
}

void pprof_writer_deinit(struct pprof_writer *writer)
{
    for (uint32_t i = 0; i < writer->strings.strings.count; i++) {
        text_append(&writer->message, string_pool_get(&writer->strings, i));
        pprof_end_message(writer, PROFILE_STRING);
    }
    compress_batch(writer, Z_FINISH);
    deflateEnd(&writer->gzip);
    string_pool_deinit(&writer->strings);
    text_deinit(&writer->profile);
    text_deinit(&writer->message);
    text_deinit(&writer->part);
    text_deinit(&writer->escaped);
}
