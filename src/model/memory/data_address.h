/* The data that a memory sample touched: where it lies, what it is called, and which cache line
 * holds it. */
#pragma once

#include "model/profile/sample_reader.h"

struct data_address {
    struct location location;
    const struct mapping *image; /* of the object whose symbols may name it, or NULL */
    uint8_t cpumode;
    int32_t pid;
};

/* Equal for one line however it is mapped, and different for two processes' private memory. */
struct cache_line_key {
    uint64_t owner; /* a process, the kernel or a shared file */
    uint64_t inode, place;
};

struct data_address data_address_of(const struct full_sample *record);
/* The recording's, or else what is usual for its architecture. */
uint32_t cache_line_size(const struct input *input);
struct cache_line_key cache_line_of(const struct data_address *data, uint32_t line_size);
/* Appends `variable+0x8`, and returns false if the address has no symbol. */
bool data_address_name(const struct data_address *data, struct text *out);
/* Appends "4K", or "N/A" for 0. */
void page_size_format(uint64_t size, struct text *out);
