#include "symbols/unwind/function_edges.h"

#include "symbols/unwind/unwind_tables.h"

#include <endian.h>

enum { LARGEST_FUNCTION = 1 << 20 };

/* A table of functions would hold their starts. Only x86 jumps straight through a table. */
static bool is_table_of_labels(const struct code_function *function, uint64_t table)
{
    struct object *object = function->object;
    uint64_t first = 0;
    size_t size = object_format(object).is_64_bit ? 8 : 4;
    if (object_read_code(object, object_address_to_offset(object, table), &first, size) < size)
        return false;
    uint64_t label = object_address_to_offset(object, le64toh(first));
    return first && label > function->start && label < function->end;
}

static void add_transfer(struct function_edges *node, const struct code_step *step, uint64_t offset)
{
    const struct code_function *function = &node->function;
    struct call_edge edge = {offset + step->length, step->target, step->flow == FLOW_CALL,
                             step->destination == TO_SLOT};
    if (step->destination == TO_ADDRESS) {
        edge.target = object_address_to_offset(function->object, step->target);
        if (edge.target < function->start || edge.target >= function->end)
            vec_push(&node->edges, edge);
    } else if (step->destination == TO_SLOT) {
        vec_push(&node->edges, edge);
    } else if (edge.is_call) {
        node->calls_unknown = true;
    } else if (step->destination == TO_UNKNOWN && !node->jumps_indirectly) {
        node->jumps_indirectly =
            !(step->target && is_table_of_labels(function, step->target)) &&
            unwind_tables_may_leave(unwind_tables_of(function->object), offset);
    }
}

static void read_edges(struct function_edges *node, bool until_unknown_call)
{
    const struct code_function *function = &node->function;
    size_t size = MIN(function->end - function->start, LARGEST_FUNCTION);
    uint8_t *bytes = xmalloc(size + 1);
    struct machine_code code =
        read_machine_code(function->object, function->symbol, function->start, bytes, size);
    if (code.code.size < function->end - function->start)
        node->calls_unknown = node->is_cut = true;
    struct code_step step;
    for (size_t at = 0; at < code.code.size && !(until_unknown_call && node->calls_unknown);
         at += step.length) {
        /* Data and padding lie among the instructions of some architectures. */
        if (!code_step_at(&code, at, &step))
            step.length = instruction_length(code.arch, code.big_endian,
                                             &(struct code){bytes + at, code.code.size - at,
                                                            .mode = code.code.mode})
                              ?: code.arch->unwinding->link == UNWIND_NO_REGISTER ? 1
                                                                                  : 4;
        else if (step.flow == FLOW_CALL || step.flow == FLOW_JUMP)
            add_transfer(node, &step, function->start + at);
    }
    free(bytes);
    /* Searches pass these again and again, but never the calls beside an indirect one. */
    vec_each (edge, &node->edges)
        if (!edge->by_slot && !(edge->is_call && node->calls_unknown))
            edge->at_target = code_function_at(function->object, edge->target);
}

bool may_jump_anywhere(const struct function_edges *node)
{
    return node->is_cut ||
           (node->jumps_indirectly &&
            !object_has_only_direct_tail_calls(node->function.object, node->function.start));
}

static void destroy_edges(struct function_edges *node)
{
    vec_deinit(&node->edges);
    free(node);
}

/* Keeps READ, if there is one, unless another thread was faster. */
static const struct function_edges *find_or_keep(const struct code_function *function, bool is_part,
                                                 struct function_edges *read)
{
    struct unwind_tables *tables = unwind_tables_of(function->object);
    struct edge_store *store = &tables->edges;
    pthread_mutex_lock(&tables->lock);
    uint64_t key[] = {function->start, function->end, is_part};
    uint32_t id = read ? intern(&store->bounds, key, sizeof key)
                       : intern_find(&store->bounds, key, sizeof key);
    if (id == store->functions.count)
        vec_push(&store->functions, read);
    else if (read)
        destroy_edges(read);
    const struct function_edges *kept = id == NO_ID ? NULL : store->functions.items[id];
    pthread_mutex_unlock(&tables->lock);
    return kept;
}

const struct function_edges *function_edges_of(const struct code_function *function,
                                               bool until_unknown_call)
{
    const struct function_edges *kept = find_or_keep(function, false, NULL);
    if (!kept && until_unknown_call)
        kept = find_or_keep(function, true, NULL);
    if (kept)
        return kept;
    struct function_edges *read = NEW(struct function_edges, 1);
    read->function = *function;
    read_edges(read, until_unknown_call);
    return find_or_keep(function, until_unknown_call && read->calls_unknown, read);
}

struct code_function main_function_of(struct object *object)
{
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    struct unwind_tables *tables = unwind_tables_of(object);
    struct edge_store *store = &tables->edges;
    pthread_mutex_lock(&tables->lock);
    for (size_t i = 0; i < count && !store->main_sought && !store->main; i++)
        if (!strcmp(symbols[i].raw_name, "main"))
            store->main = &symbols[i];
    store->main_sought = true;
    const struct symbol *found = store->main;
    pthread_mutex_unlock(&tables->lock);
    return found ? code_function_at(object, found->start) : (struct code_function){0};
}

void edge_store_deinit(struct edge_store *store)
{
    vec_each (node, &store->functions)
        destroy_edges(*node);
    vec_deinit(&store->functions);
    intern_deinit(&store->bounds);
}
