/* Running the small programs that prepare and finish a recording. */
#pragma once

#include "base/text.h"

#include <stdbool.h>

/* Runs the NULL-ended WORDS and appends what they write to either stream. False if they fail. */
bool program_output(const char *const *words, struct text *out);
/* The file that running NAME would execute, for the caller to free, or NULL. */
char *program_path(const char *name);
