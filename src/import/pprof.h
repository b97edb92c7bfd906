/* pprof's profile.proto, as Go, gperftools' converters and the continuous profilers write it. */
#pragma once

#include "import/importer.h"

extern const struct import_format pprof_format;
