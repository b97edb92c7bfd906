#include "print/export/export_folded.h"

#include "print/export/quoting.h"
#include "symbols/objects/supplied.h"

static void add_frame(const struct export_name *name, struct text *path)
{
    /* An import may have no command; folded stacks then come out as they went in. */
    if (!name->frame && !strcmp(name->label, UNKNOWN_NAME))
        return;
    if (path->length)
        text_append_char(path, ';');
    text_append_folded(path, name->label);
}

void export_folded(const struct stack_export *stacks, FILE *stream)
{
    struct text path = {0};
    size_t *lengths = NEW(size_t, stacks->depth_count + 1); /* of the path, before each depth */
    for (uint32_t i = 0; i < stacks->node_count; i++) {
        const struct export_node *node = &stacks->nodes[i];
        path.length = lengths[node->depth];
        add_frame(&stacks->names.items[node->name], &path);
        lengths[node->depth + 1] = path.length;
        if (!node->self.samples)
            continue;
        text_append_char(&path, ' ');
        text_append_decimal(&path, node->self.period, 0, ' ');
        text_append_char(&path, '\n');
        if (!layout_flush(&path, stream))
            break;
    }
    free(lengths);
    text_deinit(&path);
}
