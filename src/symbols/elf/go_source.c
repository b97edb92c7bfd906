#include "symbols/elf/go_source.h"

/* One of a function's programs gives the number of the innermost call, in an array that is one of
 * its data. Which ones, and the form of a call, changed more often than the table's magic number,
 * so each candidate is tried on the table itself. */
static const struct go_inlining {
    enum go_format format;
    uint8_t program, data;
    uint8_t call_size, name_at;
    uint8_t site_at;     /* of the distance to an instruction of the caller; or else 0 */
    uint8_t module_word; /* that holds function_data */
} inlinings[] = {
    {GO_1_2, 2, 4, 20, 12, 16, 0},   /* 1.13 */
    {GO_1_2, 1, 2, 20, 12, 16, 0},   /* 1.12 */
    {GO_1_2, 1, 2, 16, 12, 0, 0},    /* 1.9: a call has its caller's number, a file and a line */
    {GO_1_16, 2, 3, 20, 12, 16, 0},  /* 1.16 */
    {GO_1_18, 2, 3, 20, 12, 16, 38}, /* 1.18 */
    {GO_1_20, 2, 3, 16, 4, 8, 40},   /* 1.20 */
};

/* Releases add to the runtime's description of a binary without changing the table. */
enum { SPARE_MODULE_WORDS = 8 };

static const char *file_name(const struct go_table *table, const struct go_function *function,
                             int32_t number)
{
    if (number < 0)
        return NULL;
    if (table->format == GO_1_2)
        return go_string_at(table, table->names + go_u32_at(table, table->files + 4ULL * number));
    uint32_t place = go_u32_at(table, table->units + 4 * ((uint64_t)function->unit + number));
    return place == UINT32_MAX ? NULL : go_string_at(table, table->files + place);
}

static struct source_line line_in(const struct go_table *table, const struct go_function *function,
                                  uint64_t address)
{
    int32_t line = go_value_at(table, function, function->line_program, address);
    int32_t file = go_value_at(table, function, function->file_program, address);
    return line < 0 ? (struct source_line){0}
                    : (struct source_line){file_name(table, function, file), line};
}

struct source_line go_source_line(const struct go_source *source, uint64_t address)
{
    struct go_function function;
    return go_function_at(&source->table, address, &function)
               ? line_in(&source->table, &function, address)
               : (struct source_line){0};
}

/* The address of the function's inlined calls, or 0. */
static uint64_t find_calls(const struct go_source *source, const struct go_function *function)
{
    const struct go_table *table = &source->table;
    const struct go_inlining *inlining = source->inlining;
    if (inlining->program >= function->program_count || inlining->data >= function->data_count)
        return 0;
    uint64_t list = function->extras + 4ULL * function->program_count;
    uint64_t word = table->image.word_size;
    if (table->format < GO_1_18)
        return go_pointer_at(table, roundup(list, word) + inlining->data * word);
    uint32_t distance = go_u32_at(table, list + 4ULL * inlining->data);
    return distance == UINT32_MAX ? 0 : source->function_data + distance;
}

static uint64_t name_address(const struct go_source *source, uint64_t call)
{
    return source->table.names + go_u32_at(&source->table, call + source->inlining->name_at);
}

struct go_origin {
    const char *name, *file;
};

static uint32_t number_origin(struct go_source *source, struct go_origin origin)
{
    pthread_mutex_lock(&source->lock);
    uint32_t id = intern(&source->origins, &origin, sizeof origin);
    pthread_mutex_unlock(&source->lock);
    return id;
}

struct definition go_source_definition(struct go_source *source, uint32_t origin)
{
    pthread_mutex_lock(&source->lock);
    const char *file = ((const struct go_origin *)source->origins.keys)[origin].file;
    pthread_mutex_unlock(&source->lock);
    return (struct definition){.file = file};
}

