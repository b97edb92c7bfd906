#include "print/text/c2c.h"

#include "base/escape.h"
#include "model/memory/numa.h"
#include "model/profile/metric.h"
#include "print/text/c2c_statistics.h"
#include "print/text/layout.h"

#include <inttypes.h>

/* A line, or with a site one of its sites. */
struct row {
    const struct contention *contention;
    const struct c2c_style *style;
    const struct contended_line *line;
    const struct contention_site *site;
};

struct column;
typedef void cell_writer(const struct row *row, const struct column *column, struct text *out);

enum { IF_HITM = 1 << 8, IF_PEER = 1 << 9, IF_SOURCE = 1 << 10, IF_FIELDS = IF_SOURCE << 1 };

struct column {
    const char *above; /* neighbours with the same text share it, between dashes */
    const char *heading;
    int width; /* the least; negative aligns left */
    cell_writer *write;
    access_set classes;
    unsigned needs; /* all of these: enum site_fields and the IF_ bits */
};

#define CELL(name)                                                                                 \
    static void name(const struct row *row, const struct column *column UNUSED, struct text *out)

static const struct contention_totals *totals_of(const struct row *row)
{
    return row->site ? &row->site->totals : &row->line->totals;
}

static const struct function *function_of(const struct row *row)
{
    const struct profile *profile = row->contention->profile;
    return profile_function(profile, profile_frame(profile, row->site->frame)->function);
}

CELL(index_cell)
{
    if (!row->site)
        text_printf(out, "%td", row->line - row->contention->lines.items);
}

CELL(address_cell)
{
    text_printf(out, "0x%" PRIx64, row->site ? row->site->offset : row->line->address);
}

CELL(memory_node_cell)
{
    uint64_t nodes = totals_of(row)->memory_nodes;
    if (!nodes)
        text_append(out, "N/A");
    for (; nodes; nodes &= nodes - 1)
        text_printf(out, "%d%s", __builtin_ctzll(nodes), nodes & (nodes - 1) ? "," : "");
}

CELL(physical_cell)
{
    text_printf(out, "%u", totals_of(row)->physical_lines);
}

CELL(rank_cell)
{
    const struct contention *contention = row->contention;
    text_printf(out, "%.2f%%",
                percent_of(contention_ranked(contention, &row->line->totals.counts),
                           contention_ranked(contention, &contention->all)));
}

CELL(count_cell)
{
    text_printf(out, "%" PRIu64, access_count(&totals_of(row)->counts, column->classes));
}

/* For a site, its share of the line; for the line, the count. */
CELL(share_cell)
{
    if (!row->site) {
        count_cell(row, column, out);
        return;
    }
    text_printf(out, "%.2f%%",
                percent_of(access_count(&row->site->totals.counts, column->classes),
                           access_count(&row->line->totals.counts, column->classes)));
}

CELL(pid_cell)
{
    text_printf(out, "%d", row->contention->profile->contexts[row->site->context].pid);
}

CELL(tid_cell)
{
    const struct profile *profile = row->contention->profile;
    const struct context *context = &profile->contexts[row->site->context];
    text_printf(out, "%d:%s", context->tid, profile_string(profile, context->comm));
}

CELL(code_cell)
{
    text_printf(out, "0x%" PRIx64, row->site->code_address);
}

CELL(latency_cell)
{
    text_printf(out, "%.0f", access_latency(&row->site->totals.counts, column->classes));
}

CELL(cpu_count_cell)
{
    text_printf(out, "%zu", row->site->totals.cpus.count);
}

CELL(symbol_cell)
{
    text_printf(out, "[%c] ", cpumode_letter(function_of(row)->cpumode));
    function_label(function_of(row), out);
}

CELL(object_cell)
{
    text_append(out, profile_string(row->contention->profile, function_of(row)->object_name));
}

CELL(source_cell)
{
    text_append(out, row->site->source);
}

CELL(field_cell)
{
    text_append(out, row->site->field ?: "-");
}

static void append_node_share(struct text *out, uint64_t part, uint64_t whole)
{
    if (whole)
        text_printf(out, " %5.1f%%", percent_of(part, whole));
    else
        text_append(out, "    n/a");
}

