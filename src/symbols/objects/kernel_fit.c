#include "symbols/objects/kernel_fit.h"

#include "base/file.h"

#include <inttypes.h>

/* Old versions of perf let the mapping run on to the first module, or to the last address. */
enum { LARGEST_IMAGE = 256 << 20, PAGE = 4096 };

/* Addresses, or 0 where a list has no such symbol. */
struct extent {
    uint64_t text, stext, etext, edata;
};

static const struct symbol *symbol_in(const struct symbol_table *list, const char *name)
{
    vec_each (symbol, &list->symbols)
        if (symbol->raw_name[0] == name[0] && !strcmp(symbol->raw_name, name))
            return symbol;
    return NULL;
}

const struct symbol *kernel_reference_in(const struct symbol_table *list,
                                         const struct object *kernel)
{
    if (*kernel->reference_symbol)
        return symbol_in(list, kernel->reference_symbol);
    return symbol_in(list, "_text") ?: symbol_in(list, "_stext");
}

static struct extent extent_of(const struct symbol_table *list)
{
    struct extent extent = {0};
    vec_each (symbol, &list->symbols) {
        const char *name = symbol->raw_name;
        if (name[0] != '_' || name[1] == '_')
            continue;
        uint64_t *place = !strcmp(name, "_text")    ? &extent.text
                          : !strcmp(name, "_stext") ? &extent.stext
                          : !strcmp(name, "_etext") ? &extent.etext
                          : !strcmp(name, "_edata") ? &extent.edata
                                                    : NULL;
        if (place)
            *place = symbol->start;
    }
    return extent;
}

static uint64_t start_of(const struct extent *extent, const struct object *kernel)
{
    return !strcmp(kernel->reference_symbol, "_stext") ? extent->stext
                                                       : extent->text ?: extent->stext;
}

/* From the reference symbol to the end of the mapping, or 0 if that tells nothing. */
static uint64_t recorded_size(const struct object *kernel)
{
    const struct object_identity *mapping = &kernel->identity;
    uint64_t size = mapping->start + mapping->size - mapping->page_offset;
    return mapping->page_offset && size < LARGEST_IMAGE ? size : 0;
}

static bool ends_alike(const struct extent *extent, uint64_t start, uint64_t size)
{
    return start + size == extent->etext || start + size == extent->edata;
}

char *kernel_list_objection(const struct symbol_table *list, const struct object *kernel)
{
    enum { SMALLEST_KERNEL = 1 << 20 };
    struct extent extent = extent_of(list);
    uint64_t start = start_of(&extent, kernel);
    uint64_t size = recorded_size(kernel);
    if (!size || !start || extent.etext <= start || ends_alike(&extent, start, size) ||
        ends_alike(&extent, kernel->identity.page_offset, size))
        return NULL;
    uint64_t text = extent.etext - start;
    /* A recording that a tool made up has a round size, and a list of only a few functions. */
    if (!(size & (size - 1)) && text < MIN(size, SMALLEST_KERNEL))
        return NULL;
    return xasprintf("is of another kernel: its text has %" PRIu64 " bytes, and the recorded "
                     "kernel's image %" PRIu64,
                     text, size);
}

static struct extent running;

static void measure_running_kernel(void)
{
    struct error error;
    size_t size;
    char *text = file_read_whole("/proc/kallsyms", LARGEST_KALLSYMS, &size, &error);
    if (!text)
        return;
    struct kallsyms symbols = {0};
    kallsyms_parse(&symbols, text, size);
    running = extent_of(&symbols.kernel);
    kallsyms_deinit(&symbols);
    free(text);
}

bool kernel_mapping_is_running(const struct object *kernel)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    uint64_t size = recorded_size(kernel);
    if (!size)
        return false;
    pthread_once(&once, measure_running_kernel);
    uint64_t start = start_of(&running, kernel);
    /* Many builds have the same size where it is aligned, so then the address must agree too. */
    return start && ends_alike(&running, start, size) &&
           (size % PAGE || start == kernel->identity.page_offset);
}
