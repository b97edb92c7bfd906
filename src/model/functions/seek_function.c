#include "model/functions/seek_function.h"

#include "model/functions/inlines.h"
#include "model/profile/cache.h"

void profile_seek_inlined_functions(struct profile *profile, struct job *job)
{
    profile_lock(profile);
    profile_load_inlines(profile, job);
    profile_unlock(profile);
}

bool profile_has_inlined_functions(const struct profile *profile)
{
    for (function_id id = 0; id < profile->functions.count; id++)
        if (profile_function(profile, id)->inlined)
            return true;
    return false;
}

function_id profile_seek_function(struct profile *profile, const char *name, struct job *job)
{
    function_id found = profile_find_function(profile, name, NULL);
    if (found != NO_ID)
        return found;
    profile_seek_inlined_functions(profile, job);
    return profile_find_function(profile, name, NULL);
}

void function_row_label(const struct function *function, struct text *out)
{
    function_label(function, out);
    if (function->inlined)
        text_append(out, INLINED_SUFFIX);
}
