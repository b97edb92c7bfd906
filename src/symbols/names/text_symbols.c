#include "symbols/names/text_symbols.h"

#include <elf.h>

enum { TYPICAL_LINE = 40 };

struct lines {
    char *at, *end;
    char *next_return; /* or the next NUL; stale once it is passed */
    char *last_end;    /* the NUL after the one last taken */
    size_t number;     /* of the one last taken */
};

static struct lines lines_over(char *text, size_t size)
{
    return (struct lines){text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3), text + size,
                          strchrnul(text, '\r')};
}

bool is_utf_16(const char *text)
{
    return !strncmp(text, "\xff\xfe", 2) || !strncmp(text, "\xfe\xff", 2);
}

static bool is_blank(char c)
{
    return c == ' ' || c == '\t';
}

static char *skip_blanks(char *at)
{
    while (is_blank(*at))
        at++;
    return at;
}

/* The next line, terminated and without blanks at either end, or NULL. */
static char *next_line(struct lines *lines)
{
    if (lines->at >= lines->end)
        return NULL;
    lines->number++;
    char *line = lines->at;
    if (lines->next_return < line)
        lines->next_return = strchrnul(line, '\r');
    char *end = memchr(line, '\n', (size_t)(lines->next_return - line)) ?: lines->next_return;
    lines->at = end + (end[0] == '\r' && end[1] == '\n' ? 2 : end < lines->end);
    while (end > line && is_blank(end[-1]))
        end--;
    *end = '\0';
    lines->last_end = end;
    return skip_blanks(line);
}

/* Reads a number and the blanks that must follow. strtoull would take most of the parsing time. */
static bool take_hex(char **line, uint64_t *value)
{
    static const uint8_t digits_plus_one[256] = {
        ['0'] = 1,  ['1'] = 2,  ['2'] = 3,  ['3'] = 4,  ['4'] = 5,  ['5'] = 6,
        ['6'] = 7,  ['7'] = 8,  ['8'] = 9,  ['9'] = 10, ['a'] = 11, ['b'] = 12,
        ['c'] = 13, ['d'] = 14, ['e'] = 15, ['f'] = 16, ['A'] = 11, ['B'] = 12,
        ['C'] = 13, ['D'] = 14, ['E'] = 15, ['F'] = 16};
    char *start = *line + ((*line)[0] == '0' && ((*line)[1] | 0x20) == 'x' ? 2 : 0);
    char *at = start;
    uint64_t number = 0;
    for (unsigned digit; (digit = digits_plus_one[(uint8_t)*at]); at++)
        number = number << 4 | (digit - 1);
    *value = number;
    *line = skip_blanks(at);
    return at > start && at - start <= 16 && *line > at;
}

static struct symbol_table *table_of_module(struct kallsyms *kallsyms, const char *name)
{
    uint32_t id = string_pool_add(&kallsyms->module_names, name);
    if (id == kallsyms->modules.count)
        vec_push(&kallsyms->modules, (struct symbol_table){0});
    return &kallsyms->modules.items[id];
}

void kallsyms_parse(struct kallsyms *kallsyms, char *text, size_t size)
{
    enum { LONGEST_SYMBOL = 16 << 20 };
    vec_reserve(&kallsyms->kernel.symbols, size / TYPICAL_LINE);
    struct lines lines = lines_over(text, size);
    for (char *line; (line = next_line(&lines));) {
        uint64_t address;
        if (!line[0] ||
            (line[0] > '9' && is_blank(line[1]))) /* nm gives an undefined symbol no address */
            continue;
        bool is_right = take_hex(&line, &address) && (!line[1] || is_blank(line[1]));
        if (!is_right && !kallsyms->wrong_line)
            kallsyms->wrong_line = lines.number;
        if (!is_right || !line[1])
            continue;
        char type = (char)(line[0] | 0x20);
        bool is_code = type == 't' || type == 'w';
        uint8_t binding = type == 'w' ? STB_WEAK : type == line[0] ? STB_LOCAL : STB_GLOBAL;
        char *name = skip_blanks(line + 1);
        kallsyms->hidden_count += !address;
        if (!address || *name == '$' || !(is_code || type == 'd' || type == 'b' || type == 'r'))
            continue;
        struct symbol_table *table = &kallsyms->kernel;
        char *module = strchr(name, '[');
        if (module && module > name) {
            table = table_of_module(kallsyms, module);
            while (is_blank(module[-1]))
                module--;
            *module = '\0';
        }
        symbol_table_add(table, (struct symbol){.start = address,
                                                .size = LONGEST_SYMBOL,
                                                .raw_name = name,
                                                .is_data = !is_code,
                                                .binding = binding});
    }
}

const struct symbol_table *kallsyms_module(const struct kallsyms *kallsyms, const char *name)
{
    uint32_t id = string_pool_find(&kallsyms->module_names, name);
    return id == NO_ID ? NULL : &kallsyms->modules.items[id];
}

void kallsyms_deinit(struct kallsyms *kallsyms)
{
    symbol_table_deinit(&kallsyms->kernel);
    string_pool_deinit(&kallsyms->module_names);
    vec_each (module, &kallsyms->modules)
        symbol_table_deinit(module);
    vec_deinit(&kallsyms->modules);
}

size_t jit_map_parse(struct symbol_table *table, char *text, size_t size)
{
    size_t first_wrong = 0;
    vec_reserve(&table->symbols, size / TYPICAL_LINE);
    struct lines lines = lines_over(text, size);
    char *unused = text;
    for (char *line; (line = next_line(&lines));) {
        struct symbol symbol = {.binding = STB_GLOBAL, .rank = RANK_SIZED};
        if (!*line)
            continue;
        if (take_hex(&line, &symbol.start) && take_hex(&line, &symbol.size)) {
            size_t length = (size_t)(lines.last_end - line) + 1;
            symbol.raw_name = memmove(unused, line, length);
            unused += length;
            symbol_table_add(table, symbol);
        } else if (!first_wrong) {
            first_wrong = lines.number;
        }
    }
    memory_discard(unused, (size_t)(text + size - unused));
    return first_wrong;
}
