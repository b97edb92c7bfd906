#include "symbols/elf/go_table.h"

#include "symbols/cfi/leb128.h"

enum { HEADER_SIZE = 8, LONGEST_STRING = 1 << 14 };

uint32_t go_u32_at(const struct go_table *table, uint64_t address)
{
    struct cursor bytes = elf_image_at(&table->image, address);
    return cursor_u32(&bytes);
}

static uint64_t filled_pointer(const struct go_table *table, uint64_t address, uint64_t contents)
{
    uint32_t id = contents ? NO_ID : intern_find_u64(&table->blank_pointers, address);
    return id == NO_ID ? contents : table->pointer_values.items[id];
}

uint64_t go_pointer_at(const struct go_table *table, uint64_t address)
{
    struct cursor bytes = elf_image_at(&table->image, address);
    return filled_pointer(table, address, elf_image_word(&table->image, &bytes));
}

const char *go_string_at(const struct go_table *table, uint64_t address)
{
    struct cursor bytes = elf_image_at(&table->image, address);
    const uint8_t *end = memchr(bytes.at, '\0', MIN(cursor_left(&bytes), LONGEST_STRING));
    return end && end != bytes.at ? (const char *)bytes.at : NULL;
}

/* Functions */

/* The index and the records begin with these: a pointer, or later a 32-bit distance. */
static unsigned place_size(const struct go_table *table)
{
    return table->format >= GO_1_18 ? sizeof(uint32_t) : table->image.word_size;
}

static uint64_t place_at(const struct go_table *table, uint64_t address, uint64_t base)
{
    return table->format >= GO_1_18 ? base + go_u32_at(table, address)
                                    : go_pointer_at(table, address);
}

static uint64_t function_start(const struct go_table *table, uint64_t number)
{
    return place_at(table, table->index + 2 * number * place_size(table), table->text);
}

bool go_function_numbered(const struct go_table *table, uint64_t number,
                          struct go_function *function)
{
    unsigned size = place_size(table);
    uint64_t record = table->records + place_at(table, table->index + (2 * number + 1) * size, 0);
    struct cursor in = elf_image_at(&table->image, record);
    *function = (struct go_function){.start = function_start(table, number),
                                     .end = function_start(table, number + 1)};
    cursor_bytes(&in, size);
    function->name = go_string_at(table, table->names + cursor_u32(&in));
    cursor_u64(&in); /* the size of its arguments, and where deferred calls return */
    function->frame_program = cursor_u32(&in);
    function->file_program = cursor_u32(&in);
    function->line_program = cursor_u32(&in);
    function->program_count = cursor_u32(&in);
    if (table->format >= GO_1_16)
        function->unit = cursor_u32(&in);
    if (table->format >= GO_1_20)
        cursor_u32(&in); /* its first line */
    /* The count was a whole word until Go 1.12 gave the first three bytes to other things. */
    const uint8_t *count = cursor_bytes(&in, 4);
    if (!count)
        return false;
    function->data_count = count[3] ?: table->format == GO_1_2 ? count[0] : 0;
    function->extras = record + cursor_position(&in);
    return function->name && function->start < function->end &&
           place_at(table, record, table->text) == function->start;
}

bool go_function_at(const struct go_table *table, uint64_t address, struct go_function *function)
{
    uint64_t at = 0;
    for (uint64_t left = table->function_count; left > 1; left -= left / 2)
        at += function_start(table, at + left / 2) <= address ? left / 2 : 0;
    return go_function_numbered(table, at, function) && function->start <= address &&
           address < function->end;
}

/* A program is pairs: a change of the value, and the length of code that the value holds for. Runs
 * it until it is past ADDRESS, and returns how far it came. */
