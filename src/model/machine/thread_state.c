#include "model/machine/thread_state.h"

#include "symbols/objects/object.h"

static const struct mapping *mapping_at(const struct thread_state *thread, uint8_t cpumode,
                                        uint64_t address)
{
    if (cpumode != CPUMODE_USER && cpumode != CPUMODE_KERNEL)
        return NULL;
    const struct region *region =
        space_find(cpumode == CPUMODE_USER ? thread->user : thread->kernel, address);
    if (region)
        return region->mapping;
    /* The kernel's record covers only its main text, not its entry code, init code or data. */
    const struct mapping *image = cpumode == CPUMODE_KERNEL ? thread->kernel_image : NULL;
    return image && object_symbol_at(image->object, address) ? image : NULL;
}

struct location thread_locate(const struct thread_state *thread, uint8_t cpumode, uint64_t address,
                              bool is_return, uint64_t time)
{
    const struct mapping *mapping = mapping_at(thread, cpumode, address - is_return);
    if (!mapping)
        return (struct location){address, address, NULL, NULL};
    uint64_t offset = mapping_offset(mapping, address - is_return);
    if (mapping->absolute)
        offset = object_offset_at_time(mapping->object, offset, time);
    return (struct location){address, offset + is_return, mapping, mapping->object};
}

struct location thread_locate_anywhere(const struct thread_state *thread, uint8_t *cpumode,
                                       uint64_t address, uint64_t time)
{
    /* User space first: an old or restricted kernel's record claims every address. */
    static const uint8_t modes[] = {CPUMODE_USER, CPUMODE_KERNEL};
    struct location location;
    for (size_t i = 0; i < ARRAY_SIZE(modes); i++) {
        location = thread_locate(thread, modes[i], address, false, time);
        if (location.mapping) {
            *cpumode = modes[i];
            break;
        }
    }
    return location;
}
