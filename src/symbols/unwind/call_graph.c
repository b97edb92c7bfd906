#include "symbols/unwind/call_graph.h"

#include "symbols/unwind/unwind_tables.h"

enum { LARGEST_CHOOSER = 1024 };

/* A chooser mentions the address of each function that it may pick. */
static bool may_choose(const struct code_function *chooser, const struct code_function *goal)
{
    uint8_t bytes[LARGEST_CHOOSER];
    if (chooser->object != goal->object)
        return false;
    struct machine_code code =
        read_machine_code(chooser->object, chooser->symbol, chooser->start, bytes,
                          MIN(chooser->end - chooser->start, sizeof bytes));
    uint64_t address = object_offset_to_address(goal->object, goal->start);
    struct code_step step;
    for (size_t at = 0; code.code.size && code_step_at(&code, at, &step); at += step.length)
        if (step.target == address)
            return true;
    return false;
}

static struct callee callee_at(struct object *object, struct link_target target,
                               const struct code_function *goal)
{
    if (!target.address)
        return (struct callee){0};
    struct code_function function =
        code_function_at(object, object_address_to_offset(object, target.address));
    if (target.is_chooser && function.object && may_choose(&function, goal))
        return (struct callee){*goal};
    return (struct callee){function, target.is_chooser};
}

static struct callee callee_named(const char *name, size_t length, const struct code_function *goal,
                                  const struct libraries *libraries)
{
    struct link_target target;
    struct callee callee = {0};
    if (unwind_tables_export(unwind_tables_of(goal->object), name, length, &target)) {
        callee = callee_at(goal->object, target, goal);
        if (callee.is_chosen || same_code_function(&callee.function, goal))
            return callee;
    }
    size_t count;
    size_t exporters = 0;
    struct object *const *objects = libraries->list(libraries->context, &count);
    for (size_t i = 0; i < count && exporters < 2; i++) {
        if (unwind_tables_export(unwind_tables_of(objects[i]), name, length, &target)) {
            callee = callee_at(objects[i], target, goal);
            exporters++;
        }
    }
    return exporters == 1 ? callee : (struct callee){0};
}

static struct callee callee_in_slot(struct object *object, uint64_t slot,
                                    const struct code_function *goal,
                                    const struct libraries *libraries)
{
    struct link_target target;
    if (!unwind_tables_slot(unwind_tables_of(object), slot, &target))
        return (struct callee){0};
    return target.name ? callee_named(target.name, strlen(target.name), goal, libraries)
                       : callee_at(object, target, goal);
}

/* The name that a stub stands for, up to an @; or NULL. ppc64's linker names its stubs itself. */
static const char *stub_name(const struct symbol *symbol)
{
    static const char power_mark[] = ".plt_call.";
    if (!symbol || symbol->is_plt)
        return symbol ? symbol->raw_name : NULL;
    const char *mark = symbol->raw_name[0] == '0' ? strstr(symbol->raw_name, power_mark) : NULL;
    return mark ? mark + strlen(power_mark) : NULL;
}

struct callee call_graph_callee(struct object *object, struct call_edge edge,
                                const struct code_function *goal, const struct libraries *libraries)
{
    if (edge.by_slot)
        return callee_in_slot(object, edge.target, goal, libraries);
    struct code_function function =
        edge.at_target.object ? edge.at_target : code_function_at(object, edge.target);
    const char *name = stub_name(function.symbol);
    if (!name || same_code_function(&function, goal))
        return (struct callee){function};
    const struct function_edges *stub = function_edges_of(&function, false);
    if (stub->edges.count && stub->edges.items->by_slot && object_format(object).is_64_bit)
        return callee_in_slot(object, stub->edges.items->target, goal, libraries);
    return callee_named(name, strcspn(name, "@"), goal, libraries);
}

/* glibc's has a name only in its debug file, but the exported function before it calls it last. */
static bool calls_main(const struct code_function *caller)
{
    static const char starter[] = "__libc_start_main";
    if (caller->symbol)
        return !strcmp(caller->symbol->raw_name, "__libc_start_call_main") ||
               !strcmp(caller->symbol->raw_name, "libc_start_main_stage2");
    struct link_target target;
    if (!unwind_tables_export(unwind_tables_of(caller->object), starter, strlen(starter), &target))
        return false;
    struct code_function function = callee_at(caller->object, target, caller).function;
    if (!function.object)
        return false;
    const struct function_edges *starting = function_edges_of(&function, false);
    vec_each (edge, &starting->edges)
        if (!edge->by_slot && edge->target == caller->start)
            return true;
    return false;
}

struct code_function call_graph_main(const struct code_function *caller,
                                     const struct libraries *libraries)
{
    size_t count = 0;
    struct object *const *objects =
        calls_main(caller) ? libraries->list(libraries->context, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        struct code_function found = unwind_tables_of(objects[i])->is_program
                                         ? main_function_of(objects[i])
                                         : (struct code_function){0};
        if (found.object)
            return found;
    }
    return (struct code_function){0};
}
