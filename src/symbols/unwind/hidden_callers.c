#include "symbols/unwind/hidden_callers.h"

#include "symbols/unwind/way_back.h"
#include "symbols/unwind/way_search.h"

/* Up to this size, a function is searched for whether its one indirect call is the only way on. */
enum { LARGEST_DISPATCHER = 256 };
static void add_caller(struct hidden_callers *found, const struct code_function *function,
                       uint64_t site)
{
    if (found->count == MAX_HIDDEN_CALLERS)
        found->gap = GAP_CERTAIN;
    else
        found->callers[found->count++] = hidden_caller_at(function, site);
}

static void add_only_way(struct way_search *search, struct hidden_callers *found, uint32_t at)
{
    for (; at != NO_ID; at = search->visits[at].next) {
        const struct visit *visit = &search->visits[at];
        add_caller(found, &visit->node->function, visit->has_other_sites ? 0 : visit->site);
    }
}

/* A function that calls nothing and has one jump has certainly taken it. */
static struct code_function pass_wrappers(struct way_search *search, struct code_function function,
                                          struct hidden_callers *found)
{
    while (found->count < MAX_HIDDEN_CALLERS / 2) {
        const struct function_edges *node = function_edges_of(&function, true);
        if (node->edges.count != 1 || node->calls_unknown || may_jump_anywhere(node))
            break;
        struct call_edge edge = node->edges.items[0];
        struct callee callee = search_callee(search, function.object, edge);
        if (edge.is_call || !callee.function.object || callee.is_chosen)
            break;
        add_caller(found, &function, edge.site);
        function = callee.function;
    }
    return function;
}

static bool is_call_of(const struct code_function *caller, const struct call_edge *edge,
                       const struct code_function *callee)
{
    return edge->is_call && !edge->by_slot && caller->object == callee->object &&
           edge->target - callee->start < callee->end - callee->start;
}

/* CALLED makes indirect calls. */
static void add_pointer_caller(struct way_search *search, const struct code_function *called,
                               struct hidden_callers *found)
{
    struct hidden_callers behind = find_way_back(&search->question->below, false);
    bool is_small = called->end - called->start <= LARGEST_DISPATCHER;
    bool is_hiding = behind.count || behind.gap == GAP_CERTAIN;
    const struct function_edges *node =
        is_small || is_hiding ? function_edges_of(called, false) : NULL;
    bool knows_site =
        is_small && node->only_unknown_call && search_names_no_way(search, node, true);
    add_caller(found, called, knows_site ? node->only_unknown_call : 0);
    if (is_hiding && !knows_site && !search_names_no_way(search, node, false)) {
        behind.count = 0;
        behind.gap = GAP_CERTAIN;
        vec_each (edge, &node->edges)
            if (is_call_of(called, edge, &search->question->below))
                behind.gap = GAP_POSSIBLE;
    }
    found->gap = MAX(found->gap, behind.gap);
    if (found->count + behind.count > MAX_HIDDEN_CALLERS)
        found->gap = GAP_CERTAIN;
    else
        for (size_t i = 0; i < behind.count; i++)
            found->callers[found->count++] = behind.callers[i];
}

/* The usual case, which needs no search: CALLED has indirect calls, or calls of the frame below and
 * no other way that may lead there. */
static bool add_direct_caller(struct way_search *search, const struct code_function *called,
                              struct hidden_callers *found)
{
    const struct code_function *below = &search->question->below;
    const struct function_edges *node = function_edges_of(called, true);
    if (node->calls_unknown) {
        add_pointer_caller(search, called, found);
        return true;
    }
    unsigned sites = 0;
    uint64_t site = 0;
    vec_each (edge, &node->edges)
        if (is_call_of(called, edge, below)) {
            sites++;
            site = edge->site;
        }
    if (!sites || search_may_lead_on(search, node))
        return false;
    add_caller(found, called, sites == 1 ? site : 0);
    return true;
}

/* The called function has not returned, so it is a caller however the rest went. */
static void add_skipped(struct way_search *search, struct code_function called,
                        struct hidden_callers *found)
{
    called = pass_wrappers(search, called, found);
    if (same_code_function(&called, &search->question->below))
        return;
    search_try_to_close(search);
    if (!search->is_closed && add_direct_caller(search, &called, found))
        return;
    const struct visit *first = search_past_call(search, &called);
    if (first->ways == 1 && !first->calls_unknown &&
        (first->is_direct || search_missed_no_way(search))) {
        add_only_way(search, found, 0);
    } else {
        add_caller(found, &called, 0);
        if ((!first->is_direct || first->ways == MANY) && !first->calls_unknown)
            found->gap = GAP_CERTAIN;
    }
}

/* A call through a constant table is searched like a function that jumps to each entry. */
static struct hidden_callers find_behind_pointer(struct way_search *search)
{
    const struct caller_question *question = search->question;
    struct edge_span table = question->call.kind == CALL_INDIRECT
                                 ? constant_edges_at(&question->caller, question->call.target, true)
                                 : (struct edge_span){0};
    struct function_edges node = {.function = {question->caller.object, UINT64_MAX}};
    vec_each (edge, &table)
        vec_push(&node.edges, *edge)->is_call = false;
    struct hidden_callers found = {0};
    if (table.count && search_has_only_way(search, &node, question->skips_call))
        add_only_way(search, &found, search->visits->next);
    else
        found = find_way_back(&question->below, question->skips_call);
    vec_deinit(&node.edges);
    return found;
}

struct hidden_callers find_hidden_callers(const struct caller_question *question)
{
    struct way_search search;
    search.question = question;
    search.is_closed = false;
    struct hidden_callers found = {0};
    struct call_edge call = {0, question->call.target, true, question->call.kind == CALL_BY_SLOT};
    struct callee called = {0};
    if (question->call.kind != CALL_INDIRECT)
        called = search_callee(&search, question->caller.object, call);
    else
        called.function =
            call_graph_main(&question->caller, &question->below, &question->libraries);

    if (!called.function.object)
        return find_behind_pointer(&search);
    if (called.is_chosen)
        found.gap = question->skips_call ? GAP_CERTAIN : GAP_NONE;
    else if (same_code_function(&called.function, &question->below))
        return found;
    else if (question->skips_call)
        add_skipped(&search, called.function, &found);
    else if (search_has_only_way(&search, tail_calls_of(&called.function), false))
        add_only_way(&search, &found, 0);
    else
        found.gap = GAP_CERTAIN;
    return found;
}
