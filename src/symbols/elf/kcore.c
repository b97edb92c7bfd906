#include "symbols/elf/kcore.h"

#include "base/file.h"
#include "symbols/elf/elf_file.h"

#include <unistd.h>

struct kcore {
    char *path;
    elf_layout layout;
};

static size_t read_at(const char *path, uint64_t offset, void *buffer, size_t size)
{
    struct stat status;
    int fd = file_open_regular(path, &status);
    if (fd < 0)
        return 0;
    ssize_t got = pread(fd, buffer, size, (off_t)offset);
    close(fd);
    return MAX(got, 0);
}

struct kcore *kcore_create(const char *path)
{
    enum { HEADERS_SIZE = 1 << 16 };
    void *headers = xmalloc(HEADERS_SIZE);
    struct elf_file *file =
        elf_file_from_memory(headers, read_at(path, 0, headers, HEADERS_SIZE), path);
    if (!file)
        return NULL;
    struct kcore *kcore = NEW(struct kcore, 1);
    kcore->path = xstrdup(path);
    elf_file_layout(file, &kcore->layout);
    elf_file_destroy(file);
    return kcore;
}

void kcore_destroy(struct kcore *kcore)
{
    if (!kcore)
        return;
    vec_deinit(&kcore->layout);
    free(kcore->path);
    free(kcore);
}

size_t kcore_read(const struct kcore *kcore, uint64_t address, void *buffer, size_t size)
{
    const struct segment *segment = layout_find_address(&kcore->layout, address);
    if (!segment || address - segment->address >= segment->file_size)
        return 0;
    uint64_t distance = address - segment->address;
    return read_at(kcore->path, segment->offset + distance, buffer,
                   MIN(size, segment->file_size - distance));
}
