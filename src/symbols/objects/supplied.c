#include "symbols/objects/supplied.h"

#include "symbols/objects/canonical.h"
#include "symbols/objects/object_private.h"

/* Each function has a stretch of the made-up offsets. */
enum { STRETCH_BITS = 30 };

/* Strings are ids, or NO_ID. It has no padding. */
struct function_key {
    uint32_t name, file, line, column;
};

/* A line with those that it is inlined in, so that equal chains have equal ids. */
struct chain {
    uint32_t function, file, line;
    uint32_t outer; /* NO_ID in the real function */
};

struct known_function {
    struct symbol symbol; /* `start` is its first place, or NO_OFFSET */
    uint32_t made_up;     /* how many of its offsets are */
};

struct supplied {
    struct object *binary;
    struct string_pool strings;
    struct intern_table functions, chains, offsets;
    VEC(struct known_function) known; /* by function */
    VEC(uint64_t) made_up_offsets;    /* by chain; 0 if it has none */
    VEC(uint32_t) chain_at;           /* by id among the offsets */
    uint64_t *places;                 /* those offsets, by symbol and then ascending */
    size_t *first_places;             /* by symbol, and one more */
    bool has_lines, is_go;
};

struct supplied *supplied_create(void)
{
    return NEW(struct supplied, 1);
}

void supplied_destroy(struct supplied *supplied)
{
    if (!supplied)
        return;
    string_pool_deinit(&supplied->strings);
    intern_deinit(&supplied->functions);
    intern_deinit(&supplied->chains);
    intern_deinit(&supplied->offsets);
    vec_deinit(&supplied->known);
    vec_deinit(&supplied->made_up_offsets);
    free(supplied->places);
    free(supplied->first_places);
    vec_deinit(&supplied->chain_at);
    free(supplied);
}

static uint32_t string_id(struct supplied *supplied, const char *string)
{
    return string && *string ? string_pool_add(&supplied->strings, string) : NO_ID;
}

static const char *string_of(const struct supplied *supplied, uint32_t id)
{
    return id == NO_ID ? NULL : string_pool_get(&supplied->strings, id);
}

static const struct chain *chain_of(const struct supplied *supplied, uint32_t id)
{
    return id == NO_ID ? NULL : (const struct chain *)supplied->chains.keys + id;
}

static const struct chain *outermost(const struct supplied *supplied, const struct chain *chain)
{
    while (chain->outer != NO_ID)
        chain = chain_of(supplied, chain->outer);
    return chain;
}

void supply_binary(struct object *object, struct object *binary)
{
    object->supplied->binary = object->supplied->binary ?: binary;
}

struct object *supplied_binary(const struct object *object)
{
    return object->supplied ? object->supplied->binary : NULL;
}

bool supplied_is_go(const struct object *object)
{
    return object->supplied && object->supplied->is_go;
}

struct object *object_code_holder(struct object *object)
{
    if (!object || !object->supplied || !object->supplied->binary)
        return object;
    struct object *binary = object_canonical(object->supplied->binary);
    object_load(binary, STAGE_BINARY);
    return binary->binary && binary->binary->has_code ? binary : object;
}

uint32_t supply_function(struct object *object, struct supplied_function function)
{
    struct supplied *supplied = object->supplied;
    supplied->is_go |= function.file && !strcmp(strrchr(function.file, '.') ?: "", ".go");
    /* Without a first line, the file is only that of some line, which may be a header's. */
    struct function_key key = {string_pool_add(&supplied->strings, function.name),
                               function.line ? string_id(supplied, function.file) : NO_ID,
                               function.line, function.column};
    uint32_t id = intern(&supplied->functions, &key, sizeof key);
    if (id == supplied->known.count)
        vec_push(&supplied->known, {{.start = NO_OFFSET,
                                     .raw_name = string_of(supplied, key.name),
                                     .binding = STB_GLOBAL}});
    return id;
}

static uint32_t add_chain(struct supplied *supplied, const struct supplied_line *lines,
                          size_t count)
{
    uint32_t id = NO_ID;
    for (size_t i = count; i--;) {
        /* As with DWARF, it is the outer inlined calls that are left out. */
        if (i >= MAX_INLINE_DEPTH && i + 1 < count)
            continue;
        struct chain chain = {lines[i].function,
                              lines[i].at.line ? string_id(supplied, lines[i].at.file) : NO_ID,
                              lines[i].at.line, id};
        supplied->has_lines |= chain.file != NO_ID;
        id = intern(&supplied->chains, &chain, sizeof chain);
        if (id == supplied->made_up_offsets.count)
            vec_push(&supplied->made_up_offsets, 0);
    }
    return id;
}

/* False if the offset has another chain. */
static bool claim_offset(struct supplied *supplied, uint64_t offset, uint32_t chain)
{
    uint32_t id = intern_u64(&supplied->offsets, offset);
    if (id == supplied->chain_at.count)
        vec_push(&supplied->chain_at, chain);
    return supplied->chain_at.items[id] == chain;
}

