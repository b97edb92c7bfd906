#include "symbols/dwarf/data_type.h"

#include "symbols/dwarf/globals.h"
#include "symbols/dwarf/type_name.h"

#include <dwarf.h>

enum { DEEPEST_TYPE = 32 };

static const uint64_t LARGEST_TYPE = 1ULL << 48;
static const struct data_type void_type = {"void", .is_whole = true};

typedef VEC(struct type_member) member_list;

static const struct data_type *type_at(struct debug_data *data, Dwarf_Die die, int depth);

static const struct data_type *type_under(struct debug_data *data, Dwarf_Die *die, int depth)
{
    Dwarf_Die type;
    return depth < DEEPEST_TYPE && die_type(die, &type) ? type_at(data, type, depth + 1)
                                                        : &void_type;
}

const struct data_type *type_of_entry(struct debug_data *data, Dwarf_Die *die)
{
    return type_under(data, die, 0);
}

static void describe_base(struct data_type *type)
{
    Dwarf_Word encoding = die_number(&type->die, DW_AT_encoding);
    type->is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    bool is_unsigned =
        encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char || encoding == DW_ATE_UTF;
    type->kind = type->is_signed              ? TYPE_SIGNED
                 : is_unsigned                ? TYPE_UNSIGNED
                 : encoding == DW_ATE_boolean ? TYPE_BOOLEAN
                 : encoding == DW_ATE_float   ? TYPE_FLOAT
                                              : TYPE_OTHER;
    const char *name = die_string(&type->die, DW_AT_name) ?: "";
    type->is_character = type->size == 1 && (!strcmp(name, "char") || !strcmp(name, "char8_t"));
}

/* 0 unless it is a constant. */
static uint64_t dimension_length(Dwarf_Die *subrange)
{
    Dwarf_Attribute attribute;
    Dwarf_Word bound;
    if (dwarf_formudata(dwarf_attr(subrange, DW_AT_upper_bound, &attribute), &bound))
        return die_number(subrange, DW_AT_count);
    Dwarf_Die unit;
    Dwarf_Sword first = 0;
    if (dwarf_hasattr(subrange, DW_AT_lower_bound))
        first = (Dwarf_Sword)die_number(subrange, DW_AT_lower_bound);
    else if (dwarf_diecu(subrange, &unit, NULL, NULL))
        dwarf_default_lower_bound(dwarf_srclang(&unit), &first);
    return bound + 1 - (uint64_t)first;
}

/* An array of several dimensions is an array of arrays. */
static void describe_array(struct data_type *type, int depth)
{
    struct debug_data *data = type->data;
    uint64_t lengths[DEEPEST_TYPE] = {0};
    size_t count = 0;
    die_each_child (child, data, &type->die)
        if (dwarf_tag(&child) == DW_TAG_subrange_type && count < DEEPEST_TYPE)
            lengths[count++] = dimension_length(&child);
    const struct data_type *element = type_under(data, &type->die, depth);
    for (size_t i = MAX(count, 1); i-- > 0;) {
        struct data_type *array = i ? arena_alloc(&data->arena, sizeof *array) : type;
        if (__builtin_mul_overflow(lengths[i], element->size, &array->size) ||
            array->size > LARGEST_TYPE)
            array->size = 0;
        array->name = type->name;
        array->kind = TYPE_ARRAY;
        array->target = element;
        array->is_whole = true;
        element = array;
    }
}

static void describe(struct data_type *type, int depth)
{
    Dwarf_Die unit;
    uint8_t address_size = 0;
    int tag = dwarf_tag(&type->die);
    type->size = die_number(&type->die, DW_AT_byte_size);
    if (type->size > LARGEST_TYPE)
        type->size = 0;
    switch (tag) {
    case DW_TAG_base_type:
        describe_base(type);
        break;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        dwarf_diecu(&type->die, &unit, &address_size, NULL);
        type->kind = TYPE_POINTER;
        type->size = type->size ?: address_size;
        type->is_reference = tag != DW_TAG_pointer_type;
        break;
    case DW_TAG_enumeration_type:
        type->kind = TYPE_ENUM;
        type->is_signed = type_under(type->data, &type->die, depth)->is_signed;
        break;
    case DW_TAG_array_type:
        describe_array(type, depth);
        break;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        if (!dwarf_hasattr(&type->die, DW_AT_declaration))
            type->kind = tag == DW_TAG_union_type ? TYPE_UNION : TYPE_STRUCT;
        break;
    default:
        type->kind = type->size ? TYPE_OTHER : TYPE_OPAQUE;
    }
}

static const struct data_type *type_at(struct debug_data *data, Dwarf_Die die, int depth)
{
    uint32_t id = intern_u64(&data->type_entries, (uintptr_t)die.addr);
    if (id < data->types.count)
        return data->types.items[id];
    struct data_type *type = arena_alloc(&data->arena, sizeof *type);
    vec_push(&data->types, type);
    type->data = data;
    type->name = type_name(data, die);
    if (!die_peel_type(&die))
        return type;
    /* C++ compilers describe a class in only one of the units that use it. */
    if (dwarf_hasattr(&die, DW_AT_declaration) && die_is_cplusplus(&die))
        find_type_definition(data, &die);
    type->die = die;
    describe(type, depth);
    return type;
}

