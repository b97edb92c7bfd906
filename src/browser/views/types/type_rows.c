#include "browser/views/types/type_rows.h"

#include "browser/kit/format.h"

#include <inttypes.h>

enum { BAR_WIDTH = 8, COSTS_WIDTH = 3 * (PERCENT_WIDTH + 1), NUMBER_WIDTH = 7, WIDEST_NAME = 28 };

static uint64_t total_of(const struct types_view *view)
{
    return browser_total(view->view.browser, view->shown).period;
}

static void add_share(struct line *out, uint64_t part, uint64_t total)
{
    line_add(out, ROLE_NORMAL, " ");
    if (part)
        line_add_percent(out, part, total);
    else
        line_add_right(out, ROLE_DIM, "-", PERCENT_WIDTH);
}

static void add_costs(const struct types_view *view, struct access_cost cost, struct line *out)
{
    add_share(out, cost.all.period, total_of(view));
    add_share(out, cost.read, total_of(view));
    add_share(out, cost.written, total_of(view));
}

static void head_costs(struct line *out)
{
    line_printf(out, ROLE_HEADING, " %*s %*s %*s", PERCENT_WIDTH, "Cost", PERCENT_WIDTH, "Reads",
                PERCENT_WIDTH, "Writes");
}

static size_t count_types(void *context)
{
    return ((struct types_view *)context)->costs.types.count;
}

static void head_types(void *context UNUSED, int width UNUSED, struct line *out)
{
    head_costs(out);
    line_printf(out, ROLE_HEADING, " %*s %*s  Type", BAR_WIDTH, "", NUMBER_WIDTH, "Size");
}

static void format_type(void *context, size_t row, int width, struct line *out)
{
    const struct types_view *view = context;
    const struct type_cost *type = &view->costs.types.items[row];
    add_costs(view, type->cost, out);
    line_add(out, ROLE_NORMAL, " ");
    double share = share_of(type->cost.all.period, total_of(view));
    line_add_bar(out, heat_role(share), share, BAR_WIDTH);
    if (type->type)
        line_printf(out, ROLE_NORMAL, " %*" PRIu64, NUMBER_WIDTH, type->type->size);
    line_pad(out, COSTS_WIDTH + BAR_WIDTH + NUMBER_WIDTH + 4);
    line_add_name(out, type->type ? ROLE_SYMBOL : ROLE_DIM, type->name, width - out->width);
}

static size_t count_fields(void *context)
{
    return ((struct types_view *)context)->layout.count;
}

static void head_fields(void *context UNUSED, int width UNUSED, struct line *out)
{
    head_costs(out);
    line_printf(out, ROLE_HEADING, " %*s %*s  Field", NUMBER_WIDTH, "Offset", NUMBER_WIDTH, "Size");
}

static void format_field(void *context, size_t index, int width, struct line *out)
{
    const struct types_view *view = context;
    const struct layout_row *row = &view->layout.items[index];
    if (row->kind == LAYOUT_LINE) {
        line_printf(out, ROLE_DIM, " ── cache line %" PRIu64 ", from byte %" PRIu64 " ",
                    row->offset / row->size, row->offset);
        line_repeat(out, ROLE_DIM, "─", MIN(width, 78) - out->width);
        return;
    }
    struct access_cost cost = type_cost_within(view->type, row->offset, row->end);
    if (row->kind != LAYOUT_HOLE)
        add_costs(view, cost, out);
    line_pad(out, COSTS_WIDTH);
    line_printf(out, ROLE_ADDRESS, " %*" PRIu64 " %*" PRIu64 "  ", NUMBER_WIDTH, row->offset,
                NUMBER_WIDTH, row->size);
    int start = out->width;
    line_pad(out, start + MIN(2 * (int)row->depth, WIDEST_NAME));
    if (row->kind == LAYOUT_HOLE) {
        line_add(out, ROLE_WARNING, "(hole)");
        return;
    }
    if (row->member) {
        const char *unnamed = row->member->role == MEMBER_BASE ? "(base)" : "(unnamed)";
        line_add(out, cost.all.samples ? ROLE_SYMBOL : ROLE_NORMAL,
                 *row->member->name ? row->member->name : unnamed);
        if (row->member->bits)
            line_printf(out, ROLE_NORMAL, ":%u", row->member->bits);
        line_pad(out, MAX(out->width + 2, start + MIN(WIDEST_NAME, (width - start) / 2)));
    }
    line_add_name(out, row->member ? ROLE_DIM : ROLE_STRONG, row->type->name, width - out->width);
}

