/* Turns a pprof file's mappings, functions and locations into places in objects. Names and lines
 * are the file's own; only a location that has none is looked up in its binary. */
#pragma once

#include "import/importer.h"
#include "import/pprof_file.h"

struct pprof_place {
    struct import_place place;
    /* What the file's pattern of frames to drop leaves of it. Its callees go too. */
    enum { KEPT_WHOLE, KEPT_IN_PART, DROPPED } fate;
};

/* For each location, for the caller to free. */
struct pprof_place *pprof_places(struct importer *importer, const struct pprof_file *file,
                                 struct error *error);
