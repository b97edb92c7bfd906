/* Finding the function that a user names, which may exist only as inlined code. */
#pragma once

#include "base/job.h"
#include "model/profile/profile.h"

/* As profile_find_function, but reads the inlined functions if no other has that name. */
function_id profile_seek_function(struct profile *profile, const char *name, struct job *job);
/* Reads them in any case, so that profile_find_function knows them. */
void profile_seek_inlined_functions(struct profile *profile, struct job *job);
/* Whether any has been read. */
bool profile_has_inlined_functions(const struct profile *profile);
/* The label by which it is found again, also where a function is both inlined and not. */
void function_row_label(const struct function *function, struct text *out);
