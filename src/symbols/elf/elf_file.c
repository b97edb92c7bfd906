#include "symbols/elf/elf_file.h"

#include "base/cursor.h"
#include "base/file.h"
#include "symbols/cfi/leb128.h"
#include "symbols/elf/decompress.h"
#include "symbols/elf/snapshot.h"

#include <errno.h>
#include <linux/fs.h>
#include <linux/magic.h>
#include <pthread.h>
#include <stddef.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/statfs.h>
#include <unistd.h>

/* Each offset is looked up among the segments one by one. Real files have a handful. */
enum { MOST_SEGMENTS = 256 };

static void start_libelf(void)
{
    elf_version(EV_CURRENT);
}

static void need_libelf(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_libelf);
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *section)
{
    size_t names;
    return elf_getshdrstrndx(elf, &names) ? "" : elf_strptr(elf, names, section->sh_name) ?: "";
}

Elf_Scn *elf_section_named(Elf *elf, const char *name, GElf_Shdr *header)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS && header->sh_size &&
            !strcmp(elf_section_name(elf, header), name))
            return section;
    return NULL;
}

static const void *bytes_at(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    return offset <= file->size && size <= file->size - offset ? file->bytes + offset : NULL;
}

const void *elf_file_contents(const struct elf_file *file, const GElf_Shdr *section)
{
    if (section->sh_type == SHT_NOBITS)
        return NULL;
    return bytes_at(file, section->sh_offset, section->sh_size);
}

const void *elf_file_section(const struct elf_file *file, const char *name, size_t *size)
{
    GElf_Shdr header;
    if (!elf_section_named(file->elf, name, &header))
        return NULL;
    *size = header.sh_size;
    return elf_file_contents(file, &header);
}

bool elf_is_swapped(Elf *elf)
{
    const char *ident = elf_getident(elf, NULL);
    return ident && (ident[EI_DATA] == ELFDATA2MSB) != HOST_BIG_ENDIAN;
}

bool elf_get_relocation(Elf_Data *entries, int index, GElf_Rela *relocation)
{
    if (entries->d_type == ELF_T_RELA)
        return gelf_getrela(entries, index, relocation);
    GElf_Rel plain;
    if (!gelf_getrel(entries, index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static struct build_id build_id_at(const struct elf_file *file, uint64_t offset, uint64_t size)
{
    const void *notes = bytes_at(file, offset, size);
    return build_id_in_notes(notes, notes ? size : 0, elf_is_swapped(file->elf));
}

static struct cursor section_cursor(const struct elf_file *file, const char *name)
{
    size_t size = 0;
    const void *bytes = elf_file_section(file, name, &size);
    return cursor_over(bytes, bytes ? size : 0, false);
}

/* Both ends of the link have this section. Returns the name in it, if it is that of the end that is
 * asked for. */
static const char *read_debug_sup(const struct elf_file *file, bool of_target, struct build_id *id)
{
    struct cursor link = section_cursor(file, ".debug_sup");
    cursor_u16(&link); /* its version */
    bool is_target = cursor_u8(&link);
    const char *name = cursor_string(&link);
    uint64_t size = cursor_uleb(&link);
    const void *checksum = cursor_bytes(&link, size);
    if (link.failed || is_target != of_target)
        return NULL;
    *id = build_id_from(checksum, size);
    return name;
}

const char *elf_file_alternate(const struct elf_file *file, struct build_id *id)
{
    struct cursor link = section_cursor(file, ".gnu_debugaltlink");
    const char *name = cursor_string(&link);
    *id = build_id_from(link.at, cursor_left(&link));
    return name ?: read_debug_sup(file, false, id);
}

static struct build_id find_build_id(const struct elf_file *file)
{
    struct build_id id = {0};
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; !id.size && (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE)
            id = build_id_at(file, header.sh_offset, header.sh_size);
    GElf_Phdr segment;
    for (int i = 0; !id.size && i < MOST_SEGMENTS && gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_NOTE)
            id = build_id_at(file, segment.p_offset, segment.p_filesz);
    if (!file->header.e_phnum)
        read_debug_sup(file, true, &id);
    return id;
}

static bool has_code(const struct elf_file *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));)
        if (gelf_getshdr(section, &header) && (header.sh_flags & SHF_EXECINSTR) && header.sh_size)
            return header.sh_type != SHT_NOBITS;
    return true;
}

/* Whether a section is compressed, and then the size that it claims. BYTES are its contents, or
 * NULL. */
