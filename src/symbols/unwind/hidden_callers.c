/* A way leads from the called function to the frame below by jumps and, if a return address was
 * skipped, exactly one call. The search counts ways, up to two. */
#include "symbols/unwind/hidden_callers.h"

#include "symbols/unwind/entrances.h"
#include "symbols/unwind/way_back.h"

enum { MAX_VISITS = 128, MANY = 2, MOST_LINKS = 2 };
/* Up to this size, a function is searched for whether its one indirect call is the only way on. */
enum { LARGEST_DISPATCHER = 256 };
/* The bytes of a function's callees that are read in search of a way through one of them. */
enum { MOST_CALLEE_BYTES = 4096 };

struct visit {
    const struct function_edges *node;
    bool may_call;
    bool is_open; /* it is still being searched */
    bool is_in_cycle;
    unsigned ways;
    /* The first edge that leads on. */
    uint32_t next; /* a visit, or NO_ID for the frame below */
    uint64_t site;
    bool has_other_sites;
    bool is_direct;                           /* an edge of its own ends at the frame below */
    bool calls_unknown;                       /* only while it may call */
    const struct function_edges *after_calls; /* once they are needed */
};

/* Large functions take long to read, so a search may pass over some. */
enum skimming {
    SKIM_NONE,
    SKIM_WRAPPERS,   /* it reads only small ones */
    SKIM_FOR_RIVALS, /* it reads those whose direct jumps may lead to the frame below */
};

struct search {
    const struct caller_question *question;
    struct visit visits[MAX_VISITS];
    uint64_t starts[MAX_VISITS]; /* of their functions */
    uint32_t count;
    /* No pointer leads to the frame below, or to its tail callers. So after the call, or where
     * there is none, only the edges to these count. */
    bool is_closed;
    struct tail_callers closed;
    enum skimming skimming;
    uint64_t passed_over; /* bytes */
    bool met_unknown;     /* some way may have been missed */
};

static struct callee callee_of(struct search *search, struct object *object, struct call_edge edge)
{
    return call_graph_callee(object, edge, &search->question->below, &search->question->libraries);
}

static bool is_below(const struct search *search, struct object *object, uint64_t offset)
{
    const struct code_function *below = &search->question->below;
    return object == below->object && offset - below->start < below->end - below->start;
}

/* Whether an edge of OBJECT's may reach the frame below: at once, or if it is a link, by the tail
 * calls after it. Only links into the file of the frame below are followed. */
