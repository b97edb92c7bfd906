#include "symbols/unwind/function_edges.h"

#include "arch/x86_references.h"
#include "symbols/unwind/constant_calls.h"
#include "symbols/unwind/unwind_tables.h"

#include <endian.h>

enum { LARGEST_FUNCTION = 1 << 20, MOST_ONWARD_JUMPS = 32, MOST_JUMPS_AFTER_CALLS = 1 << 14 };

enum reading {
    WHOLE,
    UNTIL_UNKNOWN_CALL,
    WITHOUT_CALLS,
    JUMPS_ONLY,
    JUMPS_ONWARD,
    JUMPS_AFTER_CALLS,
    CONSTANTS_ONLY
};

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

/* ppc64's linker names its stubs itself. */
const char *stub_name(const struct code_function *function)
{
    static const char power_mark[] = ".plt_call.";
    const struct symbol *symbol = function->symbol;
    if (!symbol || symbol->is_plt)
        return symbol ? symbol->raw_name : NULL;
    const char *mark =
        unwind_tables_of(function->object)->arch == &arch_ppc64 && symbol->raw_name[0] == '0'
            ? strstr(symbol->raw_name, power_mark)
            : NULL;
    return mark ? mark + strlen(power_mark) : NULL;
}

static void look_up_target(struct object *object, struct call_edge *edge)
{
    if (!edge->by_slot)
        edge->at_target = code_function_at(object, edge->target);
    edge->is_link = edge->by_slot || stub_name(&edge->at_target);
}

static bool add_constant_edges(struct function_edges *node, uint64_t site)
{
    struct edge_span span = constant_edges_at(&node->function, site, true);
    vec_each (edge, &span)
        vec_push(&node->edges, *edge);
    return span.count;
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
        if (!node->calls_unknown && add_constant_edges(node, edge.site))
            return;
        node->only_unknown_call = node->calls_unknown ? 0 : edge.site;
        node->calls_unknown = true;
    } else if (step->destination == TO_UNKNOWN && !node->jumps_indirectly) {
        struct unwind_tables *tables = unwind_tables_of(function->object);
        node->jumps_indirectly = !(step->target && is_table_of_labels(function, step->target)) &&
                                 unwind_tables_may_leave(tables, offset) &&
                                 !add_constant_edges(node, edge.site);
        node->surely_leaves = node->jumps_indirectly && offset > function->start &&
                              !unwind_tables_may_leave(tables, offset - 1);
    }
}

static void read_edges(struct function_edges *node, enum reading reading)
{
    const struct code_function *function = &node->function;
    size_t size = MIN(function->end - function->start, LARGEST_FUNCTION);
    uint8_t *bytes = xmalloc(size + 1);
    struct machine_code code =
        read_machine_code(function->object, function->symbol, function->start, bytes, size);
    if (code.code.size < function->end - function->start)
        node->calls_unknown = node->is_cut = true;
    struct code_step step;
    for (size_t at = 0;
         at < code.code.size && !(reading == UNTIL_UNKNOWN_CALL && node->calls_unknown);
         at += step.length) {
        at = code_skip_inner(&code, at, reading == WITHOUT_CALLS);
        /* Data and padding lie among the instructions of some architectures. */
        if (!code_step_at(&code, at, &step))
            step.length = instruction_length(code.arch, code.big_endian,
                                             &(struct code){bytes + at, code.code.size - at,
                                                            .mode = code.code.mode})
                              ?: code.arch->unwinding->link == UNWIND_NO_REGISTER ? 1
                                                                                  : 4;
        else if (step.flow == FLOW_JUMP || (step.flow == FLOW_CALL && reading != WITHOUT_CALLS))
            add_transfer(node, &step, function->start + at);
    }
    free(bytes);
    /* Searches pass these again and again, but never the calls beside an indirect one. */
    vec_each (edge, &node->edges)
        if (edge->by_slot || !(edge->is_call && node->calls_unknown))
            look_up_target(function->object, edge);
}

static void add_possible_jump(void *context, const struct code_reference *jump)
{
    struct function_edges *node = context;
    struct object *object = node->function.object;
    uint64_t start = object_offset_to_address(object, node->function.start);
    struct call_edge edge = {jump->end - start + node->function.start, jump->target,
                             .by_slot = jump->kind == REFERENCE_SLOT_JUMP};
    if (jump->kind == REFERENCE_JUMP &&
        jump->target - start >= node->function.end - node->function.start &&
        unwind_tables_starts_function(unwind_tables_of(object), jump->target)) {
        edge.target = object_address_to_offset(object, jump->target);
    } else if (!edge.by_slot) {
        return;
    }
    look_up_target(object, vec_push(&node->edges, edge));
}

