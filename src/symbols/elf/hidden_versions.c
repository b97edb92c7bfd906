#include "symbols/elf/hidden_versions.h"

enum { VERSION_HIDDEN = 0x8000, LONGEST_COMPARED = 1024 };

struct placed_name {
    uint64_t value, hash;
};

static struct placed_name place_name(uint64_t value, const char *name)
{
    size_t length = strnlen(name, LONGEST_COMPARED);
    const char *version = memchr(name, '@', length);
    return (struct placed_name){value,
                                hash_bytes(name, version ? (size_t)(version - name) : length)};
}

void hidden_versions_init(struct hidden_versions *hidden, const struct elf_symtab *exported,
                          Elf_Data *versions)
{
    *hidden = (struct hidden_versions){0};
    GElf_Versym version;
    GElf_Sym entry;
    for (int i = 0; versions && gelf_getversym(versions, i, &version); i++)
        if (version & VERSION_HIDDEN && *elf_symtab_get(exported, i, &entry))
            intern_u64(&hidden->addresses, entry.st_value);
    for (int i = 0; hidden->addresses.count && gelf_getversym(versions, i, &version); i++) {
        const char *name = elf_symtab_get(exported, i, &entry);
        if (intern_find_u64(&hidden->addresses, entry.st_value) == NO_ID)
            continue;
        struct placed_name key = place_name(entry.st_value, name);
        uint32_t id = intern(&hidden->names, &key, sizeof key);
        if (id == hidden->is_hidden.count)
            vec_push(&hidden->is_hidden, true);
        hidden->is_hidden.items[id] &= (version & VERSION_HIDDEN) != 0;
    }
}

void hidden_versions_deinit(struct hidden_versions *hidden)
{
    intern_deinit(&hidden->addresses);
    intern_deinit(&hidden->names);
    vec_deinit(&hidden->is_hidden);
}

bool is_hidden_version(const struct hidden_versions *hidden, uint64_t value, const char *name)
{
    if (intern_find_u64(&hidden->addresses, value) == NO_ID)
        return false;
    const char *version = memchr(name, '@', strnlen(name, LONGEST_COMPARED));
    if (version)
        return version[1] != '@';
    struct placed_name key = place_name(value, name);
    uint32_t id = intern_find(&hidden->names, &key, sizeof key);
    return id != NO_ID && hidden->is_hidden.items[id];
}