CELL(nodes_cell)
{
    const struct contention_totals *totals = &row->site->totals;
    struct cpu_accesses nodes[MOST_NUMA_NODES] = {0}; /* `cpu` is how many there are */
    vec_each (cpu, &totals->cpus) {
        nodes[cpu->node].cpu++;
        nodes[cpu->node].ranked += cpu->ranked;
        nodes[cpu->node].stores += cpu->stores;
    }
    for (uint32_t node = 0; node < MOST_NUMA_NODES; node++) {
        if (!nodes[node].cpu)
            continue;
        text_printf(out, "%s%u", out->length ? "  " : "", node);
        if (!row->style->node_detail)
            continue;
        text_append_char(out, '{');
        if (row->style->node_detail == 1) {
            text_printf(out, "%2u", nodes[node].cpu);
            append_node_share(out, nodes[node].ranked,
                              contention_ranked(row->contention, &totals->counts));
            append_node_share(out, nodes[node].stores, totals->counts.samples[STORE_ANY]);
        } else {
            contention_list_cpus(totals, node, out);
        }
        text_append_char(out, '}');
    }
}

#define COUNT(above, heading, classes, needs)                                                      \
    {                                                                                              \
        above, heading, 7, count_cell, classes, needs                                              \
    }

static const struct column line_columns[] = {
    {"", "Index", 5, index_cell, 0, 0},
    {"Cacheline", "Address", 18, address_cell, 0, 0},
    {"Cacheline", "Node", 4, memory_node_cell, 0, 0},
    {"Cacheline", "PA cnt", 6, physical_cell, 0, 0},
    {"", "Hitm", 7, rank_cell, 0, IF_HITM},
    {"Peer", "Snoop", 7, rank_cell, 0, IF_PEER},
    COUNT("Load Hitm", "Total", LOADS_HITM, IF_HITM),
    COUNT("Load Hitm", "LclHitm", ACCESS(LOAD_LOCAL_HITM), IF_HITM),
    COUNT("Load Hitm", "RmtHitm", ACCESS(LOAD_REMOTE_HITM), IF_HITM),
    COUNT("Load Peer", "Total", LOADS_PEER, IF_PEER),
    COUNT("Load Peer", "Local", ACCESS(LOAD_LOCAL_PEER), IF_PEER),
    COUNT("Load Peer", "Remote", ACCESS(LOAD_REMOTE_PEER), IF_PEER),
    COUNT("Total", "records", LOADS_SERVED | STORES_SERVED, 0),
    COUNT("Total", "Loads", LOADS_SERVED, 0),
    COUNT("Total", "Stores", ACCESS(STORE_ANY), 0),
    COUNT("Stores", "L1Hit", ACCESS(STORE_L1_HIT), 0),
    COUNT("Stores", "L1Miss", ACCESS(STORE_L1_MISS), 0),
    COUNT("Stores", "N/A", ACCESS(STORE_NO_LEVEL), 0),
    COUNT("Core Load Hit", "FB", ACCESS(LOAD_FILL_BUFFER), 0),
    COUNT("Core Load Hit", "L1", ACCESS(LOAD_L1), 0),
    COUNT("Core Load Hit", "L2", ACCESS(LOAD_L2), 0),
    COUNT("LLC Load Hit", "LclHit", ACCESS(LOAD_LAST_LEVEL), 0),
    COUNT("LLC Load Hit", "LclHitm", ACCESS(LOAD_LOCAL_HITM), 0),
    COUNT("RMT Load Hit", "RmtHit", ACCESS(LOAD_REMOTE_CACHE), 0),
    COUNT("RMT Load Hit", "RmtHitm", ACCESS(LOAD_REMOTE_HITM), 0),
    COUNT("Load Dram", "Lcl", ACCESS(LOAD_LOCAL_RAM), 0),
    COUNT("Load Dram", "Rmt", ACCESS(LOAD_REMOTE_RAM), 0),
    {0},
};

