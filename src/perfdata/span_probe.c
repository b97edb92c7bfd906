#include "perfdata/span_probe.h"

#include "perfdata/side_folder.h"

#include <ctype.h>

static bool take_prefix(const char **text, const char *prefix)
{
    bool has = !strncmp(*text, prefix, strlen(prefix));
    *text += has ? strlen(prefix) : 0;
    return has;
}

bool span_probe_of(const struct recording *recording, const struct event *event,
                   struct span_probe *probe)
{
    const char *at = event->name;
    if (event->attr.type != EVENT_TYPE_TRACEPOINT || !take_prefix(&at, SPAN_GROUP_PREFIX))
        return false;
    at += strspn(at, "0123456789");
    probe->is_entry = take_prefix(&at, ":" SPAN_ENTER_PREFIX);
    if ((!probe->is_entry && !take_prefix(&at, ":" SPAN_LEAVE_PREFIX)) ||
        !isdigit((unsigned char)*at))
        return false;
    char *end;
    unsigned long long number = strtoull(at, &end, 10);
    if (*end != '_' || number > UINT32_MAX)
        return false;
    const struct side_folder *side = recording->side;
    probe->number = (uint32_t)number;
    bool is_noted = side && number < side->spans.count;
    probe->function = is_noted ? side->spans.items[number] : end + 1;
    probe->function_length = strcspn(probe->function, is_noted ? "" : "/");
    return true;
}
