#include "model/time/thread_tree.h"

#include "base/cache_lines.h"

/* Time that a worker has yet to add: a run of pieces that agree in all else. */
struct run {
    _Alignas(CACHE_LINE) struct column_span span;
    uint32_t life;
    enum wait_state state;
    uint64_t time;
};

/* Until they are put in order, there is a row for each life, and `parent` is a life. */
struct growing {
    struct thread_tree *tree;
    struct thread_row *rows;
    size_t count;
    bool on_path; /* of the pieces that come */
    struct run runs[MAX_WORKERS];
};

/* A process hangs under its creator, and its other threads under its first. */
static uint32_t parent_of(const struct chronicle *chronicle, uint32_t index)
{
    const struct life *life = &chronicle->lives.items[index];
    uint32_t first =
        life->tid == life->pid ? NO_ID : chronicle_life_at(chronicle, life->pid, life->start);
    const struct life *leader = first == NO_ID ? NULL : &chronicle->lives.items[first];
    if (leader && (first < index || (leader->creator == NO_ID && leader->pid == leader->tid)))
        return first;
    return life->creator;
}

static const struct side_command *command_of(const struct chronicle *chronicle,
                                             const struct life *life)
{
    const struct side_folder *side = chronicle->selection->profile->inputs[0]->recording->side;
    const struct side_command *command =
        life->tid == life->pid ? side_command_at(side, life->pid, life->end) : NULL;
    return command && command->size && (life->creator == NO_ID || command->time >= life->start)
               ? command
               : NULL;
}

static void start_rows(struct growing *growing)
{
    struct thread_tree *tree = growing->tree;
    const struct chronicle *chronicle = &tree->chronicle;
    size_t cell_count = 0;
    for (uint32_t i = 0; i < growing->count; i++) {
        const struct life *life = &chronicle->lives.items[i];
        int first = column_at(tree->columns, life->start);
        int last = column_at(tree->columns, MAX(life->end, life->start + 1) - 1);
        growing->rows[i] =
            (struct thread_row){life, command_of(chronicle, life), parent_of(chronicle, i),
                                .first_column = first, .column_count = MAX(last - first, 0) + 1};
        cell_count += (size_t)growing->rows[i].column_count;
    }
    struct time_spent *cells = tree->cells = NEW(struct time_spent, cell_count);
    for (size_t i = 0; i < growing->count; cells += growing->rows[i++].column_count)
        growing->rows[i].cells = cells;
}

static void add_time(const struct growing *growing, struct time_spent *spent, enum wait_state state,
                     uint64_t time)
{
    __atomic_fetch_add(growing->on_path ? &spent->on_path : &spent->in[state], time,
                       __ATOMIC_RELAXED);
}

/* A sample may lie just outside its thread's life. */
static struct time_spent *cell_at(const struct thread_row *row, int column)
{
    return &row->cells[MIN(MAX(column - row->first_column, 0), row->column_count - 1)];
}

static void end_run(struct growing *growing, struct run *run)
{
    if (!run->time)
        return;
    struct thread_row *row = &growing->rows[run->life];
    add_time(growing, &row->total, run->state, run->time);
    add_time(growing, cell_at(row, run->span.column), run->state, run->time);
    run->time = 0;
}

static void end_runs(struct growing *growing)
{
    for (size_t worker = 0; worker < MAX_WORKERS; worker++)
        end_run(growing, &growing->runs[worker]);
}

static void spread(struct growing *growing, const struct piece *piece)
{
    struct columns columns = growing->tree->columns;
    struct thread_row *row = &growing->rows[piece->life];
    uint64_t left = piece->when.end - piece->when.start;
    add_time(growing, &row->total, piece->state, left);
    for (int column = column_at(columns, piece->when.start); left && column < columns.count;
         column++) {
        uint64_t part = column_overlap(columns, column, piece->when);
        add_time(growing, cell_at(row, column), piece->state, part);
        left -= part;
    }
}

static void add_piece(void *context, const struct piece *piece)
{
    struct growing *growing = context;
    struct run *run = &growing->runs[piece->worker];
    bool is_in_column = column_span_holds(run->span, piece->when);
    if (!is_in_column || run->life != piece->life || run->state != piece->state) {
        end_run(growing, run);
        run->life = piece->life;
        run->state = piece->state;
    }
    if (is_in_column) {
        run->time += piece->when.end - piece->when.start;
    } else {
        spread(growing, piece);
        run->span = column_span_at(growing->tree->columns, piece->when.end - 1);
    }
}

