/* A function's variables, each with how often it can be read: what there is to split its cost by.
 */
#pragma once

#include "model/filter/selection.h"

/* Of more samples than this, as many are asked, evenly spread. */
enum { MOST_SURVEYED_SAMPLES = 1000 };

struct surveyed_variable {
    char *path;       /* for value:, with the function's name */
    const char *name; /* within the path: `rows` or `job.format` */
    const char *type_name;
    double readable; /* a share of the samples through the function */
    bool is_parameter;
    bool is_address; /* a pointer, and to no string */
    unsigned order;
};

typedef VEC(struct surveyed_variable) variable_survey;

/* Parameters come first, as declared. A structure is listed by those of its members that can be
 * read. Empty without registers or debug information, or if cancelled. */
variable_survey survey_variables(const struct selection *selection, struct series series,
                                 function_id function, struct job *job);
void variable_survey_deinit(variable_survey *survey);
