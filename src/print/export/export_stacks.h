/* What the stack formats share: one tree of names, with a root for each command and siblings in
 * the order of their names. */
#pragma once

#include "print/export/export.h"
#include "print/text/layout.h"

struct export_name {
    const char *label;               /* escaped, as is the next */
    const char *object;              /* "" for a command */
    const struct function *function; /* some function of that name; NULL for a command */
};

struct export_node {
    uint32_t name, depth;
    struct cost self, total;
};

struct stack_export {
    const struct profile_event *event;
    const struct selection *selection;
    VEC(struct export_name) names; /* sorted */
    struct export_node *nodes;     /* in pre-order */
    uint32_t node_count, depth_count;
    struct cost total;
    struct string_pool strings;
};

/* False if cancelled. */
bool stack_export_init(struct stack_export *stacks, const struct export_request *request);
void stack_export_deinit(struct stack_export *stacks);

/* For formats that list each stack from its root: a stack's text is its caller's and one frame. */
struct stack_writer {
    void (*add_frame)(const struct stack_export *stacks, const struct export_node *node,
                      struct text *path);
    /* May add to PATH. False stops. */
    bool (*write)(void *context, struct text *path, struct cost cost);
    void *context;
};

/* Writes every stack that has a cost of its own. */
void stack_export_each(const struct stack_export *stacks, const struct stack_writer *writer);
