#include "symbols/objects/bundle_layout.h"

#include "symbols/objects/object_private.h"

#include <inttypes.h>
#include <zlib.h>

char *bundle_unidentified_name(const struct object *object)
{
    const char *path = object->long_name;
    return xasprintf("unidentified/%08lx-%" PRIu64 "-%" PRIu64,
                     crc32_z(0, (const void *)path, strlen(path)), object->identity.inode,
                     object->identity.generation);
}

char *bundle_source_name(const char *path)
{
    char *name = xasprintf("sources/%s", path + strspn(path, "/"));
    for (char *dots = name; (dots = strstr(dots, ".."));)
        memset(dots, '_', 2);
    return name;
}