static uint64_t run_program(const struct go_table *table, const struct go_function *function,
                            uint32_t program, uint64_t address, uint32_t *value)
{
    struct cursor in = elf_image_at(&table->image, table->programs + program);
    uint64_t reached = function->start;
    *value = UINT32_MAX;
    while (program && reached <= address) {
        uint32_t change = cursor_uleb(&in);
        uint32_t length = cursor_uleb(&in);
        if (!length || (!change && reached != function->start))
            break;
        *value += change & 1 ? ~(change >> 1) : change >> 1;
        reached += (uint64_t)length * table->instruction_unit;
    }
    return reached;
}

int32_t go_value_at(const struct go_table *table, const struct go_function *function,
                    uint32_t program, uint64_t address)
{
    uint32_t value;
    return run_program(table, function, program, address, &value) > address ? (int32_t)value : -1;
}

void go_table_add_symbols(const struct go_table *table, struct symbol_table *symbols)
{
    uint64_t reached = 0;
    for (uint64_t i = 0; i < table->function_count; i++) {
        struct go_function function;
        if (!go_function_numbered(table, i, &function) || function.start < reached)
            continue;
        struct cursor code = elf_image_at(&table->image, function.start);
        reached = function.start + MIN(function.end - function.start, cursor_left(&code));
        /* The index knows only the next Go function, and C code may lie in between. */
        uint32_t unused;
        uint64_t end = run_program(table, &function, function.frame_program, reached - 1, &unused);
        end = end > function.start ? MIN(end, reached) : reached;
        symbol_table_add(symbols, (struct symbol){.start = function.start,
                                                  .size = end - function.start,
                                                  .raw_name = function.name,
                                                  .binding = STB_GLOBAL,
                                                  .rank = RANK_OF_FUNCTION | RANK_SIZED});
    }
}

/* Finding the table */

static void note_blank_pointers(struct go_table *table)
{
    Elf_Data *entries = elf_image_relocations(&table->image, false);
    GElf_Rela relocation;
    for (int i = 0; entries && gelf_getrela(entries, i, &relocation); i++)
        if (relocation.r_addend && !GELF_R_SYM(relocation.r_info) &&
            !go_pointer_at(table, relocation.r_offset)) {
            intern_u64(&table->blank_pointers, relocation.r_offset);
            vec_push(&table->pointer_values, relocation.r_addend);
        }
}

/* The runtime's description of the binary begins with pointers to the table and to its names. */
static uint64_t find_module(const struct go_table *table, uint64_t header)
{
    const struct elf_image *image = &table->image;
    uint64_t room = image->file->size;
    for (size_t i = image->layout.count; i--;) { /* data come last */
        uint64_t address = roundup(image->layout.items[i].address, image->word_size);
        struct cursor words = elf_image_at(image, address);
        for (; cursor_left(&words) && room; address += image->word_size, room--)
            if (filled_pointer(table, address, elf_image_word(image, &words)) == header &&
                go_pointer_at(table, address + image->word_size) == table->names)
                return address;
    }
    return 0;
}

static bool read_format(struct go_table *table, struct cursor *in)
{
    static const uint32_t magics[] = {[GO_1_2] = 0xfffffffb,
                                      [GO_1_16] = 0xfffffffa,
                                      [GO_1_18] = 0xfffffff0,
                                      [GO_1_20] = 0xfffffff1};
    uint32_t magic = cursor_u32(in);
    for (table->format = GO_1_2; magics[table->format] != magic; table->format++)
        if (table->format == GO_1_20)
            return false;
    uint16_t padding = cursor_u16(in);
    table->instruction_unit = cursor_u8(in);
    return !padding && table->instruction_unit && table->instruction_unit <= 4 &&
           cursor_u8(in) == table->image.word_size;
}

