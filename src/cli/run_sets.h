/* The recordings that a folder or a pattern stands for. */
#pragma once

#include "base/error.h"
#include "base/options.h"
#include "base/string_pool.h"

/* A folder that is not itself a recording. */
bool names_a_folder_of_runs(const char *path);
/* Adds NAME, or what it stands for in the order of their names, which NAMES then holds. */
bool run_set_add(word_list *paths, const char *name, struct string_pool *names,
                 struct error *error);
