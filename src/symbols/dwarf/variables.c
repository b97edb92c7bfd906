#include "symbols/dwarf/variables.h"

#include "symbols/dwarf/debug_info.h"

#include <dwarf.h>

enum { DEEPEST_NESTING = 512 };

struct call_entry {
    uint64_t return_address;
    Dwarf_Die die;
    const struct described_call *described;
};

typedef VEC(struct variable) variable_list;

struct reading {
    struct debug_data *data;
    struct function_variables *function;
    VEC(struct scope) scopes;
    VEC(size_t) parents;
    VEC(struct call_entry) calls;
};

static bool is_variable(int tag)
{
    return tag == DW_TAG_variable || tag == DW_TAG_formal_parameter;
}

static void add_variable(struct debug_data *data, Dwarf_Die *die, variable_list *variables)
{
    const char *name = die_inherited_string(die, DW_AT_name);
    if (name && !dwarf_hasattr(die, DW_AT_declaration))
        vec_push(variables, {debug_data_keep(data, name), dwarf_tag(die) == DW_TAG_formal_parameter,
                             .die = *die});
}

static void list_variables(struct debug_data *data, Dwarf_Die *scope, variable_list *variables)
{
    die_each_child (child, data, scope) {
        int tag = dwarf_tag(&child);
        if (is_variable(tag))
            add_variable(data, &child, variables);
        else if (tag == DW_TAG_GNU_formal_parameter_pack)
            die_each_child (packed, data, &child)
                add_variable(data, &packed, variables);
    }
}

/* A copy of a scope leaves out what was optimised away, and may reorder the rest. Those that it
 * leaves out still hide their namesakes in outer frames. */
static void merge_with_origin(struct debug_data *data, Dwarf_Die *origin, variable_list *own)
{
    variable_list all = {0};
    list_variables(data, origin, &all);
    size_t declared = all.count;
    vec_each (variable, own) {
        Dwarf_Die source = {0};
        die_follow(&variable->die, DW_AT_abstract_origin, &source);
        size_t i = 0;
        while (i < declared && all.items[i].die.addr != source.addr && debug_data_spend(data))
            i++;
        if (i == declared)
            for (i = 0; i < declared && strcmp(all.items[i].name, variable->name) &&
                        debug_data_spend(data);)
                i++;
        if (i < declared && data->work_left)
            all.items[i].die = variable->die;
        else
            vec_push(&all, *variable);
    }
    vec_deinit(own);
    *own = all;
}