static void read_parts(struct go_table *table, uint64_t header, struct cursor *in)
{
    enum { MODULE_TEXT_WORD = 22 };
    const struct elf_image *image = &table->image;
    table->function_count = elf_image_word(image, in);
    if (table->format == GO_1_2) {
        table->records = table->names = table->programs = header;
        table->index = header + cursor_position(in);
        table->files = header + go_u32_at(table, table->index + (2 * table->function_count + 1) *
                                                                    image->word_size);
        return;
    }
    /* The number of files; and the start of the code, which Go 1.26 leaves out. */
    cursor_array(in, table->format >= GO_1_18 ? 2 : 1, image->word_size);
    table->names = header + elf_image_word(image, in);
    table->units = header + elf_image_word(image, in);
    table->files = header + elf_image_word(image, in);
    table->programs = header + elf_image_word(image, in);
    table->index = table->records = header + elf_image_word(image, in);
    if (table->format >= GO_1_18 && (table->module = find_module(table, header)))
        table->text = go_pointer_at(table, table->module + MODULE_TEXT_WORD * image->word_size);
}

static bool is_plausible(const struct go_table *table)
{
    struct cursor index = elf_image_at(&table->image, table->index);
    struct go_function last;
    return table->function_count && (table->format < GO_1_18 || table->module) &&
           cursor_array(&index, table->function_count, 2 * place_size(table)) &&
           go_function_numbered(table, table->function_count - 1, &last);
}

/* An external linker merges the table of a position-independent file into a larger section. */
static bool search(struct go_table *table, uint64_t address, uint64_t size, int *tries_left)
{
    struct cursor area = elf_image_at(&table->image, address);
    size = MIN(size, cursor_left(&area));
    for (uint64_t at = -address % 4; at + HEADER_SIZE < size && *tries_left; at += 4) {
        struct cursor in = cursor_over(area.start + at, size - at, area.swapped);
        if (!read_format(table, &in))
            continue;
        --*tries_left;
        read_parts(table, address + at, &in);
        if (is_plausible(table))
            return true;
    }
    return false;
}

static bool find_table(struct go_table *table)
{
    static const char *const homes[] = {".gopclntab", ".data.rel.ro.gopclntab", ".data.rel.ro"};
    const struct elf_file *file = table->image.file;
    int tries_left = 8;
    GElf_Shdr home;
    for (size_t i = 0; i < ARRAY_SIZE(homes); i++)
        if (elf_section_named(file->elf, homes[i], &home) &&
            search(table, home.sh_addr, home.sh_size, &tries_left))
            return true;
    uint64_t room = file->size;
    vec_each (segment, &table->image.layout) {
        uint64_t size = MIN(segment->file_size, room);
        room -= size;
        if (search(table, segment->address, size, &tries_left))
            return true;
    }
    return false;
}

/* llvm-objcopy garbles the names of the sections that Go's own linker made. */
static bool has_go_note(const struct elf_file *file)
{
    enum { OWNER_AT = 12 };
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++) {
        struct cursor note = cursor_over(file->bytes, file->size, false);
        cursor_bytes(&note, segment.p_offset + OWNER_AT);
        const void *owner = segment.p_type == PT_NOTE ? cursor_bytes(&note, sizeof "Go") : NULL;
        if (owner && !memcmp(owner, "Go", sizeof "Go"))
            return true;
    }
    return false;
}

bool is_marked_as_go(const struct elf_file *file)
{
    static const char *const marks[] = {".gopclntab", ".go.buildinfo", ".note.go.buildid"};
    GElf_Shdr header;
    for (size_t i = 0; i < ARRAY_SIZE(marks); i++)
        if (elf_section_named(file->elf, marks[i], &header))
            return true;
    return has_go_note(file);
}

bool go_table_init(struct go_table *table, const struct elf_file *binary)
{
    *table = (struct go_table){0};
    if (elf_file_has_sections(binary) && !is_marked_as_go(binary))
        return false;
    elf_image_init(&table->image, binary);
    note_blank_pointers(table);
    if (find_table(table))
        return true;
    go_table_deinit(table);
    return false;
}

void go_table_deinit(struct go_table *table)
{
    elf_image_deinit(&table->image);
    intern_deinit(&table->blank_pointers);
    vec_deinit(&table->pointer_values);
    *table = (struct go_table){0};
}
