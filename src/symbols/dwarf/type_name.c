#include "symbols/dwarf/type_name.h"

#include "base/text.h"

#include <dwarf.h>

enum { MOST_LINKS = 32 };

bool die_type(Dwarf_Die *die, Dwarf_Die *type)
{
    Dwarf_Die at = *die;
    for (int i = 0; i < MOST_LINKS; i++) {
        if (die_follow(&at, DW_AT_type, type))
            return true;
        if (!die_follow(&at, DW_AT_abstract_origin, &at) &&
            !die_follow(&at, DW_AT_specification, &at))
            break;
    }
    return false;
}

static bool peel(Dwarf_Die *type, bool past_typedefs)
{
    for (int i = 0; i < MOST_LINKS; i++) {
        int tag = dwarf_tag(type);
        if (tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
            tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type ||
            tag == DW_TAG_immutable_type || (tag == DW_TAG_typedef && past_typedefs)) {
            if (!die_follow(type, DW_AT_type, type))
                return false;
        } else if (!die_follow(type, DW_AT_signature, type)) {
            return true;
        }
    }
    return false;
}

bool die_peel_type(Dwarf_Die *type)
{
    return peel(type, true);
}

static int language_of(Dwarf_Die *die)
{
    Dwarf_Die unit;
    return dwarf_diecu(die, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;
}

bool die_is_cplusplus(Dwarf_Die *die)
{
    enum { CPLUSPLUS_17 = 0x2a, CPLUSPLUS_20 = 0x2b };
    int language = language_of(die);
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14 ||
           language == CPLUSPLUS_17 || language == CPLUSPLUS_20;
}

/* C++ reaches most types through aliases such as `value_type`, which say nothing. */
static void skip_aliases(Dwarf_Die *type)
{
    Dwarf_Die real = *type;
    if (dwarf_tag(type) == DW_TAG_typedef && die_is_cplusplus(type) && peel(&real, true) &&
        (dwarf_hasattr(&real, DW_AT_name) || dwarf_tag(&real) == DW_TAG_pointer_type))
        *type = real;
}

static void append_named(struct debug_data *data, Dwarf_Die *type, const char *keyword,
                         struct text *out)
{
    const char *name = die_string(type, DW_AT_name);
    int language = language_of(type);
    if (name && (language == DW_LANG_Rust || die_is_cplusplus(type)))
        name = scoped_name_of(data->definitions, type) ?: name;
    if (language != DW_LANG_Rust && language != DW_LANG_Go)
        text_append(out, keyword);
    text_append(out, name ?: "(anonymous)");
}

/* False if ARRAY has no dimension. One that is not a constant is left empty. */
static bool append_lengths(Dwarf_Die *array, struct text *out)
{
    Dwarf_Die range;
    int count = 0;
    for (int end = dwarf_child(array, &range); !end && count < MOST_LINKS;
         end = dwarf_siblingof(&range, &range), count++) {
        Dwarf_Attribute attribute;
        Dwarf_Word number;
        if (!dwarf_formudata(dwarf_attr(&range, DW_AT_count, &attribute), &number))
            text_printf(out, "[%ju]", (uintmax_t)number);
        else if (!dwarf_formudata(dwarf_attr(&range, DW_AT_upper_bound, &attribute), &number))
            text_printf(out, "[%ju]", (uintmax_t)number + 1);
        else
            text_append(out, "[]");
    }
    return count;
}

static void append_name(struct debug_data *data, Dwarf_Die type, int depth, struct text *out)
{
    if (depth == MOST_LINKS || !peel(&type, false)) {
        text_append(out, "void");
        return;
    }
    skip_aliases(&type);
    const char *suffix;
    switch (dwarf_tag(&type)) {
    case DW_TAG_structure_type:
        return append_named(data, &type, "struct ", out);
    case DW_TAG_class_type:
        return append_named(data, &type, "class ", out);
    case DW_TAG_union_type:
        return append_named(data, &type, "union ", out);
    case DW_TAG_enumeration_type:
        return append_named(data, &type, "enum ", out);
    case DW_TAG_pointer_type:
        suffix = "*";
        break;
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        suffix = "&";
        break;
    case DW_TAG_array_type:
        suffix = "[]";
        break;
    case DW_TAG_subroutine_type:
        return text_append(out, "(function)");
    default:
        return text_append(out, die_string(&type, DW_AT_name) ?: "(unnamed)");
    }
    if (dwarf_hasattr(&type, DW_AT_name))
        return text_append(out, die_string(&type, DW_AT_name) ?: "");
    Dwarf_Die target = type;
    bool has_target = die_follow(&type, DW_AT_type, &target);
    append_name(data, target, has_target ? depth + 1 : MOST_LINKS, out);
    if (dwarf_tag(&type) != DW_TAG_array_type || !append_lengths(&type, out))
        text_append(out, suffix);
}

const char *type_name(struct debug_data *data, Dwarf_Die type)
{
    struct text name = {0};
    append_name(data, type, 0, &name);
    const char *kept = debug_data_keep(data, text_string(&name));
    text_deinit(&name);
    return kept;
}
