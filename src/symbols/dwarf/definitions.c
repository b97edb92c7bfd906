#include "symbols/dwarf/definitions.h"

#include "base/text.h"
#include "symbols/dwarf/elf_handle.h"

#include <dwarf.h>

enum { MOST_LINKS = 16, DEEPEST_SCOPE = 32 };

static Dwarf_Die follow(Dwarf_Die die, unsigned link)
{
    for (int i = 0; i < MOST_LINKS && die_follow(&die, link, &die);)
        i++;
    return die;
}

Dwarf_Die origin_of_copy(Dwarf_Die copy)
{
    return follow(copy, DW_AT_abstract_origin);
}

static const char *keep(struct definitions *definitions, char *made)
{
    if (!made)
        return NULL;
    uint32_t id = string_pool_add(&definitions->strings, made);
    free(made);
    return string_pool_get(&definitions->strings, id);
}

const char *definitions_keep_path(struct definitions *definitions, const char *path)
{
    return keep(definitions, tidy_path(NULL, path));
}

/* An entry has no link to its parent, so each level's children are listed once and searched. */
static const entry_addresses *children_of(struct definitions *definitions, Dwarf_Die *parent)
{
    uint32_t id = intern_u64(&definitions->parents, (uintptr_t)parent->addr);
    if (id == definitions->children.count) {
        entry_addresses *children = vec_push(&definitions->children, {0});
        Dwarf_Die die;
        for (int end = dwarf_child(parent, &die); !end; end = dwarf_siblingof(&die, &die))
            vec_push(children, die.addr);
    }
    return &definitions->children.items[id];
}

/* False at the top of the unit. */
static bool find_parent(struct definitions *definitions, Dwarf_Die *die, Dwarf_Die *parent)
{
    if (!dwarf_diecu(die, parent, NULL, NULL))
        return false;
    for (int depth = 0; depth < DEEPEST_SCOPE; depth++) {
        const entry_addresses *children = children_of(definitions, parent);
        size_t low = 0;
        for (size_t high = children->count; low < high;) {
            size_t middle = (low + high) / 2;
            if ((char *)children->items[middle] <= (char *)die->addr)
                low = middle + 1;
            else
                high = middle;
        }
        if (low && children->items[low - 1] == die->addr)
            return depth > 0;
        if (!low ||
            !dwarf_die_addr_die(dwarf_cu_getdwarf(die->cu), children->items[low - 1], parent))
            return false;
    }
    return false;
}

static uint32_t inherited_number(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(die_inherited(die, name, &attribute), &number) ? 0 : number;
}

static bool read_position(struct definitions *definitions, Dwarf_Die *die, struct definition *out)
{
    Dwarf_Attribute file;
    Dwarf_Word number;
    /* Go gives a function that it inlines a line, but no file. */
    out->line = out->last_line = inherited_number(die, DW_AT_decl_line);
    if (dwarf_formudata(die_inherited(die, DW_AT_decl_file, &file), &number))
        return false;
    out->file = keep(definitions, unit_file_path(&definitions->files, file.cu, number));
    out->column = inherited_number(die, DW_AT_decl_column);
    out->is_declared = out->file != NULL;
    return true;
}

static bool has_unique_names(Dwarf_Die *unit)
{
    enum { LANGUAGE_C17 = 0x2c };
    int language = dwarf_srclang(unit);
    return language == DW_LANG_C || language == DW_LANG_C89 || language == DW_LANG_C99 ||
           language == DW_LANG_C11 || language == LANGUAGE_C17 || language == DW_LANG_Go;
}

struct definition definition_of(struct definitions *definitions, Dwarf_Die *origin)
{
    Dwarf_Die unit, parent;
    if (!dwarf_diecu(origin, &unit, NULL, NULL))
        return (struct definition){0};
    struct definition definition = {
        .name = die_inherited_string(origin, DW_AT_name),
        .linkage_name = die_inherited_string(origin, DW_AT_linkage_name)
                            ?: die_inherited_string(origin, DW_AT_MIPS_linkage_name),
        .unit = origin->cu,
        .is_only_one = has_unique_names(&unit),
    };
    /* gcc gives a lambda's position to its class. */
    Dwarf_Die declaration = follow(*origin, DW_AT_specification);
    if (!read_position(definitions, origin, &definition) &&
        die_inherited(origin, DW_AT_artificial, &(Dwarf_Attribute){0}) &&
        find_parent(definitions, &declaration, &parent))
        read_position(definitions, &parent, &definition);
    return definition;
}

/* NULL for a block, which is no part of a name. */
static const char *scope_name(Dwarf_Die *die, const char *inner)
{
    const char *name = die_inherited_string(die, DW_AT_name);
    switch (dwarf_tag(die)) {
    case DW_TAG_namespace:
        return name ?: "(anonymous namespace)";
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        if (name && strncmp(name, "<lambda", strlen("<lambda")))
            return name;
        return name || !strncmp(inner, "operator()", strlen("operator()")) ? "{lambda}"
                                                                           : "{unnamed type}";
    default:
        return name;
    }
}

const char *scoped_name_of(struct definitions *definitions, Dwarf_Die *origin)
{
    const char *names[DEEPEST_SCOPE] = {die_inherited_string(origin, DW_AT_name)};
    size_t count = 1;
    if (!names[0])
        return NULL;
    Dwarf_Die parent = *origin;
    for (int depth = 1; depth < DEEPEST_SCOPE; depth++) {
        Dwarf_Die declaration = follow(origin_of_copy(parent), DW_AT_specification);
        if (!find_parent(definitions, &declaration, &parent))
            break;
        names[count] = scope_name(&parent, names[count - 1]);
        count += names[count] != NULL;
    }
    struct text scoped = {0};
    while (count--)
        text_printf(&scoped, "%s%s", names[count], count ? "::" : "");
    return keep(definitions, text_take(&scoped));
}

void definitions_deinit(struct definitions *definitions)
{
    unit_files_deinit(&definitions->files);
    string_pool_deinit(&definitions->strings);
    intern_deinit(&definitions->parents);
    vec_each (children, &definitions->children)
        vec_deinit(children);
    vec_deinit(&definitions->children);
}
