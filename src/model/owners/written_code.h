/* A function as it was written: in which file, and for which runtime. It serves a profile's frames
 * and a stream's alike. */
#pragma once

#include "model/profile/profile.h"
#include "symbols/jit/runtimes.h"

struct written_code {
    struct object *object;       /* NULL where nothing was mapped */
    const struct symbol *symbol; /* for an inlined function, its host's; may be NULL */
    uint32_t origin;             /* of an inlined function (see inline_frame), or else NO_ID */
    const char *name;            /* NULL if unnamed */
    bool is_kernel;
};

static inline bool cpumode_is_privileged(uint8_t cpumode)
{
    return cpumode == CPUMODE_KERNEL || cpumode == CPUMODE_GUEST_KERNEL ||
           cpumode == CPUMODE_HYPERVISOR;
}

struct written_code written_code_of(const struct profile *profile, function_id id);

/* The parts of the result point into SCRATCH, or into the object. */
struct runtime_frame written_runtime(const struct written_code *code, struct text *scratch);
/* Appends the path of the file that defines it. False if that is unknown. It may have to read the
 * object's debug information. */
bool written_file(const struct written_code *code, struct text *out);
bool code_is_generated(const struct written_code *code);

/* Whether some part of PATH matches PATTERN, which may have the shell's wildcards. */
bool path_holds(const char *path, const char *pattern);
