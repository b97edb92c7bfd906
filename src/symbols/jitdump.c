#include "symbols/jitdump.h"

#include "base/cursor.h"
#include "base/string_pool.h"

#include <elf.h>

enum { JITDUMP_MAGIC = 0x4a695444, HEADER_SIZE = 40, RECORD_PREFIX_SIZE = 16 };
enum { CODE_LOAD, CODE_MOVE, CODE_DEBUG_INFO };

/* A marked offset holds the index of a code and the distance into it. */
#define OVERWRITTEN_MARK (1ULL << 62)
enum { DISTANCE_BITS = 30 };

/* A code of at most 2^level bytes is filed under the aligned block of that size in which it
 * starts, so that an address needs two look-ups per level. */
struct jit_block {
    uint64_t number;
    uint32_t level, code;
};

struct reader {
    struct jitdump *dump;
    struct intern_table indices; /* the JIT's own numbers for its codes */
    VEC(uint32_t) code_of_index;
    uint64_t lines_address; /* lines come before the code that they describe */
    uint32_t first_line;
};

static void add_code(struct reader *reader, uint64_t index, struct jit_code code)
{
    if (!code.size || code.size >> DISTANCE_BITS || code.address >= OVERWRITTEN_MARK)
        return;
    uint32_t id = intern_u64(&reader->indices, index);
    if (id == reader->code_of_index.count)
        vec_push(&reader->code_of_index, 0);
    reader->code_of_index.items[id] = reader->dump->codes.count;
    vec_push(&reader->dump->codes, code);
}

static void read_load(struct reader *reader, struct cursor *record, uint64_t time)
{
    struct jit_code code = {.time = time};
    cursor_bytes(record, 16); /* pid, tid, vma */
    code.address = cursor_u64(record);
    code.size = cursor_u64(record);
    uint64_t index = cursor_u64(record);
    code.name = cursor_string(record);
    if (record->failed)
        return;
    /* Padding comes before the bytes, which end the record. */
    if (code.size <= cursor_left(record))
        code.bytes = record->end - code.size;
    if (code.address == reader->lines_address) {
        code.first_line = reader->first_line;
        code.line_count = reader->dump->lines.count - reader->first_line;
    }
    reader->first_line = reader->dump->lines.count;
    add_code(reader, index, code);
}

static void read_move(struct reader *reader, struct cursor *record, uint64_t time)
{
    cursor_bytes(record, 24); /* pid, tid, vma, old address */
    uint64_t address = cursor_u64(record);
    cursor_u64(record); /* size */
    uint64_t index = cursor_u64(record);
    uint32_t id = intern_find_u64(&reader->indices, index);
    if (record->failed || id == NO_ID)
        return;
    struct jit_code code = reader->dump->codes.items[reader->code_of_index.items[id]];
    code.address = address;
    code.time = time;
    add_code(reader, index, code);
}

static int compare_lines(const void *left, const void *right)
{
    const struct jit_line *a = left;
    const struct jit_line *b = right;
    return COMPARE(a->distance, b->distance) ?: COMPARE(a->source.line, b->source.line);
}

static void read_lines(struct reader *reader, struct cursor *record)
{
    struct jitdump *dump = reader->dump;
    reader->lines_address = cursor_u64(record);
    reader->first_line = dump->lines.count;
    const char *file = NULL;
    for (uint64_t count = cursor_u64(record); count; count--) {
        uint64_t address = cursor_u64(record);
        uint32_t line = cursor_u32(record);
        cursor_u32(record); /* column */
        const char *name = cursor_string(record);
        if (record->failed)
            break;
        if (strcmp(name, "\xff"))
            file = string_pool_get(dump->files, string_pool_add(dump->files, name));
        vec_push(&dump->lines, (struct jit_line){address - reader->lines_address, {file, line}});
    }
    if (dump->lines.count > reader->first_line)
        qsort(dump->lines.items + reader->first_line, dump->lines.count - reader->first_line,
              sizeof *dump->lines.items, compare_lines);
}

static void read_records(struct jitdump *dump, struct cursor *file)
{
    struct reader reader = {.dump = dump};
    uint64_t time = 0;
    while (cursor_left(file)) {
        uint32_t type = cursor_u32(file);
        uint64_t size = cursor_u32(file) - (uint64_t)RECORD_PREFIX_SIZE;
        uint64_t stamp = cursor_u64(file);
        const void *bytes = cursor_bytes(file, size);
        if (file->failed)
            break;
        time = MAX(time, stamp);
        struct cursor record = cursor_over(bytes, size, file->swapped);
        if (type == CODE_LOAD)
            read_load(&reader, &record, time);
        else if (type == CODE_MOVE)
            read_move(&reader, &record, time);
        else if (type == CODE_DEBUG_INFO)
            read_lines(&reader, &record);
    }
    intern_deinit(&reader.indices);
    vec_deinit(&reader.code_of_index);
}

static int compare_blocks(const void *left, const void *right)
{
    const struct jit_block *a = left;
    const struct jit_block *b = right;
    return COMPARE(a->level, b->level) ?: COMPARE(a->number, b->number) ?: COMPARE(a->code, b->code);
}

