#include "browser/views/threads/thread_rows.h"

#include "base/command_line.h"
#include "browser/kit/format.h"
#include "browser/kit/moments.h"
#include "browser/kit/states.h"
#include "browser/views/threads/time_axis.h"

enum {
    MARGIN = 2,
    NUMBER_WIDTH = TIME_WIDTH + 1,
    WIDEST_NAME = 64,
    WIDE_SCREEN = 110,
    MARKED_FROM_ONE_IN = 100
};

struct thread_layout thread_layout_for(const struct scene *scene, int width)
{
    const struct waits *waits = profile_waits(scene->profile, 0);
    bool knows_running = waits->has_event[WAIT_WALL] || scene->cpu_time.busy ||
                         scene_event(scene)->counts_nanoseconds;
    struct thread_layout layout = {.name_end = MARGIN + MIN(width * 3 / 8, WIDEST_NAME),
                                   .has_path = waits->has_event[WAIT_PATH]};
    layout.has_running = knows_running && (!layout.has_path || width >= WIDE_SCREEN);
    layout.lane_x = layout.name_end + NUMBER_WIDTH * (1 + layout.has_path + layout.has_running) + 1;
    layout.lane_width = MAX(width - layout.lane_x - 1, 1);
    return layout;
}

static const struct profile *profile_of(const struct thread_tree *tree)
{
    return tree->chronicle.selection->profile;
}

void thread_format_heading(const struct thread_tree *tree, struct thread_layout layout,
                           struct line *out)
{
    line_pad(out, MARGIN);
    line_add_heading(out, "Thread", 0);
    line_pad(out, layout.name_end);
    line_add_heading(out, "Time", NUMBER_WIDTH);
    if (layout.has_running)
        line_add_heading(out, "Running", NUMBER_WIDTH);
    if (layout.has_path)
        line_add_heading(out, "On path", NUMBER_WIDTH);
    line_pad(out, out->width + 1);
    line_add_axis(out, profile_of(tree), tree->columns);
}

void thread_append_title(const struct thread_tree *tree, const struct thread_row *row,
                         struct text *out)
{
    if (!row->command) {
        text_printf(out, "%s %d", profile_string(profile_of(tree), row->life->comm),
                    row->life->tid);
        return;
    }
    const char *words = row->command->words;
    for (const char *word = words; word < words + row->command->size; word += strlen(word) + 1) {
        text_append(out, word == words ? "" : " ");
        command_add_word(out, word);
    }
}

/* What a command line loses where it does not fit, more at each step. */
enum brevity { ALL_WORDS, WITHOUT_FOLDERS, ONLY_INPUTS, BREVITIES };

/* A guess, by which a compiler keeps the name of its source. BEFORE is the last word. */
static bool is_input(const char *name, const char *before)
{
    return *name && *name != '-' && strchr(name + 1, '.') && !strchr(name, ' ') &&
           strcmp(before, "-o") && strncmp(before, "-dump", strlen("-dump")) &&
           strcmp(before, "-MF") && strcmp(before, "-MT") && strcmp(before, "-plugin");
}

/* False if that would leave no argument. */
static bool append_command(struct text *out, const struct side_command *command,
                           enum brevity brevity)
{
    const char *words = command->words, *before = "";
    bool has_arguments = false;
    for (const char *word = words; word < words + command->size;
         before = word, word += strlen(word) + 1) {
        const char *slash = strrchr(word, '/');
        bool is_path = slash && slash[1] && *word != '-' && !strchr(word, ' ');
        const char *name =
            is_path && (word == words || brevity >= WITHOUT_FOLDERS) ? slash + 1 : word;
        if (word != words && brevity == ONLY_INPUTS && !is_input(name, before))
            continue;
        text_printf(out, "%s%s", word == words ? "" : " ", name);
        has_arguments = word != words;
    }
    text_append(out, brevity == ONLY_INPUTS ? " …" : "");
    return has_arguments;
}

