/* What rows of functions add under --own-code: the costliest line of each, and the library calls
 * behind it. */
#pragma once

#include "browser/kit/chains.h"
#include "model/rows/plan.h"

struct own_rows;

/* NULL unless the scene is of own code and the plan's rows are functions, or if cancelled. */
struct own_rows *own_rows_create(const struct scene *scene, const struct row_plan *plan,
                                 struct job *job);
/* These take NULL. */
void own_rows_destroy(struct own_rows *rows);
/* Such as "logs.cpp:28", or NULL. */
const char *own_rows_line(const struct own_rows *rows, function_id function);
/* Fills the empty CHAINS from FUNCTION on. False, leaving them empty, if it called no library. */
bool own_rows_calls(struct own_rows *rows, function_id function, struct chains *chains);
