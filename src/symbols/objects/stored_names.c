#include "symbols/objects/stored_names.h"

#include "symbols/objects/canonical.h"
#include "symbols/objects/object_private.h"

struct stored_list {
    enum stored_base base;
    symbol_list symbols;
};

uint32_t objects_symbol_list(struct objects *objects, const char *path, enum stored_base base)
{
    struct stored_names *names = &objects->stored_names;
    uint32_t id = string_pool_add(&names->paths, path);
    if (id == names->lists.count)
        vec_push(&names->lists, {.base = base});
    return id;
}

void objects_note_symbol(struct objects *objects, uint32_t list, uint64_t start, uint64_t size,
                         const char *name)
{
    vec_push(&objects->stored_names.lists.items[list].symbols,
             {.start = start,
              .size = size,
              .raw_name = name,
              .binding = STB_GLOBAL,
              .rank = RANK_FUNCTION | RANK_SIZED});
}

static void add_list(struct object *object, const struct object *alias,
                     const struct stored_list *list)
{
    const struct object_identity *mapping = &alias->identity;
    uint64_t address = list->base == FROM_ADDRESS_ZERO ? 0 : mapping->start;
    if (list->base == FROM_FILE_START)
        address -= mapping->page_offset;
    uint64_t base = alias->is_absolute ? address + alias->shift
                                       : address - mapping->start + mapping->page_offset;
    vec_each (stored, &list->symbols) {
        struct symbol symbol = *stored;
        symbol.start += base;
        if (symbol.size && *symbol.raw_name)
            symbol_table_add(&object->table, symbol);
    }
}

void object_add_stored_names(struct object *object)
{
    if (object->status.state == OBJECT_FINE && object->table.symbols.count)
        return;
    /* Each recording has only the functions that it sampled. */
    struct intern_table added = {0};
    for (const struct object *alias = object; alias; alias = object_next_alias(alias)) {
        const struct stored_names *names = &alias->registry->stored_names;
        uint32_t id =
            names->lists.count ? string_pool_find(&names->paths, alias->long_name) : NO_ID;
        uint32_t known = added.count;
        if (id != NO_ID && intern_u64(&added, (uintptr_t)&names->lists.items[id]) == known)
            add_list(object, alias, &names->lists.items[id]);
    }
    if (added.count)
        symbol_table_finish(&object->table, BEST_ALIAS_WINS);
    intern_deinit(&added);
}

void stored_names_deinit(struct stored_names *names)
{
    vec_each (list, &names->lists)
        vec_deinit(&list->symbols);
    vec_deinit(&names->lists);
    string_pool_deinit(&names->paths);
}
