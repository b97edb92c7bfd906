/* One function with all that is known of each instruction: its cost, where it leads, the source
 * that it came from and its timing. It does not change once made; annotate/listing.h lays it out.
 */
#pragma once

#include "annotate/hot_places.h"
#include "annotate/timing.h"

struct line_cost {
    struct cost self;
    struct cost inclusive; /* also what is called, or on a source line inlined, from here */
};

struct annotated_instruction {
    const char *target_name; /* escaped, such as "energy+0x8"; or NULL */
    const char *data_name;   /* likewise: see accessed_data.h */
    uint64_t callee;         /* where a call or jump out of the function goes, if has_callee */
    uint32_t jump_to;        /* the instruction that it jumps to, or NO_ID */
    uint32_t jump_sources;   /* how many jump to it */
    uint32_t origin;         /* or NO_ID */
    bool has_callee;
    bool is_unrelocated; /* its target is a placeholder: only the name is right */
};

struct used_source {
    const char *path; /* as the compiler saw it */
    const struct source_file *file;
    bool is_stale; /* newer than the binary */
};

struct annotated_line {
    uint32_t source, number;
    const char *owner; /* the inlined function that it is in; NULL for the annotated one */
    bool is_library;   /* that function is no code of the user's */
};

/* A line, and through `caller` the lines at which its function was inlined. */
struct origin {
    uint32_t line, caller;
};

struct annotation {
    const struct selection *selection;
    struct function_code code;
    char *name;           /* not escaped */
    const char *guest;    /* the inlined function for whose sake it is shown, or NULL */
    function_id function; /* NO_ID if no sample ever touched it */
    size_t count;
    struct annotated_instruction *instructions;
    int mnemonic_width;
    unsigned longest_instruction;

    struct series *series;
    size_t series_count;
    struct line_cost *totals; /* by series */
    struct line_cost *costs;  /* by instruction and series; then of calls at no known instruction */
    struct cost inlined_self; /* of the first series; known only with the source */
    bool has_call_costs;

    VEC(struct used_source) sources;
    VEC(struct annotated_line) lines;
    struct origin *origins;
    struct line_cost *line_costs; /* by line and series; then of all that has no line */

    struct timing timing;
    VEC(char *) warnings; /* not escaped */
    struct arena strings;
};

struct annotation_request {
    const struct selection *selection;
    const struct series *series;
    size_t series_count;
    struct code_place place;        /* anywhere in the function */
    const struct function *subject; /* what was asked for, which may be inlined there; or NULL */
    const struct annotate_options *options;
    bool with_source;
    const struct branches *branches; /* or NULL */
    const struct hot_function *hot;  /* or NULL; saves a pass, but has no inclusive costs */
};

/* It needs the annotator and the selection for as long as it lives. */
struct annotation *annotation_create(struct annotator *annotator,
                                     const struct annotation_request *request, struct error *error);
void annotation_destroy(struct annotation *annotation);

/* One series for each member of SERIES's group, if it leads one. The caller frees them. */
struct series *series_of_group(const struct profile *profile, struct series series, size_t *count);

/* Orders two rows of costs: by Self, and only then by what they call. */
int compare_heat(const struct line_cost *a, const struct line_cost *b, size_t series_count);
/* Whether the instruction comes from LINE, directly or by inlining. */
bool annotation_stems_from(const struct annotation *annotation, size_t index, uint32_t line);

static inline const struct instruction *annotation_instruction(const struct annotation *annotation,
                                                               size_t index)
{
    return &annotation->code.disassembly.instructions.items[index];
}

static inline struct line_cost *annotation_costs(const struct annotation *annotation, size_t index)
{
    return &annotation->costs[index * annotation->series_count];
}

static inline struct line_cost *annotation_line_costs(const struct annotation *annotation,
                                                      size_t line)
{
    return &annotation->line_costs[line * annotation->series_count];
}

/* The instruction's own line, or NO_ID. */
static inline uint32_t annotation_line_of(const struct annotation *annotation, size_t index)
{
    uint32_t origin = annotation->instructions[index].origin;
    return origin == NO_ID ? NO_ID : annotation->origins[origin].line;
}

/* The steps of annotation_create that have files of their own. */
void annotation_name_targets(struct annotation *annotation);
void annotation_add_source(struct annotation *annotation, struct annotator *annotator,
                           const struct annotate_options *options);
