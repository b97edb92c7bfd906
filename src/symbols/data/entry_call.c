#include "symbols/data/entry_call.h"

#include "symbols/unwind/function_edges.h"

enum { MOST_FUNCTIONS = 64 };

/* Whether tail calls can lead from the function back to its entry, with other arguments. */
static bool may_be_entered_again(const struct frame_site *site, struct code_function function)
{
    struct code_function reached[MOST_FUNCTIONS] = {function};
    size_t count = 1;
    for (size_t i = 0; i < count; i++) {
        const struct function_edges *edges = function_edges_of(&reached[i], false);
        if (may_jump_anywhere(edges))
            return true;
        vec_each (edge, &edges->edges) {
            const struct code_function *next = &edge->at_target;
            if (edge->is_call)
                continue;
            if (edge->by_slot || !next->object || edge->target == function.start)
                return true;
            size_t j = 0;
            while (j < count && !same_code_function(&reached[j], next))
                j++;
            if (j == MOST_FUNCTIONS)
                return true;
            if (j == count)
                reached[count++] = *next;
        }
    }
    return site->function->jumps_to_itself;
}

/* SYMBOL may have a version after its name. */
static bool is_named(const struct symbol *symbol, const char *name)
{
    size_t length = strlen(name);
    return symbol && !strncmp(symbol->raw_name, name, length) &&
           (!symbol->raw_name[length] || symbol->raw_name[length] == '@');
}

const struct described_call *entry_call(const struct live_frame *frame, struct live_frame *caller,
                                        bool *is_indirect)
{
    *caller = *frame;
    if (live_frame_step(caller) != WALK_ON || !caller->site || !caller->site->function ||
        !caller->site->is_return)
        return NULL;
    const struct frame_site *site = frame->site, *outer = caller->site;
    const struct described_call *call = call_returning_to(outer->function, outer->address + 1);
    struct code_function function = code_function_at(
        site->object, object_address_to_offset(site->object, site->function->entry));
    if (!call || !call->argument_count || !function.object || may_be_entered_again(site, function))
        return NULL;
    *is_indirect = !call->callee;
    if (*is_indirect)
        return call;
    struct call_site code = call_site_before(outer->object, outer->offset);
    const struct symbol *called =
        code.kind == CALL_DIRECT ? object_symbol_at(outer->object, code.target) : NULL;
    if (code.kind == CALL_DIRECT && !(called && called->is_plt))
        return outer->object == site->object && code.target == function.start ? call : NULL;
    return is_named(function.symbol, call->callee) ? call : NULL;
}
