#include "bytecodes.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* Later ones number their methods, where these point at them. */
enum { LAST_KNOWN_JAVA = 25 };

static uint64_t body_offset; /* of a Method's pointer to its ConstMethod */
static uint64_t body_size;   /* of a ConstMethod, which the bytecodes follow */

/* HotSpot exports tables of its own types and fields, for debuggers. */
static uint64_t exported(const char *table, const char *what)
{
    char name[64];
    snprintf(name, sizeof name, "gHotSpotVM%s%s", table, what);
    const uint64_t *value = dlsym(RTLD_DEFAULT, name);
    return value ? *value : 0;
}

static const char *text_at(const char *entry, uint64_t offset)
{
    return *(const char *const *)(entry + offset);
}

/* The COLUMN of TYPE's entry, or of that of its FIELD; 0 if there is none. */
static uint64_t look_up(const char *table, const char *type, const char *field, const char *column)
{
    uint64_t stride = exported(table, "EntryArrayStride");
    uint64_t type_at = exported(table, "EntryTypeNameOffset");
    uint64_t field_at = field ? exported(table, "EntryFieldNameOffset") : 0;
    const char *entry = (const char *)(uintptr_t)exported(table, "s");
    for (; entry && stride && text_at(entry, type_at); entry += stride)
        if (!strcmp(text_at(entry, type_at), type) &&
            (!field || !strcmp(text_at(entry, field_at), field)))
            return *(const uint64_t *)(entry + exported(table, column));
    return 0;
}

bool bytecodes_init(java_tool tool)
{
    int32_t version;
    if (sizeof(void *) != sizeof(uint64_t) || CALL_TOOL(tool, get_version_number, &version) ||
        (version >> 16 & 0xfff) > LAST_KNOWN_JAVA)
        return false;
    body_size = look_up("Type", "ConstMethod", NULL, "EntrySizeOffset");
    body_offset = body_size ? look_up("Struct", "Method", "_constMethod", "EntryOffsetOffset") : 0;
    return body_offset;
}

uint64_t bytecodes_of(java_method method)
{
    if (!body_offset)
        return 0;
    const char *held = *(const char *const *)method;
    return *(const uint64_t *)(held + body_offset) + body_size;
}
