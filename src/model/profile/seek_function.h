/* Finding the function that a user names, which may exist only as inlined code. */
#pragma once

#include "base/job.h"
#include "model/profile/profile.h"

/* As profile_find_function, but reads the inlined functions if no other has that name. */
function_id profile_seek_function(struct profile *profile, const char *name, struct job *job);
