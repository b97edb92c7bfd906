#include "model/owners/owners.h"

#include "model/owners/packages.h"

#include <fnmatch.h>

enum { SYMBOLS_THAT_TELL_A_RUNTIME = 256 };

struct object_facts {
    const struct known_library *library; /* or NULL */
    const struct owner_rule *rule;       /* or NULL */
    enum { UNASKED, NO, YES } main_has_source, has_runtime;
};

owner_rules owner_rules_copy(const owner_rules *rules)
{
    owner_rules copy = {0};
    vec_each (rule, rules)
        vec_push(&copy, {rule->is_own, xstrdup(rule->pattern)});
    return copy;
}

bool owner_rules_equal(const owner_rules *a, const owner_rules *b)
{
    bool equal = a->count == b->count;
    for (size_t i = 0; equal && i < a->count; i++)
        equal = a->items[i].is_own == b->items[i].is_own &&
                !strcmp(a->items[i].pattern, b->items[i].pattern);
    return equal;
}

void owner_rules_sign(const owner_rules *rules, struct text *out)
{
    vec_each (rule, rules)
        text_printf(out, " %c%zu %s", rule->is_own ? '+' : '-', strlen(rule->pattern),
                    rule->pattern);
}

void owner_rules_deinit(owner_rules *rules)
{
    vec_each (rule, rules)
        free(rule->pattern);
    vec_deinit(rules);
}

static const struct known_library *by_path(const struct known_library *table, const char *path)
{
    while (table->pattern && !path_holds(path, table->pattern))
        table++;
    return table->pattern ? table : NULL;
}

static const struct known_library *by_start(const struct known_library *table, const char *name)
{
    for (; table->pattern; table++) {
        const char *wanted = table->pattern, *at = name;
        while (*wanted && (*at == *wanted || (*at == '/' && *wanted == '.')))
            wanted++, at++;
        if (!*wanted)
            return table;
    }
    return NULL;
}

/* A program is the user's wherever it is installed, since they chose to record it. */
static const struct known_library *library_at(const char *path)
{
    static const struct known_library in_root = {"/lib", LIBRARY_INSTALLED, "a system library"};
    if (!strstr(basename(path), ".so") && !strstr(basename(path), ".node") &&
        !strstr(basename(path), ".dll"))
        return NULL;
    bool is_in_root = !strncmp(path, "/lib/", 5) || !strncmp(path, "/lib64/", 7);
    return by_path(known_objects, path) ?: is_in_root ? &in_root : NULL;
}

static struct object_facts *facts_of(struct owner_judge *judge, const struct object *object)
{
    uint32_t id = intern_u64(&judge->objects, (uintptr_t)object);
    if (id == judge->facts.count) {
        const char *path = object_long_name(object);
        struct object_facts *facts = vec_push(&judge->facts, {library_at(path)});
        vec_each (rule, judge->rules)
            if (path_holds(path, rule->pattern))
                facts->rule = rule;
    }
    return &judge->facts.items[id];
}

/* Then what lacks a source was linked in from elsewhere, as a static C library is. */
static bool main_has_source(struct object_facts *facts, struct object *object)
{
    size_t count = 0;
    const struct symbol *symbols = facts->main_has_source ? NULL : object_symbols(object, &count);
    facts->main_has_source = facts->main_has_source ?: NO;
    for (size_t i = 0; i < count; i++)
        if (!strcmp(symbols[i].raw_name, "main") && object_line_at(object, symbols[i].start).file)
            facts->main_has_source = YES;
    return facts->main_has_source == YES;
}

static bool is_rust_program(struct object *object)
{
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < count; i++)
        if (strstr(symbols[i].raw_name, "2rt19lang_start_internal"))
            return true;
    return false;
}

/* Then generated code that is no function of the language is one of the runtime's many stubs. */
static bool has_runtime(struct object_facts *facts, struct object *object)
{
    size_t count = 0;
    const struct symbol *symbols = facts->has_runtime ? NULL : object_symbols(object, &count);
    facts->has_runtime = facts->has_runtime ?: NO;
    for (size_t i = 0; i < count; i += count / SYMBOLS_THAT_TELL_A_RUNTIME + 1)
        if (runtime_frame_of("", true, symbols[i].raw_name).runtime)
            facts->has_runtime = YES;
    return facts->has_runtime == YES;
}

/* A runtime's function is known by its package and then its own name. */
static void append_qualified_name(const struct written_code *code, struct text *out)
{
    struct text scratch = {0};
    struct runtime_frame frame = written_runtime(code, &scratch);
    if (frame.package.length)
        text_printf(out, "%.*s.%.*s", frame.package.length, frame.package.bytes, frame.name.length,
                    frame.name.bytes);
    else
        text_append(out, code->name ?: "");
    text_deinit(&scratch);
}

