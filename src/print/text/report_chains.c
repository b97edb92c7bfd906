#include "print/text/report_chains.h"

#include "base/escape.h"

#include <math.h>

#define MARGIN "            "

/* Deeper forks move no further right, or the text would grow with the square of the depth. */
enum { DEEPEST_FORK = 256 };

struct drawing {
    const struct report_table *table;
    const struct chain_style *style;
    struct call_tree *tree; /* NULL for a branch history */
    uint64_t total;         /* what percentages are of, but in a fractal */
    struct text *out, raw;
};

static struct call_branch *children_of(struct drawing *drawing, struct call_branch *branch,
                                       size_t *count)
{
    if (!drawing->tree)
        return history_children(drawing->table->history, branch, count);
    *count = 0;
    return call_branch_has_children(branch) ? call_tree_children(drawing->tree, branch, count)
                                            : NULL;
}

/* The next frame of BRANCH's run, or NULL. */
static struct call_branch *next_in_run(struct drawing *drawing, struct call_branch *branch)
{
    size_t count = 0;
    struct call_branch *children =
        branch->self.samples ? NULL : children_of(drawing, branch, &count);
    return count == 1 ? children : NULL;
}

static void append_name(struct drawing *drawing, const struct call_branch *branch)
{
    struct profile *profile = drawing->table->hists->profile;
    const struct function *function = profile_function(profile, branch->function);
    const char *name = function_full_name(function);
    struct text *raw = &drawing->raw;
    text_clear(raw);
    if (name) {
        text_append(raw, name);
    } else {
        /* The branch has any of its frames, unless it is of one address. */
        bool has_extent = function->object && object_kind(function->object) != OBJECT_MODULE;
        uint64_t offset = has_extent && drawing->tree && drawing->style->key != CHAIN_BY_ADDRESS
                              ? function->offset
                              : profile_frame(profile, branch->frame)->offset;
        text_append(raw, offset ? "0x" : "");
        text_append_hex(raw, offset, 0, '0');
    }
    if (name && drawing->style->key != CHAIN_BY_FUNCTION) {
        text_append_char(raw, ' ');
        size_t start = raw->length;
        size_t length = strlen(name);
        frame_label_line(profile, branch->frame, raw);
        /* Without a line it is NAME+OFFSET, and the name is there already. */
        char *line = raw->bytes + start;
        if (raw->length - start > length && !memcmp(line, name, length) && line[length] == '+') {
            raw->length -= length;
            memmove(line, line + length, raw->length - start);
        }
    }
    if (function->inlined)
        text_append(raw, " (inlined)");
    if (!drawing->tree)
        history_describe(drawing->table->history, branch, raw);
    text_append_escaped_bytes(drawing->out, raw->bytes, raw->length);
}

static void append_value(struct drawing *drawing, struct cost cost, uint64_t total)
{
    if (drawing->style->value == CHAIN_PERCENT)
        text_printf(drawing->out, "%.2f%%", percent_of(cost.period, total));
    else
        text_append_decimal(drawing->out,
                            drawing->style->value == CHAIN_PERIOD ? cost.period : cost.samples, 0,
                            ' ');
}

/* The least period that is printed, out of TOTAL. */
static uint64_t least_period(const struct drawing *drawing, uint64_t total)
{
    double least = (double)total * (drawing->style->threshold / 100);
    if (drawing->style->form == CHAINS_FRACTAL)
        least = ceil(least);
    return least < (double)total ? (uint64_t)least : total;
}

/* The branches of one fork of a graph. */
struct fork {
    struct call_branch *branches;
    size_t next, count; /* of those that reach the threshold */
    struct cost rest;   /* what the printed ones leave of a fractal's whole */
    uint64_t total;
    size_t margin; /* the length of the text that starts its lines */
};

