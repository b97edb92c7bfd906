/* `perfdrill record` has a JVM load this once it runs. It writes a jitdump with the compiled code,
 * the methods and lines that each part of it stems from, and the bytecodes of the program's
 * methods. It asks for nothing that changes how the JVM compiles or runs. */
#include "bytecodes.h"
#include "dump_writer.h"

#include <pthread.h>
#include <search.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *described; /* a tree of the methods that the dump has */
static uint64_t code_count;

/* Any of the strings may be NULL. */
struct names {
    char *type, *method, *signature, *file;
};

static struct names names_of(java_tool tool, java_method method)
{
    struct names names = {0};
    java_class type;
    if (CALL_TOOL(tool, get_method_declaring_class, method, &type))
        return names;
    CALL_TOOL(tool, get_class_signature, type, &names.type, NULL);
    CALL_TOOL(tool, get_source_file_name, type, &names.file);
    CALL_TOOL(tool, get_method_name, method, &names.method, &names.signature, NULL);
    return names;
}

static void names_deinit(java_tool tool, struct names *names)
{
    CALL_TOOL(tool, deallocate, names->type);
    CALL_TOOL(tool, deallocate, names->method);
    CALL_TOOL(tool, deallocate, names->signature);
    CALL_TOOL(tool, deallocate, names->file);
}

/* Writes "[Ljava/lang/String;" as "java.lang.String[]", and returns what follows. A hidden class
 * has a dot where its name has a slash. */
static const char *dump_type(const char *at)
{
    static const char letters[] = "BCDFIJSVZ";
    static const char *const primitives[] = {"byte", "char",  "double", "float",  "int",
                                             "long", "short", "void",   "boolean"};
    size_t dimensions = strspn(at, "[");
    at += dimensions;
    const char *letter = strchr(letters, *at);
    if (letter)
        dump_text(primitives[letter - letters]);
    while (!letter && *++at != ';')
        dump_bytes(*at == '/' ? "." : *at == '.' ? "/" : at, 1);
    while (dimensions--)
        dump_text("[]");
    return at + 1;
}

/* A class may have parentheses in its name, as Kotlin's often do. */
static const char *result_type(const char *signature)
{
    const char *at = signature;
    while (*at != ')')
        at = *at == 'L' ? strchr(at, ';') : at + 1;
    return at + 1;
}

/* As in the JVM's own map: "int com.shop.Cart.total(java.util.List, int)". */
static void dump_name(const struct names *names)
{
    if (names->type && names->signature) {
        dump_type(result_type(names->signature));
        dump_text(" ");
        dump_type(names->type);
        dump_text(".");
        dump_text(names->method);
        dump_text("(");
        for (const char *at = names->signature + 1; *at != ')';)
            if (*(at = dump_type(at)) != ')')
                dump_text(", ");
        dump_text(")");
    }
    dump_bytes("", 1);
}

/* "com/shop/Cart.java" */
static void dump_file(const struct names *names)
{
    if (names->type && names->file) {
        const char *slash = strrchr(names->type, '/');
        dump_bytes(names->type + 1, slash ? (size_t)(slash - names->type) : 0);
        dump_text(names->file);
    }
    dump_bytes("", 1);
}

static int compare_methods(const void *a, const void *b)
{
    return ((uintptr_t)a > (uintptr_t)b) - ((uintptr_t)a < (uintptr_t)b);
}

static void describe_method(java_tool tool, java_method method)
{
    if (tfind(method, &described, compare_methods))
        return;
    tsearch(method, &described, compare_methods);
    struct names names = names_of(tool, method);
    int64_t first, last;
    bool has_bytecodes =
        names.type && !CALL_TOOL(tool, get_method_location, method, &first, &last) && last >= 0;
    struct line_entry *lines = NULL;
    int32_t line_count = 0;
    CALL_TOOL(tool, get_line_number_table, method, &line_count, &lines);
    dump_begin(JITDUMP_JVM_METHOD);
    dump_u64((uintptr_t)method);
    dump_u64(has_bytecodes ? bytecodes_of(method) : 0);
    dump_u32(has_bytecodes ? (uint32_t)last + 1 : 0);
    dump_name(&names);
    dump_file(&names);
    for (int32_t i = 0; lines && i < line_count; i++) {
        dump_u32((uint32_t)lines[i].start);
        dump_u32((uint32_t)lines[i].line);
    }
    dump_end();
    CALL_TOOL(tool, deallocate, lines);
    names_deinit(tool, &names);
}

