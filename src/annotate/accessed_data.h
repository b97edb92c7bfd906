/* The type and field that each instruction of a listing touches. */
#pragma once

#include "annotate/annotation.h"

/* Sets the instructions' `data_name`. AS_PERF names every access, in the words of perf's
 * --code-with-type; otherwise only fields are named. */
void annotation_name_data(struct annotation *annotation, bool as_perf);