static bool is_packed(const struct elf_file *file, const GElf_Shdr *section, const void *bytes,
                      uint64_t *size)
{
    size_t stored = bytes ? section->sh_size : 0;
    if (section->sh_flags & SHF_COMPRESSED) {
        bool is_wide = file->header.e_ident[EI_CLASS] == ELFCLASS64;
        struct cursor header = cursor_over(bytes, stored, elf_is_swapped(file->elf));
        cursor_bytes(&header,
                     is_wide ? offsetof(Elf64_Chdr, ch_size) : offsetof(Elf32_Chdr, ch_size));
        *size = is_wide ? cursor_u64(&header) : cursor_u32(&header);
        return true;
    }
    /* The older form, .zdebug_*, goes by its bytes: asking for its name would already inflate the
     * table of names. A size with its top bytes set is a string that happens to begin alike. */
    struct cursor header = cursor_over(bytes, stored, !HOST_BIG_ENDIAN);
    const char *magic = cursor_bytes(&header, 4);
    *size = cursor_u64(&header);
    return !(section->sh_flags & SHF_ALLOC) && magic && !memcmp(magic, "ZLIB", 4) && !(*size >> 40);
}

/* libelf and libdw inflate whatever a section claims, and any number of sections can share the
 * same bytes. Past this check, reading every section takes time and memory in proportion. */
static bool measure_sections(struct elf_file *file, size_t stored_size)
{
    enum { GREATEST_OVERLAP = 4 };
    uint64_t covered = 0;
    uint64_t inflated = 0;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (!gelf_getshdr(section, &header))
            continue;
        const void *bytes = elf_file_contents(file, &header);
        uint64_t size;
        bool packed = is_packed(file, &header, bytes, &size);
        file->has_packed_sections |= packed;
        if (!bytes)
            continue;
        uint64_t claim = packed ? size : 0;
        covered += header.sh_size;
        inflated += claim;
        if (covered / GREATEST_OVERLAP > file->size || claim > LARGEST_DECOMPRESSED ||
            inflated > decompression_allowance(stored_size))
            return false;
    }
    file->inflated_size = file->size + inflated;
    return true;
}

/* STORED_SIZE is that on disk, where the image may be compressed as a whole. */
static struct elf_file *create(Elf *elf, void *owned_bytes, size_t stored_size, const char *path)
{
    struct elf_file *file = NEW(struct elf_file, 1);
    *file = (struct elf_file){.elf = elf, .owned_bytes = owned_bytes, .path = xstrdup(path)};
    bool is_elf = elf && gelf_getehdr(elf, &file->header) &&
                  (file->bytes = (const uint8_t *)elf_rawfile(elf, &file->size));
    if (!is_elf || !measure_sections(file, stored_size)) {
        elf_file_destroy(file);
        errno = is_elf ? EFBIG : ENOEXEC;
        return NULL;
    }
    file->build_id = find_build_id(file);
    file->has_code = has_code(file);
    return file;
}

static struct elf_file *open_memory(void *bytes, size_t size, size_t stored_size, const char *path)
{
    need_libelf();
    Elf *elf = bytes && size >= EI_NIDENT ? elf_memory(bytes, size) : NULL;
    return create(elf, bytes, stored_size, path);
}

struct elf_file *elf_file_from_memory(void *bytes, size_t size, const char *path)
{
    return open_memory(bytes, size, size, path);
}

struct elf_file *elf_file_unpack(const void *packed, size_t packed_size, const char *path)
{
    size_t size = 0;
    void *plain = decompress(packed, packed_size, &size);
    return open_memory(plain, size, packed_size, path);
}

static struct elf_file *open_descriptor(int fd, const char *path)
{
    need_libelf();
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
    size_t size = 0;
    errno = 0;
    const char *bytes = elf ? elf_rawfile(elf, &size) : NULL;
    if (!bytes && errno == ENOMEM) {
        elf_end(elf);
        errno = ENOMEM;
        return NULL;
    }
    if (!bytes || !is_compressed(bytes, size))
        return create(elf, NULL, size, path);
    struct elf_file *file = elf_file_unpack(bytes, size, path);
    int cause = errno;
    elf_end(elf);
    errno = cause;
    return file;
}

struct elf_file *elf_file_open(const char *path)
{
    struct stat status;
    int fd = file_open_regular(path, &status);
    if (fd < 0)
        return NULL;
    /* /proc/kcore is ELF too, and libelf would try to read all of it. */
    struct statfs system;
    if (!fstatfs(fd, &system) && system.f_type == PROC_SUPER_MAGIC) {
        close(fd);
        errno = ENXIO;
        return NULL;
    }
    struct elf_file *file = open_descriptor(fd, path);
    int cause = errno;
    if (file) {
        long generation = 0;
        file->status = status;
        /* Despite the request's name, file systems store an int. */
        if (!ioctl(fd, FS_IOC_GETVERSION, &generation))
            memcpy(&file->generation, &generation, sizeof file->generation);
        elf_cntl(file->elf, ELF_C_FDDONE);
    }
    close(fd);
    errno = cause;
    return file;
}

static void *copy_bytes(const struct elf_file *file)
{
    return memcpy(xmalloc(file->size), file->bytes, file->size);
}

struct elf_file *elf_file_borrow(const struct elf_file *file)
{
    if (snapshot_lost_code(file))
        return NULL;
    return create(elf_memory((char *)file->bytes, file->size), NULL, file->size, file->path);
}

