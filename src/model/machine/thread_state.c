#include "model/machine/thread_state.h"

#include "symbols/objects/canonical.h"

static const struct mapping *mapping_at(const struct thread_state *thread, uint8_t cpumode,
                                        uint64_t address)
{
    if (cpumode != CPUMODE_USER && cpumode != CPUMODE_KERNEL)
        return NULL;
    const struct region *region =
        space_find(cpumode == CPUMODE_USER ? thread->user : thread->kernel, address);
    if (region)
        return region->mapping;
    const struct mapping *bytecodes = thread->jit ? &thread->jit->bytecodes : NULL;
    if (bytecodes && address >= bytecodes->start && address < bytecodes->end)
        return bytecodes;
    /* The kernel's record covers only its main text, not its entry code, init code or data. */
    const struct mapping *image = cpumode == CPUMODE_KERNEL ? thread->kernel_image : NULL;
    if (!image)
        return NULL;
    struct object *kernel = image->object;
    return object_symbol_at(object_canonical(kernel), address + object_shift(kernel)) ? image
                                                                                      : NULL;
}

/* Moves LOCATION into the code of the nearest process, from JIT up through its ancestors, that has
 * a name for it. */
static bool find_generated(const struct jit_process *jit, uint64_t time, struct location *location)
{
    enum { MOST_GENERATIONS = 16 };
    for (int i = 0; jit && i < MOST_GENERATIONS; i++, jit = jit->parent) {
        struct object *object = object_canonical(jit->object);
        uint64_t offset = object_offset_at_time(object, location->address, time);
        if (object_symbol_at(object, offset)) {
            location->object = object;
            location->offset = offset;
            return true;
        }
        time = MIN(time, jit->fork_time);
    }
    return false;
}

static bool is_binary(struct object *object)
{
    enum object_state state = object_status(object)->state;
    return state == OBJECT_FINE || state == OBJECT_STRIPPED;
}

static struct location locate_in(const struct mapping *mapping, const struct jit_process *jit,
                                 uint64_t address, uint64_t time)
{
    struct object *object = object_canonical(mapping->object);
    struct location location = {address, mapping_offset(mapping, address), mapping, object};
    if (mapping->as_generated && !is_binary(object) && find_generated(jit, time, &location))
        location.mapping = mapping->as_generated;
    if (!mapping->absolute)
        return location;
    bool is_forked = jit && jit->parent && object_kind(object) == OBJECT_JIT;
    if (!is_forked || !find_generated(jit, time, &location))
        location.offset =
            object_offset_at_time(object, address + object_shift(mapping->object), time);
    return location;
}

struct location thread_locate(const struct thread_state *thread, uint8_t cpumode, uint64_t address,
                              bool is_return, uint64_t time)
{
    const struct mapping *mapping = mapping_at(thread, cpumode, address - is_return);
    if (!mapping)
        return (struct location){address, address, NULL, NULL};
    struct location location = locate_in(mapping, thread->jit, address - is_return, time);
    /* No record maps these, so any that no method has is only a stray word. */
    if (thread->jit && mapping == &thread->jit->bytecodes &&
        !object_symbol_at(location.object, location.offset))
        return (struct location){address, address, NULL, NULL};
    location.address = address;
    location.offset += is_return;
    return location;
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