static bool may_reach_below(const struct search *search, struct object *object,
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

static bool any_may_reach_below(const struct search *search, struct object *object,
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
static bool passes_over(const struct search *search, struct visit *visit,
                        const struct call_edge *edge, const struct code_function *callee)
{
    if (search->skimming != SKIM_FOR_RIVALS)
        return search->skimming == SKIM_WRAPPERS && callee->end - callee->start > LARGEST_WRAPPER;
    if (visit->may_call && !edge->is_call)
        return false;
    if (edge->is_link || !edge->is_call || !edge->at_target.object)
        return !any_may_reach_below(search, callee->object, all_edges(jumps_onward_of(callee)));
    visit->after_calls = visit->after_calls ?: jumps_after_calls_of(&visit->node->function);
    return !any_may_reach_below(search, callee->object, edges_at(visit->after_calls, edge->site));
}

static bool enters_closed(const struct search *search, struct object *object, struct call_edge edge)
{
    for (size_t i = 0; i < search->closed.count && !edge.by_slot; i++) {
        const struct code_function *function = &search->closed.functions[i];
        if (object == function->object &&
            edge.target - function->start < function->end - function->start)
            return true;
    }
    return false;
}

static uint32_t visit_function(struct search *search, const struct code_function *function,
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

static void follow_edge(struct search *search, struct visit *visit, struct object *object,
                        struct call_edge edge, unsigned depth)
{
    bool may_call = visit->may_call && !edge.is_call;
    if (search->is_closed && !may_call && !enters_closed(search, object, edge))
        return;
    struct callee callee = callee_of(search, object, edge);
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
        search->passed_over += MIN(size, MOST_CALLEE_BYTES + 1);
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

static uint32_t visit_edges(struct search *search, const struct function_edges *node, bool may_call,
                            unsigned depth)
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
        if (may_call || !edge->is_call)
            follow_edge(search, visit, node->function.object, *edge, depth);
    }
    visit->is_open = false;
    if (visit->is_in_cycle && visit->ways)
        visit->ways = MANY;
    return visit - search->visits;
}

/* NO_ID past the limits. */
static uint32_t visit_function(struct search *search, const struct code_function *function,
                               bool may_call, unsigned depth)
{
    if (search->count == MAX_VISITS || depth == MAX_HIDDEN_CALLERS)
        return NO_ID;
    for (uint32_t i = 0; i < search->count; i++)
        if (search->starts[i] == function->start && search->visits[i].may_call == may_call &&
            search->visits[i].node->function.object == function->object)
            return i;
    return visit_edges(search, function_edges_of(function, may_call && !search->is_closed),
                       may_call, depth);
}

/* It may have to read DWARF, so it is asked last, when the answer hangs on it. */
static bool missed_no_way(const struct search *search)
{
    bool missed = search->met_unknown;
    for (uint32_t i = 0; i < search->count && !missed; i++)
        missed = (search->visits[i].may_call || !search->is_closed) &&
                 may_jump_anywhere(search->visits[i].node);
    return !missed;
}

static void add_caller(struct hidden_callers *found, const struct code_function *function,
                       uint64_t site)
{
    if (found->count == MAX_HIDDEN_CALLERS)
        found->gap = GAP_CERTAIN;
    else
        found->callers[found->count++] = hidden_caller_at(function, site);
}

static void add_only_way(struct search *search, struct hidden_callers *found, uint32_t at)
{
    for (; at != NO_ID; at = search->visits[at].next) {
        const struct visit *visit = &search->visits[at];
        add_caller(found, &visit->node->function, visit->has_other_sites ? 0 : visit->site);
    }
}

/* A function that calls nothing and has one jump has certainly taken it. */
static struct code_function pass_wrappers(struct search *search, struct code_function function,
                                          struct hidden_callers *found)
{
    while (found->count < MAX_HIDDEN_CALLERS / 2) {
        const struct function_edges *node = function_edges_of(&function, true);
        if (node->edges.count != 1 || node->calls_unknown || may_jump_anywhere(node))
            break;
        struct call_edge edge = node->edges.items[0];
        struct callee callee = callee_of(search, function.object, edge);
        if (edge.is_call || !callee.function.object || callee.is_chosen)
            break;
        add_caller(found, &function, edge.site);
        function = callee.function;
    }
    return function;
}

/* Whether the function has a tail call, or a call after which those may lead to the frame below. */
static bool may_lead_on(const struct search *search, const struct function_edges *node)
{
    struct object *object = node->function.object;
    vec_each (edge, &node->edges)
        if (!edge->is_call ? !is_cold_part(&edge->at_target)
                           : edge->is_link && may_reach_below(search, object, edge, MOST_LINKS))
            return true;
    return any_may_reach_below(search, object, all_edges(jumps_after_calls_of(&node->function)));
}

static bool is_call_of(const struct code_function *caller, const struct call_edge *edge,
                       const struct code_function *callee)
{
    return edge->is_call && !edge->by_slot && caller->object == callee->object &&
           edge->target - callee->start < callee->end - callee->start;
}

static void begin_search(struct search *search, enum skimming skimming)
{
    search->count = search->passed_over = 0;
    search->met_unknown = false;
    search->skimming = skimming;
}

/* Whether the calls and jumps that NODE names cannot have led to the frame below. Unless IS_STRICT,
 * their callees may still have jumped through a pointer. */
static bool names_no_way(struct search *search, const struct function_edges *node, bool is_strict)
{
    struct function_edges named = *node;
    named.calls_unknown = false;
    begin_search(search, is_strict ? SKIM_WRAPPERS : SKIM_FOR_RIVALS);
    visit_edges(search, &named, true, 0);
    if (is_strict && search->passed_over) {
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

/* CALLED makes indirect calls. */
static void add_pointer_caller(struct search *search, const struct code_function *called,
                               struct hidden_callers *found)
{
    struct hidden_callers behind = find_way_back(&search->question->below, false);
    bool is_small = called->end - called->start <= LARGEST_DISPATCHER;
    bool is_hiding = behind.count || behind.gap == GAP_CERTAIN;
    const struct function_edges *node =
        is_small || is_hiding ? function_edges_of(called, false) : NULL;
    bool knows_site = is_small && node->only_unknown_call && names_no_way(search, node, true);
    add_caller(found, called, knows_site ? node->only_unknown_call : 0);
    if (is_hiding && !knows_site && !names_no_way(search, node, false)) {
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
static bool add_direct_caller(struct search *search, const struct code_function *called,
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
    if (!sites || may_lead_on(search, node))
        return false;
    add_caller(found, called, sites == 1 ? site : 0);
    return true;
}

static void try_to_close(struct search *search)
{
    search->is_closed = find_closed_tail_callers(&search->question->below, &search->closed);
}

/* The called function has not returned, so it is a caller however the rest went. */
static void add_skipped(struct search *search, struct code_function called,
                        struct hidden_callers *found)
{
    called = pass_wrappers(search, called, found);
    if (same_code_function(&called, &search->question->below))
        return;
    try_to_close(search);
    if (!search->is_closed && add_direct_caller(search, &called, found))
        return;
    begin_search(search, search->is_closed ? SKIM_NONE : SKIM_WRAPPERS);
    const struct visit *first = &search->visits[visit_function(search, &called, true, 0)];
    search->met_unknown |= search->passed_over > MOST_CALLEE_BYTES;
    if (search->passed_over &&
        (first->is_direct ? first->ways == 1 && !first->calls_unknown : !search->met_unknown)) {
        begin_search(search, first->is_direct ? SKIM_FOR_RIVALS : SKIM_NONE);
        visit_function(search, &called, true, 0);
    }
    if (first->ways == 1 && !first->calls_unknown && (first->is_direct || missed_no_way(search))) {
        add_only_way(search, found, 0);
    } else {
        add_caller(found, &called, 0);
        if ((!first->is_direct || first->ways == MANY) && !first->calls_unknown)
            found->gap = GAP_CERTAIN;
    }
}

/* Whether the edges of NODE lead to the frame below in exactly one way. */
static bool has_only_way(struct search *search, const struct function_edges *node, bool may_call)
{
    begin_search(search, SKIM_NONE);
    const struct visit *first = &search->visits[visit_edges(search, node, may_call, 0)];
    bool is_unsure = search->met_unknown;
    for (uint32_t i = 0; i < search->count; i++)
        is_unsure |= search->visits[i].node->jumps_indirectly;
    if (is_unsure && first->ways < MANY)
        try_to_close(search);
    if (search->is_closed) {
        begin_search(search, SKIM_NONE);
        visit_edges(search, node, may_call, 0);
    }
    return first->ways == 1 && missed_no_way(search);
}

/* A call through a constant table is searched like a function that jumps to each entry. */
static struct hidden_callers find_behind_pointer(struct search *search)
{
    const struct caller_question *question = search->question;
    struct edge_span table = question->call.kind == CALL_INDIRECT
                                 ? constant_edges_at(&question->caller, question->call.target, true)
                                 : (struct edge_span){0};
    struct function_edges node = {.function = {question->caller.object, UINT64_MAX}};
    vec_each (edge, &table)
        vec_push(&node.edges, *edge)->is_call = false;
    struct hidden_callers found = {0};
    if (table.count && has_only_way(search, &node, question->skips_call))
        add_only_way(search, &found, search->visits->next);
    else
        found = find_way_back(&question->below, question->skips_call);
    vec_deinit(&node.edges);
    return found;
}

struct hidden_callers find_hidden_callers(const struct caller_question *question)
{
    struct search search;
    search.question = question;
    search.is_closed = false;
    struct hidden_callers found = {0};
    struct call_edge call = {0, question->call.target, true, question->call.kind == CALL_BY_SLOT};
    struct callee called = {0};
    if (question->call.kind != CALL_INDIRECT)
        called = callee_of(&search, question->caller.object, call);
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
    else if (has_only_way(&search, function_edges_of(&called.function, false), false))
        add_only_way(&search, &found, 0);
    else
        found.gap = GAP_CERTAIN;
    return found;
}