uint64_t supply_place(struct object *object, uint64_t offset, const struct supplied_line *lines,
                      size_t count)
{
    struct supplied *supplied = object->supplied;
    uint32_t chain = add_chain(supplied, lines, count);
    uint64_t function = lines[count - 1].function;
    struct known_function *known = &supplied->known.items[function];
    if (offset >= FIRST_MADE_UP_OFFSET || !claim_offset(supplied, offset, chain)) {
        uint64_t *made_up = &supplied->made_up_offsets.items[chain];
        if (!*made_up)
            *made_up = FIRST_MADE_UP_OFFSET + (function << STRETCH_BITS) + known->made_up++;
        claim_offset(supplied, offset = *made_up, chain);
    }
    known->symbol.start = MIN(known->symbol.start, offset);
    return offset;
}

static int by_start(const void *a, const void *b)
{
    return COMPARE(((const struct symbol *)a)->start, ((const struct symbol *)b)->start);
}

static int by_symbol(const void *left, const void *right)
{
    const struct range *a = left, *b = right;
    return COMPARE(a->value, b->value) ?: COMPARE(a->start, b->start);
}

static void list_places(struct supplied *supplied, range_list *ranges, size_t symbol_count)
{
    vec_sort(ranges, by_symbol);
    supplied->places = NEW(uint64_t, ranges->count);
    supplied->first_places = NEW(size_t, symbol_count + 1);
    for (size_t i = 0; i < ranges->count; i++) {
        supplied->places[i] = ranges->items[i].start;
        supplied->first_places[ranges->items[i].value + 1] = i + 1;
    }
}

/* A function's bounds are unknown, so its symbol has no size and covers just its places. */
void supplied_load_symbols(struct object *object)
{
    struct supplied *supplied = object->supplied;
    struct symbol_table *table = &object->table;
    vec_each (known, &supplied->known)
        if (known->symbol.start != NO_OFFSET)
            symbol_table_add(table, known->symbol);
    vec_sort(&table->symbols, by_start);
    range_list ranges = {0};
    for (uint32_t i = 0; i < supplied->offsets.count; i++) {
        const struct chain *chain = chain_of(supplied, supplied->chain_at.items[i]);
        const struct symbol *symbol =
            bsearch(&supplied->known.items[outermost(supplied, chain)->function].symbol,
                    table->symbols.items, table->symbols.count, sizeof *symbol, by_start);
        uint64_t offset = ((const uint64_t *)supplied->offsets.keys)[i];
        vec_push(&ranges, {offset, offset + 1, (uint32_t)(symbol - table->symbols.items)});
    }
    list_places(supplied, &ranges, table->symbols.count);
    range_map_init(&table->map, &ranges);
}

const uint64_t *supplied_places(const struct object *object, const struct symbol *symbol,
                                size_t *count)
{
    const size_t *first = &object->supplied->first_places[symbol - object->table.symbols.items];
    *count = first[1] - first[0];
    return object->supplied->places + first[0];
}

bool supplied_has_lines(const struct object *object)
{
    return object->supplied->has_lines;
}

static const struct chain *chain_at(const struct supplied *supplied, uint64_t offset)
{
    uint32_t id = intern_find_u64(&supplied->offsets, offset);
    return id == NO_ID ? NULL : chain_of(supplied, supplied->chain_at.items[id]);
}

static struct source_line line_of(const struct supplied *supplied, const struct chain *chain)
{
    return chain ? (struct source_line){string_of(supplied, chain->file), chain->line}
                 : (struct source_line){0};
}

struct source_line supplied_line_at(const struct object *object, uint64_t offset)
{
    return line_of(object->supplied, chain_at(object->supplied, offset));
}

size_t supplied_inlines_at(struct object *object, uint64_t offset,
                           struct inline_frame frames[MAX_INLINE_DEPTH])
{
    const struct supplied *supplied = object->supplied;
    size_t count = 0;
    for (const struct chain *chain = chain_at(supplied, offset); chain && chain->outer != NO_ID;) {
        const struct chain *outer = chain_of(supplied, chain->outer);
        frames[count++] = (struct inline_frame){
            symbol_name(object, &supplied->known.items[chain->function].symbol),
            line_of(supplied, outer), chain->function};
        chain = outer;
    }
    return count;
}

uint32_t supplied_origin_at(const struct object *object, uint64_t offset)
{
    const struct chain *chain = chain_at(object->supplied, offset);
    return chain ? outermost(object->supplied, chain)->function : NO_ID;
}

struct definition supplied_definition(const struct object *object, uint32_t origin)
{
    const struct supplied *supplied = object->supplied;
    const struct function_key *key = (const struct function_key *)supplied->functions.keys + origin;
    const char *name = string_of(supplied, key->name);
    return (struct definition){.name = name,
                               .linkage_name = name,
                               .file = string_of(supplied, key->file),
                               .unit = supplied,
                               .line = key->line,
                               .last_line = key->line,
                               .column = key->column,
                               .is_declared = true};
}