/* Without states, a step that only waits has no samples, and may still be the long one. */
static bool shows_silent_threads(const struct chronicle *chronicle)
{
    vec_each (filter, &chronicle->selection->filters.list)
        if (filter->kind != FILTER_TIME && !filter_changes_stacks(filter->kind))
            return false;
    return !chronicle->has_states;
}

static bool *choose_rows(const struct growing *growing)
{
    const struct chronicle *chronicle = &growing->tree->chronicle;
    bool *shown = NEW(bool, growing->count), with_silent = shows_silent_threads(chronicle);
    for (uint32_t i = 0; i < growing->count; i++) {
        const struct thread_row *row = &growing->rows[i];
        bool started = row->life->creator != NO_ID && row->life->start < chronicle->axis.end &&
                       row->life->end > chronicle->axis.start;
        if (!time_in_all_states(row->total.in) && !row->total.on_path && !(with_silent && started))
            continue;
        for (uint32_t at = i; at != NO_ID && !shown[at]; at = growing->rows[at].parent)
            shown[at] = true;
    }
    return shown;
}

static int latest_first(const void *left, const void *right)
{
    const struct life *a = (*(struct thread_row *const *)left)->life;
    const struct life *b = (*(struct thread_row *const *)right)->life;
    return COMPARE(b->start, a->start) ?: COMPARE(b->tid, a->tid) ?: COMPARE(b, a);
}

/* Lists each row's children, the earliest first. The roots' list is the last. */
static void link_rows(const struct growing *growing, uint32_t *first_child, uint32_t *next)
{
    bool *shown = choose_rows(growing);
    VEC(struct thread_row *) order = {0};
    for (size_t i = 0; i < growing->count; i++)
        if (shown[i])
            vec_push(&order, &growing->rows[i]);
    vec_sort(&order, latest_first);
    memset(first_child, 0xff, (growing->count + 1) * sizeof *first_child);
    vec_each (row, &order) {
        uint32_t *head = &first_child[MIN((*row)->parent, growing->count)];
        next[*row - growing->rows] = *head;
        *head = (uint32_t)(*row - growing->rows);
    }
    vec_deinit(&order);
    free(shown);
}

static void order_rows(const struct growing *growing)
{
    struct thread_tree *tree = growing->tree;
    uint32_t *first_child = NEW(uint32_t, growing->count + 1),
             *next = NEW(uint32_t, growing->count);
    uint32_t *place = NEW(uint32_t, growing->count);
    link_rows(growing, first_child, next);
    for (uint32_t at = first_child[growing->count]; at != NO_ID;) {
        struct thread_row row = growing->rows[at];
        row.parent = row.parent == NO_ID ? NO_ID : place[row.parent];
        row.depth = row.parent == NO_ID ? 0 : tree->rows.items[row.parent].depth + 1;
        row.is_last = next[at] == NO_ID;
        place[at] = (uint32_t)tree->rows.count;
        vec_push(&tree->rows, row);
        if (first_child[at] != NO_ID) {
            at = first_child[at];
            continue;
        }
        while (next[at] == NO_ID && growing->rows[at].parent != NO_ID)
            at = growing->rows[at].parent;
        at = next[at];
    }
    free(place);
    free(next);
    free(first_child);
}

void thread_tree_init(struct thread_tree *tree, const struct selection *selection,
                      struct series series, int column_count, struct job *job)
{
    *tree = (struct thread_tree){0};
    chronicle_init(&tree->chronicle, selection, series);
    tree->columns = (struct columns){tree->chronicle.axis, column_count};
    size_t count = tree->chronicle.lives.count;
    struct growing growing = {tree, NEW(struct thread_row, count), count};
    start_rows(&growing);
    chronicle_visit(&tree->chronicle, add_piece, &growing, job);
    end_runs(&growing);
    growing.on_path = true;
    if (!job_cancelled(job))
        chronicle_visit_path(&tree->chronicle, add_piece, &growing);
    end_runs(&growing);
    order_rows(&growing);
    free(growing.rows);
}

void thread_tree_deinit(struct thread_tree *tree)
{
    chronicle_deinit(&tree->chronicle);
    vec_deinit(&tree->rows);
    free(tree->cells);
    tree->cells = NULL;
}
