/* Opens other tools' profiles, which are known by their content, compressed or not. Each becomes an
 * input with one source of samples, which parses the file when a profile is loaded. */
#pragma once

#include "model/machine/input.h"

/* Sets *INPUT, or leaves it NULL if PATH is of no format that is imported, or cannot be looked at.
 * False on any other failure. NAME stands for PATH in messages unless it is NULL. Both must outlive
 * the input. */
bool import_open(const char *path, const char *name, const struct input_options *options,
                 struct input **input, struct job *job, struct error *error);