/* A line's own row among its sites has the columns up to the address. */
static const struct column site_columns[] = {
    {"", "Num", 5, index_cell, 0, 0},
    {"HITM", "RmtHitm", 7, share_cell, ACCESS(LOAD_REMOTE_HITM), IF_HITM},
    {"HITM", "LclHitm", 7, share_cell, ACCESS(LOAD_LOCAL_HITM), IF_HITM},
    {"Peer Snoop", "Rmt", 7, share_cell, ACCESS(LOAD_REMOTE_PEER), IF_PEER},
    {"Peer Snoop", "Lcl", 7, share_cell, ACCESS(LOAD_LOCAL_PEER), IF_PEER},
    {"Store Refs", "L1 Hit", 7, share_cell, ACCESS(STORE_L1_HIT), 0},
    {"Store Refs", "L1 Miss", 7, share_cell, ACCESS(STORE_L1_MISS), 0},
    {"Store Refs", "N/A", 7, share_cell, ACCESS(STORE_NO_LEVEL), 0},
    {"Data address", "Offset", 18, address_cell, 0, 0},
    {"Data address", "Node", 4, memory_node_cell, 0, 0},
    {"Data address", "PA cnt", 6, physical_cell, 0, 0},
    {"", "Pid", 7, pid_cell, 0, SITE_PID},
    {"", "Tid", 11, tid_cell, 0, SITE_TID},
    {"", "Code address", 18, code_cell, 0, SITE_CODE},
    {"cycles", "rmt hitm", 8, latency_cell, ACCESS(LOAD_REMOTE_HITM), IF_HITM},
    {"cycles", "lcl hitm", 8, latency_cell, ACCESS(LOAD_LOCAL_HITM), IF_HITM},
    {"cycles", "rmt peer", 8, latency_cell, ACCESS(LOAD_REMOTE_PEER), IF_PEER},
    {"cycles", "lcl peer", 8, latency_cell, ACCESS(LOAD_LOCAL_PEER), IF_PEER},
    {"cycles", "load", 8, latency_cell, ACCESS(LOAD_ANY), 0},
    COUNT("Total", "records", LOADS_SERVED | STORES_SERVED, 0),
    {"cpu", "cnt", 8, cpu_count_cell, 0, 0},
    {"", "Symbol", -6, symbol_cell, 0, SITE_CODE},
    {"Shared", "Object", -6, object_cell, 0, SITE_OBJECT},
    {"", "Source:Line", -11, source_cell, 0, SITE_CODE | IF_SOURCE},
    {"", "Node", -4, nodes_cell, 0, 0},
    {"", "Field", -5, field_cell, 0, IF_FIELDS},
    {0},
};

struct table {
    struct column columns[MAX(ARRAY_SIZE(line_columns), ARRAY_SIZE(site_columns))];
    size_t count;
    struct text raw, cell;
};

static void table_init(struct table *table, const struct column *all, const struct row *row)
{
    const struct contention_request *request = &row->contention->request;
    unsigned present = request->site_fields | (request->site_fields & SITE_CODE ? SITE_OBJECT : 0) |
                       (request->rank == RANK_PEER ? IF_PEER : IF_HITM) |
                       (request->no_source ? 0 : IF_SOURCE) |
                       (row->contention->has_fields ? IF_FIELDS : 0);
    *table = (struct table){0};
    for (; all->write; all++)
        if (!(all->needs & ~present))
            table->columns[table->count++] = *all;
}

static void table_deinit(struct table *table)
{
    text_deinit(&table->raw);
    text_deinit(&table->cell);
}

/* Leaves the escaped text in `cell`, and returns its width. */
static int make_cell(struct table *table, const struct column *column, const struct row *row)
{
    text_clear(&table->raw);
    text_clear(&table->cell);
    column->write(row, column, &table->raw);
    text_append_escaped(&table->cell, text_string(&table->raw));
    return (int)escaped_width(text_string(&table->cell), table->cell.length);
}

static void measure_row(struct table *table, const struct row *row)
{
    for (struct column *column = table->columns; column < table->columns + table->count; column++) {
        int width = make_cell(table, column, row);
        width = MIN(width, WIDEST_PADDING);
        if (width > abs(column->width))
            column->width = column->width < 0 ? -width : width;
    }
}

