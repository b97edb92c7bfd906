/* An ELF file as the loader sees it: by address and through its dynamic segment, with no need of a
 * section table. */
#pragma once

#include "base/cursor.h"
#include "symbols/elf/elf_file.h"

struct elf_image {
    const struct elf_file *file;
    elf_layout layout;
    struct cursor dynamic;
    uint8_t word_size;
    bool swapped;
};

void elf_image_init(struct elf_image *image, const struct elf_file *file);
void elf_image_deinit(struct elf_image *image);

/* The bytes from ADDRESS to the end of its segment. Safe on any thread. */
struct cursor elf_image_at(const struct elf_image *image, uint64_t address);

static inline uint64_t elf_image_word(const struct elf_image *image, struct cursor *cursor)
{
    return image->word_size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
}

/* The value of a DT_* tag, or 0. */
uint64_t elf_image_tag(const struct elf_image *image, uint64_t tag);
/* COUNT entries at the address that TAG gives, for gelf's accessors; or NULL. */
Elf_Data *elf_image_table(const struct elf_image *image, uint64_t tag, Elf_Type type,
                          uint64_t count);
/* The relocations of the PLT's slots, or else the others that have addends. May be NULL. */
Elf_Data *elf_image_relocations(const struct elf_image *image, bool of_plt);
/* The length of the dynamic symbol table, which only its hash tables tell. */
uint64_t elf_image_symbol_count(const struct elf_image *image);

/* False after sstrip, and for a file that is cut short. */
bool elf_file_has_sections(const struct elf_file *file);
