/* Keeps the files that name a recording's generated code, which go when its runtimes do. */
#pragma once

#include "base/error.h"
#include "base/job.h"

/* Copies those of the recording at PATH into its side folder, which must exist. */
bool jit_copies_keep(const char *path, struct job *job, struct error *error);
