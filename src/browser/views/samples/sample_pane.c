#include "browser/views/samples/sample_pane.h"

#include "browser/kit/format.h"
#include "model/machine/frame_arguments.h"
#include "model/machine/place.h"
#include "model/memory/data_source.h"
#include "model/stacks/sample_stack.h"
#include "model/waiting/waits.h"
#include "script/tracepoints/tracepoints.h"

#include <inttypes.h>

enum { INDENT = 3, GAP = 2, LABEL_WIDTH = 16, WIDEST_OBJECT = 20 };

static struct line *add_row(struct sample_pane *pane)
{
    return &vec_push(&pane->rows, (struct pane_row){.frame = NO_ID})->text;
}

static void add_heading(struct sample_pane *pane, const char *heading)
{
    line_printf(add_row(pane), ROLE_STRONG, " %s", heading);
}

static void add_value(struct sample_pane *pane, const char *label, const char *value)
{
    if (!*value)
        return;
    struct line *line = add_row(pane);
    line_pad(line, INDENT);
    line_add(line, ROLE_DIM, label);
    line_pad(line, MAX(INDENT + LABEL_WIDTH, line->width + 1));
    line_add(line, ROLE_NORMAL, value);
}

static void add_summary(struct sample_pane *pane, struct sample_cells *cells)
{
    enum { BILLION = 1000000000 };
    const struct sample *sample = cells->full.sample;
    struct line *line = add_row(pane);
    line_printf(line, ROLE_NORMAL, " %s", sample->event->name);
    if (cells->context->cause) {
        line_printf(line, ROLE_STRONG, ", %s", sample_cell(cells, FIELD_STATE, 0));
        line_printf(line, ROLE_STRONG, " for %s", sample_cell(cells, FIELD_LENGTH, 0));
        if (*sample_cell(cells, FIELD_WAKER, 0) &&
            context_cause(cells->formats->profile, cells->context)->wait == NO_ID)
            line_printf(line, ROLE_STRONG, ", woken by %s", sample_cell(cells, FIELD_WAKER, 0));
    } else {
        line_printf(line, ROLE_DIM, ", period %" PRIu64, sample->period);
    }
    line_printf(line, ROLE_DIM, ", %s", sample_cell(cells, FIELD_COMM, 0));
    if (sample->pid >= 0 || sample->tid >= 0)
        line_printf(line, ROLE_DIM, " %d/%d", sample->pid, sample->tid);
    if (sample->time)
        line_printf(line, ROLE_DIM, ", at %" PRIu64 ".%09" PRIu64, sample->time / BILLION,
                    sample->time % BILLION);
    if (!cells->is_whole)
        line_add(add_row(pane), ROLE_WARNING,
                 " The file has changed since it was opened, so its other fields are lost");
}

static void add_trace_fields(struct sample_pane *pane, struct sample_cells *cells)
{
    struct tracepoints *tracepoints = cells->formats->tracepoints[cells->context->input];
    const struct event *event = cells->full.sample->event;
    const struct tracepoint *tracepoint = tracepoints_find(tracepoints, event);
    if (!tracepoint) {
        if (event_has_field(event, FIELD_TRACE) && tracepoints_trouble(tracepoints))
            line_printf(add_row(pane), ROLE_WARNING, " No fields: %s",
                        tracepoints_trouble(tracepoints));
        return;
    }
    add_heading(pane, "Fields");
    struct text value = {0};
    vec_each (field, &tracepoint->fields) {
        text_clear(&value);
        tracepoints_print_field(tracepoints, field, &cells->full, &value);
        add_value(pane, field->name, value.length ? text_string(&value) : " ");
    }
    text_deinit(&value);
}

static void add_name(struct line *line, const struct profile *profile, frame_id id, int width)
{
    static const char mark[] = " (inferred)";
    const struct frame *frame = profile_frame(profile, id);
    bool is_marked = frame->inferred && !frame->inline_depth && width > (int)strlen(mark);
    line_add_function(line, profile, frame->function, width - (is_marked ? (int)strlen(mark) : 0));
    if (is_marked)
        line_add(line, ROLE_DIM, mark);
}