static void describe_places(java_tool tool, const struct compile_info *info, const char *code)
{
    const struct place *end = info->places + info->place_count;
    for (const struct place *place = info->places; place < end; place++)
        for (int32_t i = 0; i < place->depth; i++)
            describe_method(tool, place->methods[i]);
    dump_begin(JITDUMP_JVM_PLACES);
    for (const struct place *place = info->places; place < end; place++) {
        dump_u32((uint32_t)(place->end - code));
        dump_u32((uint32_t)place->depth);
        for (int32_t i = 0; i < place->depth; i++) {
            dump_u64((uintptr_t)place->methods[i]);
            dump_u32(place->bytecode_indices[i] < 0 ? 0 : (uint32_t)place->bytecode_indices[i]);
        }
    }
    dump_end();
}

static void begin_code(const char *code, int32_t size)
{
    dump_begin(JITDUMP_CODE_LOAD);
    dump_u32((uint32_t)getpid());
    dump_u32(0); /* the thread */
    dump_u64((uintptr_t)code);
    dump_u64((uintptr_t)code);
    dump_u64((uint64_t)size);
    dump_u64(code_count++);
}

static void on_compiled_method(java_tool tool, java_method method, int32_t size, const char *code,
                               int32_t map_length, const void *map, const struct compile_info *info)
{
    (void)map_length, (void)map;
    struct names names = names_of(tool, method);
    while (info && info->kind != INFO_OF_PLACES)
        info = info->next;
    pthread_mutex_lock(&lock);
    if (info)
        describe_places(tool, info, code);
    begin_code(code, size);
    dump_name(&names);
    dump_bytes(code, (size_t)size);
    dump_end();
    pthread_mutex_unlock(&lock);
    names_deinit(tool, &names);
}

/* The JVM may have freed a stub by the time that it tells of it, so its bytes are left out. */
static void on_stub(java_tool tool, const char *name, const char *code, int32_t size)
{
    (void)tool;
    pthread_mutex_lock(&lock);
    begin_code(code, size);
    dump_bytes(name, strlen(name) + 1);
    dump_end();
    pthread_mutex_unlock(&lock);
}

/* The JDK's own classes, which have no loader, would take longer than a short program runs. */
static void on_class(java_tool tool, void *jni, void *thread, java_class type)
{
    (void)jni, (void)thread;
    void *loader;
    java_method *methods;
    int32_t count;
    if (CALL_TOOL(tool, get_class_loader, type, &loader) || !loader ||
        CALL_TOOL(tool, get_class_methods, type, &count, &methods))
        return;
    pthread_mutex_lock(&lock);
    for (int32_t i = 0; i < count; i++)
        describe_method(tool, methods[i]);
    pthread_mutex_unlock(&lock);
    CALL_TOOL(tool, deallocate, methods);
}

static void follow(java_tool tool, enum tool_event event)
{
    CALL_TOOL(tool, set_event_notification_mode, true, event, NULL);
}

static void follow_classes(java_tool tool)
{
    java_class *types;
    int32_t count;
    follow(tool, CLASS_PREPARE);
    if (CALL_TOOL(tool, get_loaded_classes, &count, &types))
        return;
    for (int32_t i = 0; i < count; i++)
        on_class(tool, NULL, NULL, types[i]);
    CALL_TOOL(tool, deallocate, types);
}

__attribute__((visibility("default"))) int Agent_OnAttach(java_vm vm, char *options, void *unused);

/* A JVM that is not yet ready is asked again. Failure is never reported, since it would print. */
int Agent_OnAttach(java_vm vm, char *options, void *unused)
{
    (void)options, (void)unused;
    static bool has_started;
    static const struct capabilities wanted = {
        .source_file_name = 1, .line_numbers = 1, .compiled_method_load = 1};
    void *const callbacks[] = {[CLASS_PREPARE - FIRST_EVENT] = on_class,
                               [COMPILED_METHOD_LOAD - FIRST_EVENT] = on_compiled_method,
                               [DYNAMIC_CODE_GENERATED - FIRST_EVENT] = on_stub};
    int (*get_tool)(java_vm, java_tool *, int32_t) = (*vm)[VM_GET_ENV];
    java_tool tool;
    int phase;
    if (has_started || get_tool(vm, &tool, TOOL_VERSION_1) || CALL_TOOL(tool, get_phase, &phase) ||
        phase != PHASE_LIVE || CALL_TOOL(tool, add_capabilities, &wanted) ||
        CALL_TOOL(tool, set_event_callbacks, callbacks, (int32_t)sizeof callbacks) || !dump_open())
        return 0;
    has_started = true;
    bool knows_bytecodes = bytecodes_init(tool);
    follow(tool, DYNAMIC_CODE_GENERATED);
    follow(tool, COMPILED_METHOD_LOAD);
    CALL_TOOL(tool, generate_events, DYNAMIC_CODE_GENERATED);
    if (knows_bytecodes)
        follow_classes(tool);
    CALL_TOOL(tool, generate_events, COMPILED_METHOD_LOAD);
    return 0;
}
