/* Kernel memory as an ELF core file: /proc/kcore, or the copy that `perf record --kcore` makes.
 * It cannot be mapped, so it is opened for each read. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* NULL unless PATH is such a file. */
struct kcore *kcore_create(const char *path);
void kcore_destroy(struct kcore *kcore);
/* Returns the number of bytes read. */
size_t kcore_read(const struct kcore *kcore, uint64_t address, void *buffer, size_t size);
