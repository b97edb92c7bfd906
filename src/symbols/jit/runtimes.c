#include "symbols/jit/runtimes.h"

#include "base/vec.h"

#include <fnmatch.h>
#include <stdlib.h>

enum runtime runtime_of_binary(const char *path)
{
    static const struct {
        const char *pattern;
        enum runtime runtime;
    } binaries[] = {
        {"python", RUNTIME_PYTHON},
        {"python[23]", RUNTIME_PYTHON},
        {"python[23].[0-9]*", RUNTIME_PYTHON},
        {"libpython[23]*.so*", RUNTIME_PYTHON},
        {PYTHON_AGENT, RUNTIME_PYTHON},
        {"node", RUNTIME_NODE},
        {"nodejs", RUNTIME_NODE},
        {"libnode.so*", RUNTIME_NODE},
        {"java", RUNTIME_JVM},
        {"libjvm.so", RUNTIME_JVM},
        {"libjli.so", RUNTIME_JVM},
        {"libjava.so", RUNTIME_JVM},
        {JVM_AGENT, RUNTIME_JVM},
        {"dotnet", RUNTIME_DOTNET},
        {"libcoreclr.so", RUNTIME_DOTNET},
        {"libclrjit.so", RUNTIME_DOTNET},
        {"libhostfxr.so", RUNTIME_DOTNET},
        {"libhostpolicy.so", RUNTIME_DOTNET},
    };
    const char *name = basename(path);
    for (size_t i = 0; i < ARRAY_SIZE(binaries); i++)
        if (*name == *binaries[i].pattern && !fnmatch(binaries[i].pattern, name, 0))
            return binaries[i].runtime;
    return NO_RUNTIME;
}

static struct name_part part(const char *start, const char *end)
{
    return (struct name_part){start, (int)(end - start)};
}

/* What follows the first of the NULL-ended PREFIXES that NAME has, or NULL. */
static const char *after_any(const char *name, const char *const *prefixes)
{
    for (; *prefixes; prefixes++)
        if (!strncmp(name, *prefixes, strlen(*prefixes)))
            return name + strlen(*prefixes);
    return NULL;
}

/* False if NAME is not of its kind. */
typedef bool name_reader(const char *name, struct runtime_frame *frame);

/* "py::Cart.total:/srv/shop.py" */
static bool read_python(const char *name, struct runtime_frame *frame)
{
    name = after_any(name, (const char *[]){"py::", NULL});
    const char *colon = name ? strchr(name, ':') : NULL;
    if (!colon)
        return false;
    const char *end = strchr(colon, 0);
    frame->name = part(name, colon);
    frame->file = part(colon + 1, end);
    return true;
}

/* Takes ":12" off the end. */
static bool take_number(const char *start, const char **end, unsigned *number)
{
    const char *digits = *end;
    while (digits > start && digits[-1] >= '0' && digits[-1] <= '9')
        digits--;
    if (digits == *end || digits == start || digits[-1] != ':')
        return false;
    *number = (unsigned)strtoul(digits, NULL, 10);
    *end = digits - 1;
    return true;
}

/* Both a function's name and its file's may hold spaces. */
static const char *space_before_file(const char *name)
{
    for (const char *at = name; (at = strchr(at, ' ')); at++)
        if (after_any(at + 1, (const char *[]){"/", "file://", "node:", NULL}))
            return at;
    return strrchr(name, ' ');
}

/* "JS:*get total /srv/shop.js:2:14". WebAssembly has only a name. */
static bool read_v8(const char *name, struct runtime_frame *frame)
{
    name = after_any(name, (const char *[]){"JS:", "LazyCompile:", "Function:",
                                            "InterpretedFunction:", "Script:", "Eval:", NULL});
    if (!name)
        return false;
    if (*name && strchr("~^+*", *name))
        name += 1 + (name[1] == '\'');
    const char *end = strchr(name, 0);
    const char *space = space_before_file(name);
    frame->name = part(name, space ?: end);
    if (!space)
        return true;
    const char *file = after_any(space + 1, (const char *[]){"file://", NULL}) ?: space + 1;
    const char *file_end = end;
    if (take_number(file, &file_end, &frame->line))
        take_number(file, &file_end, &frame->line); /* the first was the column */
    frame->file = part(file, file_end);
    return true;
}

/* Parts the class's package from it, in the name from START to END whose class ends at MEMBER. */
static void take_qualified(const char *start, const char *member, const char *end,
                           struct runtime_frame *frame)
{
    size_t plain = MIN(strcspn(start, "[`+<$/"), (size_t)(member - start));
    const char *dot = memrchr(start, '.', plain);
    frame->package = part(start, dot ?: start);
    frame->name = part(dot ? dot + 1 : start, end);
}

/* "instance int32 [Shop] Acme.Cart::Total(class [System.Runtime]System.String)[Tier1]" */
static bool read_dotnet(const char *name, struct runtime_frame *frame)
{
    const char *member = strstr(name, "::");
    const char *open = member ? strchr(member, '(') : NULL;
    const char *close = NULL; /* of the assembly; a returned type's has no space after it */
    for (const char *at = name; open && (at = strstr(at, "] ")) && at < member; at++)
        if (at > name && !strchr("[,]", at[-1]))
            close = at;
    const char *bracket = close ? memrchr(name, '[', (size_t)(close - name)) : NULL;
    if (!bracket || !strncmp(close + 2, "dynamicClass::IL_STUB", strlen("dynamicClass::IL_STUB")))
        return false;
    frame->assembly = part(bracket + 1, close);
    take_qualified(close + 2, member, open, frame);
    return true;
}

