#include "model/machine/interpreted_frames.h"

#include "symbols/objects/object_jit.h"
#include "symbols/unwind/unwind_frame.h"

/* HotSpot keeps the pointer in a register, and saves it below the frame pointer before a call. */
static const struct interpreter_layout {
    const struct arch *arch;
    unsigned live_register, saved_below;
} layouts[] = {
    {&arch_x86_64, 13, 8 * 8},
    {&arch_arm64, 22, 9 * 8},
};

static const struct jit_code *code_at(const struct full_sample *full, uint64_t address)
{
    struct location at =
        thread_locate(&full->thread, CPUMODE_USER, address, false, full->sample->time);
    uint64_t distance;
    return at.object ? object_jit_code(at.object, at.offset, &distance) : NULL;
}

uint64_t interpreted_address(const struct full_sample *full, const struct unwind_sample *view,
                             const struct unwound_frame *frame)
{
    const struct interpreter_layout *layout = NULL;
    for (size_t i = 0; i < ARRAY_SIZE(layouts); i++)
        layout = layouts[i].arch == view->arch ? &layouts[i] : layout;
    const struct jit_code *code = layout ? code_at(full, frame->address - frame->is_return) : NULL;
    struct unwind_frame top;
    uint64_t saved;
    if (!code || strcmp(code->name, "Interpreter") || !unwind_frame_init(&top, view) ||
        !unwind_frame_read(&top, top.stack_start + frame->frame_offset - layout->saved_below,
                           &saved))
        return 0;
    saved |= BYTECODE_MARK;
    const struct jit_code *method = code_at(full, saved);
    if (!method || frame->is_return)
        return method ? saved : 0;
    /* While a method is entered or left, the register and the frame are of different ones. */
    uint64_t live = top.registers[layout->live_register] | BYTECODE_MARK;
    return unwind_frame_knows(&top, layout->live_register) && code_at(full, live) == method ? live
                                                                                            : 0;
}