static size_t count_code(void *context)
{
    return ((struct types_view *)context)->code.count;
}

static void head_code(void *context UNUSED, int width UNUSED, struct line *out)
{
    line_printf(out, ROLE_HEADING, " %*s  %-6s  Instruction, and its callers", PERCENT_WIDTH,
                "Cost", "Access");
}

static void format_callers(const struct types_view *view, const struct code_row *row, int width,
                           struct line *out)
{
    line_pad(out, PERCENT_WIDTH + 11);
    line_add(out, ROLE_DIM, row->is_last ? "└─" : "├─");
    add_share(out, row->caller->cost.period, total_of(view));
    for (size_t i = 0; i < SITE_CALLERS && row->caller->functions[i] != NO_ID; i++) {
        line_add(out, ROLE_ARROW, i ? " ← " : " ");
        line_add_function(out, view->shown->profile, row->caller->functions[i],
                          MAX(width - out->width, 12));
    }
    line_cut(out, width);
}

static void format_code(void *context, size_t index, int width, struct line *out)
{
    const struct types_view *view = context;
    const struct code_row *row = &view->code.items[index];
    if (row->caller)
        return format_callers(view, row, width, out);
    const struct data_access *access = row->site->access;
    const struct frame *frame = profile_frame(view->shown->profile, row->site->frame);
    add_share(out, row->site->cost.period, total_of(view));
    line_printf(out, ROLE_NORMAL, "  %-6s  ",
                !access           ? "-"
                : !access->writes ? "read"
                : access->reads   ? "both"
                                  : "write");
    line_add_function(out, view->shown->profile, frame->function,
                      MAX((width - out->width) * 2 / 3, 12));
    if (row->site->distance)
        line_printf(out, ROLE_ADDRESS, "+0x%" PRIx64, row->site->distance);
    if (row->site->file) {
        char *place = xasprintf("%s:%u", basename(row->site->file), row->site->line);
        line_add(out, ROLE_NORMAL, "  ");
        line_add_name(out, ROLE_LOCATION, place, width - out->width);
        free(place);
    }
}

void types_select(void *context)
{
    struct types_view *view = context;
    size_t cursor = view->lists[view->level].cursor;
    if (cursor >= list_count(&view->lists[view->level]) || !view_is_on_screen(&view->view))
        return;
    const struct type_cost *type =
        view->level == OF_TYPES ? &view->costs.types.items[cursor] : view->type;
    const struct access_site *site =
        view->level == OF_CODE ? view->code.items[cursor].site : type->sites.items;
    if (view->level == OF_FIELDS) {
        const struct layout_row *row = &view->layout.items[cursor];
        while (site < vec_last(&type->sites) && !site_is_within(site, row->offset, row->end))
            site++;
        site = site_is_within(site, row->offset, row->end) ? site : type->sites.items;
    }
    const struct caller_cost *caller =
        view->level == OF_CODE ? view->code.items[cursor].caller : NULL;
    browser_select(view->view.browser,
                   caller ? caller->functions[0]
                          : profile_frame(view->shown->profile, site->frame)->function);
    view->view.browser->selected.frame = caller ? NO_ID : site->frame;
}

const struct list_class type_lists[TYPE_LEVELS] = {
    {count_types, format_type, head_types, types_select},
    {count_fields, format_field, head_fields, types_select},
    {count_code, format_code, head_code, types_select},
};
