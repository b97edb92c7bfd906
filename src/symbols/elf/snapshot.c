#include "symbols/elf/snapshot.h"

#include "base/file.h"

#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST_COPIED_DWARF_SECTION = 8 << 20 };

struct piece {
    size_t offset, size;
};

/* One allocation, which the file frees. */
struct snapshot {
    _Atomic int64_t checked_at;
    atomic_bool is_overwritten;
    bool has_code, has_dwarf;
    size_t count;
    struct piece pieces[16];
};

static bool is_overwritten(const struct elf_file *file)
{
    struct stat now;
    return !stat(file->path, &now) && file_is_same(&now, &file->status) &&
           !file_is_unchanged(&now, &file->status);
}

static bool is_large_dwarf(const struct elf_file *file, const GElf_Shdr *section)
{
    const char *name = elf_section_name(file->elf, section);
    return section->sh_size > LARGEST_COPIED_DWARF_SECTION && !(section->sh_flags & SHF_ALLOC) &&
           elf_file_contents(file, section) && strstr(name, "debug_") && !strstr(name, "_frame");
}

static void choose_all_but_large_dwarf(struct snapshot *snapshot, const struct elf_file *file,
                                       size_t page)
{
    size_t from = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; snapshot->count + 1 < ARRAY_SIZE(snapshot->pieces) &&
                                  (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_offset <= from ||
            !is_large_dwarf(file, &header))
            continue;
        snapshot->pieces[snapshot->count++] =
            (struct piece){from, roundup(header.sh_offset, page) - from};
        from = (header.sh_offset + header.sh_size - 1) / page * page;
    }
    snapshot->pieces[snapshot->count++] = (struct piece){from, file->size - from};
}

/* Every symbol's name points into one of these. */
static void choose_string_tables(struct snapshot *snapshot, const struct elf_file *file,
                                 size_t page)
{
    snapshot->count = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; snapshot->count < ARRAY_SIZE(snapshot->pieces) &&
                                  (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_STRTAB || !header.sh_size ||
            !elf_file_contents(file, &header))
            continue;
        size_t from = header.sh_offset / page * page;
        snapshot->pieces[snapshot->count++] =
            (struct piece){from, roundup(header.sh_offset + header.sh_size, page) - from};
    }
}

static bool copy_pieces(const struct snapshot *snapshot, const struct elf_file *file, int fd)
{
    for (size_t i = 0; i < snapshot->count; i++)
        if (!file_write_all(fd, file->bytes + snapshot->pieces[i].offset, snapshot->pieces[i].size))
            return false;
    if (is_overwritten(file))
        return false;
    off_t position = 0;
    for (size_t i = 0; i < snapshot->count; position += (off_t)snapshot->pieces[i++].size)
        if (mmap((void *)(file->bytes + snapshot->pieces[i].offset), snapshot->pieces[i].size,
                 PROT_READ, MAP_SHARED | MAP_FIXED, fd, position) == MAP_FAILED)
            return false;
    return true;
}

static bool copy_and_close(const struct snapshot *snapshot, const struct elf_file *file, int fd)
{
    if (fd < 0)
        return false;
    bool copied = copy_pieces(snapshot, file, fd);
    close(fd);
    return copied;
}

/* libelf reads a file into memory if it cannot map it. */
static bool is_mapped(const struct elf_file *file, size_t page)
{
    return !file->owned_bytes && (uintptr_t)file->bytes % page == 0;
}

void snapshot_take(struct elf_file *file)
{
    size_t page = sysconf(_SC_PAGESIZE);
    if (!file || file->snapshot || !is_mapped(file, page))
        return;
    struct snapshot *snapshot = file->snapshot = NEW(struct snapshot, 1);
    struct error error;
    /* A package manager renames a new file into place, which harms no mapping. */
    bool is_installed = file->status.st_uid == 0 && access(file->path, W_OK);
    choose_all_but_large_dwarf(snapshot, file, page);
    snapshot->has_code = !is_installed && copy_and_close(snapshot, file, file_open_scratch(&error));
    snapshot->has_dwarf = snapshot->has_code && snapshot->count == 1;
    if (snapshot->has_code)
        return;
    choose_string_tables(snapshot, file, page);
    if (!copy_and_close(snapshot, file, memfd_create("names", MFD_CLOEXEC)))
        snapshot->count = 0;
}

void snapshot_share(const struct elf_file *file, const struct elf_file *again)
{
    const struct snapshot *snapshot = file->snapshot;
    if (!snapshot || again->size != file->size || !is_mapped(again, sysconf(_SC_PAGESIZE)))
        return;
    /* With an old size of 0, mremap maps the same pages once more. */
    for (const struct piece *piece = snapshot->pieces; piece < snapshot->pieces + snapshot->count;
         piece++)
        mremap((void *)(file->bytes + piece->offset), 0, piece->size, MREMAP_MAYMOVE | MREMAP_FIXED,
               again->bytes + piece->offset);
}

/* A query asks for each address, so the file is looked at once in a tick of the clock. */
static bool was_overwritten(const struct elf_file *file)
{
    struct snapshot *snapshot = file->snapshot;
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
    int64_t now = time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
    if (!snapshot->is_overwritten && snapshot->checked_at != now) {
        if (is_overwritten(file))
            snapshot->is_overwritten = true;
        snapshot->checked_at = now;
    }
    return snapshot->is_overwritten;
}

bool snapshot_lost_code(const struct elf_file *file)
{
    return file && file->snapshot && !file->snapshot->has_code && was_overwritten(file);
}

bool snapshot_lost_dwarf(const struct elf_file *file)
{
    return file && file->snapshot && !file->snapshot->has_dwarf && was_overwritten(file);
}
