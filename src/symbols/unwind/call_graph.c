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

/* What a name or a slot leads to in one file. */
struct linked {
    struct code_function function;
    bool is_chooser;
};

struct link {
    const char *name; /* NULL if `anywhere` is settled without one */
    size_t length;
    struct object *goal_object; /* the last whose exports were asked */
    struct linked at_goal;
    uint64_t libraries_hash; /* of the last that were */
    struct linked anywhere;
};

static struct linked linked_at(struct object *object, struct link_target target)
{
    if (!target.address)
        return (struct linked){0};
    return (struct linked){
        code_function_at(object, object_address_to_offset(object, target.address)),
        target.is_chooser};
}

static struct callee callee_for(const struct linked *linked, const struct code_function *goal)
{
    if (linked->is_chooser && linked->function.object && may_choose(&linked->function, goal))
        return (struct callee){*goal};
    return (struct callee){linked->function, linked->is_chooser};
}

static struct linked only_export(const struct link *link, struct object *const *objects,
                                 size_t count)
{
    struct object *exporter = NULL;
    struct link_target target = {0};
    for (size_t i = 0; i < count; i++) {
        if (!unwind_tables_export(unwind_tables_of(objects[i]), link->name, link->length, &target))
            continue;
        if (exporter)
            return (struct linked){0};
        exporter = objects[i];
    }
    return linked_at(exporter, target);
}

static struct callee follow_link(struct link *link, const struct code_function *goal,
                                 const struct libraries *libraries)
{
    if (!link->name)
        return callee_for(&link->anywhere, goal);
    if (link->goal_object != goal->object) {
        link->goal_object = goal->object;
        link->at_goal = only_export(link, &goal->object, 1);
    }
    struct callee callee = callee_for(&link->at_goal, goal);
    if (callee.is_chosen || same_code_function(&callee.function, goal) || !libraries->list)
        return callee;
    struct library_list list = libraries->list(libraries->context);
    if (link->libraries_hash != list.hash) {
        link->libraries_hash = list.hash;
        link->anywhere = only_export(link, list.objects, list.count);
    }
    return callee_for(&link->anywhere, goal);
}

static struct link link_in_slot(struct object *object, uint64_t slot)
{
    struct link_target target;
    if (!unwind_tables_constant(unwind_tables_of(object), slot, &target))
        return (struct link){0};
    return target.name ? (struct link){target.name, strlen(target.name)}
                       : (struct link){.anywhere = linked_at(object, target)};
}

static struct link link_in_stub(const struct code_function *function)
{
    const struct function_edges *stub = function_edges_of(function, false);
    if (stub->edges.count && stub->edges.items->by_slot &&
        object_format(function->object).is_64_bit)
        return link_in_slot(function->object, stub->edges.items->target);
    const char *name = stub_name(function);
    return (struct link){name, strcspn(name, "@")};
}

struct callee call_graph_callee(struct object *object, struct call_edge edge,
                                const struct code_function *goal, const struct libraries *libraries)
{
    struct code_function function = edge.at_target;
    if (!edge.by_slot) {
        if (function.object && !edge.is_link)
            return (struct callee){function};
        if (!function.object)
            function = code_function_at(object, edge.target);
        if (!stub_name(&function) || same_code_function(&function, goal))
            return (struct callee){function};
    }
    struct link_memo *memo = libraries->memo;
    uint64_t key[] = {(uintptr_t)object + edge.by_slot, edge.target};
    uint32_t id = intern(&memo->edges, key, sizeof key);
    if (id == memo->links.count) {
        struct link link =
            edge.by_slot ? link_in_slot(object, edge.target) : link_in_stub(&function);
        /* Where a program has taken the address of a library's function, that is its stub's. */
        if (edge.by_slot && stub_name(&link.anywhere.function))
            link = link_in_stub(&link.anywhere.function);
        vec_push(&memo->links, link);
    }
    return follow_link(&memo->links.items[id], goal, libraries);
}

void link_memo_deinit(struct link_memo *memo)
{
    intern_deinit(&memo->edges);
    vec_deinit(&memo->links);
}

/* glibc's has a name only in its debug file, but the exported function before it calls it last. */
bool calls_main(const struct code_function *caller)
{
    static const char starter[] = "__libc_start_main";
    if (caller->symbol)
        return !strcmp(caller->symbol->raw_name, "__libc_start_call_main") ||
               !strcmp(caller->symbol->raw_name, "libc_start_main_stage2");
    struct link_target target;
    if (!unwind_tables_export(unwind_tables_of(caller->object), starter, strlen(starter), &target))
        return false;
    struct code_function function = linked_at(caller->object, target).function;
    if (!function.object)
        return false;
    const struct function_edges *starting = function_edges_of(&function, false);
    vec_each (edge, &starting->edges)
        if (!edge->by_slot && edge->target == caller->start)
            return true;
    return false;
}

struct code_function call_graph_main(const struct code_function *caller,
                                     const struct code_function *goal,
                                     const struct libraries *libraries)
{
    if (!calls_main(caller))
        return (struct code_function){0};
    /* An answer that heeds the process's other files holds only until the next is mapped. */
    struct code_function own = unwind_tables_of(goal->object)->is_program
                                   ? main_function_of(goal->object)
                                   : (struct code_function){0};
    if (own.object)
        return own;
    struct library_list list = libraries->list(libraries->context);
    for (size_t i = 0; i < list.count; i++) {
        struct code_function found = unwind_tables_of(list.objects[i])->is_program
                                         ? main_function_of(list.objects[i])
                                         : (struct code_function){0};
        if (found.object)
            return found;
    }
    return (struct code_function){0};
}
