/* What the user has chosen for the Report view, and the plan that follows for a profile. */
#pragma once

#include "browser/kit/browser.h"
#include "print/text/report.h"

enum sheet_column_kind {
    SHEET_METRIC,
    SHEET_KEY,
    SHEET_IPC,
    SHEET_CHANGE, /* in a diff, of a metric */
    SHEET_GROWTH,
    SHEET_BAR, /* of the column before it */
};

/* Says which column is meant, whatever the others are. */
struct column_name {
    enum sheet_column_kind kind;
    enum metric_index metric;
    const struct sort_key *key;
    int member; /* the place of another event in the group, or of a diff's side; else -1 */
};

struct report_settings {
    enum report_mode mode;
    char *sort, *fields; /* NULL for the defaults */
    bool hierarchy, no_children, no_group, toward_callees;
    bool has_order; /* otherwise the first column orders the rows */
    struct column_name order;
};

struct report_settings *report_settings_create(const struct report_layout *layout);
struct report_settings *report_settings_copy(const struct report_settings *settings);
void report_settings_destroy(struct report_settings *settings);

/* Fails for a wrong sort key or field. The plan must be deinitialised either way. */
bool report_settings_plan(const struct report_settings *settings, const struct browser *browser,
                          struct report_plan *plan, struct error *error);
bool report_mode_is_possible(const struct profile *profile, enum report_mode mode);
void report_settings_add_flags(const struct report_settings *settings, struct text *command);
