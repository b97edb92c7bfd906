#include "record/spans/span_places.h"

#include "arch/instruction.h"
#include "record/spans/named_function.h"
#include "symbols/unwind/unwind_tables.h"

#include <elf.h>
#include <errno.h>

enum { MOST_PROBES = 1024, LARGEST_PART = 4 << 20 };

struct function {
    struct object *object;
    part_list parts;
};

/* A jump to a start is a call in all but name. */
static bool stays_within(const struct function *function, uint64_t offset)
{
    vec_each (part, &function->parts)
        if (offset - part->symbol->start < part->symbol->size)
            return part->is_cold || offset != part->symbol->start;
    return false;
}

/* A jump that is made with the frame still standing, as for a switch, is no tail call. */
static bool has_frame(struct object *object, uint64_t entry, uint64_t offset)
{
    struct unwind_tables *tables = unwind_tables_of(object);
    struct unwind_rule first;
    struct unwind_rule here;
    return unwind_tables_rule(tables, entry, false, &first) == RULE_FOUND &&
           unwind_tables_rule(tables, offset, false, &here) == RULE_FOUND &&
           (here.cfa.formula.base != first.cfa.formula.base ||
            here.cfa.formula.offset != first.cfa.formula.offset);
}

static bool may_leave(const struct function *function, uint64_t entry,
                      const struct instruction *instruction)
{
    if (instruction->flow != FLOW_JUMP)
        return instruction->flow == FLOW_RETURN;
    /* Only a switch's jump has this prefix, and the kernel cannot probe it. */
    if (strstr(instruction->mnemonic, "notrack"))
        return false;
    return !(instruction_has_destination(instruction) &&
             stays_within(function, instruction->target)) &&
           !has_frame(function->object, entry, instruction->address);
}

/* The code is decoded as if it ran at its file offset. */
static bool add_exits(struct span_places *places, const struct function *function,
                      const struct symbol *part, struct disassembler *disassembler,
                      struct error *error)
{
    if (part->size > LARGEST_PART)
        return error_set(error, "its code is over the limit of %d MiB", LARGEST_PART >> 20);
    uint8_t *bytes = xmalloc(part->size);
    struct code code = {bytes, object_read_code(function->object, part->start, bytes, part->size),
                        part->start, part->is_thumb ? CODE_THUMB : CODE_DEFAULT};
    struct disassembly disassembly = {0};
    disassemble(disassembler, &code, 1, &disassembly);
    bool is_whole = code.size == part->size;
    vec_each (instruction, &disassembly.instructions) {
        if (instruction->is_data || !may_leave(function, places->entries.items[0], instruction))
            continue;
        vec_push(&places->exits, instruction->address);
        places->loops_to_entry |=
            instruction_has_destination(instruction) && instruction->target == part->start;
    }
    disassembly_deinit(&disassembly);
    free(bytes);
    return is_whole || error_set(error, "its code cannot be read from %s", places->file);
}

/* Two probes at one place would come in no known order, and time nothing. */
static void drop_bare_entries(struct span_places *places)
{
    size_t exits = 0;
    vec_each (offset, &places->exits) {
        size_t entry = 0;
        while (entry < places->entries.count && places->entries.items[entry] != *offset)
            entry++;
        if (entry < places->entries.count)
            places->entries.items[entry] = places->entries.items[--places->entries.count];
        else
            places->exits.items[exits++] = *offset;
    }
    places->exits.count = exits;
}

static bool find_places(struct span_places *places, const struct function *function,
                        struct error *error)
{
    vec_each (part, &function->parts)
        if (!part->is_cold)
            vec_push(&places->entries, part->symbol->start);
    if (!places->entries.count)
        return error_set(error, "that is a part of a function, and is never called");
    struct object_format format = object_format(function->object);
    struct disassembler *disassembler = disassembler_create(
        arch_by_elf(format.machine, format.is_64_bit ? ELFCLASS64 : ELFCLASS32),
        &(struct disassembler_options){.big_endian = format.is_big_endian, .without_objdump = true},
        error);
    if (!disassembler)
        return false;
    bool found = true;
    vec_each (part, &function->parts)
        found = found && add_exits(places, function, part->symbol, disassembler, error);
    disassembler_destroy(disassembler);
    if (found && places->entries.count + places->exits.count > MOST_PROBES)
        return error_set(error, "it needs more than the limit of %d probes", MOST_PROBES);
    drop_bare_entries(places);
    return found && (places->entries.count ||
                     error_set(error, "its first instruction leaves it, so there is nothing to "
                                      "time; name the function that it jumps to"));
}

