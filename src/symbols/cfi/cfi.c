/* Finding a function's entry in a table of call frame information. */
#include "symbols/cfi/cfi.h"

#include "symbols/cfi/leb128.h"

#include <dwarf.h>
#include <stdatomic.h>

enum { MAX_AUGMENTATION = 16, HEADER_ROW_SIZE = 8, STRETCHES = 4096 };

static struct cursor section_cursor(const struct unwind_section *section, uint64_t position)
{
    struct cursor cursor = cursor_over(section->bytes, section->size, section->swapped);
    cursor_bytes(&cursor, position);
    return cursor;
}

static uint64_t read_number(struct cursor *cursor, const struct arch *arch, uint8_t encoding)
{
    switch (encoding & 0x0f) {
    case DW_EH_PE_absptr:
        return arch->word_size == 8 ? cursor_u64(cursor) : cursor_u32(cursor);
    case DW_EH_PE_uleb128:
        return cursor_uleb(cursor);
    case DW_EH_PE_sleb128:
        return (uint64_t)cursor_sleb(cursor);
    case DW_EH_PE_udata2:
        return cursor_u16(cursor);
    case DW_EH_PE_sdata2:
        return (uint64_t)(int16_t)cursor_u16(cursor);
    case DW_EH_PE_udata4:
        return cursor_u32(cursor);
    case DW_EH_PE_sdata4:
        return (uint64_t)(int32_t)cursor_u32(cursor);
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8:
        return cursor_u64(cursor);
    default:
        cursor_fail(cursor);
        return 0;
    }
}

uint64_t cfi_read_pointer(struct cursor *cursor, const struct arch *arch,
                          const struct unwind_section *section, uint8_t encoding)
{
    uint64_t base = 0;
    if ((encoding & 0x70) == DW_EH_PE_pcrel)
        base = section->address + cursor_position(cursor);
    else if ((encoding & 0x70) == DW_EH_PE_datarel)
        base = section->address;
    uint64_t pointer = base + read_number(cursor, arch, encoding);
    return arch->word_size == 8 ? pointer : (uint32_t)pointer;
}

/* What starts both kinds of record. */
struct record {
    struct cursor body;
    uint64_t next;
    uint64_t common; /* the position of a function's common part */
    bool is_common;
};

static bool read_record(const struct cfi_table *table, uint64_t position, struct record *record)
{
    struct cursor cursor = section_cursor(&table->frames, position);
    uint64_t length = cursor_u32(&cursor);
    bool wide = length == UINT32_MAX;
    if (wide)
        length = cursor_u64(&cursor);
    if (!length || length > cursor_left(&cursor))
        return false;
    cursor.end = cursor.at + length;
    uint64_t id_position = cursor_position(&cursor);
    uint64_t id = wide && table->is_debug_frame ? cursor_u64(&cursor) : cursor_u32(&cursor);
    *record = (struct record){.body = cursor, .next = id_position + length};
    if (table->is_debug_frame) {
        record->is_common = id == (wide ? UINT64_MAX : UINT32_MAX);
        record->common = id;
    } else {
        record->is_common = !id;
        record->common = id_position - id;
    }
    return !cursor.failed;
}

static void read_augmentation(const struct cfi_table *table, const char *letters,
                              struct cursor *body, struct cfi_entry *entry)
{
    uint64_t size = cursor_uleb(body);
    struct cursor data = *body;
    cursor_bytes(body, size);
    for (; *letters; letters++) {
        if (*letters == 'R')
            entry->pointer_encoding = cursor_u8(&data);
        else if (*letters == 'L')
            cursor_u8(&data);
        else if (*letters == 'P')
            read_number(&data, table->arch, cursor_u8(&data));
        else if (*letters == 'S')
            entry->is_signal_frame = true;
    }
}

static bool read_common(const struct cfi_table *table, uint64_t position, struct cfi_entry *entry)
{
    struct record record;
    if (!read_record(table, position, &record) || !record.is_common)
        return false;
    struct cursor *body = &record.body;
    unsigned version = cursor_u8(body);
    if (!memchr(body->at, 0, MIN(cursor_left(body), MAX_AUGMENTATION)))
        return false;
    const char *letters = cursor_string(body);
    if (version >= 4)
        cursor_bytes(body, 2); /* the sizes of an address and a segment */
    *entry = (struct cfi_entry){.has_augmentation = letters[0] == 'z'};
    entry->code_factor = cursor_uleb(body);
    entry->data_factor = cursor_sleb(body);
    entry->return_column = version == 1 ? cursor_u8(body) : cursor_uleb(body);
    if (entry->has_augmentation)
        read_augmentation(table, letters + 1, body, entry);
    else if (!strcmp(letters, "S"))
        entry->is_signal_frame = true;
    else if (letters[0])
        return false;
    entry->common_program = *body;
    return !body->failed;
}

static bool read_entry(const struct cfi_table *table, uint64_t position, struct cfi_entry *entry)
{
    struct record record;
    if (!read_record(table, position, &record) || record.is_common ||
        !read_common(table, record.common, entry))
        return false;
    struct cursor *body = &record.body;
    entry->position = position;
    entry->start = cfi_read_pointer(body, table->arch, &table->frames, entry->pointer_encoding);
    entry->end = entry->start + read_number(body, table->arch, entry->pointer_encoding);
    if (entry->has_augmentation)
        cursor_bytes(body, cursor_uleb(body));
    entry->program = *body;
    return !body->failed;
}

