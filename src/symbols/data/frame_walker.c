#include "symbols/data/frame_walker.h"

#include "arch/calling_convention.h"
#include "symbols/unwind/unwind_tables.h"

struct site_key {
    struct object *object;
    uint64_t place; /* twice the offset, plus one for a return address */
} __attribute__((packed));

struct frame_walker {
    struct arena arena;
    struct intern_table site_keys, objects;
    VEC(const struct frame_site *) sites;
    VEC(elf_layout) constants; /* by object: the segments that cannot be written */
    struct unwind_mapping recent;
    unsigned steps_left;
};

struct frame_walker *frame_walker_create(void)
{
    return NEW(struct frame_walker, 1);
}

void frame_walker_destroy(struct frame_walker *walker)
{
    if (!walker)
        return;
    arena_deinit(&walker->arena);
    intern_deinit(&walker->site_keys);
    intern_deinit(&walker->objects);
    vec_deinit(&walker->sites);
    vec_each (layout, &walker->constants)
        vec_deinit(layout);
    vec_deinit(&walker->constants);
    free(walker);
}

static enum walk_outcome find_site(struct live_frame *frame)
{
    struct frame_walker *walker = frame->walker;
    struct unwind_mapping *mapping = &walker->recent;
    bool is_return = frame->state.is_return;
    uint64_t address = frame->state.pc - is_return;
    if (address - mapping->start >= mapping->end - mapping->start &&
        !frame->sample->find_mapping(frame->sample->context, address, mapping))
        return WALK_CUT;
    frame->site = NULL;
    if (!mapping->object)
        return WALK_ON;
    uint64_t offset = frame->state.pc - mapping->start + mapping->offset;
    struct site_key key = {mapping->object, 2 * offset + is_return};
    uint32_t id = intern(&walker->site_keys, &key, sizeof key);
    if (id == walker->sites.count) {
        struct frame_site *site = arena_alloc(&walker->arena, sizeof *site);
        frame_site_init(site, frame->state.arch, mapping->object, offset, is_return);
        site->id = id;
        vec_push(&walker->sites, site);
    }
    frame->site = walker->sites.items[id];
    return WALK_ON;
}

enum walk_outcome live_frame_first(struct live_frame *frame, struct frame_walker *walker,
                                   const struct unwind_sample *sample, bool in_kernel)
{
    enum { MOST_STEPS = 1 << 20 };
    frame->walker = walker;
    frame->sample = sample;
    frame->spared = 0;
    walker->recent = (struct unwind_mapping){0};
    walker->steps_left = MOST_STEPS;
    if (!unwind_frame_init(&frame->state, sample))
        return WALK_CUT;
    if (in_kernel)
        frame->state.known &= ~(1ULL << calling_convention_of(frame->state.arch, false).result);
    return find_site(frame);
}

static bool compute(const struct live_frame *frame, struct unwind_formula formula, uint64_t *value)
{
    if (formula.base >= UNWIND_REGISTERS || !unwind_frame_knows(&frame->state, formula.base))
        return false;
    *value = frame->state.registers[formula.base] + (uint64_t)(int64_t)formula.offset;
    if (formula.indirect) {
        struct unwind_frame state = frame->state;
        if (!unwind_frame_read(&state, *value, value))
            return false;
    }
    *value += (uint64_t)(int64_t)formula.addend;
    return true;
}

bool live_frame_cfa(const struct live_frame *frame, uint64_t *cfa)
{
    return frame->site->cfa.kind == RECOVER_VALUE && compute(frame, frame->site->cfa.formula, cfa);
}

static enum unwind_step take_simple_step(struct live_frame *frame)
{
    const struct frame_site *site = frame->site;
    struct unwind_frame *state = &frame->state;
    struct recovery link = site->return_address;
    uint64_t cfa;
    if (!live_frame_cfa(frame, &cfa) ||
        !(link.kind == RECOVER_VALUE
              ? compute(frame, link.formula, &state->pc)
              : unwind_frame_read(state, cfa + (uint64_t)(int64_t)link.formula.offset, &state->pc)))
        return STEP_FAILED;
    for (const struct saved_register *at = site->saved; at < site->saved + site->saved_count;
         at++) {
        uint64_t slot = cfa + (uint64_t)(int64_t)at->slot, value;
        if (unwind_frame_read(state, slot, &value))
            unwind_frame_set(state, at->number, value);
        else if (!at->is_popped || slot >= state->stack_start)
            state->known &= ~(1ULL << at->number);
    }
    unwind_frame_set(state, state->arch->unwinding->sp,
                     cfa - state->arch->unwinding->call_frame_gap);
    state->is_return = true;
    return STEP_TAKEN;
}