static bool name_starts_with(const char *name, const char *pattern)
{
    name += *name == '<' && *pattern != '<';
    char *start = xasprintf("%s*", pattern);
    bool starts = !strncmp(name, pattern, strlen(pattern)) || !fnmatch(start, name, 0);
    free(start);
    return starts;
}

static struct owner library(const struct known_library *known, enum evidence evidence)
{
    return (struct owner){known->rank, .evidence = evidence, .what = known->what};
}

static struct owner ruled(const struct owner_rule *rule, enum evidence evidence)
{
    return (struct owner){rule->is_own ? NO_LIBRARY : LIBRARY_INSTALLED, .evidence = evidence,
                          .rule = rule};
}

static const char *file_of(struct owner_judge *judge, const struct written_code *code)
{
    if (!judge->file.length && (!judge->is_quick || code_is_generated(code)))
        written_file(code, &judge->file);
    return text_string(&judge->file);
}

static bool ends_with(const char *text, const char *end)
{
    return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static struct owner judge_by_source(const char *file, const char *name)
{
    const struct known_library *known = by_path(known_sources, file);
    if ((ends_with(file, ".go") || ends_with(file, ".s")) && is_in_go_library(name))
        return (struct owner){LIBRARY_STANDARD, .evidence = BY_SOURCE, .what = "Go's library"};
    return known ? library(known, BY_SOURCE) : (struct owner){.evidence = BY_SOURCE};
}

static bool is_of_c_library(const char *name)
{
    static const char *const names[] = {"_start",
                                        "_start_c",
                                        "_init",
                                        "start_thread",
                                        "clone",
                                        "clone3",
                                        "libc_start_main_stage2",
                                        "malloc",
                                        "calloc",
                                        "realloc",
                                        "free",
                                        "memcpy",
                                        "memmove",
                                        "memset",
                                        "memcmp",
                                        "strlen",
                                        "strcmp",
                                        "qsort",
                                        "qsort_r",
                                        "read",
                                        "write"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++)
        if (!strcmp(name, names[i]))
            return true;
    return false;
}

static struct owner judge_by_name(const struct written_code *code, const char *name)
{
    const struct known_library *known =
        by_start(known_packages, name) ?: by_start(known_names, name);
    if (known)
        return library(known, BY_NAME);
    struct text package = {0};
    append_package(code, &package);
    bool is_rusts = is_in_rust_library(text_string(&package)) && strstr(name, "::") &&
                    (!code->symbol || strncmp(code->symbol->raw_name, "_Z", 2) ||
                     strstr(code->symbol->raw_name, "17h"));
    bool is_gos = package.length && is_in_go_library(name);
    text_deinit(&package);
    if (is_rusts || is_gos)
        return (struct owner){LIBRARY_STANDARD, .evidence = BY_NAME,
                              .what = is_gos ? "Go's library" : "Rust's library"};
    if (is_of_c_library(name))
        return (struct owner){LIBRARY_SYSTEM, .evidence = BY_NAME, .what = "the C library"};
    return (struct owner){.evidence = BY_OBJECT};
}

static struct owner judge_generated(struct owner_judge *judge, const struct written_code *code,
                                    struct runtime_frame frame)
{
    const char *name = text_string(&judge->name);
    if (frame.file.length)
        return judge_by_source(file_of(judge, code), name);
    const struct known_library *known = by_start(known_packages, name);
    if (known)
        return library(known, BY_NAME);
    if (!code->name)
        return (struct owner){LIBRARY_UNKNOWN, .what = "generated code without a name"};
    if (frame.role == ROLE_UNRELATED && has_runtime(facts_of(judge, code->object), code->object))
        return (struct owner){LIBRARY_STANDARD, ROLE_MACHINERY, .what = "the runtime"};
    return (struct owner){.evidence = BY_NAME};
}

static struct owner judge_compiled(struct owner_judge *judge, const struct written_code *code)
{
    if (code->symbol && code->symbol->is_plt)
        return (struct owner){LIBRARY_SYSTEM, .what = "the linker's stub for a call"};
    const char *name = text_string(&judge->name);
    const char *file = file_of(judge, code);
    if (!strcmp(name, "main") && is_rust_program(code->object))
        return (struct owner){LIBRARY_STANDARD, .what = "the entry that rustc writes"};
    if (*file)
        return judge_by_source(file, name);
    struct owner owner = judge_by_name(code, name);
    if (!owner.rank && !judge->is_quick && code->origin == NO_ID &&
        object_kind(code->object) == OBJECT_FILE &&
        main_has_source(facts_of(judge, code->object), code->object))
        return (struct owner){LIBRARY_SYSTEM, .what = "linked in without its source"};
    return owner;
}

static struct owner judge_unruled(struct owner_judge *judge, const struct written_code *code,
                                  struct runtime_frame frame)
{
    struct object_facts facts =
        code->object ? *facts_of(judge, code->object) : (struct object_facts){0};
    if (facts.rule && !facts.rule->is_own)
        return ruled(facts.rule, BY_OBJECT);
    if (!facts.rule) {
        if (code->is_kernel)
            return (struct owner){LIBRARY_KERNEL, .what = "the kernel"};
        if (!code->object || object_kind(code->object) == OBJECT_OTHER)
            return (struct owner){LIBRARY_UNKNOWN, .what = "in no known binary"};
        if (object_kind(code->object) == OBJECT_VDSO)
            return (struct owner){LIBRARY_SYSTEM, .what = "the kernel's vdso"};
        if (frame.runtime == RUNTIME_JVM && code->name && !strcmp(code->name, "Interpreter"))
            return (struct owner){LIBRARY_INTERPRETER,
                                  .what =
                                      "a method that the JVM has not compiled, and so not named"};
        if (frame.role == ROLE_MACHINERY)
            return (struct owner){LIBRARY_STANDARD, .evidence = BY_OBJECT, .what = "the runtime"};
        if (facts.library)
            return library(facts.library, BY_OBJECT);
    }
    if (code_is_generated(code))
        return judge_generated(judge, code, frame);
    /* An object of the user's still holds the templates of libraries, but its names do not count.
     */
    struct owner owner = judge_compiled(judge, code);
    bool is_template = owner.rank > LIBRARY_SYSTEM;
    return facts.rule && !is_template ? ruled(facts.rule, BY_OBJECT) : owner;
}

struct owner judge_owner(struct owner_judge *judge, const struct written_code *code)
{
    text_clear(&judge->file);
    text_clear(&judge->name);
    append_qualified_name(code, &judge->name);
    struct text scratch = {0};
    struct runtime_frame frame = written_runtime(code, &scratch);
    struct owner owner = {0};
    for (size_t i = judge->rules->count; !owner.rule && i-- > 0;) {
        const struct owner_rule *rule = &judge->rules->items[i];
        if (name_starts_with(text_string(&judge->name), rule->pattern))
            owner = ruled(rule, BY_NAME);
        else if (*file_of(judge, code) && path_holds(file_of(judge, code), rule->pattern))
            owner = ruled(rule, BY_SOURCE);
    }
    if (!owner.rule)
        owner = judge_unruled(judge, code, frame);
    owner.role = owner.role ?: frame.role;
    owner.runtime = frame.runtime;
    text_deinit(&scratch);
    return owner;
}

void owner_judge_deinit(struct owner_judge *judge)
{
    intern_deinit(&judge->objects);
    vec_deinit(&judge->facts);
    text_deinit(&judge->file);
    text_deinit(&judge->name);
}

void owner_label(const struct owner *owner, const struct written_code *code, struct text *out)
{
    static const char *const runtimes[RUNTIMES] = {"generated code", "Python", "Node", "JVM",
                                                   ".NET"};
    const char *object = code->object ? object_short_name(code->object) : "unknown";
    text_append_char(out, '[');
    if (owner->rank == LIBRARY_KERNEL)
        text_append(out, "kernel");
    else if (owner->rank == LIBRARY_INTERPRETER)
        text_append(out, "JVM interpreter");
    else if (owner->role == ROLE_MACHINERY ||
             (code_is_generated(code) && owner->role != ROLE_FUNCTION))
        text_append(out, runtimes[owner->runtime]);
    else if (owner->evidence == BY_OBJECT || !append_package(code, out))
        text_append_bytes(out, object + (*object == '['), strcspn(object + (*object == '['), "]"));
    text_append_char(out, ']');
}

void owner_explain(const struct owner *owner, const struct written_code *code, struct text *verdict,
                   struct text *proof)
{
    static const char *const clues[] = {
        [BY_OBJECT] = "object", [BY_SOURCE] = "source", [BY_NAME] = "name"};
    text_append(verdict, owner->rank ? "Library code: " : "Own code: ");
    if (owner->rule)
        text_printf(verdict, "its %s matches --%s %s", clues[owner->evidence],
                    owner->rule->is_own ? "own" : "library", owner->rule->pattern);
    else if (owner->what)
        text_append(verdict, owner->what);
    else
        text_printf(verdict, "its %s is no known library's", clues[owner->evidence]);
    if (owner->evidence == BY_SOURCE)
        written_file(code, proof);
    else if (owner->evidence == BY_OBJECT || code->is_kernel)
        text_append(proof, code->object ? object_long_name(code->object) : "");
    else
        append_qualified_name(code, proof);
}
