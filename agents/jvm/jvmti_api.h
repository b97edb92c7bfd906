/* The few parts of the JVM Tool Interface that the agent uses, by the numbers that its
 * specification gives them, so that building needs no JDK. */
#pragma once

#include <stdint.h>

typedef struct java_class *java_class;
typedef struct java_method *java_method;

/* Both start with a pointer to a table of functions. Those of the tool give 0 for success. */
typedef void *const *const *java_vm;
typedef void *const *const *java_tool;

enum { VM_GET_ENV = 6, TOOL_VERSION_1 = 0x30010000, PHASE_LIVE = 4 };

enum tool_event {
    FIRST_EVENT = 50,
    CLASS_PREPARE = 56,
    COMPILED_METHOD_LOAD = 68,
    DYNAMIC_CODE_GENERATED = 70,
};

struct capabilities {
    unsigned : 11, source_file_name : 1, line_numbers : 1, : 14, compiled_method_load : 1, : 4;
    unsigned others[3];
};

struct line_entry {
    int64_t start;
    int32_t line;
};

/* What HotSpot passes with COMPILED_METHOD_LOAD. The innermost method comes first. */
struct place {
    const char *end; /* of the instructions that it describes */
    int32_t depth;
    const java_method *methods;
    const int32_t *bytecode_indices;
};

enum { INFO_OF_PLACES = 2 };

struct compile_info {
    int32_t kind, major_version, minor_version;
    const struct compile_info *next;
    int32_t place_count;
    const struct place *places;
};

#define TOOL_FUNCTION(number, name, ...)                                                           \
    typedef int name##_type(java_tool tool, __VA_ARGS__);                                          \
    enum { name##_number = (number) }
#define CALL_TOOL(tool, name, ...) ((name##_type *)(*(tool))[name##_number - 1])(tool, __VA_ARGS__)

TOOL_FUNCTION(2, set_event_notification_mode, int is_on, enum tool_event event, void *thread);
TOOL_FUNCTION(47, deallocate, void *memory);
TOOL_FUNCTION(48, get_class_signature, java_class type, char **signature, char **generic);
TOOL_FUNCTION(50, get_source_file_name, java_class type, char **name);
TOOL_FUNCTION(52, get_class_methods, java_class type, int32_t *count, java_method **methods);
TOOL_FUNCTION(57, get_class_loader, java_class type, void **loader);
TOOL_FUNCTION(64, get_method_name, java_method method, char **name, char **signature,
              char **generic);
TOOL_FUNCTION(65, get_method_declaring_class, java_method method, java_class *type);
TOOL_FUNCTION(70, get_line_number_table, java_method method, int32_t *count,
              struct line_entry **lines);
TOOL_FUNCTION(71, get_method_location, java_method method, int64_t *first, int64_t *last);
TOOL_FUNCTION(78, get_loaded_classes, int32_t *count, java_class **types);
TOOL_FUNCTION(88, get_version_number, int32_t *version);
TOOL_FUNCTION(122, set_event_callbacks, void *const *callbacks, int32_t size);
TOOL_FUNCTION(123, generate_events, enum tool_event event);
TOOL_FUNCTION(133, get_phase, int *phase);
TOOL_FUNCTION(142, add_capabilities, const struct capabilities *wanted);
