/* Whole gzip, xz and zstd images in memory: compressed modules, MiniDebugInfo, debug sections. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

bool is_compressed(const void *bytes, size_t size);
/* The most that SIZE compressed bytes may grow to. */
size_t decompression_limit(size_t size);
/* For the caller to free. NULL if the data is damaged, or would grow past the limits. */
void *decompress(const void *bytes, size_t size, size_t *plain_size);