size_t go_source_inlines(struct go_source *source, uint64_t address,
                         struct inline_frame frames[MAX_INLINE_DEPTH])
{
    const struct go_table *table = &source->table;
    const struct go_inlining *inlining = source->inlining;
    struct go_function function;
    uint64_t calls;
    if (!inlining || !go_function_at(table, address, &function) ||
        !(calls = find_calls(source, &function)))
        return 0;
    uint32_t program = go_u32_at(table, function.extras + 4ULL * inlining->program);
    int32_t number = go_value_at(table, &function, program, address);
    const char *file = number < 0 ? NULL : line_in(table, &function, address).file;
    size_t count = 0;
    for (; number >= 0 && count < MAX_INLINE_DEPTH; count++) {
        uint64_t call = calls + (uint64_t)number * inlining->call_size;
        struct source_line site = {0};
        if (inlining->site_at) {
            uint64_t caller = function.start + go_u32_at(table, call + inlining->site_at);
            number = caller < function.end ? go_value_at(table, &function, program, caller) : -1;
            if (caller < function.end)
                site = line_in(table, &function, caller);
        } else {
            number = (int32_t)go_u32_at(table, call);
            site = (struct source_line){
                file_name(table, &function, (int32_t)go_u32_at(table, call + 4)),
                go_u32_at(table, call + 8)};
        }
        const char *name = go_string_at(table, name_address(source, call)) ?: "??";
        frames[count] = (struct inline_frame){
            name, site, number_origin(source, (struct go_origin){name, file})};
        file = site.file;
    }
    return count;
}

/* A function's first call is made by the function itself, to one whose name has a package. */
static bool is_first_call(const struct go_source *source, const struct go_function *function,
                          uint64_t call)
{
    const struct go_table *table = &source->table;
    const char *name = go_string_at(table, name_address(source, call));
    if (!name || !strchr(name, '.') || name == function->name ||
        (table->format >= GO_1_16 && name > (const char *)table->image.file->bytes && name[-1] &&
         name_address(source, call) != table->names))
        return false;
    uint32_t first_word = go_u32_at(table, call);
    if (!source->inlining->site_at)
        return first_word == UINT32_MAX;
    /* Until Go 1.20, the caller's number fills half of that word. */
    uint16_t caller = table->image.swapped == HOST_BIG_ENDIAN ? first_word : first_word >> 16;
    return go_u32_at(table, call + source->inlining->site_at) < function->end - function->start &&
           (table->format >= GO_1_20 || (caller == UINT16_MAX && first_word != UINT32_MAX));
}

static bool inlining_fits(const struct go_source *source)
{
    enum { ENOUGH = 32 };
    unsigned fitting = 0, unfitting = 0;
    for (uint64_t i = 0; i < source->table.function_count && fitting + unfitting < ENOUGH; i++) {
        struct go_function function;
        uint64_t calls;
        if (go_function_numbered(&source->table, i, &function) &&
            (calls = find_calls(source, &function)))
            ++*(is_first_call(source, &function, calls) ? &fitting : &unfitting);
    }
    return fitting > 8 * unfitting;
}

static void choose_inlining(struct go_source *source)
{
    const struct go_table *table = &source->table;
    for (size_t i = 0; i < ARRAY_SIZE(inlinings); i++) {
        if (inlinings[i].format != table->format)
            continue;
        source->inlining = &inlinings[i];
        uint64_t first = inlinings[i].module_word;
        for (uint64_t word = first; word <= first + (first ? SPARE_MODULE_WORDS : 0); word++) {
            source->function_data =
                go_pointer_at(table, table->module + word * table->image.word_size);
            if (inlining_fits(source))
                return;
        }
    }
    source->inlining = NULL;
}

struct go_source *go_source_create(const struct elf_file *binary)
{
    struct go_table table;
    if (!go_table_init(&table, binary))
        return NULL;
    struct go_source *source = NEW(struct go_source, 1);
    source->table = table;
    pthread_mutex_init(&source->lock, NULL);
    choose_inlining(source);
    return source;
}

void go_source_destroy(struct go_source *source)
{
    if (!source)
        return;
    go_table_deinit(&source->table);
    intern_deinit(&source->origins);
    pthread_mutex_destroy(&source->lock);
    free(source);
}
