#include "browser/kit/function_search.h"

#include "symbols/jit/runtimes.h"

enum verdict { UNASKED, MISMATCH, MATCH };

void function_search_init(struct function_search *search, const struct profile *profile,
                          const char *text)
{
    *search = (struct function_search){.profile = profile};
    pattern_init(&search->pattern, text);
}

void function_search_deinit(struct function_search *search)
{
    pattern_deinit(&search->pattern);
    vec_deinit(&search->verdicts);
    text_deinit(&search->label);
}

bool function_search_matches(struct function_search *search, function_id function)
{
    while (search->verdicts.count <= function)
        vec_push(&search->verdicts, UNASKED);
    uint8_t *verdict = &search->verdicts.items[function];
    if (*verdict == UNASKED) {
        text_clear(&search->label);
        const struct function *asked = profile_function(search->profile, function);
        function_label(asked, &search->label);
        bool matches = pattern_matches(&search->pattern, text_string(&search->label));
        text_clear(&search->label);
        if (!matches && asked->name && asked->object && object_kind(asked->object) == OBJECT_JIT &&
            runtime_append_readable(asked->name, &search->label))
            matches = pattern_matches(&search->pattern, text_string(&search->label));
        *verdict = matches ? MATCH : MISMATCH;
    }
    return *verdict == MATCH;
}

/* The first matching node from FROM on, or the forest's count. */
static uint32_t next_match(struct function_search *search, const struct call_forest *forest,
                           uint32_t from)
{
    while (from < forest->count &&
           !function_search_matches(
               search, profile_frame(forest->profile, forest->nodes[from].frame)->function))
        from++;
    return from;
}

struct cost function_search_cost(struct function_search *search, const struct call_forest *forest)
{
    struct cost cost = {0};
    for (uint32_t at = 0; (at = next_match(search, forest, at)) < forest->count;
         at = forest->nodes[at].end)
        cost_add(&cost, forest->nodes[at].total);
    return cost;
}

struct call_forest function_search_narrow(struct function_search *search,
                                          const struct call_forest *forest)
{
    enum { DROPPED, LEADS_TO_MATCH, UNDER_MATCH };
    uint8_t *kept = NEW(uint8_t, forest->count + 1);
    for (uint32_t at = 0; (at = next_match(search, forest, at)) < forest->count;
         at = forest->nodes[at].end) {
        memset(kept + at, UNDER_MATCH, forest->nodes[at].end - at);
        for (uint32_t up = forest->nodes[at].parent; up != NO_ID && !kept[up];
             up = forest->nodes[up].parent)
            kept[up] = LEADS_TO_MATCH;
    }
    uint32_t *place = NEW(uint32_t, forest->count + 1);
    for (uint32_t i = 0; i < forest->count; i++)
        place[i + 1] = place[i] + (kept[i] != DROPPED);

    struct call_forest copy = {.profile = forest->profile, .count = place[forest->count]};
    copy.nodes = NEW(struct call_node, copy.count + 1);
    for (uint32_t i = forest->count; i-- > 0;) {
        if (kept[i] == DROPPED)
            continue;
        const struct call_node *from = &forest->nodes[i];
        struct call_node *node = &copy.nodes[place[i]];
        node->frame = from->frame;
        node->row = from->row;
        node->end = place[from->end];
        node->parent = from->parent == NO_ID ? NO_ID : place[from->parent];
        node->self = kept[i] == UNDER_MATCH ? from->self : (struct cost){0};
        cost_add(&node->total, node->self);
        cost_add(node->parent == NO_ID ? &copy.total : &copy.nodes[node->parent].total,
                 node->total);
    }
    free(place);
    free(kept);
    return copy;
}