static void add_frame(struct sample_pane *pane, const struct profile *profile, frame_id id)
{
    const struct function *function =
        profile_function(profile, profile_frame(profile, id)->function);
    struct line name = {0};
    add_name(&name, profile, id, LIST_PRINT_WIDTH);
    pane->name_width = MAX(pane->name_width, name.width);
    line_deinit(&name);
    const char *file;
    unsigned number;
    char *location =
        profile_source_line(profile, id, &file, &number)
            ? xasprintf("%s:%u", profile->options.full_source_path ? file : basename(file), number)
            : xstrdup("");
    vec_push(&pane->rows, {.frame = id, .location = location});
    pane->line_width = MAX(pane->line_width, shown_width(location));
    pane->object_width =
        MAX(pane->object_width, shown_width(profile_string(profile, function->object_name)));
}

/* The filters may have hidden frames, so each is sought from *NEXT on. */
static void add_arguments(struct sample_pane *pane, const struct frame *frame,
                          const stack_arguments *all, size_t *next)
{
    for (size_t i = *next; i < all->count && !frame->inferred; i++) {
        const struct frame_arguments *at = &all->items[i];
        if (at->object != frame->object || at->offset != frame->offset ||
            at->inline_depth != frame->inline_depth)
            continue;
        if (*at->text) {
            line_printf(add_row(pane), ROLE_COMMENT, "%*s%s", INDENT + GAP, "", at->text);
            vec_last(&pane->rows)->has_values = true;
        }
        *next = i + 1;
        return;
    }
}

static void add_stack(struct sample_pane *pane, const struct selection *selection,
                      sample_index sample, const struct full_sample *full)
{
    stack_arguments arguments = read_stack_arguments(full);
    size_t next = 0;
    size_t count = 0;
    frame_id *frames = selection_stack(selection, sample, &count);
    add_heading(pane, "Stack");
    for (size_t i = 0; i < count; i++) {
        add_frame(pane, selection->profile, frames[i]);
        add_arguments(pane, profile_frame(selection->profile, frames[i]), &arguments, &next);
    }
    stack_arguments_deinit(&arguments);
    free(frames);
}

/* Who ended a wait; or under `wakers`, which wait that was. */
static void add_other_side(struct sample_pane *pane, const struct selection *selection,
                           const struct context *context)
{
    const struct profile *profile = selection->profile;
    const struct wait_cause *cause = context_cause(profile, context);
    if (!cause || cause->waker == NO_ID)
        return;
    struct bucket other =
        bucket_whole(profile, &profile->buckets[cause->wait == NO_ID ? cause->waker : cause->wait]);
    const struct context *thread = &profile->contexts[other.context];
    size_t count = 0;
    frame_id *frames = selection_bucket_stack(selection, &other, &count);
    line_printf(add_row(pane), ROLE_STRONG, " %s %s %d",
                cause->wait == NO_ID ? "Woken by" : "It woke",
                profile_string(profile, thread->comm), thread->tid);
    for (size_t i = 0; i < count; i++)
        add_frame(pane, profile, frames[i]);
    free(frames);
}

static void add_memory(struct sample_pane *pane, struct sample_cells *cells)
{
    static const struct {
        enum field field;
        const char *label;
    } rows[] = {
        {FIELD_ADDR, "address"},
        {FIELD_PHYS_ADDR, "physical"},
        {FIELD_DATA_PAGE_SIZE, "page size"},
        {FIELD_DATA_SRC, "access"},
        {FIELD_WEIGHT, "weight"},
        {FIELD_INS_LAT, "latency"},
    };
    static const struct {
        void (*append)(uint64_t value, struct text *out);
        const char *label;
    } parts[] = {
        {data_source_snoop, "snoop"}, {data_source_tlb, "TLB"}, {data_source_locked, "locked"}};
    const struct sample *sample = cells->full.sample;
    /* `perf record --call-graph dwarf` samples these fields too, and leaves them empty. */
    if ((!sample->addr && !sample->weight) || sample->event->synthesized)
        return;
    add_heading(pane, "Memory");
    for (size_t i = 0; i < ARRAY_SIZE(rows); i++)
        add_value(pane, rows[i].label, sample_cell(cells, rows[i].field, 0));
    struct text value = {0};
    for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
        text_clear(&value);
        parts[i].append(sample_data_source(sample), &value);
        if (strcmp(text_string(&value), "N/A"))
            add_value(pane, parts[i].label, text_string(&value));
    }
    text_deinit(&value);
}

static void add_address(struct line *line, const struct full_sample *full, uint64_t address)
{
    struct place place = place_anywhere(full, address);
    if (!place.symbol) {
        line_printf(line, ROLE_ADDRESS, "0x%" PRIx64, address);
        return;
    }
    line_add(line, place.cpumode == CPUMODE_KERNEL ? ROLE_KERNEL : ROLE_SYMBOL,
             place_symbol_name(&place));
    line_printf(line, ROLE_ADDRESS, "+0x%" PRIx64, place.at.offset - place.symbol->start);
}