static struct object *object_of(struct objects *objects, const char *path)
{
    return objects_get(objects, &(struct object_identity){.kind = OBJECT_FILE, .path = path});
}

static bool explain_absence(const char *name, struct object *program, size_t file_count,
                            struct error *error)
{
    const char *path = object_long_name(program);
    const struct object_status *status = object_status(program);
    if (status->state != OBJECT_FINE && status->state != OBJECT_STRIPPED)
        return error_set(error,
                         "%s: %s; name the binary that has the function, as in --span %s@FILE",
                         path, status->reason, name);
    if (named_function_is_inlined(program, name, NULL))
        return error_set(error,
                         "%s has it only inlined, so there are no calls to time; mark it "
                         "__attribute__((noinline)), or name its caller",
                         path);
    const char *where = file_count > 1 ? " or its libraries" : "";
    const char *nearest = named_function_nearest(program, name);
    if (nearest)
        return error_set(error, "no such function in %s%s; did you mean %s?", path, where, nearest);
    if (status->state == OBJECT_STRIPPED)
        return error_set(error,
                         "no such function in the stripped %s%s; install its debug package, "
                         "or name another binary, as in --span %s@FILE",
                         path, where, name);
    return error_set(error,
                     "no such function in %s%s; if another binary has it, write --span %s@FILE",
                     path, where, name);
}

static bool search_files(struct span_places *places, struct objects *objects,
                         const struct string_pool *files, struct error *error)
{
    const char *name = places->function;
    for (uint32_t i = 0; i < files->strings.count; i++) {
        struct function function = {object_of(objects, string_pool_get(files, i)), {0}};
        if (named_function_is_indirect(function.object, name))
            return error_set(error,
                             "%s chooses among several versions of it; name the one that a "
                             "report shows",
                             string_pool_get(files, i));
        named_function_parts(function.object, name, &function.parts);
        if (!function.parts.count)
            continue;
        places->file = xstrdup(string_pool_get(files, i));
        places->is_also_inlined =
            named_function_is_inlined(function.object, name, function.parts.items->symbol);
        bool found = find_places(places, &function, error);
        vec_deinit(&function.parts);
        return found;
    }
    if (!files->strings.count)
        return error_set(error, "it is not known which binary has it; write --span %s@FILE", name);
    return explain_absence(name, object_of(objects, string_pool_get(files, 0)),
                           files->strings.count, error);
}

static bool add_named_file(struct string_pool *files, const char *name, struct error *error)
{
    char *path = realpath(name, NULL);
    if (!path)
        return error_set(error, "%s: %s", name, strerror(errno));
    string_pool_add(files, path);
    free(path);
    return true;
}

bool span_places_init(struct span_places *places, const char *wanted,
                      const struct string_pool *files, const struct symbol_options *options,
                      struct error *error)
{
    const char *at = strchrnul(wanted, '@');
    *places = (struct span_places){.function = xstrndup(wanted, (size_t)(at - wanted))};
    if (at == wanted)
        return error_set(error, "--span needs the name of a function");
    struct string_pool named = {0};
    struct objects *objects = objects_create(options, &(struct recorded_host){0});
    bool found = (!*at || add_named_file(&named, at + 1, error)) &&
                 search_files(places, objects, *at ? &named : files, error);
    objects_destroy(objects);
    string_pool_deinit(&named);
    return found || error_prefix(error, "--span %s", places->function);
}

void span_places_deinit(struct span_places *places)
{
    free(places->function);
    free(places->file);
    vec_deinit(&places->entries);
    vec_deinit(&places->exits);
}
