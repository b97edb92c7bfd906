#include "browser/views/c2c/c2c_rows.h"

#include "browser/kit/format.h"

#include <inttypes.h>
#include <math.h>

enum { WIDE = 110 };

const char *c2c_ranked_heading(const struct contention_view *view)
{
    static const char *const headings[RANKS] = {[RANK_ALL_HITM] = "HITM",
                                                [RANK_LOCAL_HITM] = "Lcl HITM",
                                                [RANK_REMOTE_HITM] = "Rmt HITM",
                                                [RANK_PEER] = "Peer"};
    return headings[view->contention->request.rank];
}

static void add_function(struct line *out, const struct profile *profile, frame_id frame, int width)
{
    line_add_function(out, profile, profile_frame(profile, frame)->function, width);
}

static void add_count(struct line *out, uint64_t count, int width)
{
    line_printf(out, count ? ROLE_NORMAL : ROLE_DIM, " %*" PRIu64, width, count);
}

static void add_share(struct line *out, uint64_t part, uint64_t whole)
{
    double percent = percent_of(part, whole);
    if (part)
        line_printf(out, heat_role(percent / 100), " %7.1f%%", percent);
    else
        line_printf(out, ROLE_DIM, " %8s", "-");
}

/* Adds RAW and pads it to WIDTH, after two spaces. In print nothing is cut. */
static void add_cell(struct line *out, enum role role, const char *raw, int width, int room)
{
    line_add(out, ROLE_NORMAL, "  ");
    int end = out->width + width;
    line_add_name(out, role, raw, room == LIST_PRINT_WIDTH ? room : width);
    line_pad(out, end);
}

/* The lines */

size_t c2c_count_lines(void *context)
{
    const struct contention_view *view = context;
    return view->contention ? view->contention->lines.count : 0;
}

static int data_width(int width)
{
    return width < WIDE ? 14 : 28;
}

static void head_lines(void *context, int width, struct line *out)
{
    if (!c2c_count_lines(context))
        return;
    line_printf(out, ROLE_SORTED_HEADING, " %8s", c2c_ranked_heading(context));
    line_printf(out, ROLE_HEADING, " %6s", "Count");
    if (width >= WIDE)
        line_printf(out, ROLE_HEADING, " %6s %6s", "Cycles", "Loads");
    line_printf(out, ROLE_HEADING, " %6s %4s  %-18s  %-*s  %s", "Stores", "CPUs", "Cache line",
                data_width(width), "Data", "Function");
}

static void format_line(void *context, size_t row, int width, struct line *out)
{
    const struct contention *contention = ((struct contention_view *)context)->contention;
    const struct contended_line *line = &contention->lines.items[row];
    const struct access_counts *counts = &line->totals.counts;
    uint64_t ranked = contention_ranked(contention, counts);
    add_share(out, ranked, contention_ranked(contention, &contention->all));
    add_count(out, ranked, 6);
    if (width >= WIDE) {
        line_printf(out, ROLE_NORMAL, " %6.0f",
                    access_latency(counts, contention_rankings[contention->request.rank].classes));
        add_count(out, counts->samples[LOAD_ANY], 6);
    }
    add_count(out, counts->samples[STORE_ANY], 6);
    add_count(out, line->totals.cpus.count, 4);
    line_printf(out, ROLE_ADDRESS, "  0x%-16" PRIx64, line->address);
    const char *data = line->busiest->data_name ?: line->busiest->field;
    add_cell(out, data ? ROLE_SYMBOL : ROLE_OBJECT, data ?: line->object_name, data_width(width),
             width);
    line_add(out, ROLE_NORMAL, "  ");
    add_function(out, contention->profile, line->busiest->frame, MAX(width - out->width, 12));
}

/* The sites of the open line */

static size_t count_sites(void *context)
{
    return ((struct contention_view *)context)->rows.count;
}

static int cpus_width(int width)
{
    return width < WIDE ? 7 : 16;
}

static void head_sites(void *context, int width, struct line *out)
{
    const struct contention_view *view = context;
    line_printf(out, ROLE_HEADING, "  %6s %-6s %8s %8s %6s  %-*s  ", "Offset", "Access",
                c2c_ranked_heading(view), "Stores", "Cycles", cpus_width(width), "CPUs");
    if (view->contention->request.site_fields & (SITE_PID | SITE_TID))
        line_printf(out, ROLE_HEADING, "%-16s  ", "Thread");
    if (view->contention->has_fields)
        line_printf(out, ROLE_HEADING, "%-*s  ", data_width(width), "Field");
    line_add(out, ROLE_HEADING, "Code");
}

