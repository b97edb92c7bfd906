#include "record/spans/named_function.h"

#include "symbols/objects/object_elf.h"

#include <ctype.h>
#include <string.h>

/* `serve` of `web::Server::serve<int>`, which a mangled name holds too. For the caller to free. */
static char *last_identifier(const char *name)
{
    size_t end = strcspn(name, "<(");
    size_t start = end;
    while (start && (isalnum((unsigned char)name[start - 1]) || name[start - 1] == '_'))
        start--;
    bool is_operator = !strncmp(name + start, "operator", end - start);
    return xstrndup(name + start, is_operator ? 0 : end - start);
}

/* Go's names have dots too, so only the suffixes that compilers make will do. */
static bool goes_by(const char *found, const char *name)
{
    static const char *const suffixes[] = {".cold",     ".constprop.", ".isra.",   ".part.",
                                           ".lto_priv", ".llvm.",      ".__uniq.", ".specialized"};
    if (strncmp(found, name, strlen(name)) != 0)
        return false;
    const char *rest = found + strlen(name);
    for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++)
        if (!strncmp(rest, suffixes[i], strlen(suffixes[i])))
            return true;
    return !*rest || *rest == '@';
}

/* The object's own table keeps one name for each address. */
static bool find_in_elf(struct object *object, enum elf_role role, const char *name, unsigned type,
                        GElf_Sym *found)
{
    struct elf_handle handle;
    bool has = false;
    if (!object_open_elf(object, role, false, &handle))
        return false;
    for (Elf_Scn *section = NULL; !has && (section = elf_nextscn(handle.elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) ||
            (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
            continue;
        Elf_Data *symbols = elf_getdata(section, NULL);
        for (int i = 0; !has && symbols && gelf_getsym(symbols, i, found); i++) {
            const char *its = elf_strptr(handle.elf, header.sh_link, found->st_name);
            has = GELF_ST_TYPE(found->st_info) == type && found->st_shndx != SHN_UNDEF && its &&
                  !strcmp(its, name);
        }
    }
    elf_handle_deinit(&handle);
    return has;
}

bool named_function_is_indirect(struct object *object, const char *name)
{
    GElf_Sym found;
    return find_in_elf(object, ELF_BINARY, name, STT_GNU_IFUNC, &found);
}

static const struct symbol *symbol_of_alias(struct object *object, const char *name)
{
    GElf_Sym alias;
    if (!find_in_elf(object, ELF_BINARY, name, STT_FUNC, &alias) &&
        !find_in_elf(object, ELF_DEBUG, name, STT_FUNC, &alias))
        return NULL;
    uint64_t offset = object_address_to_offset(object, alias.st_value);
    const struct symbol *symbol = object_symbol_at(object, offset);
    return symbol && symbol->start == offset ? symbol : NULL;
}

static bool is_function(const struct symbol *symbol)
{
    return !symbol->is_data && !symbol->is_plt && symbol->size;
}

static void add_parts(struct object *object, const char *name, part_list *parts)
{
    char *identifier = last_identifier(name);
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < count; i++) {
        const struct symbol *symbol = &symbols[i];
        if (is_function(symbol) && strstr(symbol->raw_name, identifier) &&
            (goes_by(symbol->raw_name, name) || goes_by(symbol_name(object, symbol), name)))
            vec_push(parts, {symbol, strstr(symbol->raw_name, ".cold") != NULL});
    }
    free(identifier);
}

void named_function_parts(struct object *object, const char *name, part_list *parts)
{
    add_parts(object, name, parts);
    const struct symbol *other = parts->count ? NULL : symbol_of_alias(object, name);
    if (other)
        add_parts(object, other->raw_name, parts);
}

struct inline_search {
    const char *identifier;
    bool found;
};

static int note_instance(Dwarf_Die *instance UNUSED, void *context)
{
    ((struct inline_search *)context)->found = true;
    return DWARF_CB_ABORT;
}

static int visit_function(Dwarf_Die *function, void *context)
{
    struct inline_search *search = context;
    const char *name = dwarf_diename(function);
    if (name && !strcmp(name, search->identifier) && dwarf_func_inline(function) > 0)
        dwarf_func_inline_instances(function, note_instance, search);
    return search->found ? DWARF_CB_ABORT : DWARF_CB_OK;
}

bool named_function_is_inlined(struct object *object, const char *name, const struct symbol *part)
{
    struct elf_handle handle;
    if (!object_open_elf(object, ELF_DEBUG, true, &handle))
        return false;
    char *identifier = last_identifier(name);
    struct inline_search search = {identifier, false};
    uint64_t address = part ? object_offset_to_address(object, part->start) : 0;
    Dwarf_Die unit;
    for (Dwarf_CU *at = NULL;
         handle.dwarf && !search.found && die_next_unit(handle.dwarf, &at, NULL, &unit);)
        if (!part || dwarf_haspc(&unit, address) > 0)
            dwarf_getfuncs(&unit, visit_function, &search, 0);
    free(identifier);
    elf_handle_deinit(&handle);
    return search.found;
}

const char *named_function_nearest(struct object *object, const char *name)
{
    const char *nearest = NULL;
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < count; i++) {
        if (!is_function(&symbols[i]) || !strcasestr(symbols[i].raw_name, name))
            continue;
        const char *found = symbol_name(object, &symbols[i]);
        if (!nearest || strlen(found) < strlen(nearest))
            nearest = found;
    }
    return nearest;
}
