#include "print/export/export_folded.h"

#include "print/export/quoting.h"
#include "symbols/objects/supplied.h"

static void add_frame(const struct stack_export *stacks, const struct export_node *node,
                      struct text *path)
{
    const char *label = stacks->names.items[node->name].label;
    /* An import may have no command; folded stacks then come out as they went in. */
    if (!node->depth && !strcmp(label, UNKNOWN_NAME))
        return;
    if (path->length)
        text_append_char(path, ';');
    text_append_folded(path, label);
}

static bool write_line(void *stream, struct text *path, struct cost cost)
{
    text_append_char(path, ' ');
    text_append_decimal(path, cost.period, 0, ' ');
    text_append_char(path, '\n');
    return layout_flush(path, stream);
}

void export_folded(const struct stack_export *stacks, FILE *stream)
{
    stack_export_each(stacks, &(struct stack_writer){add_frame, write_line, stream});
}
