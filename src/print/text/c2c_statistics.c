#include "print/text/c2c_statistics.h"

#include "base/escape.h"
#include "model/profile/metric.h"

#include <inttypes.h>

struct statistic {
    const char *label;
    access_set classes;
    access_set percent_of; /* 0 for a plain count */
};

#define LOADS_LAST_LEVEL (ACCESS(LOAD_LAST_LEVEL) | ACCESS(LOAD_LOCAL_HITM))

static const struct statistic of_all[] = {
    {"Total records", ACCESS(ACCESS_ANY), 0},
    {"Locked Load/Store Operations", ACCESS(ACCESS_LOCKED), 0},
    {"Load Operations", ACCESS(LOAD_ANY), 0},
    {"Loads - uncacheable", ACCESS(LOAD_UNCACHED), 0},
    {"Loads - IO", ACCESS(LOAD_IO), 0},
    {"Loads - Miss", ACCESS(LOAD_MISS), 0},
    {"Loads - no mapping", ACCESS(LOAD_NO_ADDRESS), 0},
    {"Load Fill Buffer Hit", ACCESS(LOAD_FILL_BUFFER), 0},
    {"Load L1D hit", ACCESS(LOAD_L1), 0},
    {"Load L2D hit", ACCESS(LOAD_L2), 0},
    {"Load LLC hit", LOADS_LAST_LEVEL, 0},
    {"Load Local HITM", ACCESS(LOAD_LOCAL_HITM), 0},
    {"Load Remote HITM", ACCESS(LOAD_REMOTE_HITM), 0},
    {"Load Remote HIT", ACCESS(LOAD_REMOTE_CACHE), 0},
    {"Load Local DRAM", ACCESS(LOAD_LOCAL_RAM), 0},
    {"Load Remote DRAM", ACCESS(LOAD_REMOTE_RAM), 0},
    {"Load MESI State Exclusive", ACCESS(LOAD_EXCLUSIVE), 0},
    {"Load MESI State Shared", ACCESS(LOAD_SHARED), 0},
    {"Load LLC Misses", LOADS_BEYOND_LAST_LEVEL, 0},
    {"Load access blocked by data", ACCESS(ACCESS_BLOCKED_BY_DATA), 0},
    {"Load access blocked by address", ACCESS(ACCESS_BLOCKED_BY_ADDRESS), 0},
    {"Load HIT Local Peer", ACCESS(LOAD_LOCAL_PEER), 0},
    {"Load HIT Remote Peer", ACCESS(LOAD_REMOTE_PEER), 0},
    {"LLC Misses to Local DRAM", ACCESS(LOAD_LOCAL_RAM), LOADS_BEYOND_LAST_LEVEL},
    {"LLC Misses to Remote DRAM", ACCESS(LOAD_REMOTE_RAM), LOADS_BEYOND_LAST_LEVEL},
    {"LLC Misses to Remote cache (HIT)", ACCESS(LOAD_REMOTE_CACHE), LOADS_BEYOND_LAST_LEVEL},
    {"LLC Misses to Remote cache (HITM)", ACCESS(LOAD_REMOTE_HITM), LOADS_BEYOND_LAST_LEVEL},
    {"Store Operations", ACCESS(STORE_ANY), 0},
    {"Store - uncacheable", ACCESS(STORE_UNCACHED), 0},
    {"Store - no mapping", ACCESS(STORE_NO_ADDRESS), 0},
    {"Store L1D Hit", ACCESS(STORE_L1_HIT), 0},
    {"Store L1D Miss", ACCESS(STORE_L1_MISS), 0},
    {"Store No available memory level", ACCESS(STORE_NO_LEVEL), 0},
    {"No Page Map Rejects", ACCESS(ACCESS_UNMAPPED), 0},
    {"Unable to parse data source", ACCESS(ACCESS_UNKNOWN), 0},
    {0},
};

static const struct statistic of_shared_lines[] = {
    {"Load HITs on shared lines", ACCESS(LOAD_ANY), 0},
    {"Fill Buffer Hits on shared lines", ACCESS(LOAD_FILL_BUFFER), 0},
    {"L1D hits on shared lines", ACCESS(LOAD_L1), 0},
    {"L2D hits on shared lines", ACCESS(LOAD_L2), 0},
    {"LLC hits on shared lines", LOADS_LAST_LEVEL, 0},
    {"Load hits on peer cache or nodes", LOADS_PEER, 0},
    {"Locked Access on shared lines", ACCESS(ACCESS_LOCKED), 0},
    {"Blocked Access on shared lines",
     ACCESS(ACCESS_BLOCKED_BY_DATA) | ACCESS(ACCESS_BLOCKED_BY_ADDRESS), 0},
    {"Store HITs on shared lines", ACCESS(STORE_ANY), 0},
    {"Store L1D hits on shared lines", ACCESS(STORE_L1_HIT), 0},
    {"Store No available memory level", ACCESS(STORE_NO_LEVEL), 0},
    {"Total Merged records", LOADS_HITM | ACCESS(STORE_ANY), 0},
    {0},
};

void c2c_banner(struct text *out, const char *title)
{
    static const char rule[] = "=================================================\n";
    text_append(out, rule);
    text_repeat(out, ' ', (long)(strlen(rule) - 1 - strlen(title)) / 2);
    text_printf(out, "%s\n%s", title, rule);
}

static void begin_row(struct text *out, const char *label)
{
    text_printf(out, "  %-34s: ", label);
}

static void print_counts(struct text *out, const struct statistic *rows,
                         const struct access_counts *counts)
{
    for (; rows->label; rows++) {
        uint64_t count = access_count(counts, rows->classes);
        begin_row(out, rows->label);
        if (rows->percent_of)
            text_printf(out, "%10.1f%%\n",
                        percent_of(count, access_count(counts, rows->percent_of)));
        else
            text_printf(out, "%10" PRIu64 "\n", count);
    }
    text_append_char(out, '\n');
}

static void print_settings(struct text *out, const struct contention *contention)
{
    const struct profile *profile = contention->profile;
    for (size_t i = 0; i < profile->event_count; i++) {
        begin_row(out, i ? "" : "Events");
        text_append_escaped(out, profile->events[i].name);
        text_append_char(out, '\n');
    }
    begin_row(out, "Cachelines sort on");
    text_printf(out, "%s\n", contention_rankings[contention->request.rank].title);
    begin_row(out, "Cacheline data grouping");
    text_append(out, "offset");
    for (unsigned i = 0; site_field_names[i]; i++)
        if (contention->request.site_fields >> i & 1)
            text_printf(out, ",%s", site_field_names[i]);
    text_append_char(out, '\n');
}

void print_c2c_statistics(struct text *out, const struct contention *contention)
{
    c2c_banner(out, "Trace Event Information");
    print_counts(out, of_all, &contention->all);
    c2c_banner(out, "Global Shared Cache Line Event Information");
    begin_row(out, "Total Shared Cache Lines");
    text_printf(out, "%10u\n", contention->shared_lines);
    print_counts(out, of_shared_lines, &contention->shared);
    c2c_banner(out, "c2c details");
    print_settings(out, contention);
}
