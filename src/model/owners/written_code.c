#include "model/owners/written_code.h"

#include "model/functions/bodies.h"
#include "symbols/names/runtime_names.h"

#include <fnmatch.h>

struct written_code written_code_of(const struct profile *profile, function_id id)
{
    const struct function *function = profile_function(profile, id);
    const struct body *body = function->identity ? function->identity->body : NULL;
    return (struct written_code){
        .object = body ? body->object : function->object,
        .symbol = body && body->symbol ? body->symbol : function->symbol,
        .origin = body && !body->symbol ? body->origin : NO_ID,
        .name = function_name(function),
        .is_kernel = cpumode_is_privileged(function->cpumode),
    };
}

bool code_is_generated(const struct written_code *code)
{
    /* `perf inject --jit` makes a file of each function. */
    return code->object &&
           (object_kind(code->object) == OBJECT_JIT ||
            !strncmp(object_short_name(code->object), "jitted-", strlen("jitted-")));
}

struct runtime_frame written_runtime(const struct written_code *code, struct text *scratch)
{
    if (!code->object)
        return (struct runtime_frame){0};
    bool is_generated = code_is_generated(code);
    const char *name = code->symbol ? code->symbol->raw_name : NULL;
    if (is_generated && code->origin != NO_ID)
        name = code->name;
    text_clear(scratch);
    if (is_generated && name && demangle_jvm(name, scratch))
        name = text_string(scratch);
    if (object_kind(code->object) == OBJECT_SUPPLIED && name) {
        struct runtime_frame frame = runtime_frame_of("", true, name);
        if (frame.file.length)
            return frame;
    }
    return runtime_frame_of(object_long_name(code->object), is_generated, name);
}

/* The line table alone gives the file of whatever is inlined at the function's start. */
static const char *file_at_start(struct object *object, uint64_t start)
{
    struct inline_frame inlined[MAX_INLINE_DEPTH];
    size_t count = object_inlines_at(object, start, inlined);
    return count ? inlined[count - 1].call_site.file : object_line_at(object, start).file;
}

static const char *compiled_file(const struct written_code *code)
{
    if (!code->object || (!code->symbol && code->origin == NO_ID))
        return NULL;
    if (code->origin != NO_ID)
        return object_definition(code->object, code->origin).file;
    uint32_t origin = object_origin_at(code->object, code->symbol->start);
    const char *file = origin == NO_ID ? NULL : object_definition(code->object, origin).file;
    return file ?: file_at_start(code->object, code->symbol->start);
}

bool written_file(const struct written_code *code, struct text *out)
{
    struct text scratch = {0};
    struct name_part named = written_runtime(code, &scratch).file;
    size_t before = out->length;
    if (named.length)
        text_append_bytes(out, named.bytes, (size_t)named.length);
    else
        text_append(out, compiled_file(code) ?: "");
    text_deinit(&scratch);
    return out->length > before;
}

bool path_holds(const char *path, const char *pattern)
{
    pattern += !strncmp(pattern, "./", 2); /* debug information has none */
    if (strstr(path, pattern))
        return true;
    if (!strpbrk(pattern, "*?["))
        return false;
    char *anywhere = xasprintf("*%s*", pattern);
    bool holds = !fnmatch(anywhere, path, 0);
    free(anywhere);
    return holds;
}
