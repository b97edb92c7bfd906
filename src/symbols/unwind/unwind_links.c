/* What the names, slots and constant words of an object lead to. */
#include "symbols/unwind/unwind_tables.h"

#include <endian.h>

bool unwind_tables_export(struct unwind_tables *tables, const char *name, size_t length,
                          struct link_target *target)
{
    pthread_mutex_lock(&tables->lock);
    bool found =
        tables->arch && linkage_export(&tables->linkage, tables->binary.elf, name, length, target);
    pthread_mutex_unlock(&tables->lock);
    return found;
}

bool unwind_tables_slot(struct unwind_tables *tables, uint64_t slot, struct link_target *target)
{
    pthread_mutex_lock(&tables->lock);
    bool found = tables->arch && linkage_slot(&tables->linkage, tables->binary.elf, slot, target);
    pthread_mutex_unlock(&tables->lock);
    return found;
}

bool unwind_tables_starts_function(struct unwind_tables *tables, uint64_t address)
{
    uint64_t offset = object_address_to_offset(tables->object, address);
    const struct symbol *symbol = object_symbol_at(tables->object, offset);
    struct cfi_entry entry;
    return symbol ? !symbol->is_data && symbol->start == offset
                  : cfi_find_entry(&tables->eh_frame, address, &entry) && entry.start == address;
}

bool unwind_tables_is_constant(const struct unwind_tables *tables, uint64_t address)
{
    for (size_t i = 0; i < ARRAY_SIZE(tables->constant); i++)
        if (address - tables->constant[i].start < tables->constant[i].size)
            return true;
    return false;
}

bool unwind_tables_constant(struct unwind_tables *tables, uint64_t address,
                            struct link_target *target)
{
    if (unwind_tables_slot(tables, address, target))
        return true;
    if (tables->arch != &arch_x86_64 || !unwind_tables_is_constant(tables, address))
        return false;
    pthread_mutex_lock(&tables->lock);
    bool is_relocated = linkage_pointer(&tables->linkage, tables->binary.elf, address, target);
    pthread_mutex_unlock(&tables->lock);
    if (is_relocated)
        return true;
    /* At a fixed address, and with packed relocations, the word is in the file. */
    uint64_t word = 0;
    object_read_code(tables->object, object_address_to_offset(tables->object, address), &word,
                     sizeof word);
    *target = (struct link_target){.address = le64toh(word)};
    return word;
}
