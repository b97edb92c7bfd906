/* Whole gzip, xz and zstd images in memory: compressed modules and kallsyms, MiniDebugInfo, and
 * other tools' profiles. */
#pragma once

#include "base/text.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LARGEST_DECOMPRESSED UINT32_MAX

bool is_compressed(const void *bytes, size_t size);
/* The most that SIZE compressed bytes may grow to, in pieces of up to LARGEST_DECOMPRESSED. */
uint64_t decompression_allowance(size_t size);
/* For the caller to free. NULL if the data is damaged, or would grow past the limits. */
void *decompress(const void *bytes, size_t size, size_t *plain_size);

enum decompression { DECOMPRESSED, DECOMPRESSION_TOO_LARGE, DECOMPRESSION_DAMAGED };

/* Fills OUT as far as it gets, which may be a little past LIMIT. */
enum decompression decompress_up_to(const void *bytes, size_t size, size_t limit, struct text *out);
