#include "script/database/code_rows.h"

struct symbol_key {
    uint64_t object, start;
    uint32_t inlined_name, is_named;
};

struct path_key {
    uint64_t parent, symbol, address;
};

struct path_row {
    struct path_key key;
    uint32_t id; /* 0 until it is added */
};

void code_rows_deinit(struct code_rows *rows)
{
    intern_deinit(&rows->objects);
    intern_deinit(&rows->symbols);
    intern_deinit(&rows->paths);
    string_pool_deinit(&rows->inlined_names);
    vec_deinit(&rows->path_rows);
}

static uint64_t object_row(struct code_rows *rows, struct object *object)
{
    char hex[BUILD_ID_TEXT_SIZE];
    uint32_t known = rows->objects.count, index = intern_u64(&rows->objects, object_id(object));
    if (index == known)
        ADD_ROW(rows->sink, "dso_table", NUMBER_CELL(index + 1), NUMBER_CELL(HOST_MACHINE),
                TEXT_CELL(object_short_name(object)), TEXT_CELL(object_long_name(object)),
                TEXT_CELL(build_id_format(&object_status(object)->build_id, hex)));
    return index + 1;
}

struct code_ids code_rows_place(struct code_rows *rows, const struct place *place,
                                const char *inlined)
{
    if (!place->at.object)
        return (struct code_ids){0};
    const struct symbol *symbol = place->symbol;
    uint64_t start = symbol ? symbol->start : place->at.offset;
    struct symbol_key key = {object_row(rows, place->at.object), start,
                             inlined ? string_pool_add(&rows->inlined_names, inlined) : NO_ID,
                             symbol != NULL};
    uint32_t known = rows->symbols.count, index = intern(&rows->symbols, &key, sizeof key);
    if (index == known)
        ADD_ROW(rows->sink, "symbol_table", NUMBER_CELL(index + 1), NUMBER_CELL(key.object), NUMBER_CELL(start),
                NUMBER_CELL(start + (symbol ? symbol->size : 0)), NUMBER_CELL(symbol ? symbol->binding : 0),
                TEXT_CELL(inlined ?: place_symbol_name(place) ?: "unknown"));
    return (struct code_ids){key.object, index + 1, place->at.offset - start};
}

static call_path find_path(struct code_rows *rows, struct path_key key)
{
    call_path path = intern(&rows->paths, &key, sizeof key);
    if (path == rows->path_rows.count)
        vec_push(&rows->path_rows, {key});
    return path;
}

call_path code_rows_path(struct code_rows *rows, call_path parent, uint64_t symbol,
                         uint64_t address)
{
    if (parent == NO_PATH)
        parent = find_path(rows, (struct path_key){NO_PATH});
    return find_path(rows, (struct path_key){parent, symbol, symbol ? 0 : address});
}

uint64_t code_rows_path_id(struct code_rows *rows, call_path path)
{
    struct path_row *all = rows->path_rows.items;
    VEC(call_path) missing = {0};
    for (call_path outer = path; outer != NO_PATH && !all[outer].id; outer = all[outer].key.parent)
        vec_push(&missing, outer);
    while (missing.count) {
        struct path_row *row = &all[missing.items[--missing.count]];
        row->id = ++rows->added_paths;
        ADD_ROW(rows->sink, "call_path_table", NUMBER_CELL(row->id),
                NUMBER_CELL(row->key.parent == NO_PATH ? 0 : all[row->key.parent].id),
                NUMBER_CELL(row->key.symbol), NUMBER_CELL(row->key.address));
    }
    vec_deinit(&missing);
    return all[path].id;
}

uint64_t code_rows_parent_id(struct code_rows *rows, call_path path)
{
    return code_rows_path_id(rows, rows->path_rows.items[path].key.parent);
}
