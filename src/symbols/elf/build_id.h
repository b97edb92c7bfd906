/* The hash that a linker stores in an ELF note, and by which a recording names a binary. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { BUILD_ID_MAX = 20, BUILD_ID_TEXT_SIZE = 2 * BUILD_ID_MAX + 1 };

struct build_id {
    uint8_t bytes[BUILD_ID_MAX];
    uint8_t size; /* 0: there is none */
};

/* Keeps the first BUILD_ID_MAX bytes, as perf does. All zeros is no id. */
struct build_id build_id_from(const void *bytes, size_t size);
/* The id among the ELF notes in BYTES, or none. */
struct build_id build_id_in_notes(const void *bytes, size_t size, bool swapped);
struct build_id running_kernel_build_id(void);
/* Old recordings pad a short id with zeros, so those make no difference. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);
/* Writes hexadecimal digits to TEXT and returns it. */
const char *build_id_format(const struct build_id *id, char text[BUILD_ID_TEXT_SIZE]);
/* The reverse. None unless TEXT is whole bytes in hexadecimal. */
struct build_id build_id_parse(const char *text);