static void index_codes(struct jitdump *dump)
{
    range_list ranges = {0};
    vec_each (code, &dump->codes) {
        uint32_t level = 64 - __builtin_clzll(code->size);
        uint32_t index = ranges.count;
        dump->levels |= 1ULL << level;
        vec_push(&dump->blocks, (struct jit_block){code->address >> level, level, index});
        vec_push(&ranges, (struct range){code->address, code->address + code->size, index});
        code->overwritten = true;
    }
    vec_sort(&dump->blocks, compare_blocks);
    range_map_init(&dump->latest, &ranges);
    const struct range_map *latest = &dump->latest;
    for (size_t i = 0; i + 1 < latest->count; i++) {
        uint32_t index = latest->values[i];
        if (index != NO_ID &&
            dump->codes.items[index].size == latest->starts[i + 1] - latest->starts[i])
            dump->codes.items[index].overwritten = false;
    }
    vec_each (code, &dump->codes)
        dump->reuses_addresses |= code->overwritten;
}

bool jitdump_init(struct jitdump *dump, const void *bytes, size_t size)
{
    *dump = (struct jitdump){0};
    struct cursor file = cursor_over(bytes, size, false);
    uint32_t magic = cursor_u32(&file);
    file.swapped = magic != JITDUMP_MAGIC;
    cursor_u32(&file); /* version */
    uint32_t header_size = cursor_u32(&file);
    uint16_t machine = cursor_u32(&file);
    cursor_bytes(&file, 16); /* padding, pid, time */
    uint64_t flags = cursor_u64(&file);
    cursor_bytes(&file, header_size - (uint64_t)HEADER_SIZE);
    if (file.failed || (file.swapped && __builtin_bswap32(magic) != JITDUMP_MAGIC))
        return false;
    dump->machine = machine;
    dump->has_cycle_times = flags & 1;
    dump->files = NEW(struct string_pool, 1);
    read_records(dump, &file);
    index_codes(dump);
    return true;
}

void jitdump_deinit(struct jitdump *dump)
{
    vec_deinit(&dump->codes);
    vec_deinit(&dump->lines);
    vec_deinit(&dump->blocks);
    range_map_deinit(&dump->latest);
    if (dump->files)
        string_pool_deinit(dump->files);
    free(dump->files);
    *dump = (struct jitdump){0};
}

static uint64_t start_offset(const struct jitdump *dump, const struct jit_code *code)
{
    uint64_t index = code - dump->codes.items;
    return code->overwritten ? OVERWRITTEN_MARK | index << DISTANCE_BITS : code->address;
}

void jitdump_add_symbols(const struct jitdump *dump, struct symbol_table *table)
{
    vec_each (code, &dump->codes)
        symbol_table_add(table, (struct symbol){.start = start_offset(dump, code),
                                                .size = code->size,
                                                .raw_name = code->name,
                                                .binding = STB_GLOBAL,
                                                .rank = RANK_SIZED});
}

/* The newest code of one block that covered ADDRESS by TIME, or NULL. */
static const struct jit_code *search_block(const struct jitdump *dump, struct jit_block key,
                                           uint64_t address, uint64_t time)
{
    size_t low = 0;
    for (size_t high = dump->blocks.count; low < high;) {
        const struct jit_block *block = &dump->blocks.items[(low + high) / 2];
        key.code = block->code;
        if ((compare_blocks(block, &key) ?: dump->codes.items[block->code].time > time) > 0)
            high = (low + high) / 2;
        else
            low = (low + high) / 2 + 1;
    }
    while (low--) {
        const struct jit_block *block = &dump->blocks.items[low];
        const struct jit_code *code = &dump->codes.items[block->code];
        if (block->level != key.level || block->number != key.number)
            break;
        if (address - code->address < code->size)
            return code;
    }
    return NULL;
}

static const struct jit_code *code_at_time(const struct jitdump *dump, uint64_t address,
                                           uint64_t time)
{
    const struct jit_code *newest = NULL;
    for (uint64_t levels = dump->levels; levels; levels &= levels - 1) {
        uint32_t level = __builtin_ctzll(levels);
        for (uint64_t back = 0; back < 2; back++) {
            struct jit_block key = {(address >> level) - back, level, 0};
            const struct jit_code *code = search_block(dump, key, address, time);
            if (code && (!newest || code > newest))
                newest = code;
        }
    }
    return newest;
}

uint64_t jitdump_offset_at(const struct jitdump *dump, uint64_t address, uint64_t time)
{
    uint32_t index = range_map_find(&dump->latest, address);
    if (index == NO_ID)
        return address;
    const struct jit_code *code = &dump->codes.items[index];
    if (code->time > time && !dump->has_cycle_times)
        code = code_at_time(dump, address, time) ?: code;
    return start_offset(dump, code) + (address - code->address);
}

const struct jit_code *jitdump_code_at(const struct jitdump *dump, uint64_t offset,
                                       uint64_t *distance)
{
    bool marked = offset & OVERWRITTEN_MARK;
    uint64_t index = marked ? (offset ^ OVERWRITTEN_MARK) >> DISTANCE_BITS
                            : range_map_find(&dump->latest, offset);
    if (index >= dump->codes.count)
        return NULL;
    const struct jit_code *code = &dump->codes.items[index];
    *distance = marked ? offset % (1U << DISTANCE_BITS) : offset - code->address;
    return *distance < code->size ? code : NULL;
}

struct source_line jitdump_line_at(const struct jitdump *dump, uint64_t offset)
{
    uint64_t distance;
    const struct jit_code *code = jitdump_code_at(dump, offset, &distance);
    if (!code || !code->line_count)
        return (struct source_line){0};
    const struct jit_line *line = &dump->lines.items[code->first_line];
    for (uint32_t left = code->line_count; left > 1; left -= left / 2)
        line += line[left / 2].distance <= distance ? left / 2 : 0;
    return line->source;
}