static int compare_index_entries(const void *left, const void *right)
{
    const struct cfi_index_entry *a = left;
    const struct cfi_index_entry *b = right;
    return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->position, b->position);
}

static void build_index(struct cfi_table *table)
{
    struct record record;
    for (uint64_t position = 0; read_record(table, position, &record); position = record.next) {
        struct cfi_entry entry;
        /* The linker leaves the entries of discarded functions at address 0. */
        if (read_entry(table, position, &entry) && entry.start && entry.end > entry.start)
            vec_push(&table->index, (struct cfi_index_entry){entry.start, position});
    }
    vec_sort(&table->index, compare_index_entries);
}

uint64_t cfi_frames_address(const struct arch *arch, struct unwind_section header)
{
    struct cursor cursor = section_cursor(&header, 0);
    const uint8_t *start = cursor_bytes(&cursor, 4);
    return start ? cfi_read_pointer(&cursor, arch, &header, start[1]) : 0;
}

/* Leaves only the rows in table->header, with the address that they are relative to. */
static bool adopt_header(struct cfi_table *table, struct unwind_section header)
{
    struct cursor cursor = section_cursor(&header, 0);
    const uint8_t *start = cursor_bytes(&cursor, 4);
    if (!start || start[0] != 1 || start[3] != (DW_EH_PE_datarel | DW_EH_PE_sdata4))
        return false;
    read_number(&cursor, table->arch, start[1]);
    uint64_t count = read_number(&cursor, table->arch, start[2]);
    header.bytes = cursor_array(&cursor, count, HEADER_ROW_SIZE);
    if (cursor.failed || !count)
        return false;
    header.size = count * HEADER_ROW_SIZE;
    table->header = header;
    table->header_count = count;
    return true;
}

static inline struct cfi_index_entry index_row(const struct cfi_table *table, size_t row)
{
    if (!table->header_count)
        return table->index.items[row];
    struct cursor cursor = cursor_over(table->header.bytes + row * HEADER_ROW_SIZE, HEADER_ROW_SIZE,
                                       table->header.swapped);
    uint64_t start = table->header.address + (uint64_t)(int32_t)cursor_u32(&cursor);
    uint64_t entry = table->header.address + (uint64_t)(int32_t)cursor_u32(&cursor);
    return (struct cfi_index_entry){start, entry - table->frames.address};
}

static void prepare_stretches(struct cfi_table *table)
{
    size_t count = table->header_count + table->index.count;
    if (count < STRETCHES / 4 || count > INT32_MAX)
        return;
    table->first_rows = NEW(_Atomic uint32_t, STRETCHES + 1);
    table->first_start = index_row(table, 0).start;
    while ((index_row(table, count - 1).start - table->first_start) >> table->shift >= STRETCHES)
        table->shift++;
}

void cfi_table_init(struct cfi_table *table, const struct arch *arch, struct unwind_section frames,
                    struct unwind_section header, bool is_debug_frame)
{
    *table = (struct cfi_table){.arch = arch, .frames = frames, .is_debug_frame = is_debug_frame};
    if (!adopt_header(table, header))
        build_index(table);
    prepare_stretches(table);
}

void cfi_table_deinit(struct cfi_table *table)
{
    vec_deinit(&table->index);
    free(table->first_rows);
}

/* Of COUNT rows from ROW, the last that starts at or before ADDRESS, or else the first. */
static size_t search_rows(const struct cfi_table *table, size_t row, size_t count, uint64_t address)
{
    for (; count > 1; count -= count / 2)
        row += index_row(table, row + count / 2).start <= address ? count / 2 : 0;
    return row;
}

static size_t first_row(const struct cfi_table *table, size_t count, uint64_t stretch)
{
    uint32_t known = atomic_load_explicit(&table->first_rows[stretch], memory_order_relaxed);
    if (!known) {
        known = 1 + search_rows(table, 0, count, table->first_start + (stretch << table->shift));
        atomic_store_explicit(&table->first_rows[stretch], known, memory_order_relaxed);
    }
    return known - 1;
}

static size_t find_row(const struct cfi_table *table, size_t count, uint64_t address)
{
    uint64_t stretch = (address - table->first_start) >> table->shift;
    if (!table->first_rows || address < table->first_start || stretch >= STRETCHES)
        return search_rows(table, 0, count, address);
    size_t first = first_row(table, count, stretch);
    size_t last = first_row(table, count, stretch + 1);
    return search_rows(table, first, (last < first ? count - 1 : last) - first + 1, address);
}

bool cfi_find_entry(const struct cfi_table *table, uint64_t address, struct cfi_entry *entry)
{
    size_t count = table->header_count + table->index.count;
    return count &&
           read_entry(table, index_row(table, find_row(table, count, address)).position, entry) &&
           entry->start <= address && address < entry->end;
}

uint64_t cfi_next_start(const struct cfi_table *table, uint64_t address)
{
    size_t count = table->header_count + table->index.count;
    size_t row = find_row(table, count, address);
    row += row < count && index_row(table, row).start <= address;
    return row < count ? index_row(table, row).start : UINT64_MAX;
}