static void read_ranges(struct debug_data *data, Dwarf_Die *die, struct scope *scope)
{
    range_list ranges = {0};
    Dwarf_Addr base, start, end;
    for (ptrdiff_t at = 0;
         debug_data_spend(data) && (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
        if (start < end)
            vec_push(&ranges, (struct range){start, end});
    scope->range_count = ranges.count;
    scope->ranges = debug_data_keep_items(data, &ranges);
}

static bool follow_callee(Dwarf_Die *call, Dwarf_Die *callee)
{
    return die_follow(call, DW_AT_call_origin, callee) ||
           die_follow(call, DW_AT_abstract_origin, callee);
}

static void add_call(struct reading *reading, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    Dwarf_Die callee;
    if (dwarf_hasattr(die, DW_AT_call_tail_call) || dwarf_hasattr(die, DW_AT_GNU_tail_call)) {
        const char *name = follow_callee(die, &callee) ? die_symbol_name(&callee) : NULL;
        const char *own = reading->scopes.items->symbol_name;
        reading->function->jumps_to_itself |= name && own && !strcmp(name, own);
    } else if (!dwarf_formaddr(dwarf_attr(die, DW_AT_call_return_pc, &attribute), &address) ||
               !dwarf_lowpc(die, &address)) {
        vec_push(&reading->calls, {address, *die});
    }
}

static void read_scope(struct reading *reading, Dwarf_Die *die, size_t parent, int depth)
{
    struct debug_data *data = reading->data;
    struct scope scope = {0};
    if (!depth || dwarf_tag(die) == DW_TAG_inlined_subroutine) {
        scope.function = debug_data_keep(data, die_inherited_string(die, DW_AT_name)) ?: "??";
        scope.symbol_name = debug_data_keep(data, die_symbol_name(die));
    }
    read_ranges(data, die, &scope);
    variable_list variables = {0};
    Dwarf_Die origin;
    list_variables(data, die, &variables);
    if (die_follow(die, DW_AT_abstract_origin, &origin))
        merge_with_origin(data, &origin, &variables);
    scope.variable_count = variables.count;
    scope.variables = debug_data_keep_items(data, &variables);
    size_t index = reading->scopes.count;
    vec_push(&reading->scopes, scope);
    vec_push(&reading->parents, parent);
    die_each_child (child, data, die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_call_site || tag == DW_TAG_GNU_call_site)
            add_call(reading, &child);
        else if (depth < DEEPEST_NESTING &&
                 (tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block ||
                  tag == DW_TAG_try_block || tag == DW_TAG_catch_block))
            read_scope(reading, &child, index, depth + 1);
    }
    reading->scopes.items[index].descendants = reading->scopes.count - index - 1;
}

static int by_return_address(const void *left, const void *right)
{
    const struct call_entry *a = left, *b = right;
    return COMPARE(a->return_address, b->return_address);
}

static bool never_returns(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    return die_inherited(function, DW_AT_noreturn, &attribute);
}

/* Of several ranges, compilers list the one with the entry first. */
static uint64_t entry_of(Dwarf_Die *function)
{
    Dwarf_Addr base, entry = 0, end;
    if (dwarf_entrypc(function, &entry))
        dwarf_ranges(function, 0, &base, &entry, &end);
    return entry;
}

static struct function_variables *read_function(struct debug_data *data, Dwarf_Die *die,
                                                Dwarf_Die unit)
{
    Dwarf_Attribute attribute;
    struct function_variables *function = arena_alloc(&data->arena, sizeof *function);
    *function = (struct function_variables){
        .entry = entry_of(die),
        .frame_base = read_locations(data, dwarf_attr(die, DW_AT_frame_base, &attribute)),
        .data = data,
        .unit = unit};
    struct reading reading = {data, function};
    read_scope(&reading, die, 0, 0);
    function->scope_count = reading.scopes.count;
    struct scope *scopes = debug_data_keep_items(data, &reading.scopes);
    for (size_t i = 1; i < function->scope_count; i++)
        scopes[i].parent = &scopes[reading.parents.items[i]];
    function->scopes = scopes;
    vec_sort(&reading.calls, by_return_address);
    function->call_count = reading.calls.count;
    function->calls = debug_data_keep_items(data, &reading.calls);
    vec_deinit(&reading.parents);
    return function;
}

const struct function_variables *variables_at(struct debug_data *data, uint64_t address)
{
    if (!data || !data->guard.enter(data->guard.owner))
        return NULL;
    const struct function_variables *function = NULL;
    Dwarf_Die die, unit;
    if (debug_info_function(data->info, address, &die, &unit)) {
        uint32_t id = intern_u64(&data->function_entries, (uintptr_t)die.addr);
        if (id == data->functions.count)
            vec_push(&data->functions, read_function(data, &die, unit));
        function = data->functions.items[id];
    }
    data->guard.leave(data->guard.owner);
    return function;
}

const struct data_type *result_of_function(struct debug_data *data, uint64_t address, bool *is_last)
{
    if (!data->guard.enter(data->guard.owner))
        return NULL;
    Dwarf_Die die, unit;
    bool found = debug_info_function(data->info, address, &die, &unit) && entry_of(&die) == address;
    const struct data_type *result = found ? type_of_entry(data, &die) : NULL;
    *is_last = found && never_returns(&die);
    data->guard.leave(data->guard.owner);
    return result;
}

bool scope_holds(const struct scope *scope, uint64_t address)
{
    for (size_t i = 0; i < scope->range_count; i++)
        if (address >= scope->ranges[i].start && address < scope->ranges[i].end)
            return true;
    return false;
}

/* A block without addresses of its own may still hold scopes that have some. */
const struct scope *innermost_scope(const struct function_variables *function, uint64_t address)
{
    const struct scope *found = function->scopes;
    for (const struct scope *at = found + 1; at <= found + found->descendants; at++) {
        if (scope_holds(at, address))
            found = at;
        else if (at->range_count)
            at += at->descendants;
    }
    return found;
}

static struct variable_details read_details(struct debug_data *data, Dwarf_Die *die)
{
    struct variable_details details = {type_of_entry(data, die)};
    Dwarf_Attribute attribute;
    if (dwarf_attr(die, DW_AT_location, &attribute))
        details.locations = read_locations(data, &attribute);
    else if (die_inherited(die, DW_AT_const_value, &attribute))
        details.locations = read_constant(data, &attribute);
    else if (die_inherited(die, DW_AT_location, &attribute)) /* a static one */
        details.locations = read_locations(data, &attribute);
    return details;
}

const struct variable_details *variable_details(const struct function_variables *function,
                                                const struct variable *variable)
{
    struct debug_data *data = function->data;
    if (!variable->details && data->guard.enter(data->guard.owner)) {
        if (!variable->details) {
            struct variable *unread = (struct variable *)variable;
            struct variable_details details = read_details(data, &unread->die);
            unread->details = arena_copy(&data->arena, &details, sizeof details);
        }
        data->guard.leave(data->guard.owner);
    }
    return variable->details;
}

static struct expression expression_of(struct debug_data *data, Dwarf_Die *die, unsigned name,
                                       unsigned older_name)
{
    Dwarf_Attribute attribute;
    struct locations locations = read_locations(
        data, dwarf_attr(die, name, &attribute) ?: dwarf_attr(die, older_name, &attribute));
    return locations.is_list ? (struct expression){0} : locations.ranges->expression;
}

static struct described_call describe_call(struct debug_data *data, Dwarf_Die *die)
{
    struct described_call call = {
        .target = expression_of(data, die, DW_AT_call_target, DW_AT_GNU_call_site_target)};
    Dwarf_Die other;
    if (follow_callee(die, &other)) {
        call.callee = debug_data_keep(data, die_symbol_name(&other));
        call.result = type_of_entry(data, &other);
        call.never_returns = never_returns(&other);
    }
    VEC(struct call_argument) arguments = {0};
    die_each_child (child, data, die) {
        struct expression place = expression_of(data, &child, DW_AT_location, DW_AT_location);
        bool in_register = place.count == 1 && place.operations->code == DW_OP_regx;
        bool is_named = die_follow(&child, DW_AT_call_parameter, &other) ||
                        die_follow(&child, DW_AT_abstract_origin, &other);
        vec_push(&arguments,
                 {in_register ? place.operations->operand : UINT64_MAX,
                  is_named ? (uintptr_t)other.addr : 0,
                  expression_of(data, &child, DW_AT_call_value, DW_AT_GNU_call_site_value)});
    }
    call.argument_count = arguments.count;
    call.arguments = debug_data_keep_items(data, &arguments);
    return call;
}

const struct described_call *call_returning_to(const struct function_variables *function,
                                               uint64_t address)
{
    struct debug_data *data = function->data;
    struct call_entry *entry = function->call_count
                                   ? bsearch(&(struct call_entry){address}, function->calls,
                                             function->call_count, sizeof *entry, by_return_address)
                                   : NULL;
    if (!entry || !data->guard.enter(data->guard.owner))
        return NULL;
    if (!entry->described) {
        struct described_call call = describe_call(data, &entry->die);
        entry->described = arena_copy(&data->arena, &call, sizeof call);
    }
    data->guard.leave(data->guard.owner);
    return entry->described;
}

static uint64_t line_address(Dwarf_Lines *lines, size_t index)
{
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(lines, index), &address);
    return address;
}

