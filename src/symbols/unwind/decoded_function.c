#include "symbols/unwind/decoded_function.h"

#include "symbols/unwind/code_functions.h"

enum { LARGEST_FUNCTION = 1 << 20 };

static void decode_range(struct decoded_function *function, struct object *object,
                         struct range range)
{
    uint8_t *bytes = xmalloc(range.end - range.start);
    struct machine_code code =
        read_machine_code(object, NULL, object_address_to_offset(object, range.start), bytes,
                          range.end - range.start);
    function->arch = code.arch ?: function->arch;
    for (size_t at = 0; arch_has_data_steps(code.arch) && at < code.code.size;) {
        struct decoded_instruction instruction = {range.start + at, .block = NO_ID,
                                                  .target = NO_ID};
        /* Where lengths vary, nothing tells where the next instruction starts. */
        if (!code_step_at(&code, at, &instruction.code)) {
            if (code.arch != &arch_arm64 || code.code.size - at < 4)
                break;
            instruction.code = (struct code_step){.flow = FLOW_RETURN, .length = 4};
        }
        instruction.data = data_step_at(&code, at, instruction.code.length);
        vec_push(&function->instructions, instruction);
        at += instruction.code.length;
    }
    free(bytes);
}

size_t decoded_function_seek(const struct decoded_function *function, uint64_t address)
{
    size_t low = 0;
    for (size_t high = function->instructions.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (function->instructions.items[middle].address < address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void find_blocks(struct decoded_function *function)
{
    struct decoded_instruction *all = function->instructions.items;
    size_t count = function->instructions.count;
    for (size_t i = 0; i < count; i++) {
        const struct decoded_instruction *before = i ? &all[i - 1] : NULL;
        if (!before || before->code.flow != FLOW_NEXT ||
            before->address + before->code.length != all[i].address ||
            (before->data.is_padding && !all[i].data.is_padding))
            all[i].block = 0;
        if (all[i].code.flow != FLOW_JUMP || all[i].code.destination != TO_ADDRESS)
            continue;
        size_t target = decoded_function_seek(function, all[i].code.target);
        if (target < count && all[target].address == all[i].code.target) {
            all[i].target = target;
            all[target].block = 0;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (all[i].block != NO_ID) {
            all[i].block = function->blocks.count;
            vec_push(&function->blocks, i);
        }
}

void decoded_function_init(struct decoded_function *function, struct object *object,
                           const struct range *ranges, size_t count)
{
    *function = (struct decoded_function){0};
    range_list sorted = {0};
    uint64_t size = 0, end = 0;
    for (size_t i = 0; i < count; i++) {
        vec_push(&sorted, ranges[i]);
        size += MIN(ranges[i].end - ranges[i].start, LARGEST_FUNCTION + 1);
    }
    ranges_sort(&sorted);
    vec_each (range, &sorted)
        if (size <= LARGEST_FUNCTION && range->start >= end) {
            decode_range(function, object, *range);
            end = range->end;
        }
    vec_deinit(&sorted);
    find_blocks(function);
}

void decoded_function_deinit(struct decoded_function *function)
{
    vec_deinit(&function->instructions);
    vec_deinit(&function->blocks);
}
