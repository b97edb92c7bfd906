#include "symbols/elf/function_starts.h"

#include "symbols/cfi/exidx.h"

static struct unwind_section section_named(const struct elf_file *file, const char *name)
{
    GElf_Shdr header;
    const void *bytes =
        elf_section_named(file->elf, name, &header) ? elf_file_contents(file, &header) : NULL;
    if (!bytes)
        return (struct unwind_section){0};
    return (struct unwind_section){bytes, header.sh_size, header.sh_addr,
                                   elf_is_swapped(file->elf)};
}

void end_unsized_symbols(struct symbol_table *table, const struct elf_file *binary)
{
    const struct arch *arch =
        arch_by_elf(binary->header.e_machine, binary->header.e_ident[EI_CLASS]);
    if (!arch || binary->header.e_type == ET_REL)
        return;
    struct cfi_table frames;
    cfi_table_init(&frames, arch, section_named(binary, ".eh_frame"),
                   section_named(binary, ".eh_frame_hdr"), false);
    struct exidx_table exidx = {.index = section_named(binary, ".ARM.exidx")};
    vec_each (symbol, &table->symbols) {
        if (symbol->rank & RANK_SIZED || symbol->is_data)
            continue;
        uint64_t start, end;
        symbol->size = MIN(symbol->size, cfi_next_start(&frames, symbol->start) - symbol->start);
        if (exidx_bounds(&exidx, symbol->start, &start, &end))
            symbol->size = MIN(symbol->size, end - symbol->start);
    }
    cfi_table_deinit(&frames);
}
