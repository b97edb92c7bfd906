#include "symbols/unwind/function_roles.h"

#include "base/memory.h"

#include <string.h>

struct named_role {
    const char *name;
    enum stack_role role;
};

static const struct named_role c_roles[] = {
    {"_start", ROLE_ROOT},
    {"__start_context", ROLE_ROOT},
    {"__startcontext", ROLE_ROOT},
    {"make_fcontext", ROLE_ROOT},
    {"main", ROLE_MAIN},
    {"_start_c", ROLE_STARTUP},
    {"__libc_start_main", ROLE_STARTUP},
    {"__libc_start_call_main", ROLE_STARTUP},
    {"libc_start_main_stage2", ROLE_STARTUP},
    {"start_thread", ROLE_STARTUP},
    {"clone", ROLE_STARTUP},
    {"__clone", ROLE_STARTUP},
    {"clone3", ROLE_STARTUP},
    {"__clone3", ROLE_STARTUP},
};

/* After mcall and morestack the goroutine may run on elsewhere, or its stack may have moved. */
static const struct named_role go_roles[] = {
    {"goexit", ROLE_ROOT},
    {"mstart", ROLE_ROOT},
    {"rt0_go", ROLE_ROOT},
    {"mcall", ROLE_ROOT},
    {"morestack", ROLE_ROOT},
    {"systemstack", ROLE_SWITCHES_STACK},
    {"asmcgocall", ROLE_SWITCHES_STACK},
    {"cgocallback", ROLE_SWITCHES_STACK},
    {"sigtramp", ROLE_SWITCHES_STACK},
    {"nanotime1", ROLE_SWITCHES_STACK},
    {"walltime", ROLE_SWITCHES_STACK},
    {"walltime1", ROLE_SWITCHES_STACK},
    {"vgetrandom1", ROLE_SWITCHES_STACK},
    {"asyncPreempt", ROLE_INJECTED},
    {"sigpanic0", ROLE_INJECTED},
    {"sigpanic", ROLE_INJECTED},
};

/* A version or Go's ABI may follow the name. */
static enum stack_role find_role(const struct named_role *roles, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = *name == *roles[i].name ? strlen(roles[i].name) : 0;
        if (length && !strncmp(name, roles[i].name, length) &&
            (!name[length] || name[length] == '@' || !strcmp(name + length, ".abi0")))
            return roles[i].role;
    }
    return ROLE_NONE;
}

enum stack_role stack_role_of(const struct symbol *symbol)
{
    static const char go_runtime[] = "runtime.";
    const char *name = symbol ? symbol->raw_name : "";
    if (name[0] == '_' && name[1] == 'Z')
        return ROLE_NONE;
    if (!strncmp(name, go_runtime, strlen(go_runtime)))
        return find_role(go_roles, ARRAY_SIZE(go_roles), name + strlen(go_runtime));
    if (!strcmp(name, "time.now"))
        return ROLE_SWITCHES_STACK;
    return find_role(c_roles, ARRAY_SIZE(c_roles), name);
}
