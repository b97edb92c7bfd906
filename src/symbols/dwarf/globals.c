#include "symbols/dwarf/globals.h"

#include "symbols/dwarf/location.h"
#include "symbols/dwarf/type_name.h"

#include <dwarf.h>

enum { DEEPEST_NESTING = 64, MOST_NAMESAKES = 64 };

struct global_entry {
    uint64_t address;
    Dwarf_Die die;
    uint32_t order;
};

struct class_definition {
    Dwarf_Die die;
    uint32_t previous; /* of that name, or NO_ID */
};

struct file_index {
    VEC(struct global_entry) variables;
    struct intern_table names; /* by hash */
    VEC(uint32_t) last_class;  /* by name */
    VEC(struct class_definition) classes;
};

static uint64_t name_hash(const char *name)
{
    return hash_bytes(name, strlen(name));
}

static void add_class(struct file_index *index, Dwarf_Die *die)
{
    const char *name = die_inherited_string(die, DW_AT_name);
    if (!name || dwarf_hasattr(die, DW_AT_declaration))
        return;
    uint32_t id = intern_u64(&index->names, name_hash(name));
    if (id == index->last_class.count)
        vec_push(&index->last_class, NO_ID);
    vec_push(&index->classes, {*die, index->last_class.items[id]});
    index->last_class.items[id] = index->classes.count - 1;
}

static void add_variable(struct debug_data *data, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    if (!dwarf_attr(die, DW_AT_location, &attribute))
        return;
    struct locations locations = read_locations(data, &attribute);
    struct expression place = locations_at(&locations, 0);
    /* The linker gives a dropped variable the address 0. */
    if (place.count == 1 && place.operations->code == DW_OP_addr && place.operations->operand)
        vec_push(&data->index->variables,
                 {place.operations->operand, *die, data->index->variables.count});
}

static void index_scope(struct debug_data *data, Dwarf_Die *scope, bool has_classes, int depth)
{
    die_each_child (child, data, scope) {
        int tag = dwarf_tag(&child);
        bool is_class = has_classes && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
                                        tag == DW_TAG_union_type);
        if (tag == DW_TAG_variable)
            add_variable(data, &child);
        else if (is_class)
            add_class(data->index, &child);
        if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && depth < DEEPEST_NESTING)
            index_scope(data, &child, has_classes, depth + 1);
    }
}

static int by_address(const void *left, const void *right)
{
    const struct global_entry *a = left, *b = right;
    return COMPARE(a->address, b->address) ?: COMPARE(b->order, a->order);
}

static struct file_index *index_of(struct debug_data *data)
{
    if (data->index)
        return data->index;
    data->index = NEW(struct file_index, 1);
    Dwarf_Die root;
    uint8_t type;
    for (Dwarf_CU *at = NULL; die_next_unit(data->dwarf, &at, &type, &root);) {
        Dwarf_Die skeleton = root;
        if (type != DW_UT_skeleton || split_unit_root(data->split_units, &skeleton, &root))
            index_scope(data, &root, type == DW_UT_partial || die_is_cplusplus(&root), 0);
    }
    vec_sort(&data->index->variables, by_address);
    return data->index;
}

bool global_variable_at(struct debug_data *data, uint64_t address, struct global_variable *found)
{
    if (!data || !data->guard.enter(data->guard.owner))
        return false;
    struct file_index *index = index_of(data);
    size_t low = 0;
    for (size_t high = index->variables.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (index->variables.items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    if (low) {
        struct global_entry *variable = &index->variables.items[low - 1];
        *found = (struct global_variable){type_of_entry(data, &variable->die), variable->address};
    }
    data->guard.leave(data->guard.owner);
    return low && address - found->address < found->type->size;
}

void find_type_definition(struct debug_data *data, Dwarf_Die *type)
{
    const char *name = die_string(type, DW_AT_name);
    if (!name)
        return;
    struct file_index *index = index_of(data);
    uint32_t id = intern_find_u64(&index->names, name_hash(name));
    uint32_t at = id == NO_ID ? NO_ID : index->last_class.items[id];
    const char *wanted = at == NO_ID ? NULL : scoped_name_of(data->definitions, type);
    /* Each unit has its own anonymous namespace. */
    if (!wanted || strstr(wanted, "anonymous"))
        return;
    for (int i = 0; at != NO_ID && i < MOST_NAMESAKES; i++) {
        struct class_definition *class = &index->classes.items[at];
        if (!strcmp(wanted, scoped_name_of(data->definitions, &class->die) ?: "")) {
            *type = class->die;
            return;
        }
        at = class->previous;
    }
}

void file_index_destroy(struct file_index *index)
{
    if (!index)
        return;
    vec_deinit(&index->variables);
    intern_deinit(&index->names);
    vec_deinit(&index->last_class);
    vec_deinit(&index->classes);
    free(index);
}
