/* Strings and lists for a script. */
#include "base/escape.h"
#include "script/python_host.h"

static struct value *take_escaped(struct python_host *host)
{
    size_t length = host->escaped.length;
    text_clear(&host->escaped);
    return host->python->string(host->escaped.bytes, length);
}

struct value *python_string(struct python_host *host, const char *string)
{
    if (!string)
        return host->python->none();
    text_append_escaped(&host->escaped, string);
    return take_escaped(host);
}

struct value *python_prose(struct python_host *host, const char *bytes, size_t size)
{
    append_escaped_except(&host->escaped, bytes, size, "\t\n");
    return take_escaped(host);
}

struct value *python_scratch(struct python_host *host)
{
    struct value *string = python_string(host, text_string(&host->scratch));
    text_clear(&host->scratch);
    return string;
}

struct value *python_list(const struct python_host *host, struct value *const *items)
{
    struct value *list = host->python->list();
    for (; *items; items++)
        host->python->append(list, *items);
    return list;
}
