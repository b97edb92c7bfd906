/* One function as its author knows it, whichever builds and inlined copies of it a profile has. */
#pragma once

#include <stdatomic.h>

/* What rows append to the label of an inlined function. It may be part of a name that is given. */
#define INLINED_SUFFIX " (inlined)"

/* A new namesake can call for a longer label. The older ones go on selecting the function. */
struct label {
    const char *text;
    const struct label *older;
};

struct identity {
    const char *name;
    _Atomic(const struct label *) label; /* NULL while it has no namesake */
    struct body *body;                   /* stands for the others; a symbol, if it has any */
};