static void read_possible_jumps(struct function_edges *node)
{
    const struct code_function *function = &node->function;
    size_t size = MIN(function->end - function->start, LARGEST_FUNCTION);
    uint8_t *bytes = xmalloc(size);
    struct code code = read_machine_code(function->object, NULL, function->start, bytes, size).code;
    x86_find_references(&code, add_possible_jump, node);
    size_t head = MIN(code.size, SHORT_JUMP_REACH);
    size_t tail = MAX(head - !!head, code.size - head);
    x86_find_short_jumps(&(struct code){bytes, head, code.address}, add_possible_jump, node);
    x86_find_short_jumps(&(struct code){bytes + tail, code.size - tail, code.address + tail},
                         add_possible_jump, node);
    free(bytes);
}

static const struct function_edges *read_once(const struct code_function *function,
                                              enum reading reading);

static void add_jumps_of(struct function_edges *node, const struct code_function *function,
                         size_t first, uint64_t site)
{
    bool can_skim = unwind_tables_of(function->object)->arch == &arch_x86_64 &&
                    function->end - function->start > LARGEST_WRAPPER;
    const struct function_edges *jumps = read_once(function, can_skim ? JUMPS_ONLY : WHOLE);
    vec_each (jump, &jumps->edges) {
        size_t known = first;
        while (known < node->edges.count && node->edges.items[known].target != jump->target)
            known++;
        if (known == node->edges.count && known - first <= MOST_ONWARD_JUMPS && !jump->is_call &&
            (jump->is_link || jump->at_target.object) && !is_cold_part(&jump->at_target))
            vec_push(&node->edges, *jump)->site = site;
    }
}

static void add_jumps_onward(struct function_edges *node, const struct code_function *function,
                             uint64_t site)
{
    size_t first = node->edges.count;
    add_jumps_of(node, function, first, site);
    for (size_t i = first; i < node->edges.count; i++) {
        struct call_edge jump = node->edges.items[i];
        if (!jump.is_link)
            add_jumps_of(node, &jump.at_target, first, site);
    }
    if (node->edges.count - first > MOST_ONWARD_JUMPS)
        *vec_last(&node->edges) = (struct call_edge){site};
}

static void read_jumps_after_calls(struct function_edges *node)
{
    const struct function_edges *calls = function_edges_of(&node->function, true);
    vec_each (call, &calls->edges)
        if (node->edges.count > MOST_JUMPS_AFTER_CALLS)
            vec_push(&node->edges, (struct call_edge){call->site});
        else if (call->is_call && !call->is_link && call->at_target.object)
            add_jumps_onward(node, &call->at_target, call->site);
}

bool may_jump_anywhere(const struct function_edges *node)
{
    return node->is_cut || node->surely_leaves ||
           (node->jumps_indirectly &&
            !object_has_only_direct_tail_calls(node->function.object, node->function.start));
}

static void destroy_edges(struct function_edges *node)
{
    vec_deinit(&node->edges);
    free(node);
}

/* All readings of a function share a chain. */
static _Atomic(struct function_edges *) *chain_of(const struct code_function *function)
{
    struct edge_store *store = &unwind_tables_of(function->object)->edges;
    return &store->chains[(hash_step(0, function->start) >> 32) * store->chain_count >> 32];
}

static const struct function_edges *find_kept(const struct function_edges *node,
                                              const struct code_function *function,
                                              enum reading reading)
{
    while (
        node &&
        !(node->function.start == function->start && node->function.end == function->end &&
          (node->reading == reading || (node->reading == WHOLE && reading == UNTIL_UNKNOWN_CALL))))
        node = node->next;
    return node;
}

/* Keeps READ, unless another thread was faster. */
static const struct function_edges *keep(struct function_edges *read)
{
    _Atomic(struct function_edges *) *chain = chain_of(&read->function);
    read->next = *chain;
    do {
        const struct function_edges *kept = find_kept(read->next, &read->function, read->reading);
        if (kept) {
            destroy_edges(read);
            return kept;
        }
    } while (!atomic_compare_exchange_weak(chain, &read->next, read));
    return read;
}

