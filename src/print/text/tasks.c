#include "print/text/tasks.h"

#include "base/escape.h"

#include <inttypes.h>
#include <sys/mman.h>

enum { DEEPEST_INDENT = 200 }; /* keeps the text in proportion to the number of threads */

struct relative {
    size_t first_child, next_sibling; /* places plus one, or 0 */
    bool printed;
};

static int compare_tids(const void *tid, const void *task)
{
    return COMPARE(*(const int32_t *)tid, ((const struct task *)task)->tid);
}

static void append_mappings(struct text *out, const struct space *space, int indent)
{
    for (const struct region *region = space_next(space, 0); region;
         region = space_next(space, region->end)) {
        const struct mapping *mapping = region->mapping;
        text_printf(out, "%*s%" PRIx64 "-%" PRIx64 " %c%c%c%c %08" PRIx64 " %" PRIu64 " ", indent,
                    "", region->start, region->end, mapping->protection & PROT_READ ? 'r' : '-',
                    mapping->protection & PROT_WRITE ? 'w' : '-',
                    mapping->protection & PROT_EXEC ? 'x' : '-',
                    mapping->flags & MAP_SHARED ? 's' : 'p',
                    mapping->file_offset + (region->start - mapping->start), mapping->inode);
        text_append_escaped(out, mapping->path);
        text_append_char(out, '\n');
    }
}

static void print_task(FILE *out, const struct task *task, size_t depth, bool mappings)
{
    struct text line = {0};
    text_printf(&line, "  %8d %8d %8d |%*s", task->pid, task->tid, task->parent_tid,
                task->tid ? (int)MIN(depth + 1, DEEPEST_INDENT) : 0, "");
    int indent = (int)line.length + 2;
    if (task->comm)
        text_append_escaped(&line, task->comm);
    else
        text_printf(&line, ":%d", task->tid);
    text_append_char(&line, '\n');
    if (mappings)
        append_mappings(&line, task->user, indent);
    fputs(text_string(&line), out);
    text_deinit(&line);
}

static void print_family(FILE *out, const struct task *tasks, struct relative *relatives,
                         size_t root, bool mappings)
{
    VEC(size_t) path = {0};
    for (size_t next = root + 1; next || path.count;) {
        if (!next) {
            size_t done = path.items[--path.count];
            next = path.count ? relatives[done].next_sibling : 0;
        } else if (relatives[next - 1].printed) {
            next = relatives[next - 1].next_sibling;
        } else {
            print_task(out, &tasks[next - 1], path.count, mappings);
            relatives[next - 1].printed = true;
            vec_push(&path, next - 1);
            next = relatives[next - 1].first_child;
        }
    }
    vec_deinit(&path);
}

void print_tasks(FILE *out, const struct input *input, bool mappings)
{
    size_t count;
    struct task *tasks = machine_tasks(input->machine, &count);
    struct relative *relatives = NEW(struct relative, count);
    bool *has_parent = NEW(bool, count);
    for (size_t i = count; i-- > 0;) {
        const struct task *parent = NULL;
        if (tasks[i].parent_tid > 0)
            parent = bsearch(&tasks[i].parent_tid, tasks, count, sizeof *tasks, compare_tids);
        if (parent) {
            has_parent[i] = true;
            relatives[i].next_sibling = relatives[parent - tasks].first_child;
            relatives[parent - tasks].first_child = i + 1;
        }
    }
    fputs("#      pid      tid     ppid  comm\n", out);
    /* Reused tids can make a thread its own ancestor; the second pass finds those. */
    for (int pass = 0; pass < 2; pass++)
        for (size_t i = 0; i < count; i++)
            if (!relatives[i].printed && (pass || !has_parent[i]))
                print_family(out, tasks, relatives, i, mappings);
    free(has_parent);
    free(relatives);
    free(tasks);
}
