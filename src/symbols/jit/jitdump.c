#include "symbols/jit/jitdump.h"

#include "base/cursor.h"
#include "symbols/jit/jitdump_format.h"

#include <elf.h>

enum { RECORD_PREFIX_SIZE = 16, WRITTEN_BLOCK = 4096 };

/* What V8 writes into the header's padding. */
#define V8_SIGNATURE 0xdeadbeef

/* A marked offset holds the index of a code and the distance into it. */
#define OVERWRITTEN_MARK (1ULL << 62)
enum { DISTANCE_BITS = 30 };

struct reader {
    struct jitdump *dump;
    bool is_v8;
    struct intern_table indices; /* the JIT's own numbers for its codes */
    VEC(uint32_t) code_of_index;
    struct cursor lines, unwinding; /* their records come before the code that they describe */
    struct jit_line_span places;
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

static void read_unwinding(struct jit_code *code, struct cursor record)
{
    uint64_t size = cursor_u64(&record);
    uint64_t header_size = cursor_u64(&record);
    cursor_u64(&record); /* how much of it is mapped */
    const uint8_t *bytes = cursor_bytes(&record, size);
    if (record.failed || header_size > size)
        return;
    code->unwinding = bytes;
    code->unwinding_size = (uint32_t)size;
    code->unwinding_header_size = (uint32_t)header_size;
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
    code.lines = reader->places.count
                     ? reader->places
                     : jit_lines_read(&reader->dump->lines, reader->lines, reader->is_v8, code.name,
                                      code.address, code.size);
    reader->places.count = 0;
    read_unwinding(&code, reader->unwinding);
    reader->lines = reader->unwinding = cursor_over(NULL, 0, false);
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

static void read_method(struct reader *reader, struct cursor record, uint64_t time)
{
    struct jitdump *dump = reader->dump;
    const struct jvm_method *method = jvm_method_read(&dump->methods, &dump->lines, record);
    if (method && method->address)
        add_code(reader, method->address,
                 (struct jit_code){method->address, method->size, time, .name = method->name,
                                   .lines = method->lines});
}

static void read_records(struct jitdump *dump, struct cursor *file, bool is_v8)
{
    struct reader reader = {.dump = dump, .is_v8 = is_v8};
    reader.lines = reader.unwinding = cursor_over(NULL, 0, false);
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
        if (type == JITDUMP_CODE_LOAD)
            read_load(&reader, &record, time);
        else if (type == JITDUMP_CODE_MOVE)
            read_move(&reader, &record, time);
        else if (type == JITDUMP_DEBUG_INFO)
            reader.lines = record;
        else if (type == JITDUMP_UNWINDING_INFO)
            reader.unwinding = record;
        else if (type == JITDUMP_JVM_METHOD)
            read_method(&reader, record, time);
        else if (type == JITDUMP_JVM_PLACES)
            reader.places = jvm_places_read(&dump->methods, &dump->lines, record);
    }
    intern_deinit(&reader.indices);
    vec_deinit(&reader.code_of_index);
}

static struct range range_of(const struct jitdump *dump, uint32_t index)
{
    const struct jit_code *code = &dump->codes.items[index];
    return (struct range){code->address, code->address + code->size, index};
}

static void find_overwritten(struct jitdump *dump)
{
    range_list ranges = {0};
    vec_each (code, &dump->codes) {
        vec_push(&ranges, range_of(dump, code - dump->codes.items));
        code->overwritten = true;
    }
    range_map_init(&dump->latest, &ranges);
    const struct range_map *latest = &dump->latest;
    for (size_t i = 0; i + 1 < latest->count; i++) {
        uint32_t index = latest->values[i];
        if (index != NO_ID &&
            dump->codes.items[index].size == latest->starts[i + 1] - latest->starts[i])
            dump->codes.items[index].overwritten = false;
    }
}

/* A Fenwick tree: the Nth era maps the overwritten codes after the first N & (N - 1), up to the
 * Nth. Any time is thus covered by a few maps, however often an address was reused. */
static void index_eras(struct jitdump *dump)
{
    vec_each (code, &dump->codes) {
        if (!code->overwritten)
            continue;
        struct jit_era *era = vec_push(&dump->eras, {.last_code = code - dump->codes.items});
        size_t count = dump->eras.count;
        range_list ranges = {0};
        for (size_t i = count & (count - 1); i < count; i++)
            vec_push(&ranges, range_of(dump, dump->eras.items[i].last_code));
        range_map_init(&era->codes, &ranges);
    }
}

bool jitdump_init(struct jitdump *dump, const void *bytes, size_t size)
{
    *dump = (struct jitdump){0};
    struct cursor file = cursor_over(bytes, size, false);
    uint32_t magic = cursor_u32(&file);
    file.swapped = magic != JITDUMP_MAGIC;
    cursor_u32(&file); /* version */
    uint32_t header_size = cursor_u32(&file);
    cursor_u32(&file); /* machine */
    bool is_v8 = cursor_u32(&file) == V8_SIGNATURE;
    cursor_bytes(&file, 12); /* pid, time */
    uint64_t flags = cursor_u64(&file);
    cursor_bytes(&file, header_size - (uint64_t)JITDUMP_HEADER_SIZE);
    if (file.failed || (file.swapped && __builtin_bswap32(magic) != JITDUMP_MAGIC))
        return false;
    dump->has_cycle_times = flags & 1;
    read_records(dump, &file, is_v8);
    dump->may_be_cut = file.failed || size % WRITTEN_BLOCK == 0;
    find_overwritten(dump);
    index_eras(dump);
    return true;
}

void jitdump_deinit(struct jitdump *dump)
{
    vec_deinit(&dump->codes);
    jit_lines_deinit(&dump->lines);
    jvm_methods_deinit(&dump->methods);
    range_map_deinit(&dump->latest);
    vec_each (era, &dump->eras)
        range_map_deinit(&era->codes);
    vec_deinit(&dump->eras);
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

/* The newest overwritten code that covered ADDRESS by TIME, or NULL. */
static const struct jit_code *code_at_time(const struct jitdump *dump, uint64_t address,
                                           uint64_t time)
{
    size_t count = 0;
    for (size_t high = dump->eras.count; count < high;) {
        size_t middle = (count + high) / 2;
        if (dump->codes.items[dump->eras.items[middle].last_code].time > time)
            high = middle;
        else
            count = middle + 1;
    }
    for (; count; count &= count - 1) {
        uint32_t index = range_map_find(&dump->eras.items[count - 1].codes, address);
        if (index != NO_ID)
            return &dump->codes.items[index];
    }
    return NULL;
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

static const struct jit_line *line_at(const struct jitdump *dump, uint64_t offset)
{
    uint64_t distance;
    const struct jit_code *code = jitdump_code_at(dump, offset, &distance);
    return code ? jit_lines_find(&dump->lines, code->lines, distance) : NULL;
}

struct source_line jitdump_line_at(const struct jitdump *dump, uint64_t offset)
{
    const struct jit_line *line = line_at(dump, offset);
    return line ? line->source : (struct source_line){0};
}

size_t jitdump_inlines_at(const struct jitdump *dump, uint64_t offset,
                          struct inline_frame frames[MAX_INLINE_DEPTH])
{
    return dump->methods.calls.count ? jvm_inlines_at(&dump->methods, line_at(dump, offset), frames)
                                     : 0;
}