/* clang marks the place. gcc starts a second row there. */
static uint64_t prologue_in(const struct function_variables *function, Dwarf_Lines *lines,
                            size_t count)
{
    enum { MOST_ROWS = 64 };
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (line_address(lines, middle) < function->entry)
            low = middle + 1;
        else
            high = middle;
    }
    uint64_t second = 0;
    for (size_t i = low, rows = 0; i < count && rows < MOST_ROWS; i++) {
        bool is_marked = false, is_end = false;
        uint64_t address = line_address(lines, i);
        if (!scope_holds(function->scopes, address))
            break;
        dwarf_lineprologueend(dwarf_onesrcline(lines, i), &is_marked);
        dwarf_lineendsequence(dwarf_onesrcline(lines, i), &is_end);
        if (is_marked)
            return address;
        if (!is_end && ++rows > 1 && !second && address > function->entry)
            second = address;
    }
    return second ?: function->entry;
}

uint64_t end_of_prologue(const struct function_variables *function)
{
    const struct dwarf_guard *guard = &function->data->guard;
    if (!guard->enter(guard->owner))
        return function->entry;
    Dwarf_Die unit = function->unit;
    Dwarf_Lines *lines;
    size_t count;
    uint64_t end = dwarf_getsrclines(&unit, &lines, &count) ? function->entry
                                                            : prologue_in(function, lines, count);
    guard->leave(guard->owner);
    return end;
}
