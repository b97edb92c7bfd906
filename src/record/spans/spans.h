/* Turns a request's --span functions into probes. */
#pragma once

#include "record/side/side_writer.h"
#include "record/system/abilities.h"
#include "record/system/request.h"
#include "record/system/targets.h"

/* Appends their events for perf's -e, or notes in SIDE that this user cannot add any. A function
 * that cannot be probed is an error in both cases. Call probes_close either way. */
bool spans_prepare(const struct record_request *request, const target_list *targets,
                   const struct abilities *can, struct side_writer *side, struct text *events,
                   struct error *error);
