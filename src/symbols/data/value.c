#include "symbols/data/value.h"

#include "symbols/data/evaluate.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { DEEPEST_MEMBER = 16, MOST_MEMBERS = 1 << 14 };

/* A part of a variable, or of memory once a pointer has been followed. */
struct part {
    const struct live_frame *frame;
    const struct placed_variable *variable; /* NULL in memory */
    const struct data_type *type;
    uint64_t offset; /* or the address */
    uint8_t first_bit, bits;
};

/* Strings that are a pointer and a length. */
static const struct {
    const char *type, *start, *start_within, *length;
} string_forms[] = {
    {"&str", "data_ptr", NULL, "length"},
    {"string", "str", NULL, "len"},
    {"class std::basic_string_view<char,", "_M_str", NULL, "_M_len"},
    {"class std::__cxx11::basic_string<char,", "_M_dataplus", "_M_p", "_M_string_length"},
};

struct placed_variable place_variable(const struct frame_site *site,
                                      const struct variable *variable)
{
    const struct variable_details *details = variable_details(site->function, variable);
    if (!details || !frame_site_trusts(site, &details->locations))
        return (struct placed_variable){details ? details->type : NULL};
    struct expression location = locations_at(&details->locations, site->address);
    bool outlasts_call =
        site->is_return && details->locations.is_list &&
        locations_at(&details->locations, site->address + 1).operations == location.operations;
    return (struct placed_variable){details->type, location, outlasts_call};
}

static bool read_bytes(const struct part *part, void *buffer, size_t size)
{
    if (!part->variable)
        return live_frame_read(part->frame, part->offset, buffer, size) == size;
    return read_located(part->frame, part->variable->location, part->variable->type->size,
                        part->offset, buffer, size);
}

static bool read_number(const struct part *part, uint64_t *number)
{
    uint8_t bytes[8];
    uint64_t size = part->bits ? (part->first_bit + part->bits + 7U) / 8 : part->type->size;
    if (!size || size > sizeof bytes || !read_bytes(part, bytes, size))
        return false;
    unsigned width = part->bits ?: 8 * size;
    unsigned low = live_frame_is_big_endian(part->frame) ? 8 * size - part->first_bit - width
                                                         : part->first_bit;
    uint64_t top = live_frame_number(part->frame, bytes, size) >> low << (64 - width);
    *number =
        part->type->is_signed ? (uint64_t)((int64_t)top >> (64 - width)) : top >> (64 - width);
    return true;
}

static struct part part_at(struct part whole, const struct type_member *member)
{
    return (struct part){whole.frame,       whole.variable,
                         member->type,      whole.offset + member->offset,
                         member->first_bit, member->bits};
}

static bool follow(struct part *part)
{
    uint64_t address;
    if (!read_number(part, &address))
        return false;
    *part = (struct part){part->frame, NULL, type_target(part->type), address};
    return true;
}

static bool is_variant(const struct type_member *member)
{
    return member->role == MEMBER_VARIANT || member->role == MEMBER_LAST_VARIANT;
}

/* The variant that a Rust enum holds, or NULL. */
static const struct type_member *variant_of(const struct part *part)
{
    size_t count;
    const struct type_member *members = type_members(part->type, &count), *found = NULL;
    uint64_t tag = 0, mask = 0;
    for (size_t i = 0; i < count; i++) {
        struct part inner = part_at(*part, &members[i]);
        if (members[i].role != MEMBER_TAG)
            continue;
        if (!read_number(&inner, &tag))
            return NULL;
        mask = inner.type->size < 8 ? (1ULL << 8 * inner.type->size) - 1 : UINT64_MAX;
    }
    for (size_t i = 0; i < count; i++)
        if (members[i].role == MEMBER_VARIANT ? !((members[i].value ^ tag) & mask)
                                              : members[i].role == MEMBER_LAST_VARIANT && !found)
            found = &members[i];
    return found;
}

/* Also looks in base classes and in members without a name. */
static const struct type_member *find_member(struct part *part, const char *name, int depth,
                                             size_t *work_left)
{
    size_t count = 0;
    const struct type_member *members =
        type_has_fields(part->type) ? type_members(part->type, &count) : NULL;
    if (depth > DEEPEST_MEMBER || count > *work_left)
        return NULL;
    *work_left -= count;
    for (size_t i = 0; i < count; i++)
        if (!strcmp(members[i].name, name))
            return &members[i];
    for (size_t i = 0; i < count; i++) {
        struct part inner = part_at(*part, &members[i]);
        const struct type_member *found =
            *members[i].name ? NULL : find_member(&inner, name, depth + 1, work_left);
        if (found) {
            *part = inner;
            return found;
        }
    }
    return NULL;
}

