#include "symbols/unwind/call_graph.h"

#include "symbols/unwind/unwind_tables.h"

enum { LARGEST_FUNCTION = 1 << 20, LARGEST_CHOOSER = 1024 };

static void add_transfer(struct call_graph *graph, struct call_node_edges *node,
                         const struct code_step *step, uint64_t offset)
{
    const struct code_function *function = &node->function;
    struct call_edge edge = {offset + step->length, step->target, step->flow == FLOW_CALL,
                             step->destination == TO_SLOT};
    if (step->destination == TO_ADDRESS) {
        edge.target = object_address_to_offset(function->object, step->target);
        if (edge.target < function->start || edge.target >= function->end)
            vec_push(&graph->edges, edge);
    } else if (step->destination == TO_SLOT) {
        vec_push(&graph->edges, edge);
    } else if (edge.is_call) {
        node->calls_unknown = true;
    } else if (step->destination == TO_UNKNOWN && !node->jumps_unknown) {
        node->jumps_unknown = unwind_tables_may_leave(unwind_tables_of(function->object), offset);
    }
}

static void read_edges(struct call_graph *graph, struct call_node_edges *node)
{
    const struct code_function *function = &node->function;
    size_t size = MIN(function->end - function->start, LARGEST_FUNCTION);
    uint8_t *bytes = xmalloc(size + 1);
    struct machine_code code =
        read_machine_code(function->object, function->symbol, function->start, bytes, size);
    if (code.code.size < function->end - function->start)
        node->calls_unknown = node->jumps_unknown = true;
    struct code_step step;
    for (size_t at = 0; at < code.code.size; at += step.length) {
        /* Data and padding lie among the instructions of some architectures. */
        if (!code_step_at(&code, at, &step))
            step.length = instruction_length(code.arch, code.big_endian,
                                             &(struct code){bytes + at, code.code.size - at,
                                                            .mode = code.code.mode})
                              ?: code.arch->unwinding->link == UNWIND_NO_REGISTER ? 1
                                                                                  : 4;
        else if (step.flow == FLOW_CALL || step.flow == FLOW_JUMP)
            add_transfer(graph, node, &step, function->start + at);
    }
    free(bytes);
}

uint32_t call_graph_node(struct call_graph *graph, const struct code_function *function)
{
    uint64_t key[] = {(uintptr_t)function->object, function->start};
    uint32_t id = intern(&graph->keys, key, sizeof key);
    if (id == graph->nodes.count) {
        struct call_node_edges node = {*function, graph->edges.count};
        read_edges(graph, &node);
        node.edge_count = graph->edges.count - node.first_edge;
        vec_push(&graph->nodes, node);
    }
    return id;
}

void call_graph_deinit(struct call_graph *graph)
{
    intern_deinit(&graph->keys);
    intern_deinit(&graph->programs);
    vec_deinit(&graph->nodes);
    vec_deinit(&graph->edges);
    vec_deinit(&graph->mains);
}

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

struct callee call_graph_callee(struct call_graph *graph, struct object *object,
                                struct call_edge edge, const struct code_function *goal,
                                const struct libraries *libraries)
{
    if (edge.by_slot)
        return callee_in_slot(object, edge.target, goal, libraries);
    struct code_function function = code_function_at(object, edge.target);
    const char *name = stub_name(function.symbol);
    if (!name || same_code_function(&function, goal))
        return (struct callee){function};
    uint32_t id = call_graph_node(graph, &function);
    struct call_node_edges stub = graph->nodes.items[id];
    if (stub.edge_count && graph->edges.items[stub.first_edge].by_slot &&
        object_format(object).is_64_bit)
        return callee_in_slot(object, graph->edges.items[stub.first_edge].target, goal, libraries);
    return callee_named(name, strcspn(name, "@"), goal, libraries);
}

/* glibc's has a name only in its debug file, but the exported function before it calls it last. */
static bool calls_main(struct call_graph *graph, const struct code_function *caller)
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
    uint32_t id = call_graph_node(graph, &function);
    struct call_node_edges node = graph->nodes.items[id];
    for (uint32_t i = node.first_edge; i < node.first_edge + node.edge_count; i++)
        if (!graph->edges.items[i].by_slot && graph->edges.items[i].target == caller->start)
            return true;
    return false;
}

static struct code_function main_of(struct call_graph *graph, struct object *program)
{
    uint32_t id = intern_u64(&graph->programs, (uintptr_t)program);
    if (id == graph->mains.count) {
        size_t count;
        const struct symbol *symbols = object_symbols(program, &count);
        struct code_function *found = vec_push(&graph->mains, {0});
        for (size_t i = 0; i < count && !found->object; i++)
            if (!strcmp(symbols[i].raw_name, "main"))
                *found = code_function_at(program, symbols[i].start);
    }
    return graph->mains.items[id];
}

struct code_function call_graph_main(struct call_graph *graph, const struct code_function *caller,
                                     const struct libraries *libraries)
{
    size_t count = 0;
    struct object *const *objects =
        calls_main(graph, caller) ? libraries->list(libraries->context, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        struct code_function found = unwind_tables_of(objects[i])->is_program
                                         ? main_of(graph, objects[i])
                                         : (struct code_function){0};
        if (found.object)
            return found;
    }
    return (struct code_function){0};
}