static const struct function_edges *read_once(const struct code_function *function,
                                              enum reading reading)
{
    const struct function_edges *kept = find_kept(*chain_of(function), function, reading);
    if (kept)
        return kept;
    struct function_edges *read = NEW(struct function_edges, 1);
    read->function = *function;
    if (reading == JUMPS_ONLY)
        read_possible_jumps(read);
    else if (reading == JUMPS_ONWARD)
        add_jumps_onward(read, function, 0);
    else if (reading == JUMPS_AFTER_CALLS)
        read_jumps_after_calls(read);
    else if (reading == CONSTANTS_ONLY)
        read_constant_edges(read);
    else
        read_edges(read, reading);
    bool is_whole = reading == UNTIL_UNKNOWN_CALL && !read->calls_unknown;
    read->reading = is_whole ? WHOLE : reading;
    return keep(read);
}

const struct function_edges *function_edges_of(const struct code_function *function,
                                               bool until_unknown_call)
{
    return read_once(function, until_unknown_call ? UNTIL_UNKNOWN_CALL : WHOLE);
}

const struct function_edges *jumps_onward_of(const struct code_function *function)
{
    return read_once(function, JUMPS_ONWARD);
}

const struct function_edges *jumps_after_calls_of(const struct code_function *function)
{
    return read_once(function, JUMPS_AFTER_CALLS);
}

const struct function_edges *tail_calls_of(const struct code_function *function)
{
    return read_once(function, WITHOUT_CALLS);
}

struct edge_span edges_at(const struct function_edges *node, uint64_t site)
{
    size_t low = 0, count = 0;
    for (size_t high = node->edges.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (node->edges.items[middle].site < site)
            low = middle + 1;
        else
            high = middle;
    }
    while (low + count < node->edges.count && node->edges.items[low + count].site == site)
        count++;
    return (struct edge_span){count ? &node->edges.items[low] : NULL, count};
}

struct edge_span constant_edges_at(const struct code_function *function, uint64_t site,
                                   bool with_tables)
{
    if (!function->object || site <= function->start || site > function->end ||
        !(may_use_constant_register(function, site) ||
          (with_tables && may_use_constant_table(function, site))))
        return (struct edge_span){0};
    return edges_at(read_once(function, CONSTANTS_ONLY), site);
}

struct call_site call_site_in(const struct code_function *function, uint64_t offset)
{
    struct call_site call = call_site_before(function->object, offset);
    struct edge_span span = call.kind == CALL_INDIRECT ? constant_edges_at(function, offset, false)
                                                       : (struct edge_span){0};
    if (!span.count || span.items->is_one_of_table)
        return call;
    return (struct call_site){span.items->by_slot ? CALL_BY_SLOT : CALL_DIRECT, span.items->target};
}

/* x86-64's entry code passes `main` as the first argument: `lea main(%rip),%rdi` or `mov
 * $main,%rdi`. */
static struct code_function main_by_entry_code(struct unwind_tables *tables)
{
    enum { ENTRY_CODE_SIZE = 48, LENGTH = 7 };
    struct object *object = tables->object;
    uint8_t bytes[ENTRY_CODE_SIZE];
    struct machine_code code = read_machine_code(
        object, NULL, object_address_to_offset(object, tables->entry_point), bytes, sizeof bytes);
    struct code_step step = {0};
    for (size_t at = 0;
         code.arch == &arch_x86_64 && step.flow == FLOW_NEXT && code_step_at(&code, at, &step);
         at += step.length) {
        if (step.length != LENGTH)
            continue;
        uint32_t constant;
        memcpy(&constant, bytes + at + LENGTH - sizeof constant, sizeof constant);
        uint64_t address = !memcmp(bytes + at, "\x48\x8d\x3d", 3)   ? step.target
                           : !memcmp(bytes + at, "\x48\xc7\xc7", 3) ? le32toh(constant)
                                                                    : 0;
        if (address && unwind_tables_starts_function(tables, address))
            return code_function_at(object, object_address_to_offset(object, address));
    }
    return (struct code_function){0};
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
    return found ? code_function_at(object, found->start) : main_by_entry_code(tables);
}

void edge_store_init(struct edge_store *store, size_t file_size)
{
    enum { BYTES_FOR_A_CHAIN = 4096, FEWEST_CHAINS = 256, MOST_CHAINS = 1 << 18 };
    store->chain_count = MIN(FEWEST_CHAINS + file_size / BYTES_FOR_A_CHAIN, MOST_CHAINS);
    store->chains = NEW(_Atomic(struct function_edges *), store->chain_count);
}

void edge_store_deinit(struct edge_store *store)
{
    for (size_t i = 0; i < store->chain_count; i++)
        for (struct function_edges *node = store->chains[i], *next; node; node = next) {
            next = node->next;
            destroy_edges(node);
        }
    free(store->chains);
}