/* "long com.shop.Cart.total(int, long[])"; an agent's names lack the result. */
static bool read_jvm(const char *name, struct runtime_frame *frame)
{
    const char *open = strchr(name, '(');
    if (!open || !strchr(open, ')') || memchr(name, ':', (size_t)(open - name)))
        return false;
    const char *space = memrchr(name, ' ', (size_t)(open - name));
    const char *start = space ? space + 1 : name;
    const char *member = memrchr(start, '.', (size_t)(open - start));
    if (!member)
        return false;
    take_qualified(start, member, open, frame);
    return true;
}

static bool read_function(const char *name, struct runtime_frame *frame)
{
    static name_reader *const readers[RUNTIMES] = {[RUNTIME_PYTHON] = read_python,
                                                   [RUNTIME_NODE] = read_v8,
                                                   [RUNTIME_JVM] = read_jvm,
                                                   [RUNTIME_DOTNET] = read_dotnet};
    for (enum runtime runtime = NO_RUNTIME + 1; runtime < RUNTIMES; runtime++) {
        *frame = (struct runtime_frame){ROLE_FUNCTION, runtime};
        if (readers[runtime](name, frame))
            return true;
    }
    return false;
}

static struct runtime_frame machinery_named(const char *name)
{
    static const char *const of_v8[] = {"Builtin:", "BytecodeHandler:", "Handler:",  "Stub:",
                                        "RegExp:",  "RegExp.",          "Callback:", NULL};
    static const char *const of_jvm[] = {"Interpreter",   "I2C/C2I",    "vtable chunks",
                                         "MethodHandles", "_new_",      "InlineCacheBuffer",
                                         "C1 Runtime",    "C2 Runtime", NULL};
    if (after_any(name, of_v8))
        return (struct runtime_frame){ROLE_MACHINERY, RUNTIME_NODE};
    if (after_any(name, of_jvm))
        return (struct runtime_frame){ROLE_MACHINERY, RUNTIME_JVM};
    bool is_stub = strcasestr(name, "stub") || strcasestr(name, "blob");
    return (struct runtime_frame){is_stub ? ROLE_MACHINERY : ROLE_UNRELATED};
}

struct runtime_frame runtime_frame_of(const char *path, bool is_generated, const char *name)
{
    if (!is_generated) {
        enum runtime runtime = runtime_of_binary(path);
        return (struct runtime_frame){runtime ? ROLE_MACHINERY : ROLE_UNRELATED, runtime};
    }
    struct runtime_frame frame = machinery_named(name ?: "");
    struct runtime_frame function;
    return name && frame.runtime != RUNTIME_NODE && read_function(name, &function) ? function
                                                                                   : frame;
}

/* A file that every package has goes with its folder. */
static struct name_part short_file(struct name_part file)
{
    const char *end = file.bytes + file.length;
    const char *slash = *file.bytes == '/' ? memrchr(file.bytes, '/', (size_t)file.length) : NULL;
    if (slash && after_any(slash + 1, (const char *[]){"__init__.", "__main__.", "index.", NULL}))
        slash = memrchr(file.bytes, '/', (size_t)(slash - file.bytes)) ?: slash;
    return slash ? part(slash + 1, end) : file;
}

/* They tell overloads apart. Each type keeps only its last name. */
static void append_parameters(const char *open, struct text *out)
{
    size_t word = out->length;
    for (const char *at = open, *close = strrchr(open, ')'); close && at <= close; at++) {
        bool ends_assembly = *at == ']' && at[-1] != '[' && !strchr(",)>&[]", at[1]);
        if (*at == '.' || *at == '/' || ends_assembly || (*at == ' ' && at[-1] != ',')) {
            out->length = word;
            continue;
        }
        text_append_char(out, *at);
        if (strchr("(<, ", *at))
            word = out->length;
    }
}

static bool append_name(struct runtime_frame frame, struct text *out)
{
    if (frame.role != ROLE_FUNCTION)
        return false;
    if (!frame.name.length)
        text_append(out, "(anonymous)");
    for (const char *at = frame.name.bytes, *end = at + frame.name.length; at < end; at++) {
        bool is_scope = frame.runtime == RUNTIME_DOTNET && at[0] == ':' && at[1] == ':';
        text_append_char(out, is_scope ? '.' : *at);
        at += is_scope;
    }
    return true;
}

bool runtime_append_bare_name(const char *name, struct text *out)
{
    return append_name(runtime_frame_of("", true, name), out);
}

bool runtime_append_readable(const char *name, struct text *out)
{
    struct runtime_frame frame = runtime_frame_of("", true, name);
    if (!append_name(frame, out))
        return false;
    if (frame.runtime == RUNTIME_JVM || frame.runtime == RUNTIME_DOTNET)
        append_parameters(frame.name.bytes + frame.name.length, out);
    struct name_part home = frame.file.length ? short_file(frame.file) : frame.package;
    if (home.length)
        text_printf(out, RUNTIME_HOME_GAP "%.*s", home.length, home.bytes);
    if (home.length && frame.line)
        text_printf(out, ":%u", frame.line);
    return true;
}