struct elf_file *elf_file_reopen(const struct elf_file *file, int *fd)
{
    *fd = -1;
    if (snapshot_lost_dwarf(file))
        return NULL;
    struct stat status;
    int opened = file->owned_bytes ? -1 : file_open_regular(file->path, &status);
    bool same = opened >= 0 && file_is_same(&status, &file->status) &&
                file_is_unchanged(&status, &file->status);
    /* After a rebuild, our mapping is the only way to the verified bytes. */
    struct elf_file *copy = same ? open_descriptor(opened, file->path)
                                 : elf_file_from_memory(copy_bytes(file), file->size, file->path);
    if (copy && !build_id_equal(&copy->build_id, &file->build_id)) {
        elf_file_destroy(copy);
        copy = NULL;
    }
    if (copy && same)
        snapshot_share(file, copy);
    *fd = opened;
    return copy;
}

void elf_file_destroy(struct elf_file *file)
{
    if (!file)
        return;
    elf_end(file->elf);
    free(file->owned_bytes);
    free(file->snapshot);
    free(file->path);
    free(file);
}

static bool has_section(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    return file && elf_section_named(file->elf, name, &header);
}

bool elf_file_has_symtab(const struct elf_file *file)
{
    return has_section(file, ".symtab");
}

bool elf_file_has_dwarf(const struct elf_file *file)
{
    return has_section(file, ".debug_info") || has_section(file, ".zdebug_info");
}

uint64_t *elf_place_sections(Elf *elf, size_t *count)
{
    if (elf_getshdrnum(elf, count))
        *count = 0;
    uint64_t *addresses = NEW(uint64_t, *count + 1);
    uint64_t next = 0;
    uint64_t text = 0;
    for (size_t i = 0; i < *count; i++) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(elf, i), &header) || !(header.sh_flags & SHF_ALLOC))
            continue;
        const char *name = elf_section_name(elf, &header);
        addresses[i] = NOT_PLACED;
        if (!(header.sh_flags & SHF_EXECINSTR) || !strncmp(name, ".init", strlen(".init")))
            continue;
        uint64_t alignment = header.sh_addralign ?: 1;
        addresses[i] = (next + alignment - 1) / alignment * alignment;
        next = addresses[i] + header.sh_size;
        if (!strcmp(name, ".text"))
            text = addresses[i];
    }
    for (size_t i = 0; text && i < *count; i++) {
        GElf_Shdr header;
        if (gelf_getshdr(elf_getscn(elf, i), &header) && (header.sh_flags & SHF_ALLOC))
            addresses[i] = addresses[i] < text || addresses[i] == NOT_PLACED ? NOT_PLACED
                                                                             : addresses[i] - text;
    }
    return addresses;
}

/* For modules, and for the files of `perf inject --jit`, which have no program headers. */
static void lay_out_sections(const struct elf_file *file, elf_layout *layout)
{
    size_t count;
    uint64_t *placed = elf_place_sections(file->elf, &count);
    for (size_t i = 0; i < count && layout->count < MOST_SEGMENTS; i++) {
        GElf_Shdr header;
        if (!gelf_getshdr(elf_getscn(file->elf, i), &header) || placed[i] == NOT_PLACED ||
            !(header.sh_flags & SHF_ALLOC))
            continue;
        vec_push(layout, (struct segment){
                             .address = file->header.e_type == ET_REL ? placed[i] : header.sh_addr,
                             .offset = header.sh_offset,
                             .file_size = header.sh_type == SHT_NOBITS ? 0 : header.sh_size,
                             .memory_size = header.sh_size});
    }
    free(placed);
}

void elf_file_layout(const struct elf_file *file, elf_layout *layout)
{
    GElf_Phdr header;
    for (int i = 0; layout->count < MOST_SEGMENTS && gelf_getphdr(file->elf, i, &header); i++)
        if (header.p_type == PT_LOAD)
            vec_push(layout, (struct segment){header.p_vaddr, header.p_offset, header.p_filesz,
                                              header.p_memsz});
    if (!layout->count)
        lay_out_sections(file, layout);
}

const struct segment *layout_find_address(const elf_layout *layout, uint64_t address)
{
    vec_each (segment, layout)
        if (address - segment->address < segment->memory_size)
            return segment;
    return NULL;
}

const struct segment *layout_find_offset(const elf_layout *layout, uint64_t offset)
{
    const struct segment *zero_filled = NULL;
    vec_each (segment, layout) {
        if (offset - segment->offset < segment->file_size)
            return segment;
        if (offset - segment->offset < segment->memory_size)
            zero_filled = segment;
    }
    return zero_filled;
}

void elf_file_pass_over(const struct elf_file *file, const void *from, const void *until)
{
    size_t page = (size_t)getpagesize();
    size_t first = (uintptr_t)from - (uintptr_t)file->bytes;
    size_t end = (uintptr_t)until - (uintptr_t)file->bytes;
    if (!file->owned_bytes && (uintptr_t)file->bytes % page == 0 && first < end &&
        end <= file->size)
        madvise((char *)file->bytes + first / page * page, (end / page - first / page) * page,
                MADV_DONTNEED);
}