static void append_fitting_command(struct text *out, const struct side_command *command, int width)
{
    for (enum brevity brevity = ALL_WORDS; brevity < BREVITIES; brevity++) {
        text_clear(out);
        if (!append_command(out, command, brevity) && brevity == ONLY_INPUTS) {
            text_clear(out);
            append_command(out, command, WITHOUT_FOLDERS);
        }
        if (shown_width(text_string(out)) <= width)
            return;
    }
}

static void add_name(const struct thread_tree *tree, const struct thread_row *row, int end,
                     struct line *out)
{
    struct text name = {0};
    if (row->command)
        append_fitting_command(&name, row->command, end - out->width);
    else
        thread_append_title(tree, row, &name);
    bool is_idle = row->life->is_idle || !time_in_all_states(row->total.in);
    line_add(out, is_idle ? ROLE_DIM : ROLE_NORMAL, text_string(&name));
    line_cut(out, end);
    text_deinit(&name);
}

/* The innermost LEVELS of them. */
static void add_guides(const struct thread_tree *tree, const struct thread_row *row,
                       uint32_t levels, bool is_own, struct line *out)
{
    if (!row->depth)
        return;
    if (levels > 1)
        add_guides(tree, &tree->rows.items[row->parent], levels - 1, false, out);
    if (levels <= 1 && row->depth > 1)
        line_add(out, ROLE_BORDER, "… ");
    else
        line_add(out, ROLE_BORDER,
                 is_own         ? (row->is_last ? "└ " : "├ ")
                 : row->is_last ? "  "
                                : "│ ");
}

static void add_lane(const struct thread_tree *tree, const struct thread_row *row, struct line *out)
{
    struct interval life = {row->life->start, row->life->end};
    line_pad(out, out->width + 1 + row->first_column);
    for (int i = 0; i < row->column_count; i++) {
        const struct time_spent *cell = &row->cells[i];
        int column = row->first_column + i;
        uint64_t all = time_in_all_states(cell->in);
        if (all)
            line_add_lane_cell(out, cell->in,
                               column_overlap(tree->columns, column, tree->columns.axis),
                               cell->on_path >= all - all / 2);
        else
            line_add(out, ROLE_DIM, column_overlap(tree->columns, column, life) ? "·" : " ");
    }
}

static uint64_t time_of(const struct thread_tree *tree, const struct thread_row *row)
{
    if (tree->chronicle.has_states)
        return time_in_all_states(row->total.in);
    return column_overlap((struct columns){tree->columns.axis, 1}, 0,
                          (struct interval){row->life->start, row->life->end});
}

void thread_format_row(const struct thread_tree *tree, const struct thread_row *row,
                       struct thread_layout layout, struct line *out)
{
    uint64_t elapsed = tree->columns.axis.end - tree->columns.axis.start;
    bool is_marked = row->total.on_path > elapsed / MARKED_FROM_ONE_IN;
    line_add(out, is_marked ? ROLE_HEAT_HOTTEST : ROLE_NORMAL, is_marked ? "◆ " : "  ");
    add_guides(tree, row, (uint32_t)layout.name_end / 5, true, out);
    add_name(tree, row, layout.name_end, out);
    line_pad(out, layout.name_end);
    line_add_duration(out, ROLE_NORMAL, time_of(tree, row), NUMBER_WIDTH);
    if (layout.has_running)
        line_add_duration(out, ROLE_NORMAL, row->total.in[STATE_RUNNING], NUMBER_WIDTH);
    if (layout.has_path)
        line_add_duration(out, heat_role(share_of(row->total.on_path, elapsed)), row->total.on_path,
                          NUMBER_WIDTH);
    add_lane(tree, row, out);
}

void thread_format_facts(const struct thread_tree *tree, const struct thread_row *row,
                         struct line *out)
{
    enum { MILLISECOND = 1000000 };
    const struct life *life = row->life;
    struct text start = {0};
    text_append_moment(&start, profile_of(tree), life->start, MILLISECOND);
    line_printf(out, ROLE_DIM, "%s %d from %s  ", life->tid == life->pid ? "process" : "thread of",
                life->pid, text_string(&start));
    if (tree->chronicle.has_states)
        line_add_state_shares(out, row->total.in);
    text_deinit(&start);
}