/* VALUE_COMPOUND if the step was taken. */
static enum value_kind step_to_member(struct part *part, const char *name)
{
    for (int i = 0; part->type->kind == TYPE_POINTER; i++)
        if (i == DEEPEST_MEMBER || !follow(part))
            return VALUE_UNAVAILABLE;
    const struct type_member *member = find_member(part, name, 0, &(size_t){MOST_MEMBERS});
    if (!member)
        return part->type->kind == TYPE_OPAQUE ? VALUE_UNAVAILABLE : VALUE_ABSENT;
    const struct type_member *held = is_variant(member) ? variant_of(part) : member;
    *part = part_at(*part, member);
    return held == member ? VALUE_COMPOUND : held ? VALUE_ABSENT : VALUE_UNAVAILABLE;
}

static enum value_kind step_to_element(struct part *part, uint64_t index)
{
    if (part->type->is_reference && !follow(part))
        return VALUE_UNAVAILABLE;
    const struct data_type *whole = part->type, *element = type_target(whole);
    if (!element->size ||
        (whole->kind == TYPE_ARRAY && whole->size && index >= whole->size / element->size))
        return VALUE_ABSENT;
    if (whole->kind == TYPE_POINTER && !follow(part))
        return VALUE_UNAVAILABLE;
    part->type = element;
    part->offset += index * element->size;
    return VALUE_COMPOUND;
}

/* At most LIMIT bytes, or fewer before a zero. */
static bool read_string(struct part part, uint64_t limit, bool ends_at_zero, struct value *value)
{
    size_t wanted = MIN(limit, sizeof value->string), got = wanted;
    uint64_t address;
    if (part.variable && address_of_located(part.frame, part.variable->location, &address)) {
        part.offset += address;
        part.variable = NULL;
    }
    if (!part.variable)
        got = live_frame_read(part.frame, part.offset, value->string, wanted);
    else if (!read_bytes(&part, value->string, wanted))
        return false;
    value->length = ends_at_zero ? strnlen(value->string, got) : got;
    return value->length < got || got == wanted;
}

static enum value_kind read_counted_string(struct part whole, size_t form, struct value *value)
{
    struct part start = whole, length = whole;
    const char *within = string_forms[form].start_within;
    uint64_t count;
    if (step_to_member(&start, string_forms[form].start) != VALUE_COMPOUND ||
        (within && step_to_member(&start, within) != VALUE_COMPOUND) ||
        step_to_member(&length, string_forms[form].length) != VALUE_COMPOUND)
        return VALUE_COMPOUND;
    return read_number(&length, &count) && follow(&start) && read_string(start, count, false, value)
               ? VALUE_STRING
               : VALUE_UNAVAILABLE;
}

static enum value_kind read_part(struct part part, int depth, struct value *value);

/* A structure with a single field is a wrapper, and has that field's value. */
static enum value_kind read_structure(struct part part, int depth, struct value *value)
{
    for (size_t i = 0; i < ARRAY_SIZE(string_forms); i++)
        if (!strncmp(part.type->name, string_forms[i].type, strlen(string_forms[i].type)))
            return read_counted_string(part, i, value);
    size_t count;
    const struct type_member *members = type_members(part.type, &count);
    for (size_t i = 0; i < count; i++) {
        if (!is_variant(&members[i]))
            continue;
        const struct type_member *held = variant_of(&part);
        value->name = held ? held->name : NULL;
        value->bits = held ? held->value : 0;
        return held ? VALUE_NAME : VALUE_UNAVAILABLE;
    }
    return count == 1 ? read_part(part_at(part, members), depth + 1, value) : VALUE_COMPOUND;
}

static enum value_kind name_enumerator(const struct part *part, struct value *value)
{
    size_t count;
    const struct type_member *members = type_members(part->type, &count);
    unsigned spare = part->type->size < 8 ? 64 - 8 * part->type->size : 0;
    for (size_t i = 0; i < count; i++)
        if (members[i].value << spare == value->bits << spare) {
            value->name = members[i].name;
            return VALUE_NAME;
        }
    return part->type->is_signed ? VALUE_SIGNED : VALUE_UNSIGNED;
}

