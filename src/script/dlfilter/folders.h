/* Where plugins and scripts are kept: perf's, if it is installed, and our own. */
#pragma once

/* $PERF_EXEC_PATH, or the folder of an installed perf; NULL if there is none. */
const char *perf_exec_path(void);

/* A file or folder that comes with the program, for the caller to free: at IN_BUILD_TREE beside the
 * executable if that exists, and otherwise INSTALLED. */
char *shipped_path(const char *in_build_tree, const char *installed);