static void add_branches(struct sample_pane *pane, const struct full_sample *full)
{
    const struct sample *sample = full->sample;
    if (sample->branch_count)
        add_heading(pane, "Branches, newest first");
    for (uint32_t i = 0; i < sample->branch_count; i++) {
        const struct branch_entry *branch = &sample->branches[i];
        if (!branch->from && !branch->to)
            continue;
        struct line *line = add_row(pane);
        line_pad(line, INDENT);
        add_address(line, full, branch->from);
        line_add(line, ROLE_ARROW, " → ");
        add_address(line, full, branch->to);
        if (branch_cycles(branch))
            line_printf(line, ROLE_DIM, "  %u cycle%s", branch_cycles(branch),
                        branch_cycles(branch) == 1 ? "" : "s");
        if (branch_mispredicted(branch))
            line_add(line, ROLE_WARNING, "  mispredicted");
    }
}

static void add_registers(struct sample_pane *pane, const char *heading, const struct arch *arch,
                          const struct sample_regs *registers)
{
    enum { PER_ROW = 2, REGISTER_WIDTH = 26 };
    struct line *line = NULL;
    if (registers->mask)
        add_heading(pane, heading);
    int shown = 0;
    for (uint64_t mask = registers->mask; mask; mask &= mask - 1, shown++) {
        line = shown % PER_ROW ? line : add_row(pane);
        line_pad(line, INDENT + shown % PER_ROW * REGISTER_WIDTH);
        line_printf(line, ROLE_DIM, "%-5s ", arch_register_name(arch, __builtin_ctzll(mask)));
        line_printf(line, ROLE_NORMAL, "0x%" PRIx64, registers->values[shown]);
    }
}

void sample_pane_init(struct sample_pane *pane, const struct sample_formats *formats,
                      const struct selection *selection, sample_index sample)
{
    const struct profile *profile = selection->profile;
    struct sample_cells cells;
    sample_cells_init(&cells, formats);
    sample_cells_load(&cells, sample);
    const struct full_sample *full = &cells.full;
    *pane =
        (struct sample_pane){.context = profile->buckets[profile->samples.bucket[sample]].context};
    add_summary(pane, &cells);
    add_trace_fields(pane, &cells);
    add_stack(pane, selection, sample, full);
    add_other_side(pane, selection, cells.context);
    add_memory(pane, &cells);
    add_branches(pane, full);
    add_registers(pane, "Registers", full->input->arch, &full->sample->intr_regs);
    add_registers(pane, "User registers", full->input->arch, &full->sample->user_regs);
    sample_cells_deinit(&cells);
}

void sample_pane_deinit(struct sample_pane *pane)
{
    vec_each (row, &pane->rows) {
        line_deinit(&row->text);
        free(row->location);
    }
    vec_deinit(&pane->rows);
}

void sample_pane_format(const struct sample_pane *pane, const struct profile *profile, size_t row,
                        int width, struct line *out)
{
    const struct pane_row *shown = &pane->rows.items[row];
    if (shown->frame != NO_ID) {
        function_id function = profile_frame(profile, shown->frame)->function;
        int object_width = MIN(pane->object_width, MIN(WIDEST_OBJECT, width / 4));
        int rest =
            object_width + GAP + (pane->line_width ? MIN(pane->line_width, width / 4) + GAP : 0);
        int name_width = MIN(pane->name_width, MAX(width - INDENT - rest, width * 2 / 5));
        line_pad(out, INDENT);
        add_name(out, profile, shown->frame, name_width);
        line_pad(out, INDENT + name_width + GAP);
        line_add_name(out, ROLE_OBJECT,
                      profile_string(profile, profile_function(profile, function)->object_name),
                      object_width);
        line_pad(out, INDENT + name_width + GAP + object_width + GAP);
        /* Cut by the screen's edge, a line number would read as another. */
        line_add_name(out, ROLE_LOCATION, shown->location, width - out->width);
    }
    line_append(out, &shown->text);
}

size_t sample_pane_find(const struct sample_pane *pane, const struct profile *profile,
                        function_id function)
{
    size_t first = 0;
    for (size_t row = 0; row < pane->rows.count; row++) {
        frame_id frame = pane->rows.items[row].frame;
        if (frame == NO_ID)
            continue;
        if (profile_frame(profile, frame)->function == function)
            return row;
        first = first ? first : row;
    }
    return first;
}
