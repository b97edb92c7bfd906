/* What we add to the recorded command's environment, so that Python, Node, the JVM and .NET name
 * their functions. None of it stops a version that does not know it. */
#pragma once

#include "base/text.h"
#include "base/vec.h"

enum runtime_setting {
    PYTHON_MAP,
    NODE_DUMP,
    NODE_MAP,
    NODE_FRAMES,
    JVM_DUMP,
    DOTNET_FILES,
    DOTNET_STUBS,
    RUNTIME_SETTINGS
};

/* A bit for each setting. */
typedef uint32_t setting_set;

/* Zeroed leaves the environment as it is. */
struct runtime_settings {
    setting_set added;
    char *agents_folder;     /* or NULL */
    VEC(char *) environment; /* all of it, ended by NULL */
};

void runtime_settings_init(struct runtime_settings *settings);
/* One line on standard error. */
void runtime_settings_announce(const struct runtime_settings *settings);
void runtime_settings_deinit(struct runtime_settings *settings);

/* Those that a process asks for by itself, so that the files which they make are not ours. WORDS
 * and ENVIRONMENT are as in /proc; the second may be empty. */
setting_set runtime_settings_asked_by(const struct text *words, const struct text *environment);
