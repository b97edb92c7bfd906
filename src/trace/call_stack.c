#include "trace/call_stack.h"

#include "trace/setup.h"

enum {
    MAX_CALL_DEPTH = 1 << 20,
    MAX_FRAMES_SKIPPED = 4096, /* by one longjmp or exception */
};

/* A return to an address that no call led us to expect, as in a retpoline, leaves the stack be. */
static size_t depth_on_return(const call_stack *stack, uint64_t address)
{
    size_t lowest = stack->count - MIN(stack->count, MAX_FRAMES_SKIPPED);
    for (size_t depth = stack->count; depth-- > lowest;)
        if (stack->items[depth].return_address == address)
            return depth;
    return stack->count;
}

size_t call_stack_depth_after(call_stack *stack, const struct step *branch)
{
    if (branch->flags & IP_FLAG_ASYNC && !branch->to)
        stack->interrupted_at = branch->from;
    if (branch->flags & IP_FLAG_TRACE_BEGIN && branch->to == stack->interrupted_at) {
        stack->interrupted_at = 0;
        return stack->count;
    }
    if (branch->flags & IP_FLAG_CALL)
        return stack->count < MAX_CALL_DEPTH ? stack->count : 0;
    if (!(branch->flags & (IP_FLAG_RETURN | IP_FLAG_TRACE_BEGIN)))
        return stack->count;
    size_t depth = depth_on_return(stack, branch->to);
    while (branch->flags & IP_FLAG_TRACE_BEGIN && depth && stack->items[depth - 1].ended_trace)
        depth--;
    return depth;
}

static uint64_t context_of(uint64_t address)
{
    return address >= KERNEL_START ? CONTEXT_KERNEL : CONTEXT_USER;
}

uint32_t call_stack_chain(const call_stack *stack, uint64_t ip, unsigned depth, uint64_t *out)
{
    uint32_t count = 0;
    out[count++] = context_of(ip);
    out[count++] = ip;
    for (size_t i = stack->count; i--;) {
        uint64_t address = stack->items[i].return_address;
        bool crosses = context_of(address) != context_of(out[count - 1]);
        if (count + crosses > depth)
            break;
        if (crosses)
            out[count++] = context_of(address);
        out[count++] = address;
    }
    return count;
}
