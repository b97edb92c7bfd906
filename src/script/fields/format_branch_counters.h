/* The field `brcntr`: how often the events of a group happened between two branches. */
#pragma once

#include "script/fields/sample_line.h"

/* Appends the lines that say which letter is which event, if any event counts so. */
void describe_counter_letters(const struct recording *recording, struct text *out);
/* BRANCH is one of the sample's. */
void append_branch_counters(const struct sample_line *line, const struct branch_entry *branch);