static enum unwind_step take_step(struct live_frame *frame)
{
    const struct frame_site *site = frame->site;
    struct unwind_rule rule;
    if (!site)
        return unwind_frame_follow_pointer(&frame->state);
    if (site->kind == SITE_SIMPLE)
        return take_simple_step(frame);
    if (site->kind == SITE_OUTERMOST)
        return STEP_OUTERMOST;
    if (site->kind == SITE_NO_RULE ||
        unwind_tables_rule(unwind_tables_of(site->object), site->offset, site->is_return, &rule) !=
            RULE_FOUND)
        return STEP_FAILED;
    return unwind_frame_apply(&frame->state, &rule);
}

enum walk_outcome live_frame_step(struct live_frame *frame)
{
    struct unwind_frame *state = &frame->state;
    const struct arch_unwinding *unwinding = state->arch->unwinding;
    uint64_t sp = state->registers[unwinding->sp];
    bool was_return = state->is_return;
    if (!frame->walker->steps_left)
        return WALK_CUT;
    frame->walker->steps_left--;
    enum unwind_step step = take_step(frame);
    if (step != STEP_TAKEN)
        return step == STEP_OUTERMOST ? WALK_ENDED : WALK_CUT;
    frame->spared = frame->site ? (frame->spared | state->known) & frame->site->spared : 0;
    if (frame->site)
        state->known &= frame->site->preserved;
    if (unwinding->not_address_bits || unwinding->signed_address_sizes)
        state->pc = unwind_code_address(frame->sample, state->arch, state->pc);
    if (!state->pc)
        return WALK_ENDED;
    /* Only a function that has called nothing can share its caller's stack pointer. */
    if ((was_return || !state->is_return) && state->registers[unwinding->sp] <= sp)
        return WALK_CUT;
    return find_site(frame);
}

static const elf_layout *constants_of(struct frame_walker *walker, struct object *object)
{
    uint32_t id = intern_u64(&walker->objects, (uintptr_t)object);
    if (id < walker->constants.count)
        return &walker->constants.items[id];
    elf_layout *layout = vec_push(&walker->constants, {0});
    struct elf_handle handle;
    if (!object_open_elf(object, ELF_BINARY, false, &handle))
        return layout;
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(handle.elf, i, &header); i++)
        if (header.p_type == PT_LOAD && !(header.p_flags & PF_W))
            vec_push(layout, {header.p_vaddr, header.p_offset, header.p_filesz, header.p_filesz});
    elf_handle_deinit(&handle);
    return layout;
}

static size_t read_constant_at(struct frame_walker *walker, struct object *object,
                               uint64_t elf_address, void *buffer, size_t size)
{
    const struct segment *segment = layout_find_address(constants_of(walker, object), elf_address);
    if (!segment)
        return 0;
    uint64_t within = elf_address - segment->address;
    return object_read_code(object, segment->offset + within, buffer,
                            MIN(size, segment->file_size - within));
}

/* A recording may list only the mappings of code, and one page of a file can be mapped both as
 * constants and as variables. So the files of this frame and its callers are asked. */
static size_t read_constant_data(const struct live_frame *frame, uint64_t address, void *buffer,
                                 size_t size)
{
    struct unwind_mapping mapping;
    if (frame->sample->find_mapping(frame->sample->context, address, &mapping) &&
        (!mapping.object || object_kind(mapping.object) != OBJECT_FILE))
        return 0;
    const struct object *tried = NULL;
    struct live_frame outer = *frame;
    size_t got = 0;
    do {
        if (!outer.site || outer.site->object == tried)
            continue;
        tried = outer.site->object;
        got = read_constant_at(frame->walker, outer.site->object, address - live_frame_bias(&outer),
                               buffer, size);
    } while (!got && live_frame_step(&outer) == WALK_ON);
    return got;
}

size_t live_frame_read(const struct live_frame *frame, uint64_t address, void *buffer, size_t size)
{
    enum { RED_ZONE = 512, USUAL_STACK_LIMIT = 8 << 20 };
    const struct unwind_frame *state = &frame->state;
    uint64_t position = address - state->stack_start;
    if (position >= state->stack_size)
        return !address || position + RED_ZONE < USUAL_STACK_LIMIT
                   ? 0
                   : read_constant_data(frame, address, buffer, size);
    size = MIN(size, state->stack_size - position);
    memcpy(buffer, state->stack + position, size);
    return size;
}
