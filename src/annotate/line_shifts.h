/* How far each source line moved between two builds of a function, judged by the code alone. A
 * landmark is a kind of instruction, with its constants and names, that only one line yields in
 * each build. Each votes for its distance; a distance that only one landmark has is taken for
 * noise, unless no other does better. */
#pragma once

#include "annotate/annotation.h"

/* A section is the lines of one function, host or inlined. Its number is by its names, since paths
 * may differ between builds. */
uint32_t section_of_line(struct string_pool *names, const struct annotation *annotation,
                         uint32_t line);

struct line_shift {
    int64_t distance;
    bool is_own; /* by a landmark of the line; otherwise it is the section's most common one */
};

/* One for each line of OLD, for the caller to free. */
struct line_shift *line_shifts_between(const struct annotation *old, const struct annotation *new);
