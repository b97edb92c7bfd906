#include "symbols/names/symbol_table.h"

#include "base/cache_lines.h"
#include "symbols/names/demangle.h"
#include "symbols/names/libc_aliases.h"

#include <elf.h>

enum { AHEAD = 16 }; /* of prefetching */

static bool is_better_name(const char *name, const char *rival)
{
    size_t underscores = strspn(name, "_");
    size_t rival_underscores = strspn(rival, "_");
    if (underscores != rival_underscores)
        return underscores < rival_underscores;
    return strlen(name) > strlen(rival);
}

/* Most aliases are one symbol listed twice, or variants of a constructor, which differ in one
 * character. They read the same, so demangling them would be wasted. */
static bool are_twins(const char *name, const char *rival)
{
    while (*name && *name == *rival)
        name++, rival++;
    return *name && *rival ? !strcmp(name + 1, rival + 1) : *name == *rival;
}

/* Any number of symbols can share one huge name. */
static bool is_too_long_to_compare(const char *name)
{
    enum { LONGEST = 8192 };
    return strnlen(name, LONGEST + 1) > LONGEST;
}

static int rank_of(const struct symbol *symbol)
{
    bool was_weak = symbol->binding == STB_LOCAL && symbol->raw_name[0] != '_' &&
                    !is_too_long_to_compare(symbol->raw_name) && is_libc_alias(symbol->raw_name);
    return symbol->rank & ~(was_weak ? RANK_NOT_WEAK : 0);
}

/* A symbol among its aliases, whose name is demangled at most once. */
struct contender {
    struct symbol *symbol;
    char *demangled;
    bool is_read;
};

static const char *name_of(struct contender *contender)
{
    if (!contender->is_read)
        contender->demangled = demangle(contender->symbol->raw_name);
    contender->is_read = true;
    return contender->demangled ?: contender->symbol->raw_name;
}

static bool is_better_alias(struct contender *next, struct contender *best, bool is_last)
{
    const struct symbol *symbol = next->symbol, *rival = best->symbol;
    /* perf stretches the last alias up to the next symbol first, which makes it count as sized. */
    int rank = rank_of(symbol) | RANK_INDIRECT | (is_last ? RANK_SIZED : 0);
    int rival_rank = rank_of(rival) | RANK_INDIRECT;
    if (rank != rival_rank)
        return rank > rival_rank;
    if (is_too_long_to_compare(symbol->raw_name) || is_too_long_to_compare(rival->raw_name))
        return false;
    if (symbol->raw_name[0] == rival->raw_name[0] && symbol->raw_name[1] == 'Z' &&
        are_twins(symbol->raw_name, rival->raw_name))
        return false;
    return is_better_name(name_of(next), name_of(best));
}

/* A library's second names for a function are weak, or begin with an underscore. */
static bool could_be_folded(const struct symbol *symbol)
{
    enum { NEEDED = RANK_FUNCTION | RANK_DEFAULT_VERSION | RANK_SIZED };
    return (symbol->rank & (NEEDED | RANK_INDIRECT)) == NEEDED &&
           !is_too_long_to_compare(symbol->raw_name) &&
           (symbol->raw_name[0] == '_' ? is_scoped_mangling(symbol->raw_name)
                                       : rank_of(symbol) & RANK_NOT_WEAK);
}

/* One symbol listed twice, or the variants of a constructor or destructor, such as C1 and C2. */
static bool are_one_function(const char *name, const char *rival)
{
    size_t same = 0;
    while (name[same] && name[same] == rival[same])
        same++;
    if (!name[same] || !rival[same])
        return !strcspn(name + same, "@") && !strcspn(rival + same, "@");
    return name[0] == '_' && same && strchr("CD", name[same - 1]) &&
           !strcmp(name + same + 1, rival + same + 1);
}

