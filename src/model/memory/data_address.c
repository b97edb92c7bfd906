#include "model/memory/data_address.h"

#include "arch/arch.h"
#include "symbols/objects/canonical.h"

#include <inttypes.h>

/* As the recorded kernel defines it, on every architecture. */
enum { RECORDED_MAP_SHARED = 1 };

/* The part of .bss beyond a file's last page is anonymous memory that follows the file's. */
static const struct mapping *image_of(const struct mapping *mapping, const struct space *space)
{
    if (!mapping || !mapping->object || object_kind(mapping->object) != OBJECT_OTHER)
        return mapping;
    const struct region *before = space_find(space, mapping->start - 1);
    const struct object *file = before && before->mapping ? before->mapping->object : NULL;
    return file && object_kind(file) == OBJECT_FILE ? before->mapping : NULL;
}

struct data_address data_address_of(const struct full_sample *record)
{
    const struct sample *sample = record->sample;
    struct data_address data = {.cpumode = sample->cpumode, .pid = sample->pid};
    data.location = thread_locate(&record->thread, data.cpumode, sample->addr, false, sample->time);
    data.image = image_of(data.location.mapping, record->thread.user);
    return data;
}

uint32_t cache_line_size(const struct input *input)
{
    uint32_t recorded = input->recording->features.cache_line_size;
    if (recorded >= 8 && recorded <= 4096 && !(recorded & (recorded - 1)))
        return recorded;
    return input->arch == &arch_s390x ? 256 : input->arch == &arch_ppc64 ? 128 : 64;
}

struct cache_line_key cache_line_of(const struct data_address *data, uint32_t line_size)
{
    enum { KERNEL, PROCESS };
    const struct location *at = &data->location;
    const struct mapping *mapping = at->mapping;
    uint64_t mask = ~(uint64_t)(line_size - 1);
    if (at->object ? object_in_kernel(at->object) : at->address >> 63)
        return (struct cache_line_key){KERNEL, 0, at->address & mask};
    if (mapping && (mapping->flags & RECORDED_MAP_SHARED))
        return (struct cache_line_key){(uintptr_t)mapping->object, mapping->inode,
                                       (at->address - mapping->start + mapping->file_offset) &
                                           mask};
    return (struct cache_line_key){PROCESS, (uint32_t)data->pid, at->address & mask};
}

bool data_address_name(const struct data_address *data, struct text *out)
{
    struct object *object = data->image ? object_canonical(data->image->object) : NULL;
    uint64_t offset = object ? mapping_offset(data->image, data->location.address) +
                                   object_shift(data->image->object)
                             : 0;
    const struct symbol *symbol = object ? object_symbol_at(object, offset) : NULL;
    if (!symbol || (data->image != data->location.mapping && !symbol->is_data))
        return false;
    text_append(out, symbol_name(object, symbol));
    if (symbol->is_data)
        text_printf(out, "+0x%" PRIx64, offset - symbol->start);
    return true;
}

void page_size_format(uint64_t size, struct text *out)
{
    const char *unit = "BKMG";
    for (; size >= 2048 && unit[1]; size /= 1024)
        unit++;
    if (size)
        text_printf(out, "%llu%c", (unsigned long long)size, *unit);
    else
        text_append(out, "N/A");
}
