/* The lines above a diff's rows: each side's total, their change, and how far to trust it. */
#pragma once

#include "model/rows/row_set.h"

typedef void name_writer(struct text *out, const char *raw);

/* Each line begins with MARK. */
void diff_summarise(const struct row_set *rows, const struct question *question, const char *mark,
                    name_writer *append_name, struct text *out);
