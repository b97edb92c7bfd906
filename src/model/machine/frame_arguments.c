#include "model/machine/frame_arguments.h"

#include "model/machine/unwind_view.h"
#include "symbols/data/value.h"

static char *describe(const struct live_frame *frame, const struct scope *function)
{
    struct text text = {0};
    for (size_t i = 0; i < function->variable_count; i++) {
        const struct variable *variable = &function->variables[i];
        if (!variable->is_parameter)
            continue;
        struct placed_variable placed = place_variable(frame->site, variable);
        struct value value;
        value_read(frame, &placed, NULL, &value);
        text_printf(&text, "%s%s=", text.length ? ", " : "", variable->name);
        value_format(&value, &text);
    }
    return text_take(&text);
}

static void add_frame(const struct live_frame *frame, stack_arguments *all)
{
    const struct frame_site *site = frame->site;
    unsigned depth = 0;
    for (const struct scope *scope = site->scope; scope; scope = scope->parent)
        depth += scope->function != NULL;
    for (const struct scope *scope = site->scope; scope; scope = scope->parent)
        if (scope->function)
            vec_push(all, {site->object, site->offset, --depth, describe(frame, scope)});
}

stack_arguments read_stack_arguments(const struct full_sample *sample)
{
    stack_arguments all = {0};
    struct frame_walker *walker = frame_walker_create();
    struct unwind_sample view = unwind_view_of(sample);
    struct live_frame frame;
    enum walk_outcome outcome =
        live_frame_first(&frame, walker, &view, sample->sample->cpumode != CPUMODE_USER);
    for (; outcome == WALK_ON; outcome = live_frame_step(&frame))
        if (frame.site)
            add_frame(&frame, &all);
    frame_walker_destroy(walker);
    return all;
}

void stack_arguments_deinit(stack_arguments *arguments)
{
    vec_each (frame, arguments)
        free(frame->text);
    vec_deinit(arguments);
}