static void print_headings(const struct table *table, struct text *out)
{
    const struct column *end = table->columns + table->count;
    text_append(out, "#\n# ");
    for (const struct column *first = table->columns, *next; first < end; first = next) {
        int width = abs(first->width);
        for (next = first + 1; next < end && *first->above && !strcmp(next->above, first->above);
             next++)
            width += 2 + abs(next->width);
        int dashes = next > first + 1 ? width - 2 - (int)strlen(first->above) : 0;
        text_repeat(out, '-', dashes / 2);
        text_printf(out, dashes ? " %*s " : "%*s", dashes ? 0 : width, first->above);
        text_repeat(out, '-', dashes - dashes / 2);
        text_append(out, "  ");
    }
    layout_end_line(out);
    text_append(out, "# ");
    for (const struct column *column = table->columns; column < end; column++)
        text_printf(out, "%*s  ", column->width, column->heading);
    layout_end_line(out);
    text_append(out, "# ");
    for (const struct column *column = table->columns; column < end; column++) {
        text_repeat(out, '.', abs(column->width));
        text_append(out, "  ");
    }
    layout_end_line(out);
    text_append(out, "#\n");
}

static void print_row(struct table *table, const struct row *row, cell_writer *last,
                      struct text *out)
{
    text_append(out, "  ");
    for (struct column *column = table->columns; column < table->columns + table->count; column++) {
        int spare = abs(column->width) - make_cell(table, column, row);
        text_repeat(out, ' ', column->width > 0 ? spare : 0);
        text_append(out, text_string(&table->cell));
        text_repeat(out, ' ', 2 + (column->width < 0 ? spare : 0));
        if (column->write == last)
            break;
    }
    layout_end_line(out);
}

static void print_lines(struct row row, struct text *out)
{
    struct table table;
    table_init(&table, line_columns, &row);
    vec_each (line, &row.contention->lines) {
        row.line = line;
        measure_row(&table, &row);
    }
    text_append_char(out, '\n');
    c2c_banner(out, "Shared Data Cache Line Table");
    print_headings(&table, out);
    vec_each (line, &row.contention->lines) {
        row.line = line;
        print_row(&table, &row, NULL, out);
    }
    table_deinit(&table);
}

static void print_chains(const struct row *row, struct text *out)
{
    struct text label = {0};
    vec_each (chain, &row->site->chains) {
        text_clear(&label);
        site_chain_label(row->contention->profile, chain, " <- ", &label);
        text_printf(out, "%13s%6.2f%%  ", "",
                    percent_of(chain->samples, row->site->totals.counts.samples[ACCESS_ANY]));
        text_append_escaped(out, text_string(&label));
        text_append_char(out, '\n');
    }
    text_deinit(&label);
}

/* As in perf, sites that only read the line from their own cache are left out. */
static bool is_contending(const struct row *row)
{
    const struct access_counts *counts = &row->site->totals.counts;
    return counts->samples[STORE_ANY] || contention_ranked(row->contention, counts);
}

static void print_line_of_sites(struct table *table, struct row row, struct text *out)
{
    static const char rule[] =
        "  ----------------------------------------------------------------------\n";
    row.site = NULL;
    text_append(out, rule);
    print_row(table, &row, address_cell, out);
    text_append(out, rule);
    vec_each (site, &row.line->sites) {
        row.site = site;
        if (!is_contending(&row))
            continue;
        print_row(table, &row, NULL, out);
        if (!row.style->no_chains)
            print_chains(&row, out);
    }
    text_append_char(out, '\n');
}

static void print_sites(struct row row, struct text *out)
{
    static const char *const node_headings[] = {"Node", "Node{cpus %hitms %stores}",
                                                "Node{cpu list}"};
    struct table table;
    table_init(&table, site_columns, &row);
    table.columns[table.count - 1].heading = node_headings[row.style->node_detail];
    vec_each (line, &row.contention->lines) {
        vec_each (site, &line->sites) {
            row.line = line;
            row.site = site;
            if (is_contending(&row))
                measure_row(&table, &row);
        }
    }
    text_append_char(out, '\n');
    c2c_banner(out, "Shared Cache Line Distribution Pareto");
    print_headings(&table, out);
    vec_each (line, &row.contention->lines) {
        row.line = line;
        print_line_of_sites(&table, row, out);
    }
    table_deinit(&table);
}

void print_c2c(FILE *out, const struct contention *contention, const struct c2c_style *style)
{
    struct text text = {0};
    print_c2c_statistics(&text, contention);
    if (!style->statistics_only) {
        print_lines((struct row){.contention = contention, .style = style}, &text);
        print_sites((struct row){.contention = contention, .style = style}, &text);
    }
    layout_flush(&text, out);
    text_deinit(&text);
}
