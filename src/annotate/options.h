/* How a listing is made and shown. Flags and configuration set these, and the Annotate view's keys
 * change its own copy. Zeroed is the default. */
#pragma once

#include <stdbool.h>

enum listing_mode { LISTING_DEFAULT, LISTING_ASSEMBLY, LISTING_MIXED, LISTING_SOURCE };
enum cost_unit { COST_PERCENT, COST_PERIOD, COST_SAMPLES, COST_UNITS };
enum offsets_shown { OFFSETS_AT_TARGETS, OFFSETS_AT_CALLS, OFFSETS_EVERYWHERE, OFFSET_CHOICES };

struct percent_type {
    bool global; /* of the whole profile, and not of the function */
    bool hits;   /* of the samples, and not of their periods */
};

struct annotate_options {
    bool intel_syntax;
    const char *objdump;
    const char *prefix;    /* where the sources now are */
    unsigned prefix_strip; /* leading folders to drop first; 0 tries each number in turn */

    enum listing_mode mode;
    enum cost_unit unit;
    struct percent_type percent;
    enum offsets_shown offsets;
    bool raw_form; /* addresses and operands as objdump prints them */
    bool full_addresses, bytes;
    bool hide_line_numbers, locations, full_paths;
    bool hide_arrows, jump_sources;
    bool cycle_ranges;
};

static inline const char *percent_type_name(struct percent_type type)
{
    static const char *const names[2][2] = {{"local period", "local hits"},
                                            {"global period", "global hits"}};
    return names[type.global][type.hits];
}