static enum value_kind read_part(struct part part, int depth, struct value *value)
{
    const struct data_type *type = part.type;
    if (depth > DEEPEST_MEMBER)
        return VALUE_UNAVAILABLE;
    if (type->is_reference)
        return follow(&part) ? read_part(part, depth + 1, value) : VALUE_UNAVAILABLE;
    if (type_has_fields(type))
        return read_structure(part, depth, value);
    if (type->kind == TYPE_ARRAY)
        return !type_target(type)->is_character                           ? VALUE_COMPOUND
               : read_string(part, type->size ?: UINT64_MAX, true, value) ? VALUE_STRING
                                                                          : VALUE_UNAVAILABLE;
    if (!read_number(&part, &value->bits))
        return VALUE_UNAVAILABLE;
    switch (type->kind) {
    case TYPE_SIGNED:
    case TYPE_UNSIGNED:
        return type->is_character && value->bits >= ' ' && value->bits <= '~' ? VALUE_CHARACTER
               : type->is_signed                                              ? VALUE_SIGNED
                                                                              : VALUE_UNSIGNED;
    case TYPE_BOOLEAN:
        value->name = value->bits ? "true" : "false";
        return value->bits > 1 ? VALUE_UNSIGNED : VALUE_NAME;
    case TYPE_FLOAT:
        return type->size == 4 ? VALUE_FLOAT : type->size == 8 ? VALUE_DOUBLE : VALUE_UNAVAILABLE;
    case TYPE_ENUM:
        return name_enumerator(&part, value);
    case TYPE_POINTER:
        return type_target(type)->is_character && follow(&part) &&
                       read_string(part, UINT64_MAX, true, value)
                   ? VALUE_STRING
                   : VALUE_POINTER;
    default:
        return VALUE_UNAVAILABLE;
    }
}

void value_read(const struct live_frame *frame, const struct placed_variable *variable,
                const struct value_path *path, struct value *value)
{
    struct part part = {frame, variable, variable->type};
    struct live_frame with_spared;
    if (variable->outlasts_call && frame->spared) {
        with_spared = *frame;
        with_spared.state.known |= frame->spared;
        part.frame = &with_spared;
    }
    value->bits = 0;
    value->kind = variable->location.count ? VALUE_COMPOUND : VALUE_UNAVAILABLE;
    for (size_t i = 0; path && i < path->steps.count && value->kind == VALUE_COMPOUND; i++) {
        const struct path_step *step = &path->steps.items[i];
        value->kind = step->member ? step_to_member(&part, step->member)
                                   : step_to_element(&part, step->index);
    }
    if (value->kind == VALUE_COMPOUND)
        value->kind = read_part(part, 0, value);
}

static double real_number(enum value_kind kind, uint64_t bits)
{
    union {
        uint32_t bits;
        float number;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double number;
    } wide = {bits};
    return kind == VALUE_FLOAT ? narrow.number : wide.number;
}

bool value_number(enum value_kind kind, uint64_t bits, long double *number)
{
    *number = kind == VALUE_FLOAT || kind == VALUE_DOUBLE  ? (long double)real_number(kind, bits)
              : kind == VALUE_SIGNED || kind == VALUE_NAME ? (long double)(int64_t)bits
                                                           : (long double)bits;
    return value_is_known(kind) && kind != VALUE_STRING && isfinite(*number);
}

/* With the fewest digits that give the same number back. */
static void format_real(const struct value *value, struct text *out)
{
    double number = real_number(value->kind, value->bits);
    char digits[32];
    for (int precision = 6; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if ((value->kind == VALUE_FLOAT ? strtof(digits, NULL) : strtod(digits, NULL)) == number)
            break;
    }
    text_append(out, digits);
}

static void format_string(const struct value *value, struct text *out)
{
    text_append_char(out, '"');
    for (size_t i = 0; i < MIN(value->length, LONGEST_VALUE_STRING); i++) {
        if (value->string[i])
            text_append_char(out, value->string[i]);
        else
            text_append(out, "\\x00");
    }
    text_append(out, value->length > LONGEST_VALUE_STRING ? "\"..." : "\"");
}

void value_format(const struct value *value, struct text *out)
{
    static const char *const words[] = {
        [VALUE_ABSENT] = "-", [VALUE_UNAVAILABLE] = "unavailable", [VALUE_COMPOUND] = "{...}"};
    switch (value->kind) {
    case VALUE_SIGNED:
        return text_printf(out, "%" PRId64, (int64_t)value->bits);
    case VALUE_UNSIGNED:
        return text_append_decimal(out, value->bits, 0, ' ');
    case VALUE_FLOAT:
    case VALUE_DOUBLE:
        return format_real(value, out);
    case VALUE_POINTER:
        return text_printf(out, "0x%" PRIx64, value->bits);
    case VALUE_CHARACTER:
        return text_printf(out, "'%c'", (char)value->bits);
    case VALUE_NAME:
        return text_append(out, value->name);
    case VALUE_STRING:
        return format_string(value, out);
    default:
        return text_append(out, words[value->kind]);
    }
}
