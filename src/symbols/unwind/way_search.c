#include "symbols/unwind/way_search.h"

enum { MOST_LINKS = 2 };
/* The bytes of a function's callees that are read in search of a way through one of them. */
enum { MOST_CALLEE_BYTES = 4096 };

struct callee search_callee(struct way_search *search, struct object *object, struct call_edge edge)
{
    return call_graph_callee(object, edge, &search->question->below, &search->question->libraries);
}

static bool is_below(const struct way_search *search, struct object *object, uint64_t offset)
{
    const struct code_function *below = &search->question->below;
    return object == below->object && offset - below->start < below->end - below->start;
}

/* Whether an edge of OBJECT's may reach the frame below: at once, or if it is a link, by the tail
 * calls after it. Only links into the file of the frame below are followed. */
static bool may_reach_below(const struct way_search *search, struct object *object,
                            const struct call_edge *edge, unsigned links_left)
{
    if (!edge->is_link)
        return !edge->target || is_below(search, object, edge->target);
    struct libraries only_below = {.memo = search->question->libraries.memo};
    struct callee callee = call_graph_callee(object, *edge, &search->question->below, &only_below);
    if (!callee.function.object || callee.is_chosen || !links_left)
        return false;
    if (is_below(search, callee.function.object, callee.function.start))
        return true;
    const struct function_edges *onward = jumps_onward_of(&callee.function);
    vec_each (jump, &onward->edges)
        if (may_reach_below(search, callee.function.object, jump, links_left - 1))
            return true;
    return false;
}

static bool any_may_reach_below(const struct way_search *search, struct object *object,
                                struct edge_span jumps)
{
    vec_each (jump, &jumps)
        if (may_reach_below(search, object, jump, MOST_LINKS))
            return true;
    return false;
}

static struct edge_span all_edges(const struct function_edges *node)
{
    return (struct edge_span){node->edges.items, node->edges.count};
}

/* Whether to leave unread the CALLEE that an edge of VISIT's enters. */
static bool passes_over(const struct way_search *search, struct visit *visit,
                        const struct call_edge *edge, const struct code_function *callee)
{
    if (search->skimming != SKIM_FOR_RIVALS)
        return search->skimming == SKIM_ALL;
    if (visit->may_call && !edge->is_call)
        return false;
    if (edge->is_link || !edge->is_call || !edge->at_target.object)
        return !any_may_reach_below(search, callee->object, all_edges(jumps_onward_of(callee)));
    visit->after_calls = visit->after_calls ?: jumps_after_calls_of(&visit->node->function);
    return !any_may_reach_below(search, callee->object, edges_at(visit->after_calls, edge->site));
}

static bool enters_closed(const struct way_search *search, struct object *object,
                          struct call_edge edge)
{
    for (size_t i = 0; i < search->closed.count && !edge.by_slot; i++) {
        const struct code_function *function = &search->closed.functions[i];
        if (object == function->object &&
            edge.target - function->start < function->end - function->start)
            return true;
    }
    return false;
}

static uint32_t visit_function(struct way_search *search, const struct code_function *function,
                               bool may_call, unsigned depth);

static void add_ways(struct visit *visit, uint32_t next, unsigned ways, uint64_t site)
{
    if (visit->ways && visit->next == next) {
        visit->has_other_sites = true;
    } else if (ways) {
        visit->ways = MIN(visit->ways + ways, MANY);
        visit->next = next;
        visit->site = site;
    }
}

static void follow_edge(struct way_search *search, struct visit *visit, struct object *object,
                        struct call_edge edge, unsigned depth)
{
    bool may_call = visit->may_call && !edge.is_call;
    if (search->is_closed && !may_call && !enters_closed(search, object, edge))
        return;
    struct callee callee = search_callee(search, object, edge);
    uint64_t size = callee.function.end - callee.function.start;
    if (!callee.function.object) {
        search->met_unknown = true;
        visit->calls_unknown |= edge.is_call;
    } else if (!may_call && same_code_function(&callee.function, &search->question->below)) {
        visit->is_direct = true;
        add_ways(visit, NO_ID, 1, edge.site);
    } else if (callee.is_chosen) {
        return;
    } else if (passes_over(search, visit, &edge, &callee.function)) {
        search->has_passed_over = true;
        search->passed_over += size > LARGEST_WRAPPER ? MIN(size, MOST_CALLEE_BYTES + 1) : 0;
    } else {
        uint32_t next = visit_function(search, &callee.function, may_call, depth + 1);
        if (next == NO_ID)
            search->met_unknown = true;
        else if (!search->visits[next].is_open)
            add_ways(visit, next, search->visits[next].ways, edge.site);
        else if (edge.target - callee.function.start - 1 >= size - 1)
            search->visits[next].is_in_cycle = true; /* a cold part jumps back into the middle */
    }
}

