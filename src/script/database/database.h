/* perf's database export: samples as rows that refer to each other by id, for a script that sets
 * perf_db_export_mode. */
#pragma once

#include "model/machine/full_sample.h"
#include "script/database/rows.h"
#include "script/fields/format.h"

struct database_request {
    const struct input *input;
    struct stack_options stacks;
    bool with_calls, with_callchains;
};

/* Adds the rows of the kinds of branch. SINK must outlive it, and tells of any failure. */
struct database *database_create(const struct database_request *request, struct row_sink *sink);
void database_take_sample(struct database *database, const struct full_sample *full);
void database_take_sideband(struct database *database, const struct sideband *record);
/* Adds the rows of the calls that never returned, and destroys it. */
void database_finish(struct database *database);
