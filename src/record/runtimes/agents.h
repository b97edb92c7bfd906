/* The files of agents/, which Python and the JVM load. They are compiled in, and unpacked into a
 * cache that outlasts the recording: a daemon may keep the folder on its PYTHONPATH, so its name
 * must not become free for another user to take. */
#pragma once

/* In the path of the folder. */
#define AGENTS_MARK "/perfdrill-agents-"

/* The folder, for the caller to free. NULL if no cache can be written and run from. */
char *agents_unpack(void);
