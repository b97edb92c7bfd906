#include "base/url.h"

#include "base/memory.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

char *url_path(const char *url)
{
    if (strncmp(url, "file:///", 8))
        return xstrndup(url, PATH_MAX);
    struct text path = {0};
    for (url += strlen("file://"); *url && path.length < PATH_MAX; url++) {
        bool escaped =
            *url == '%' && isxdigit((unsigned char)url[1]) && isxdigit((unsigned char)url[2]);
        long byte = escaped ? strtol((char[]){url[1], url[2], 0}, NULL, 16) : 0;
        text_append_char(&path, byte ? (char)byte : *url);
        url += byte ? 2 : 0;
    }
    return text_take(&path);
}