static void keep_aliases(struct symbol_table *table, const struct range *run, size_t count)
{
    size_t before = table->aliases.count;
    for (size_t i = 0; i < count; i++) {
        const struct symbol *symbol = &table->symbols.items[run[i].value];
        const struct symbol *first =
            table->aliases.count > before ? &table->aliases.items[before] : NULL;
        if (could_be_folded(symbol) &&
            (!first ||
             (first->size == symbol->size && !are_one_function(first->raw_name, symbol->raw_name))))
            vec_push(&table->aliases, *symbol)->may_be_folded = false;
    }
    if (table->aliases.count == before + 1)
        table->aliases.count = before;
    for (size_t i = 0; table->aliases.count > before && i < count; i++)
        table->symbols.items[run[i].value].may_be_folded = true;
}

static int compare_aliases(const void *left, const void *right)
{
    const struct symbol *a = left;
    const struct symbol *b = right;
    return COMPARE(a->start, b->start) ?: strcmp(a->raw_name, b->raw_name);
}

static bool has_alias(const struct range *range)
{
    return range->start == range[-1].start || range->start == range[1].start;
}

/* Aliases are compared by name, and both they and their names lie all over. */
static void prefetch_aliases(const struct symbol_table *table, const range_list *order, size_t at)
{
    if (at + 2 * AHEAD + 1 >= order->count)
        return;
    const struct range *next = &order->items[at + AHEAD];
    if (has_alias(next + AHEAD))
        prefetch(&table->symbols.items[next[AHEAD].value]);
    if (!has_alias(next))
        return;
    prefetch(table->symbols.items[next->value].raw_name);
    prefetch(table->symbols.items[next->value].raw_name + CACHE_LINE);
}

const struct symbol *symbol_table_aliases(const struct symbol_table *table, uint64_t start,
                                          size_t *count)
{
    size_t first = 0;
    for (size_t end = table->aliases.count; first < end;) {
        size_t middle = (first + end) / 2;
        if (table->aliases.items[middle].start < start)
            first = middle + 1;
        else
            end = middle;
    }
    *count = 0;
    while (first + *count < table->aliases.count &&
           table->aliases.items[first + *count].start == start)
        ++*count;
    return *count ? &table->aliases.items[first] : NULL;
}

/* Of COUNT symbols that start at one address. */
static struct range choose_alias(struct symbol_table *table, const struct range *run, size_t count,
                                 enum symbol_rivalry rivalry)
{
    struct range chosen = *run;
    struct contender best = {&table->symbols.items[run->value]};
    if (rivalry == BEST_ALIAS_WINS)
        keep_aliases(table, run, count);
    for (size_t i = 1; i < count; i++) {
        struct contender next = {&table->symbols.items[run[i].value]};
        if (rivalry == BEST_ALIAS_WINS && !is_better_alias(&next, &best, i + 1 == count)) {
            free(next.demangled);
            continue;
        }
        if (best.symbol->rank & ~next.symbol->rank & RANK_SIZED) {
            next.symbol->size = best.symbol->size;
            next.symbol->rank |= RANK_SIZED;
        }
        free(best.demangled);
        best = next;
        chosen = run[i];
    }
    free(best.demangled);
    return chosen;
}

/* Leaves one of the symbols that start at each address. */
static void drop_aliases(range_list *order, struct symbol_table *table, enum symbol_rivalry rivalry)
{
    size_t kept = 0;
    for (size_t first = 0, end = 0; first < order->count; first = end) {
        const struct range *run = &order->items[first];
        for (; end < order->count && order->items[end].start == run->start; end++)
            if (rivalry == BEST_ALIAS_WINS)
                prefetch_aliases(table, order, end);
        order->items[kept++] =
            end - first > 1 ? choose_alias(table, run, end - first, rivalry) : *run;
    }
    order->count = kept;
    vec_sort(&table->aliases, compare_aliases);
}

static void rearrange(struct symbol_table *table, const range_list *order)
{
    bool in_place = true;
    for (size_t i = 1; i < order->count; i++)
        in_place &= order->items[i - 1].value < order->items[i].value;
    struct symbol *from = table->symbols.items;
    struct symbol *to = in_place ? from : xreallocarray(NULL, order->count, sizeof *to);
    for (size_t i = 0; i < order->count; i++) {
        prefetch(&from[order->items[MIN(i + AHEAD, order->count - 1)].value]);
        if (&to[i] != &from[order->items[i].value])
            memcpy(&to[i], &from[order->items[i].value], sizeof *to);
    }
    if (!in_place)
        free(from);
    table->symbols.items = to;
    table->symbols.count = table->symbols.capacity = order->count;
}

