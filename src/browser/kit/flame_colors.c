#include "browser/kit/flame_colors.h"

#include "browser/kit/format.h"

/* By the object's name, so that it keeps its color from run to run; hash.h's hashes are seeded. A
 * program never has the color of a library. */
static enum role role_of_object(const char *name)
{
    bool is_library = strstr(name, ".so") || *name == '[';
    unsigned sum = 0;
    for (; *name; name++)
        sum = sum * 31 + (unsigned char)*name;
    return is_library ? ROLE_FLAME_3 + sum % (ROLE_FLAME_KERNEL - ROLE_FLAME_3)
                      : ROLE_FLAME_1 + sum % (ROLE_FLAME_3 - ROLE_FLAME_1);
}

enum role flame_role(const struct profile *profile, function_id id)
{
    const struct function *function = profile_function(profile, id);
    if (function_role(function) == ROLE_KERNEL)
        return ROLE_FLAME_KERNEL;
    return role_of_object(profile_string(profile, function->object_name));
}