static const char *access_word(const struct access_counts *counts)
{
    if (!counts->samples[STORE_ANY])
        return counts->samples[ACCESS_LOCKED] ? "locked" : "read";
    return counts->samples[LOAD_ANY] ? "both" : "write";
}

static void format_site(const struct contention_view *view, const struct contention_site *site,
                        int width, struct line *out)
{
    const struct contention *contention = view->contention;
    const struct access_counts *counts = &site->totals.counts;
    const struct access_counts *whole = &view->open->totals.counts;
    bool unfolded = view->unfolded[site - view->open->sites.items];
    line_add(out, ROLE_DIM, !site->chains.count ? "  " : unfolded ? "▾ " : "▸ ");
    line_printf(out, ROLE_ADDRESS, "%*s0x%02x", site->offset > 0xff ? 1 : 2, "", site->offset);
    line_printf(out, counts->samples[STORE_ANY] ? ROLE_STRONG : ROLE_NORMAL, " %-6s",
                access_word(counts));
    add_share(out, contention_ranked(contention, counts), contention_ranked(contention, whole));
    add_share(out, counts->samples[STORE_ANY], whole->samples[STORE_ANY]);
    add_count(out, llround(access_latency(counts, LOADS_HITM | LOADS_PEER | ACCESS(LOAD_ANY))), 6);
    struct text text = {0};
    contention_list_cpus(&site->totals, NO_ID, &text);
    add_cell(out, ROLE_NORMAL, text_string(&text), cpus_width(width), width);
    if (contention->request.site_fields & (SITE_PID | SITE_TID)) {
        const struct context *context = &contention->profile->contexts[site->context];
        text_clear(&text);
        text_printf(&text, "%d:%s",
                    contention->request.site_fields & SITE_TID ? context->tid : context->pid,
                    profile_string(contention->profile, context->comm));
        add_cell(out, ROLE_NORMAL, text_string(&text), 16, width);
    }
    text_deinit(&text);
    if (contention->has_fields)
        add_cell(out, ROLE_SYMBOL, site->field ?: "-", data_width(width), width);
    line_add(out, ROLE_NORMAL, "  ");
    add_function(out, contention->profile, site->frame, MAX(width - out->width, 12));
    if (site->has_line)
        line_printf(out, ROLE_LOCATION, "  %s", site->source);
    if (site->data_name && width >= WIDE)
        line_printf(out, ROLE_COMMENT, "  %s", site->data_name);
    line_cut(out, width);
}

static void format_site_row(void *context, size_t index, int width, struct line *out)
{
    const struct contention_view *view = context;
    struct site_row row = view->rows.items[index];
    if (row.chain == NO_CHAIN) {
        format_site(view, row.site, width, out);
        return;
    }
    const struct site_chain *chain = &row.site->chains.items[row.chain];
    struct text label = {0};
    site_chain_label(view->contention->profile, chain, " ← ", &label);
    line_add(out, ROLE_DIM, chain == vec_last(&row.site->chains) ? "      └─" : "      ├─");
    line_printf(out, ROLE_NORMAL, " %5.1f%% %s",
                percent_of(chain->samples, row.site->totals.counts.samples[ACCESS_ANY]),
                text_string(&label));
    text_deinit(&label);
}

const struct contention_site *c2c_site_under_cursor(const struct contention_view *view)
{
    if (view->open)
        return view->rows.items[view->sites.cursor].site;
    if (!view->contention || !view->contention->lines.count)
        return NULL;
    return view->contention->lines.items[view->lines.cursor].busiest;
}

void c2c_select_site(void *context)
{
    struct contention_view *view = context;
    const struct contention_site *site = c2c_site_under_cursor(view);
    if (site && view_is_on_screen(&view->view))
        view->view.browser->selected = (struct selected){
            .function = profile_frame(view->contention->profile, site->frame)->function,
            .frame = site->frame,
            .context = site->context};
}

const struct list_class c2c_line_list = {c2c_count_lines, format_line, head_lines, c2c_select_site};
const struct list_class c2c_site_list = {count_sites, format_site_row, head_sites, c2c_select_site};
