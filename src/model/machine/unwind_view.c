#include "model/machine/unwind_view.h"

#include "symbols/objects/canonical.h"
#include "symbols/objects/object_jit.h"
#include "symbols/unwind/runtime_rules.h"

static bool find_mapping(void *context, uint64_t address, struct unwind_mapping *found)
{
    const struct full_sample *full = context;
    const struct region *region = space_find(full->thread.user, address);
    if (!region)
        return false;
    const struct mapping *mapping = region->mapping;
    if (!mapping->absolute && !mapping->as_generated) {
        *found = (struct unwind_mapping){object_canonical(mapping->object), region->start,
                                         region->end, mapping_offset(mapping, region->start), true};
        return true;
    }
    /* Each piece of generated code has rules of its own, or none. */
    struct location at =
        thread_locate(&full->thread, CPUMODE_USER, address, false, full->sample->time);
    uint64_t distance;
    const struct jit_code *code = object_jit_code(at.object, at.offset, &distance);
    bool has_rules = !at.mapping->absolute || (code && jit_code_has_rules(code)) ||
                     runtime_rule(full->input->arch, at.object, at.offset, false, NULL);
    *found = (struct unwind_mapping){has_rules ? at.object : NULL, address, address + 1, at.offset};
    return true;
}

struct unwind_sample unwind_view_of(const struct full_sample *full)
{
    const struct sample *sample = full->sample;
    return (struct unwind_sample){
        .arch = full->input->arch,
        .abi = sample->user_regs.abi,
        .register_mask = sample->user_regs.mask,
        .registers = sample->user_regs.values,
        .stack = sample->stack,
        .stack_size = sample->stack_size,
        .stack_filled = sample->stack_size >= sample->stack_requested,
        .swapped = full->input->recording->swapped,
        .find_mapping = find_mapping,
        .context = (void *)full,
        .space = full->thread.user,
    };
}
