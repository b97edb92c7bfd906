#include "annotate/timing.h"

#include "annotate/hot_places.h"

/* The instruction that begins exactly at the frame, or SIZE_MAX. */
static size_t instruction_at(const struct function_code *code, const struct frame *frame)
{
    size_t index = function_code_find(code, frame->offset);
    if (index == SIZE_MAX || function_code_offset(code, index) != frame->offset)
        return SIZE_MAX;
    return objects_share_code(frame->object, code->object) ? index : SIZE_MAX;
}

/* For each instruction, how many before it cannot be run straight through. */
static uint32_t *count_breaks(const struct disassembly *disassembly)
{
    uint32_t *before = NEW(uint32_t, disassembly->instructions.count + 1);
    for (size_t i = 0; i < disassembly->instructions.count; i++) {
        const struct instruction *instruction = &disassembly->instructions.items[i];
        before[i + 1] = before[i] + (instruction->flow != FLOW_NEXT && !instruction->conditional);
    }
    return before;
}

/* What holds for the whole block is added at its start and taken off after its end. */
static void add_block(struct instruction_timing *first, struct instruction_timing *last,
                      const struct branch_block *block)
{
    uint64_t instructions = block->timed * (last - first + 1);
    first->runs += block->count;
    first->instructions += instructions;
    first->cycles += block->cycles;
    last[1].runs -= block->count;
    last[1].instructions -= instructions;
    last[1].cycles -= block->cycles;

    last->taken += block->taken;
    last->mispredicted += block->mispredicted;
    if (!block->timed)
        return;
    last->min_cycles =
        last->timed_ends ? MIN(last->min_cycles, block->min_cycles) : block->min_cycles;
    last->max_cycles = MAX(last->max_cycles, block->max_cycles);
    last->timed_ends += block->timed;
    last->end_cycles += block->cycles;
}

static double accumulate_and_cover(struct instruction_timing *all,
                                   const struct disassembly *disassembly)
{
    size_t covered = 0, total = 0;
    for (size_t i = 0; i < disassembly->instructions.count; i++) {
        all[i + 1].runs += all[i].runs;
        all[i + 1].instructions += all[i].instructions;
        all[i + 1].cycles += all[i].cycles;
        const struct instruction *instruction = &disassembly->instructions.items[i];
        covered += all[i].cycles > 0;
        total += all[i].cycles || !instruction->is_data || instruction->is_unknown;
    }
    return total ? 100.0 * (double)covered / (double)total : 0;
}

void timing_init(struct timing *timing, const struct function_code *code,
                 const struct profile *profile, const struct branches *branches,
                 function_id function)
{
    *timing = (struct timing){0};
    size_t count;
    const struct branch_block *blocks = branches_blocks_of(branches, function, &count);
    if (!count)
        return;
    uint32_t *breaks = count_breaks(&code->disassembly);
    uint64_t instructions = 0, cycles = 0;
    for (const struct branch_block *block = blocks; block < blocks + count; block++) {
        size_t first = instruction_at(code, profile_frame(profile, block->first));
        size_t last = instruction_at(code, profile_frame(profile, block->last));
        if (last == SIZE_MAX || first > last || breaks[first] != breaks[last])
            continue;
        if (!timing->instructions)
            timing->instructions =
                NEW(struct instruction_timing, code->disassembly.instructions.count + 1);
        add_block(&timing->instructions[first], &timing->instructions[last], block);
        instructions += block->timed * (last - first + 1);
        cycles += block->cycles;
    }
    free(breaks);
    if (timing->instructions)
        timing->coverage = accumulate_and_cover(timing->instructions, &code->disassembly);
    timing->is_timed = cycles > 0;
    timing->ipc = cycles ? (double)instructions / (double)cycles : 0;
}

void timing_deinit(struct timing *timing)
{
    free(timing->instructions);
}

bool function_ipc(struct annotator *annotator, const struct profile *profile,
                  const struct branches *branches, function_id function, double *ipc,
                  double *coverage)
{
    size_t count;
    const struct branch_block *blocks = branches_blocks_of(branches, function, &count);
    if (!count || !branches->cycles)
        return false;
    const struct frame *frame = profile_frame(profile, blocks->first);
    struct function_code code;
    struct error ignored;
    if (!function_code_init(&code, annotator, (struct code_place){frame->object, frame->offset},
                            NULL, &ignored))
        return false;
    struct timing timing;
    timing_init(&timing, &code, profile, branches, function);
    *ipc = timing.ipc;
    *coverage = timing.coverage;
    timing_deinit(&timing);
    function_code_deinit(&code);
    return timing.is_timed;
}