/* False for one that has no fixed place, such as a virtual base. */
static bool place_member(struct debug_data *data, Dwarf_Die *die, struct type_member *member)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_attr(die, DW_AT_data_member_location, &attribute) &&
        dwarf_formudata(&attribute, &member->offset)) {
        if (dwarf_getlocation(&attribute, &ops, &count) || count != 1 ||
            ops->atom != DW_OP_plus_uconst)
            return false;
        member->offset = ops->number;
    }
    uint64_t bits = die_number(die, DW_AT_bit_size);
    uint64_t first = die_number(die, DW_AT_data_bit_offset);
    if (dwarf_hasattr(die, DW_AT_bit_offset)) {
        uint64_t unit = 8 * (die_number(die, DW_AT_byte_size) ?: member->type->size);
        uint64_t from_top = die_number(die, DW_AT_bit_offset);
        first = data->big_endian ? from_top : unit - from_top - bits;
    }
    member->offset += first / 8;
    member->first_bit = first % 8;
    member->bits = (uint8_t)bits;
    return bits <= 64 && member->offset <= LARGEST_TYPE;
}

static void add_field(struct debug_data *data, Dwarf_Die *die, enum member_role role,
                      uint64_t value, member_list *members)
{
    if (dwarf_hasattr(die, DW_AT_declaration) || dwarf_hasattr(die, DW_AT_external))
        return;
    struct type_member member = {debug_data_keep(data, die_string(die, DW_AT_name)) ?: "",
                                 type_of_entry(data, die), .value = value, .role = role};
    if (place_member(data, die, &member))
        vec_push(members, member);
}

static void add_variants(struct debug_data *data, Dwarf_Die *part, member_list *members)
{
    Dwarf_Die tag;
    if (die_follow(part, DW_AT_discr, &tag))
        add_field(data, &tag, MEMBER_TAG, 0, members);
    die_each_child (variant, data, part) {
        Dwarf_Die field;
        if (dwarf_tag(&variant) == DW_TAG_variant && !dwarf_child(&variant, &field))
            add_field(data, &field,
                      dwarf_hasattr(&variant, DW_AT_discr_value) ? MEMBER_VARIANT
                                                                 : MEMBER_LAST_VARIANT,
                      die_number(&variant, DW_AT_discr_value), members);
    }
}

/* Members at one offset stay as declared. */
static int by_place(const void *left, const void *right, void *all)
{
    const struct type_member *members = all;
    uint32_t i = *(const uint32_t *)left, j = *(const uint32_t *)right;
    return COMPARE(members[i].offset, members[j].offset) ?: COMPARE(i, j);
}

static void read_members(struct data_type *type)
{
    struct debug_data *data = type->data;
    member_list members = {0};
    die_each_child (child, data, &type->die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_member || tag == DW_TAG_inheritance)
            add_field(data, &child, tag == DW_TAG_member ? MEMBER_FIELD : MEMBER_BASE, 0, &members);
        else if (tag == DW_TAG_variant_part)
            add_variants(data, &child, &members);
        else if (tag == DW_TAG_enumerator)
            vec_push(&members,
                     {debug_data_keep(data, die_string(&child, DW_AT_name)) ?: "", &void_type,
                      .value = die_number(&child, DW_AT_const_value), .role = MEMBER_ENUMERATOR});
    }
    uint32_t *order = NEW(uint32_t, members.count + 1);
    for (uint32_t i = 0; i < members.count; i++)
        order[i] = i;
    qsort_r(order, members.count, sizeof *order, by_place, members.items);
    struct type_member *sorted = arena_alloc(&data->arena, (members.count + 1) * sizeof *sorted);
    for (size_t i = 0; i < members.count; i++)
        sorted[i] = members.items[order[i]];
    type->members = sorted;
    type->member_count = members.count;
    free(order);
    vec_deinit(&members);
}

static bool complete(const struct data_type *given)
{
    struct data_type *type = (struct data_type *)given;
    if (atomic_load_explicit(&type->is_whole, memory_order_acquire))
        return true;
    const struct dwarf_guard *guard = &type->data->guard;
    if (!guard->enter(guard->owner))
        return false;
    if (!type->is_whole && type->kind == TYPE_POINTER)
        type->target = type_of_entry(type->data, &type->die);
    else if (!type->is_whole && (type_has_fields(type) || type->kind == TYPE_ENUM))
        read_members(type);
    type->is_whole = true;
    guard->leave(guard->owner);
    return true;
}

const struct data_type *type_target(const struct data_type *type)
{
    return complete(type) && type->target ? type->target : &void_type;
}

const struct type_member *type_members(const struct data_type *type, size_t *count)
{
    *count = complete(type) ? type->member_count : 0;
    return *count ? type->members : NULL;
}
