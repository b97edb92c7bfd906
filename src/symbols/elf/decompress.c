#include "symbols/elf/decompress.h"

#include "base/memory.h"

#include <limits.h>
#include <lzma.h>
#include <sys/param.h>
#include <zlib.h>
#include <zstd.h>

enum { BLOCK = 1 << 17, ALWAYS_ALLOWED = 64 << 20, GREATEST_RATIO = 200, XZ_MEMORY = 256 << 20 };

static bool inflate_gzip(const void *bytes, size_t size, size_t limit, struct text *out)
{
    z_stream stream = {.next_in = (void *)bytes, .avail_in = MIN(size, UINT_MAX)};
    int result = inflateInit2(&stream, 16 + MAX_WBITS);
    while (result == Z_OK && out->length <= limit) {
        stream.next_out = (void *)text_extend(out, BLOCK);
        stream.avail_out = BLOCK;
        result = inflate(&stream, Z_NO_FLUSH);
        out->length -= stream.avail_out;
        /* Files that were joined with cat are one. */
        if (result == Z_STREAM_END && stream.avail_in > 1 && !memcmp(stream.next_in, "\x1f\x8b", 2))
            result = inflateReset(&stream);
    }
    inflateEnd(&stream);
    return result == Z_STREAM_END;
}

static bool inflate_xz(const void *bytes, size_t size, size_t limit, struct text *out)
{
    lzma_stream stream = LZMA_STREAM_INIT;
    lzma_ret result = lzma_stream_decoder(&stream, XZ_MEMORY, 0);
    stream.next_in = bytes;
    stream.avail_in = size;
    while (result == LZMA_OK && out->length <= limit) {
        stream.next_out = (void *)text_extend(out, BLOCK);
        stream.avail_out = BLOCK;
        result = lzma_code(&stream, LZMA_FINISH);
        out->length -= stream.avail_out;
    }
    lzma_end(&stream);
    return result == LZMA_STREAM_END;
}

static bool inflate_zstd(const void *bytes, size_t size, size_t limit, struct text *out)
{
    ZSTD_DStream *stream = ZSTD_createDStream();
    ZSTD_inBuffer input = {bytes, size, 0};
    size_t wanted = 1;
    for (bool more = stream; more && out->length <= limit;) {
        ZSTD_outBuffer output = {text_extend(out, BLOCK), BLOCK, 0};
        wanted = ZSTD_decompressStream(stream, &output, &input);
        out->length -= BLOCK - output.pos;
        more = !ZSTD_isError(wanted) && (input.pos < size || (wanted && output.pos == BLOCK));
    }
    ZSTD_freeDStream(stream);
    return !wanted && input.pos == size;
}

static const struct format {
    const char *magic;
    bool (*inflate)(const void *bytes, size_t size, size_t limit, struct text *out);
} formats[] = {
    {"\x1f\x8b", inflate_gzip},
    {"\xfd\x37zXZ", inflate_xz},
    {"\x28\xb5\x2f\xfd", inflate_zstd},
};

static const struct format *format_of(const void *bytes, size_t size)
{
    for (const struct format *format = formats; format < formats + ARRAY_SIZE(formats); format++)
        if (size > strlen(format->magic) && !memcmp(bytes, format->magic, strlen(format->magic)))
            return format;
    return NULL;
}

bool is_compressed(const void *bytes, size_t size)
{
    return format_of(bytes, size);
}

uint64_t decompression_allowance(size_t size)
{
    return MAX((uint64_t)size * GREATEST_RATIO, ALWAYS_ALLOWED);
}

enum decompression decompress_up_to(const void *bytes, size_t size, size_t limit, struct text *out)
{
    const struct format *format = format_of(bytes, size);
    bool whole = format && format->inflate(bytes, size, limit, out);
    return out->length > limit ? DECOMPRESSION_TOO_LARGE
           : whole             ? DECOMPRESSED
                               : DECOMPRESSION_DAMAGED;
}

void *decompress(const void *bytes, size_t size, size_t *plain_size)
{
    size_t limit = MIN(decompression_allowance(size), LARGEST_DECOMPRESSED);
    struct text out = {0};
    if (decompress_up_to(bytes, size, limit, &out) != DECOMPRESSED) {
        text_deinit(&out);
        return NULL;
    }
    *plain_size = out.length;
    return text_take(&out);
}
