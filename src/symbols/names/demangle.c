#include "symbols/names/demangle.h"

#include "base/text.h"
#include "config.h"
#include "symbols/names/runtime_names.h"

#ifdef HAVE_LIBIBERTY

#include "base/memory.h"

#include <setjmp.h>
#include <stdbool.h>
#include <stdlib.h>

#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

enum {
    /* libiberty's own guard refuses C++ names over 1,024 bytes. Without it, the stack that a name
     * needs grows with its length. */
    LONGEST_MANGLED = 8192,
    /* Back references let a short name expand exponentially. */
    LONGEST_DEMANGLED = 1 << 16,
    /* The D demangler cannot be stopped midway, so its input is bounded instead. */
    LONGEST_MANGLED_D = 2048,
    MOST_D_BACK_REFERENCES = 30,
};

struct sink {
    struct text *text;
    jmp_buf too_long;
};

static void append_piece(const char *piece, size_t length, void *context)
{
    struct sink *sink = context;
    if (sink->text->length + length > LONGEST_DEMANGLED)
        longjmp(sink->too_long, 1);
    text_append_bytes(sink->text, piece, length);
}

typedef int demangler(const char *, int, demangle_callbackref, void *);

static bool try_demangler(demangler *run, int options, const char *name, struct text *out)
{
    struct sink sink = {.text = out};
    text_clear(out);
    if (setjmp(sink.too_long))
        return false;
    return run(name, options, append_piece, &sink);
}

static bool demangle_d(const char *name, struct text *out)
{
    size_t references = 0;
    for (const char *at = name; (at = strchr(at, 'Q')); at++)
        references++;
    bool bounded = strlen(name) <= LONGEST_MANGLED_D && references <= MOST_D_BACK_REFERENCES;
    char *plain = bounded ? dlang_demangle(name, DMGL_DLANG) : NULL;
    if (!plain)
        return false;
    text_append(out, plain);
    free(plain);
    return true;
}

/* Rust's older scheme is also valid C++, but for the hash that ends each name. */
static bool try_rust(const char *stem, struct text *out)
{
    return (stem[1] == 'R' || strstr(stem, "17h")) &&
           try_demangler(rust_demangle_callback, 0, stem, out);
}

static bool demangle_stem(const char *stem, struct text *out)
{
    if (stem[1] == 'D')
        return demangle_d(stem, out);
    if (try_rust(stem, out))
        return true;
    if (!try_demangler(cplus_demangle_v3_callback, DMGL_NO_RECURSE_LIMIT, stem, out))
        return false;
    /* Without parameters, libiberty drops what tells a clone from its original. */
    text_append(out, strchrnul(stem, '.'));
    return true;
}

static char *demangle_native(const char *name)
{
    if (name[0] != '_' || !name[1] || !strchr("ZRD", name[1]))
        return NULL;
    size_t length = strcspn(name, "@");
    if (length > LONGEST_MANGLED)
        return NULL;
    char *stem = xstrndup(name, length);
    struct text out = {0};
    bool understood = demangle_stem(stem, &out);
    free(stem);
    if (!understood) {
        text_deinit(&out);
        return NULL;
    }
    text_append(&out, name + length);
    return text_take(&out);
}

char *demangle_signature(const char *name)
{
    size_t length = strcspn(name, ".@");
    if (strncmp(name, "_Z", 2) || length > LONGEST_MANGLED)
        return NULL;
    char *stem = xstrndup(name, length);
    struct text out = {0};
    /* Rust's names have no parameters. */
    bool understood =
        !try_rust(stem, &out) &&
        try_demangler(cplus_demangle_v3_callback,
                      DMGL_NO_RECURSE_LIMIT | DMGL_PARAMS | DMGL_RET_DROP, stem, &out);
    free(stem);
    if (!understood) {
        text_deinit(&out);
        return NULL;
    }
    text_append(&out, name + length);
    return text_take(&out);
}

const char *demangle_variant(const char *name)
{
    if (strnlen(name, LONGEST_MANGLED) == LONGEST_MANGLED)
        return NULL;
    enum gnu_v3_ctor_kinds constructor = is_gnu_v3_mangled_ctor(name);
    enum gnu_v3_dtor_kinds destructor = is_gnu_v3_mangled_dtor(name);
    if (destructor == gnu_v3_deleting_dtor)
        return "deleting";
    if (constructor == gnu_v3_base_object_ctor || destructor == gnu_v3_base_object_dtor)
        return "base";
    return constructor || destructor ? "complete" : NULL;
}

#else

char *demangle_signature(const char *name)
{
    (void)name;
    return NULL;
}

const char *demangle_variant(const char *name)
{
    (void)name;
    return NULL;
}

static char *demangle_native(const char *name)
{
    (void)name;
    return NULL;
}

#endif

char *demangle(const char *name)
{
    if (*name == '_')
        return demangle_native(name);
    struct text out = {0};
    if (demangle_ocaml(name, &out) || demangle_jvm(name, &out))
        return text_take(&out);
    text_deinit(&out);
    return NULL;
}

bool is_scoped_mangling(const char *name)
{
    return name[0] == '_' && (name[1] == 'Z' || name[1] == 'R') &&
           ((name[2] >= 'A' && name[2] <= 'Z') || (name[2] >= '0' && name[2] <= '9'));
}
