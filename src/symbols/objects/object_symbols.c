/* An object's symbols, from whatever its ELF files offer. */
#include "symbols/elf/elf_symbols.h"
#include "symbols/elf/function_starts.h"
#include "symbols/elf/go_table.h"
#include "symbols/objects/debug_files.h"

enum { MANY_SYMBOLS = 50000 };

static struct elf_file *open_mini_debug_info(const struct elf_file *binary)
{
    size_t size;
    const void *packed = elf_file_section(binary, ".gnu_debugdata", &size);
    return packed ? elf_file_unpack(packed, size, binary->path) : NULL;
}

/* Moves symbols from ELF addresses to offsets, and drops those that have none of their own. */
static void place_symbols(const struct object *object, symbol_list *symbols)
{
    size_t kept = 0;
    vec_each (symbol, symbols) {
        const struct segment *segment = layout_find_address(&object->layout, symbol->start);
        if (object->is_absolute) {
            symbol->start += object->bias;
        } else if (segment) {
            uint64_t distance = symbol->start - segment->address;
            symbol->start = segment->offset + distance;
            if (distance >= segment->file_size &&
                layout_find_offset(&object->layout, symbol->start) != segment)
                continue;
        } else {
            continue;
        }
        symbol->size = MIN(symbol->size, UINT64_MAX - symbol->start);
        if (&symbols->items[kept++] != symbol)
            memcpy(&symbols->items[kept - 1], symbol, sizeof *symbol);
    }
    symbols->count = kept;
}

static bool has_all_symbols(const struct elf_file *file)
{
    return elf_file_has_symtab(file) && (!file->has_code || !elf_symtab_may_be_thinned(file));
}

static void add_go_functions(struct object *object)
{
    struct go_table go;
    if (!go_table_init(&go, object->binary))
        return;
    go_table_add_symbols(&go, &object->table);
    go_table_deinit(&go);
}

static void fill_table(struct object *object, bool stripped)
{
    const struct elf_file *binary = object->binary;
    bool lacks_symbols = !has_all_symbols(binary);
    if (lacks_symbols)
        object->debug = find_debug_file(object, stripped ? elf_file_has_symtab : has_all_symbols);
    if (lacks_symbols && !object->debug)
        object->mini_debug = open_mini_debug_info(binary);
    elf_read_symbols(&object->table, binary, object->debug ?: object->mini_debug);
    if (lacks_symbols && !object->debug)
        add_go_functions(object);
    end_unsized_symbols(&object->table, binary);
    elf_read_plt(&object->table, binary);
    place_symbols(object, &object->table.symbols);
    place_symbols(object, &object->table.aliases);
    symbol_table_finish(&object->table, BEST_ALIAS_WINS);
    /* Few of a large table's names are asked for again. */
    if (object->table.symbols.count > MANY_SYMBOLS)
        elf_file_pass_over(binary, binary->bytes, (const char *)binary->bytes + binary->size);
}

void object_read_elf_symbols(struct object *object)
{
    const struct elf_file *binary = object->binary;
    object->status = object->binary_status;
    if (!binary)
        return;
    bool stripped = !elf_file_has_symtab(binary);
    fill_table(object, stripped);

    const GElf_Ehdr *header = &binary->header;
    if (object->debug)
        object->status.debug_path = object->debug->path;
    else if (header->e_shoff > binary->size ||
             (uint64_t)header->e_shnum * header->e_shentsize > binary->size - header->e_shoff)
        object_set_status(object, &object->status, OBJECT_UNREADABLE, binary->path,
                          "it is cut short");
    else if (stripped && !object->mini_debug && object->identity.kind != OBJECT_VDSO)
        object_set_status(object, &object->status, OBJECT_STRIPPED, binary->path,
                          "it is stripped, and no debug file was found");
}
