/* The files that a program's code comes from. Each list begins with the program itself. */
#pragma once

#include "base/string_pool.h"

#include <sys/types.h>

/* Each by a path that leads to it from here, even if it was deleted or lies in a container. */
void mapped_files_of_process(pid_t pid, struct string_pool *files);
/* With the libraries that it is linked against. */
void mapped_files_of_program(const char *path, struct string_pool *files);
