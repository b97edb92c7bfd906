/* A way leads from the called function to the frame below by jumps and, if a return address was
 * skipped, exactly one call. The search counts ways, up to two. */
#include "symbols/unwind/hidden_callers.h"

enum { MAX_VISITS = 128, MANY = 2, LARGEST_WRAPPER = 64 };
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
    bool is_direct;     /* an edge of its own ends at the frame below */
    bool calls_unknown; /* only while it may call */
};

struct search {
    const struct caller_question *question;
    struct visit visits[MAX_VISITS];
    uint64_t starts[MAX_VISITS]; /* of their functions */
    uint32_t count;
    bool wrappers_only;   /* it passes over large functions, which take long to read */
    uint64_t passed_over; /* their bytes */
    bool met_unknown;     /* some way may have been missed */
};

static struct callee callee_of(struct search *search, struct object *object, struct call_edge edge)
{
    return call_graph_callee(object, edge, &search->question->below, &search->question->libraries);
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
    struct callee callee = callee_of(search, object, edge);
    bool may_call = visit->may_call && !edge.is_call;
    uint64_t size = callee.function.end - callee.function.start;
    if (!callee.function.object) {
        search->met_unknown = true;
        visit->calls_unknown |= edge.is_call;
    } else if (!may_call && same_code_function(&callee.function, &search->question->below)) {
        visit->is_direct = true;
        add_ways(visit, NO_ID, 1, edge.site);
    } else if (callee.is_chosen) {
        return;
    } else if (search->wrappers_only && size > LARGEST_WRAPPER) {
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
    const struct function_edges *node = function_edges_of(function, may_call);
    search->starts[search->count] = function->start;
    struct visit *visit = &search->visits[search->count++];
    *visit = (struct visit){node, may_call, .is_open = true,
                            .calls_unknown = may_call && node->calls_unknown};
    search->met_unknown |= node->is_cut || visit->calls_unknown;
    /* Beside an unknown way, no other can be the only one. */
    vec_each (edge, &node->edges) {
        if (search->wrappers_only ? visit->calls_unknown : search->met_unknown)
            break;
        if (may_call || !edge->is_call)
            follow_edge(search, visit, function->object, *edge, depth);
    }
    visit->is_open = false;
    if (visit->is_in_cycle && visit->ways)
        visit->ways = MANY;
    return visit - search->visits;
}

/* It may have to read DWARF, so it is asked last, when the answer hangs on it. */
static bool missed_no_way(const struct search *search)
{
    bool missed = search->met_unknown;
    for (uint32_t i = 0; i < search->count && !missed; i++)
        missed = may_jump_anywhere(search->visits[i].node);
    return !missed;
}

static void add_caller(struct hidden_callers *found, const struct code_function *function,
                       uint64_t site)
{
    if (found->count == MAX_HIDDEN_CALLERS)
        found->some_missing = true;
    else
        found->callers[found->count++] =
            (struct hidden_caller){function->object, site ?: function->start + 1, !site};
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

/* Whether the edge is a tail call, or calls a small function that makes one. */
static bool may_lead_on(const struct call_edge *edge)
{
    const struct code_function *target = &edge->at_target;
    if (!edge->is_call)
        return !target->symbol || !strstr(target->symbol->raw_name, ".cold");
    if (!target->object || target->end - target->start > LARGEST_WRAPPER ||
        (target->symbol && target->symbol->is_plt))
        return false;
    const struct function_edges *node = function_edges_of(target, true);
    vec_each (onward, &node->edges)
        if (!onward->is_call)
            return true;
    return false;
}

/* The usual case, which needs no search: CALLED has indirect calls, or calls of the frame below and
 * no other way that may lead there. */
static bool add_direct_caller(const struct code_function *called, const struct code_function *below,
                              struct hidden_callers *found)
{
    const struct function_edges *node = function_edges_of(called, true);
    unsigned sites = 0;
    uint64_t site = 0;
    vec_each (edge, &node->edges) {
        bool reaches = called->object == below->object && !edge->by_slot &&
                       edge->target - below->start < below->end - below->start;
        if (reaches && edge->is_call) {
            sites++;
            site = edge->site;
        } else if (!node->calls_unknown && may_lead_on(edge)) {
            return false;
        }
    }
    if (sites || node->calls_unknown)
        add_caller(found, called, sites == 1 && !node->calls_unknown ? site : 0);
    return sites || node->calls_unknown;
}

/* The called function has not returned, so it is a caller however the rest went. */
static void add_skipped(struct search *search, struct code_function called,
                        struct hidden_callers *found)
{
    called = pass_wrappers(search, called, found);
    if (same_code_function(&called, &search->question->below) ||
        add_direct_caller(&called, &search->question->below, found))
        return;
    search->wrappers_only = true;
    const struct visit *first = &search->visits[visit_function(search, &called, true, 0)];
    search->met_unknown |= search->passed_over > MOST_CALLEE_BYTES;
    if (!first->is_direct && !search->met_unknown && search->passed_over) {
        search->wrappers_only = false;
        search->count = 0;
        visit_function(search, &called, true, 0);
    }
    if (first->ways == 1 && !first->calls_unknown && (first->is_direct || missed_no_way(search))) {
        add_only_way(search, found, 0);
    } else {
        add_caller(found, &called, 0);
        found->some_missing |= (!first->is_direct || first->ways == MANY) && !first->calls_unknown;
    }
}

struct hidden_callers find_hidden_callers(const struct caller_question *question)
{
    struct search search;
    search.question = question;
    search.count = search.passed_over = 0;
    search.met_unknown = search.wrappers_only = false;
    struct hidden_callers found = {0};
    struct call_edge call = {0, question->call.target, true, question->call.kind == CALL_BY_SLOT};
    struct callee called = {0};
    if (question->call.kind != CALL_INDIRECT)
        called = callee_of(&search, question->caller.object, call);
    else if (question->skips_call)
        called.function = call_graph_main(&question->caller, &question->libraries);

    if (!called.function.object || called.is_chosen) {
        found.some_missing = question->skips_call;
    } else if (same_code_function(&called.function, &question->below)) {
        return found;
    } else if (question->skips_call) {
        add_skipped(&search, called.function, &found);
    } else if (search.visits[visit_function(&search, &called.function, false, 0)].ways == 1 &&
               missed_no_way(&search)) {
        add_only_way(&search, &found, 0);
    } else {
        found.some_missing = true;
    }
    return found;
}
