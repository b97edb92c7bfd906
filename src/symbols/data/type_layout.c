#include "symbols/data/type_layout.h"

enum { DEEPEST_MEMBER = 32 };

struct laying {
    const struct layout_request *request;
    layout_rows rows;
    uint64_t line; /* the last that was marked */
};

static void mark_line(struct laying *laying, uint64_t offset, unsigned depth)
{
    unsigned size = laying->request->line_size;
    if (!size || offset / size <= laying->line)
        return;
    laying->line = offset / size;
    vec_push(&laying->rows, {LAYOUT_LINE, depth, laying->line * size, size});
}

static void add_hole(struct laying *laying, uint64_t start, uint64_t end, unsigned depth)
{
    if (laying->request->line_size && start < end)
        vec_push(&laying->rows, {LAYOUT_HOLE, depth, start, end - start});
}

static void add_field(struct laying *laying, struct layout_row row)
{
    const struct layout_request *request = laying->request;
    size_t count = 0;
    const struct type_member *members =
        type_has_fields(row.type) ? type_members(row.type, &count) : NULL;
    bool opens = count && row.depth < DEEPEST_MEMBER &&
                 (!row.depth || (laying->rows.count + count < MOST_LAYOUT_ROWS &&
                                 (!request->opens || request->opens(request->context, &row))));
    row.kind = opens ? LAYOUT_OPEN : LAYOUT_FIELD;
    vec_push(&laying->rows, row);
    if (!opens)
        return;
    uint64_t reached = row.offset;
    for (const struct type_member *member = members; member < members + count; member++) {
        uint64_t offset = row.offset + member->offset, size = member_size(member);
        bool may_go_on = member == members + count - 1 && row.end == UINT64_MAX;
        add_hole(laying, reached, offset, row.depth + 1);
        mark_line(laying, offset, row.depth + 1);
        add_field(laying, (struct layout_row){.depth = row.depth + 1,
                                              offset,
                                              size,
                                              may_go_on ? UINT64_MAX : offset + size,
                                              member->type,
                                              member});
        reached = MAX(reached, offset + size);
    }
    add_hole(laying, reached, row.offset + row.size, row.depth + 1);
    row.kind = LAYOUT_CLOSE;
    vec_push(&laying->rows, row);
}

layout_rows type_layout(const struct data_type *type, const struct layout_request *request)
{
    struct laying laying = {request};
    add_field(&laying, (struct layout_row){.size = type->size, .end = UINT64_MAX, .type = type});
    return laying.rows;
}
