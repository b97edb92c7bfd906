/* Hints for a filter's value that matches nothing: similar names, or what the recording lacks. */
#pragma once

#include "model/filter/filter_class.h"

extern const struct filter_subject command_subject, label_subject, object_subject, function_subject,
    cpu_subject, time_subject;

/* Appends "; did you mean ...?" if the names of some functions hold NAME. */
void append_similar_functions(const struct profile *profile, const char *name, struct text *out);
