#include "symbols/data/type_place.h"

#include "base/vec.h"

enum { DEEPEST_MEMBER = 32, MOST_MEMBERS = 1 << 16 };

bool same_type(const struct data_type *a, const struct data_type *b)
{
    return a == b || (a->size == b->size &&
                      ((a->die.addr && a->die.addr == b->die.addr) || !strcmp(a->name, b->name)));
}

/* A last array of at most one element stands for as many as were allocated. */
static bool is_open_ended(const struct data_type *type)
{
    for (int depth = 0; type->kind == TYPE_STRUCT && depth < DEEPEST_MEMBER; depth++) {
        size_t count;
        const struct type_member *members = type_members(type, &count);
        if (!count)
            return false;
        type = members[count - 1].type;
    }
    return type->kind == TYPE_ARRAY && type->size <= type_target(type)->size;
}

static bool member_holds(const struct data_type *whole, const struct type_member *member,
                         bool is_last, uint64_t offset)
{
    if (offset < member->offset)
        return false;
    /* An empty base class has a byte of its own only in name. */
    size_t count = 1;
    if (member->type->kind == TYPE_STRUCT && member->type->size == 1)
        type_members(member->type, &count);
    return (count && offset - member->offset < member_size(member)) ||
           (is_last && whole->kind == TYPE_STRUCT && is_open_ended(member->type));
}

static bool are_alternatives(const struct data_type *whole, const struct type_member *member)
{
    return whole->kind == TYPE_UNION || member->role >= MEMBER_TAG || member->bits;
}

/* The one member that holds OFFSET. A field may lie in a base class's padding, and comes later. */
static const struct type_member *member_at(const struct data_type *type, uint64_t offset,
                                           unsigned size)
{
    size_t count, holders = 0, fitting = 0;
    const struct type_member *members = type_members(type, &count), *found = NULL, *fit = NULL;
    for (size_t i = 0; i < count && members[i].offset <= offset; i++) {
        const struct type_member *member = &members[i];
        if (!member_holds(type, member, i + 1 == count, offset))
            continue;
        holders = are_alternatives(type, member) ? holders + 1 : 1;
        found = member;
        bool is_scalar = !type_has_fields(member->type) && member->type->kind != TYPE_ARRAY;
        if (!is_scalar || member->bits ||
            (member->offset == offset && member->type->size == size)) {
            fitting++;
            fit = member;
        }
    }
    return holders == 1 ? found : fitting == 1 ? fit : NULL;
}

/* Seeks the array that STRIDE steps through. */
static bool find_indexed(struct type_place *place, uint64_t stride)
{
    const struct data_type *type = place->type;
    uint64_t offset = place->offset;
    for (int depth = 0; depth < DEEPEST_MEMBER; depth++) {
        if (type->kind == TYPE_ARRAY) {
            const struct data_type *element = type_target(type);
            if (!element->size)
                return false;
            place->element_size = element->size;
            place->span = place->span ?: MAX(type->size, element->size);
            if (!(stride % element->size) ||
                (!type_has_fields(element) && element->kind != TYPE_ARRAY))
                return true;
            offset %= element->size;
            type = element;
            continue;
        }
        const struct type_member *member =
            type_has_fields(type) ? member_at(type, offset, 0) : NULL;
        if (!member)
            return false;
        offset -= member->offset;
        type = member->type;
    }
    return false;
}

bool type_place_find(const struct data_type *type, int64_t offset, uint64_t stride, bool is_alone,
                     struct type_place *place)
{
    bool repeats = false;
    for (int depth = 0; type->kind == TYPE_ARRAY && depth < DEEPEST_MEMBER; depth++) {
        type = type_target(type);
        repeats = true;
    }
    int64_t size = (int64_t)type->size;
    if (type->kind == TYPE_OPAQUE || type->kind == TYPE_ARRAY || !size)
        return false;
    bool is_scalar = !type_has_fields(type),
         is_open = !repeats && !is_scalar && is_open_ended(type);
    bool steps_over_it = stride && !(stride % type->size) && !is_open;
    /* Past a structure there may as well lie a payload, or the rest of a larger one. */
    if (repeats || (!is_alone && (is_scalar || steps_over_it))) {
        offset = (offset % size + size) % size;
        stride = is_scalar || steps_over_it ? 0 : stride;
    }
    *place = (struct type_place){type, (uint64_t)offset};
    if (offset < 0 || (offset >= size && !is_open))
        return false;
    return !stride || find_indexed(place, stride);
}

/* False if the alternatives disagree. */
static bool find_pointee(const struct data_type *type, uint64_t offset, int depth,
                         size_t *work_left, const struct data_type **pointee)
{
    if (depth == DEEPEST_MEMBER)
        return false;
    if (type->kind == TYPE_ARRAY && type_target(type)->size)
        return find_pointee(type_target(type), offset % type_target(type)->size, depth + 1,
                            work_left, pointee);
    if (type->kind == TYPE_POINTER && !offset) {
        const struct data_type *before = *pointee;
        *pointee = type_target(type);
        return !before || same_type(before, *pointee);
    }
    size_t count = 0;
    const struct type_member *members = type_has_fields(type) ? type_members(type, &count) : NULL;
    if (count > *work_left)
        return false;
    *work_left -= count;
    for (size_t i = 0; i < count && members[i].offset <= offset; i++)
        if (member_holds(type, &members[i], i + 1 == count, offset) &&
            !find_pointee(members[i].type, offset - members[i].offset, depth + 1, work_left,
                          pointee))
            return false;
    return true;
}

const struct data_type *type_place_pointee(const struct type_place *place)
{
    const struct data_type *pointee = NULL;
    bool is_one = find_pointee(place->type, place->offset, 0, &(size_t){MOST_MEMBERS}, &pointee);
    return is_one && pointee && pointee->kind != TYPE_OPAQUE ? pointee : NULL;
}

static void append_bit_fields(const struct data_type *type, uint64_t offset, const char *separator,
                              struct text *out)
{
    size_t count;
    const struct type_member *members = type_members(type, &count);
    for (size_t i = 0; i < count; i++)
        if (members[i].bits && member_holds(type, &members[i], false, offset)) {
            text_printf(out, "%s%s", separator, members[i].name);
            separator = "|";
        }
}

void type_place_field(const struct type_place *place, unsigned size, struct text *out)
{
    const struct data_type *type = place->type;
    uint64_t offset = place->offset;
    size_t start = out->length;
    for (int depth = 0; type_has_fields(type) && depth < DEEPEST_MEMBER; depth++) {
        const char *separator = out->length > start ? "." : "";
        const struct type_member *member = member_at(type, offset, size);
        if (!member)
            return append_bit_fields(type, offset, separator, out);
        if (*member->name)
            text_printf(out, "%s%s", separator, member->name);
        offset -= member->offset;
        type = member->type;
    }
}

void type_place_path(const struct type_place *place, unsigned size, struct text *out)
{
    const char *start = place->type->name, *end = start;
    int depth = 0;
    for (const char *at = start; *at; at++) {
        depth += *at == '<';
        if (!depth && (*at == ' ' || *at == ':'))
            start = at + 1;
        else if (!depth)
            end = at + 1;
        depth -= *at == '>' && depth;
    }
    size_t before = out->length;
    text_printf(out, "%.*s.", (int)MAX(end - start, 0), start);
    size_t named = out->length;
    type_place_field(place, size, out);
    if (out->length == named)
        out->length = before;
}