static uint32_t visit_edges(struct way_search *search, const struct function_edges *node,
                            bool may_call, unsigned depth)
{
    search->starts[search->count] = node->function.start;
    struct visit *visit = &search->visits[search->count++];
    *visit = (struct visit){node, may_call, .is_open = true,
                            .calls_unknown = may_call && node->calls_unknown && !search->is_closed};
    search->met_unknown |= node->is_cut || visit->calls_unknown;
    /* Beside an unknown way, no other can be the only one. */
    vec_each (edge, &node->edges) {
        if (search->skimming || search->is_closed ? visit->calls_unknown : search->met_unknown)
            break;
        if (visit->ways == MANY)
            break;
        if (may_call || !edge->is_call)
            follow_edge(search, visit, node->function.object, *edge, depth);
    }
    visit->is_open = false;
    if (visit->is_in_cycle && visit->ways)
        visit->ways = MANY;
    return visit - search->visits;
}

/* NO_ID past the limits. */
static uint32_t visit_function(struct way_search *search, const struct code_function *function,
                               bool may_call, unsigned depth)
{
    if (search->count == MAX_VISITS || depth == MAX_HIDDEN_CALLERS)
        return NO_ID;
    for (uint32_t i = 0; i < search->count; i++)
        if (search->starts[i] == function->start && search->visits[i].may_call == may_call &&
            search->visits[i].node->function.object == function->object)
            return i;
    return visit_edges(search,
                       may_call ? function_edges_of(function, !search->is_closed)
                                : tail_calls_of(function),
                       may_call, depth);
}

bool search_missed_no_way(const struct way_search *search)
{
    bool missed = search->met_unknown;
    for (uint32_t i = 0; i < search->count && !missed; i++)
        missed = (search->visits[i].may_call || !search->is_closed) &&
                 may_jump_anywhere(search->visits[i].node);
    return !missed;
}

bool search_may_lead_on(const struct way_search *search, const struct function_edges *node)
{
    struct object *object = node->function.object;
    vec_each (edge, &node->edges)
        if (!edge->is_call ? !is_cold_part(&edge->at_target)
                           : edge->is_link && may_reach_below(search, object, edge, MOST_LINKS))
            return true;
    return any_may_reach_below(search, object, all_edges(jumps_after_calls_of(&node->function)));
}

static void begin_search(struct way_search *search, enum skimming skimming)
{
    search->count = search->passed_over = 0;
    search->met_unknown = search->has_passed_over = false;
    search->skimming = skimming;
}

bool search_names_no_way(struct way_search *search, const struct function_edges *node,
                         bool is_strict)
{
    struct function_edges named = *node;
    named.calls_unknown = false;
    begin_search(search, is_strict ? SKIM_ALL : SKIM_FOR_RIVALS);
    visit_edges(search, &named, true, 0);
    if (is_strict && search->has_passed_over) {
        if (search->met_unknown || search->passed_over > MOST_CALLEE_BYTES)
            return false;
        begin_search(search, SKIM_NONE);
        visit_edges(search, &named, true, 0);
    }
    bool has_none = !search->visits->ways && !search->met_unknown;
    for (const struct visit *visit = search->visits; visit < search->visits + search->count;
         visit++)
        has_none &= !visit->node->jumps_indirectly || !(is_strict || visit->may_call);
    return has_none;
}

void search_try_to_close(struct way_search *search)
{
    search->is_closed = find_closed_tail_callers(&search->question->below, &search->closed);
}

bool search_has_only_way(struct way_search *search, const struct function_edges *node,
                         bool may_call)
{
    begin_search(search, SKIM_NONE);
    const struct visit *first = &search->visits[visit_edges(search, node, may_call, 0)];
    bool is_unsure = search->met_unknown;
    for (uint32_t i = 0; i < search->count; i++)
        is_unsure |= search->visits[i].node->jumps_indirectly;
    if (is_unsure && first->ways < MANY)
        search_try_to_close(search);
    if (search->is_closed) {
        begin_search(search, SKIM_NONE);
        visit_edges(search, node, may_call, 0);
    }
    return first->ways == 1 && search_missed_no_way(search);
}

const struct visit *search_past_call(struct way_search *search, const struct code_function *called)
{
    begin_search(search, search->is_closed ? SKIM_NONE : SKIM_ALL);
    const struct visit *first = &search->visits[visit_function(search, called, true, 0)];
    search->met_unknown |= search->passed_over > MOST_CALLEE_BYTES;
    if (search->has_passed_over &&
        (first->is_direct ? first->ways == 1 && !first->calls_unknown : !search->met_unknown)) {
        begin_search(search, first->is_direct ? SKIM_FOR_RIVALS : SKIM_NONE);
        visit_function(search, called, true, 0);
    }
    return first;
}