static struct fork fork_at(struct drawing *drawing, struct call_branch *branch, size_t margin)
{
    bool fractal = drawing->style->form == CHAINS_FRACTAL;
    struct cost below = cost_minus(branch->total, branch->self);
    struct fork fork = {.total = fractal ? below.period : drawing->total, .margin = margin};
    uint64_t least = least_period(drawing, fork.total);
    size_t all = 0;
    if (below.period >= least)
        fork.branches = children_of(drawing, branch, &all);
    while (fork.count < all && fork.branches[fork.count].total.period >= least)
        fork.count++;
    if (fractal)
        fork.rest = below;
    return fork;
}

static void append_rest(struct drawing *drawing, const struct fork *fork, struct text *margin)
{
    if (!fork->rest.period || fork->rest.period == fork->total)
        return;
    text_append_bytes(drawing->out, margin->bytes, fork->margin);
    text_append(drawing->out, " --");
    append_value(drawing, fork->rest, fork->total);
    text_append(drawing->out, "--[...]\n");
}

static void append_forks(struct drawing *drawing, struct fork first, struct text *margin)
{
    struct text *out = drawing->out;
    VEC(struct fork) forks = {0};
    vec_push(&forks, first);
    while (forks.count) {
        struct fork *fork = vec_last(&forks);
        unsigned limit = drawing->style->print_limit;
        if (fork->next == fork->count || (limit && fork->next == limit)) {
            append_rest(drawing, fork, margin);
            forks.count--;
            continue;
        }
        struct call_branch *branch = &fork->branches[fork->next++];
        if (fork->rest.samples)
            fork->rest = cost_minus(fork->rest, branch->total);
        margin->length = fork->margin;
        text_append_bytes(out, margin->bytes, margin->length);
        text_append(out, "|          \n");
        text_append_char(margin, fork->next < fork->count || fork->rest.period ? '|' : ' ');
        text_append_bytes(out, margin->bytes, margin->length);
        text_append(out, "--");
        append_value(drawing, branch->total, fork->total);
        text_append(out, "--");
        text_repeat(margin, ' ', 10);
        size_t inner_margin = forks.count < DEEPEST_FORK ? margin->length : fork->margin;
        for (struct call_branch *next;; branch = next) {
            append_name(drawing, branch);
            text_append_char(out, '\n');
            if (!(next = next_in_run(drawing, branch)))
                break;
            text_append_bytes(out, margin->bytes, margin->length);
        }
        vec_push(&forks, fork_at(drawing, branch, inner_margin));
    }
    vec_deinit(&forks);
}

/* Prints the run that all of a row's chains begin with, which needs no number, and returns its
 * last frame. */
static struct call_branch *append_trunk(struct drawing *drawing, const struct hist_entry *row,
                                        struct call_branch *branch, struct text *margin)
{
    const struct row_plan *plan = drawing->table->plan;
    bool repeats_row = !plan->question->fields && plan->key_count && plan->keys[0] == symbol_key &&
                       drawing->style->key == CHAIN_BY_FUNCTION && drawing->tree &&
                       row->groups[0] == branch->function;
    unsigned printed = 0;
    for (struct call_branch *next;; branch = next, repeats_row = false) {
        unsigned limit = drawing->style->print_limit;
        if (!repeats_row && (!limit || printed < limit)) {
            text_append(drawing->out, printed++ ? MARGIN "   " : MARGIN "|\n" MARGIN "---");
            append_name(drawing, branch);
            text_append_char(drawing->out, '\n');
        }
        if (!(next = next_in_run(drawing, branch)))
            break;
    }
    text_repeat(margin, ' ', printed ? 3 : 0);
    return branch;
}

static void append_graph(struct drawing *drawing, const struct hist_entry *row,
                         struct call_branch *root)
{
    size_t start = drawing->out->length;
    struct text margin = {0};
    text_append(&margin, MARGIN);
    struct fork fork = fork_at(drawing, root, margin.length);
    if (fork.count == 1 && fork.branches->total.period == root->total.period) {
        struct call_branch *last = append_trunk(drawing, row, fork.branches, &margin);
        fork = fork_at(drawing, last, margin.length);
    }
    /* The first fork of a fractal divides the whole row, its own cost included. */
    if (drawing->style->form == CHAINS_FRACTAL) {
        fork.total = root->total.period;
        fork.rest = root->total;
    }
    append_forks(drawing, fork, &margin);
    if (drawing->out->length > start)
        text_append_char(drawing->out, '\n');
    text_deinit(&margin);
}

