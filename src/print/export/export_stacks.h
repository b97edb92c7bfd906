/* What the stack formats share: one tree of names, with siblings in the order of their names. */
#pragma once

#include "print/export/export.h"
#include "print/text/layout.h"

/* What tells two names apart. */
enum name_detail { NAME_FUNCTIONS, NAME_LINES, NAME_ADDRESSES };

struct stack_request {
    const struct selection *selection;
    const struct series *series;
    size_t series_count;
    enum name_detail detail;
    enum stack_roots roots; /* not ROOTS_USUAL */
    /* Unless NULL, names the roots in their place. */
    void (*name_root)(const struct profile *profile, const struct context *context,
                      struct text *out);
    struct job *job;
};

struct export_name {
    const char *label;         /* escaped, as is the next */
    const char *object;        /* "" for a root */
    const struct frame *frame; /* some frame of that name; NULL for a root */
    struct source_line line;   /* under NAME_LINES; the file is escaped */
    context_id context;        /* of a root: some context of that name */
};

/* The costs are the sums of all series. */
struct export_node {
    uint32_t name, depth;
    uint32_t parent; /* NO_ID at depth 0 */
    struct cost self, total;
};

/* A part of a node's own cost. */
struct export_part {
    uint32_t node, series;
    struct cost cost;
};

struct stack_export {
    struct stack_request request;
    const struct profile *profile;
    const struct profile_event *event; /* of the first series */
    VEC(struct export_name) names;     /* sorted */
    struct export_node *nodes;         /* in pre-order */
    uint32_t node_count, depth_count;
    struct cost total;
    VEC(struct export_part) parts; /* in no order */
    uint32_t *node_of_bucket;      /* of each that has a selected sample of the series */
    struct string_pool strings;
};

/* The first series of REQUEST, with its lines and roots. */
struct stack_request stack_request_of(const struct export_request *request);

/* False if cancelled. */
bool stack_export_init(struct stack_export *stacks, const struct stack_request *request);
void stack_export_deinit(struct stack_export *stacks);
