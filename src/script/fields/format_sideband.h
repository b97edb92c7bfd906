/* The lines of the records that are not samples. */
#pragma once

#include "script/fields/format.h"

/* Appends the record's line, if it is of a type that has one. */
void format_sideband(struct formatter *formatter, const struct sideband *record, struct text *out);
