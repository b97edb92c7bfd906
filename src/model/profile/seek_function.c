#include "model/profile/seek_function.h"

#include "model/profile/cache.h"
#include "model/profile/inlines.h"

function_id profile_seek_function(struct profile *profile, const char *name, struct job *job)
{
    profile_lock(profile);
    function_id found = profile_find_function(profile, name, NULL);
    if (found == NO_ID && profile_load_inlines(profile, job))
        found = profile_find_function(profile, name, NULL);
    profile_unlock(profile);
    return found;
}
