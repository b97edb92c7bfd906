#include "model/owners/packages.h"

#include "model/functions/clone_suffix.h"

#include <ctype.h>

static size_t word_length(const char *at)
{
    size_t length = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_')
        length++;
    return length;
}

/* LIST has a space before and after each word. */
static bool lists(const char *list, const char *word, size_t length)
{
    for (const char *at = list; length && (at = strchr(at, ' ')); at++)
        if (!strncmp(at + 1, word, length) && at[length + 1] == ' ')
            return true;
    return false;
}

bool is_in_go_library(const char *name)
{
    static const char packages[] =
        " archive bufio bytes cmp compress container context crypto database debug embed encoding "
        "errors expvar flag fmt go hash html image index internal io iter log maps math mime net "
        "os path plugin reflect regexp runtime slices sort strconv strings sync syscall testing "
        "text time unicode unique vendor weak ";
    size_t length = word_length(name);
    /* A module's path may start with a host such as go.uber.org. */
    bool has_host = name[length] == '.' && name[strcspn(name, "/[(")] == '/';
    return (name[length] == '.' || name[length] == '/') && !has_host &&
           lists(packages, name, length);
}

bool is_in_rust_library(const char *name)
{
    return lists(" std core alloc hashbrown compiler_builtins ", name, word_length(name));
}

/* Appends the folder's name that follows site-packages or node_modules in PATH, if there is one. */
static bool append_installed_package(const char *path, struct text *out)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/", "/node_modules/"};
    const char *name = NULL;
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++)
        for (const char *at = path; (at = strstr(at, folders[i])); at++)
            name = at + strlen(folders[i]);
    if (!name)
        return false;
    size_t length = strcspn(name, "/");
    if (*name == '@' && name[length])
        length += 1 + strcspn(name + length + 1, "/");
    text_append_bytes(out, name, name[length] ? length : strcspn(name, "."));
    return true;
}

/* Outside installed packages, a script's module stands in for its package. */
static void append_module(struct name_part file, struct text *out)
{
    char *path = xstrndup(file.bytes, (size_t)file.length);
    const char *library = strstr(path, "/lib/python");
    const char *name = library ? strchr(library + strlen("/lib/python"), '/') : strrchr(path, '/');
    if (!append_installed_package(path, out)) {
        name = name && strncmp(path, "node:", strlen("node:")) ? name + 1 : path;
        text_append_bytes(out, name, strcspn(name, library ? "/." : "/"));
    }
    free(path);
}

static bool is_rust_symbol(const char *raw)
{
    enum { HASH_DIGITS = 16 };
    for (const char *at = raw; (at = strstr(at, "17h")); at++)
        if (strspn(at + 3, "0123456789abcdef") == HASH_DIGITS && at[3 + HASH_DIGITS] == 'E')
            return true;
    return !strncmp(raw, "_R", 2);
}

/* The first path in AT that starts a type, past `&mut ` and the like; or NULL. */
static const char *leading_path(const char *at)
{
    for (at += strspn(at, "<&*[(");
         at[word_length(at)] == ' ' && lists(" mut const dyn ", at, word_length(at));)
        at += word_length(at) + 1;
    return strncmp(at + word_length(at), "::", 2) ? NULL : at;
}

/* <Type as Trait>::method was written in the crate of the type, unless that is a standard one. */
static bool append_crate(const char *name, struct text *out)
{
    const char *crate = leading_path(name);
    int depth = 0;
    for (const char *at = name; *name == '<' && *at && (at == name || depth); at++) {
        depth += (*at == '<') - (*at == '>' && at[-1] != '-');
        const char *trait = depth == 1 && !strncmp(at, " as ", 4) ? leading_path(at + 4) : NULL;
        if (trait && (!crate || (is_in_rust_library(crate) && !is_in_rust_library(trait))))
            crate = trait;
    }
    if (!crate && *name == '<') /* a method of a primitive type */
        crate = "core";
    if (crate)
        text_append_bytes(out, crate, word_length(crate));
    return crate;
}

/* A name does not tell a namespace from a class, so the first capital or template ends them. */
static bool append_namespace(const char *name, struct text *out)
{
    const char *end = name;
    for (const char *at = name;; at = end + 2) {
        size_t length = word_length(at);
        bool is_scope = length && !strncmp(at + length, "::", 2) && at[length + 2] != '{';
        bool is_inner = at > name;
        if (!is_scope || (is_inner && (!islower((unsigned char)*at) || !strncmp(name, "std::", 5) ||
                                       lists(" detail internal impl ", at, length))))
            break;
        end = at + length;
    }
    text_append_bytes(out, name, (size_t)(end - name));
    return end > name;
}

/* Go's "net/http.(*conn).serve", and Java's "java.util.HashMap.put" or "java/util/HashMap.put". */
static bool append_dotted_package(const char *name, struct text *out)
{
    size_t plain = MIN(strcspn(name, "[( <:@"), (size_t)(clone_suffix(name) - name));
    const char *slash = memrchr(name, '/', plain);
    const char *last = slash ? slash + 1 : name;
    const char *end = memchr(last, '.', plain - (size_t)(last - name));
    if (!end || end == name)
        return false;
    if (slash && isupper((unsigned char)*last))
        end = slash;
    /* Java's packages have several lower-case parts, and then a class. */
    for (const char *at = end;
         !slash && lists(" java javax jdk sun com org ", name, (size_t)(end - name)) &&
         (at = strchr(at, '.'));
         at++)
        if (isupper((unsigned char)at[1]))
            end = at;
    text_append_bytes(out, name, (size_t)(end - name));
    return true;
}

bool append_package(const struct written_code *code, struct text *out)
{
    struct text scratch = {0};
    struct runtime_frame frame = written_runtime(code, &scratch);
    size_t before = out->length;
    if (frame.file.length)
        append_module(frame.file, out);
    else if (frame.role == ROLE_FUNCTION)
        text_append_bytes(out, frame.package.bytes, (size_t)frame.package.length);
    else if (!code->name || code->is_kernel || code_is_generated(code))
        text_append(out, "");
    else if (*code->name == '<' || (code->symbol && is_rust_symbol(code->symbol->raw_name)))
        append_crate(code->name, out);
    else if (!append_namespace(code->name, out))
        append_dotted_package(code->name, out);
    text_deinit(&scratch);
    return out->length > before;
}