/* A label inside a function of known size would take samples from it. */
static void drop_inner_labels(symbol_list *symbols)
{
    size_t kept = 0;
    uint64_t function_end = 0;
    vec_each (symbol, symbols) {
        if (symbol->rank & RANK_SIZED)
            function_end = MAX(function_end, symbol->start + symbol->size);
        else if (symbol->start < function_end && !(symbol->rank & RANK_TYPED))
            continue;
        if (&symbols->items[kept++] != symbol)
            memcpy(&symbols->items[kept - 1], symbol, sizeof *symbol);
    }
    symbols->count = kept;
}

static void map_innermost_symbols(struct symbol_table *table, range_list *order)
{
    order->count = table->symbols.count;
    for (size_t i = 0; i < order->count; i++) {
        struct symbol *symbol = &table->symbols.items[i];
        if (!(symbol->rank & RANK_SIZED) && i + 1 < order->count)
            symbol->size = MIN(symbol->size, symbol[1].start - symbol->start);
        order->items[i] = (struct range){symbol->start, symbol->start + symbol->size, i};
    }
    range_map_init(&table->map, order);
}

static struct range range_of(const struct symbol_table *table, size_t index)
{
    const struct symbol *symbol = &table->symbols.items[index];
    return (struct range){symbol->start, symbol->start + symbol->size, (uint32_t)index};
}

/* A JIT mostly puts new code right after the last. Returns such runs, each under its first. */
static range_list find_runs(struct symbol_table *table)
{
    enum { MOST_FOLLOWERS = 15, WIDEST_GAP = 1024 };
    range_list runs = {0};
    struct symbol *first = NULL;
    for (size_t i = 0; i < table->symbols.count; i++) {
        struct range next = range_of(table, i);
        struct range *run = first ? vec_last(&runs) : NULL;
        table->symbols.items[i].followers = 0;
        if (run && first->followers < MOST_FOLLOWERS && next.start >= run->end &&
            next.start - run->end <= WIDEST_GAP) {
            first->followers++;
            run->end = next.end;
        } else {
            first = &table->symbols.items[i];
            vec_push(&runs, next);
        }
    }
    return runs;
}

/* A run that meets no other is one range of the map, so far fewer need sorting. */
static void map_latest_entries(struct symbol_table *table)
{
    range_list runs = find_runs(table), ranges = {0};
    ranges_sort(&runs);
    uint64_t reached = 0;
    vec_each (run, &runs) {
        struct symbol *first = &table->symbols.items[run->value];
        if (run->start >= reached && (run == vec_last(&runs) || run->end <= run[1].start)) {
            vec_push(&ranges, *run);
        } else {
            for (size_t i = 0; i <= first->followers; i++)
                vec_push(&ranges, range_of(table, run->value + i));
            first->followers = 0;
        }
        reached = MAX(reached, run->end);
    }
    vec_deinit(&runs);
    range_map_init(&table->map, &ranges);
}

void symbol_table_finish(struct symbol_table *table, enum symbol_rivalry rivalry)
{
    range_map_deinit(&table->map);
    if (rivalry == LAST_ENTRY_WINS) {
        map_latest_entries(table);
        return;
    }
    range_list order = {0};
    vec_reserve(&order, table->symbols.count);
    for (size_t i = 0; i < table->symbols.count; i++) {
        table->symbols.items[i].followers = 0;
        vec_push(&order, range_of(table, i));
    }
    ranges_sort(&order);
    drop_aliases(&order, table, rivalry);
    rearrange(table, &order);
    if (rivalry == BEST_ALIAS_WINS)
        drop_inner_labels(&table->symbols);
    map_innermost_symbols(table, &order);
}

void symbol_table_deinit(struct symbol_table *table)
{
    vec_deinit(&table->symbols);
    vec_deinit(&table->aliases);
    range_map_deinit(&table->map);
    arena_deinit(&table->names);
}
