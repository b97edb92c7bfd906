#include "symbols/elf/elf_image.h"

static struct cursor file_part(const struct elf_image *image, uint64_t offset, uint64_t size)
{
    const struct elf_file *file = image->file;
    offset = MIN(offset, file->size);
    return cursor_over(file->bytes + offset, MIN(size, file->size - offset), image->swapped);
}

void elf_image_init(struct elf_image *image, const struct elf_file *file)
{
    *image = (struct elf_image){.file = file,
                                .dynamic = cursor_over(NULL, 0, false),
                                .word_size = file->header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4,
                                .swapped = elf_is_swapped(file->elf)};
    if (!file->has_code)
        return;
    elf_file_layout(file, &image->layout);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_DYNAMIC)
            image->dynamic = file_part(image, segment.p_offset, segment.p_filesz);
}

void elf_image_deinit(struct elf_image *image)
{
    vec_deinit(&image->layout);
}

struct cursor elf_image_at(const struct elf_image *image, uint64_t address)
{
    const struct segment *segment = layout_find_address(&image->layout, address);
    uint64_t distance = segment ? address - segment->address : 0;
    if (!segment || distance >= segment->file_size)
        return file_part(image, 0, 0);
    return file_part(image, segment->offset + distance, segment->file_size - distance);
}

uint64_t elf_image_tag(const struct elf_image *image, uint64_t tag)
{
    struct cursor entries = image->dynamic;
    for (uint64_t found; (found = elf_image_word(image, &entries)) != DT_NULL;) {
        uint64_t value = elf_image_word(image, &entries);
        if (found == tag)
            return value;
    }
    return 0;
}

Elf_Data *elf_image_table(const struct elf_image *image, uint64_t tag, Elf_Type type,
                          uint64_t count)
{
    Elf *elf = image->file->elf;
    uint64_t address = elf_image_tag(image, tag);
    struct cursor table = elf_image_at(image, address);
    if (!address || !count || !cursor_array(&table, count, gelf_fsize(elf, type, 1, EV_CURRENT)))
        return NULL;
    return elf_getdata_rawchunk(elf, table.start - image->file->bytes, cursor_position(&table),
                                type);
}

Elf_Data *elf_image_relocations(const struct elf_image *image, bool of_plt)
{
    Elf_Type type = of_plt && elf_image_tag(image, DT_PLTREL) == DT_REL ? ELF_T_REL : ELF_T_RELA;
    uint64_t size = elf_image_tag(image, of_plt ? DT_PLTRELSZ : DT_RELASZ);
    return elf_image_table(image, of_plt ? DT_JMPREL : DT_RELA, type,
                           size / gelf_fsize(image->file->elf, type, 1, EV_CURRENT));
}

/* The last symbol ends the chain of the bucket that starts last. */
static uint64_t count_by_gnu_hash(const struct elf_image *image, struct cursor table)
{
    uint32_t buckets = cursor_u32(&table);
    uint32_t first_hashed = cursor_u32(&table);
    uint32_t filter_words = cursor_u32(&table);
    cursor_u32(&table);
    cursor_array(&table, filter_words, image->word_size);
    uint64_t last = 0;
    for (; buckets && !table.failed; buckets--) {
        uint32_t start = cursor_u32(&table);
        last = MAX(last, start);
    }
    if (last < first_hashed)
        return first_hashed;
    cursor_array(&table, last - first_hashed, sizeof(uint32_t));
    while (!(cursor_u32(&table) & 1) && !table.failed)
        last++;
    return table.failed ? 0 : last + 1;
}

uint64_t elf_image_symbol_count(const struct elf_image *image)
{
    uint64_t address = elf_image_tag(image, DT_HASH);
    if (!address) {
        address = elf_image_tag(image, DT_GNU_HASH);
        return address ? count_by_gnu_hash(image, elf_image_at(image, address)) : 0;
    }
    struct cursor table = elf_image_at(image, address);
    bool is_wide = image->file->header.e_machine == EM_S390 && image->word_size == 8;
    cursor_bytes(&table, is_wide ? 8 : 4);
    return is_wide ? cursor_u64(&table) : cursor_u32(&table);
}

bool elf_file_has_sections(const struct elf_file *file)
{
    return elf_nextscn(file->elf, NULL);
}