struct chain_end {
    struct call_branch *branch;
    size_t rank;
};

static int compare_ends(const void *left, const void *right)
{
    const struct chain_end *a = left;
    const struct chain_end *b = right;
    int order = COMPARE(b->branch->self.period, a->branch->self.period);
    return order ? order : COMPARE(b->rank, a->rank);
}

static void append_whole_chain(struct drawing *drawing, struct call_branch *end)
{
    bool folded = drawing->style->form == CHAINS_FOLDED;
    VEC(struct call_branch *) path = {0};
    for (struct call_branch *branch = end; branch->parent; branch = branch->parent)
        vec_push(&path, branch);
    /* As in perf, a flat chain's number includes the longer chains that it begins. */
    text_append(drawing->out, folded ? "" : "           ");
    append_value(drawing, folded ? end->self : end->total, drawing->total);
    for (size_t i = path.count; i-- > 0;) {
        text_append(drawing->out, !folded ? "\n" MARGIN "    " : i + 1 == path.count ? " " : ";");
        append_name(drawing, path.items[i]);
    }
    text_append(drawing->out, folded ? "\n" : "\n\n");
    vec_deinit(&path);
}

static void append_list(struct drawing *drawing, struct call_branch *root)
{
    uint64_t least = MAX(least_period(drawing, drawing->total), 1);
    VEC(struct call_branch *) pending = {0};
    VEC(struct chain_end) ends = {0};
    vec_push(&pending, root);
    while (pending.count) {
        struct call_branch *branch = pending.items[--pending.count];
        if (branch != root && branch->self.period >= least)
            vec_push(&ends, {branch, ends.count});
        size_t count = 0;
        struct call_branch *children = NULL;
        if (branch->total.period - branch->self.period >= least)
            children = children_of(drawing, branch, &count);
        for (size_t i = 0; i < count; i++)
            vec_push(&pending, &children[i]);
    }
    vec_sort(&ends, compare_ends);
    unsigned limit = drawing->style->print_limit;
    for (size_t i = 0; i < ends.count && (!limit || i < limit); i++)
        append_whole_chain(drawing, ends.items[i].branch);
    vec_deinit(&ends);
    vec_deinit(&pending);
}

void report_chains(const struct report_table *table, const struct hist_entry *row, struct text *out)
{
    const struct row_plan *plan = table->plan;
    const struct chain_style *style = &plan->chains;
    struct drawing drawing = {table, style, .total = table->totals[0].period, .out = out};
    struct cost cost = plan->children ? row->values->children : row->values->self;
    if (!cost.samples ||
        (style->form != CHAINS_FRACTAL && cost.period < least_period(&drawing, drawing.total)))
        return;
    struct call_branch *root;
    if (table->history) {
        root = history_root(table->history, row);
    } else if (table->hists->request.callchains) {
        const struct sort_key *const steps[] = {NULL, address_key, srcline_key};
        drawing.tree = call_tree_of_row(
            table->hists, row, 0, plan->children ? ROW_AS_PERF : ROW_SELF,
            style->order == ORDER_CALLER ? TOWARD_CALLEES : TOWARD_CALLERS, steps[style->key]);
        root = call_tree_root(drawing.tree);
    } else {
        return;
    }
    if (style->form == CHAINS_GRAPH || style->form == CHAINS_FRACTAL)
        append_graph(&drawing, row, root);
    else
        append_list(&drawing, root);
    if (drawing.tree)
        call_tree_destroy(drawing.tree);
    text_deinit(&drawing.raw);
}
