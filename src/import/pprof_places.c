#include "import/pprof_places.h"

#include "base/regex_limit.h"
#include "symbols/objects/canonical.h"

#include <regex.h>

struct mapped {
    const Pprof__Mapping *mapping;
    struct object *supplied;
    struct object *binary; /* NULL unless addresses can be turned into its offsets */
    uint8_t cpumode;
};

struct reader {
    struct importer *importer;
    const struct pprof_file *file;
    VEC(struct mapped) mapped; /* by mapping, and last for a location without one */
    bool *dropped;             /* by function */
    /* By the string of a name: the function of that name that has a first line, unless NULL. */
    const Pprof__Function **declared;
    VEC(struct supplied_line) lines;
};

static struct mapped map(struct reader *reader, const Pprof__Mapping *mapping)
{
    const char *path = pprof_string(reader->file, mapping->path);
    struct object_identity identity = {OBJECT_FILE, path, .start = mapping->start,
                                       .size = mapping->end - mapping->start,
                                       .page_offset = mapping->file_offset};
    identity.build_id = build_id_parse(pprof_string(reader->file, mapping->build_id));
    bool in_kernel = !strncmp(path, "[kernel", 7) || mapping->start >> 63;
    struct mapped mapped = {
        mapping, importer_object(reader->importer, *path ? path : NULL, identity.build_id),
        .cpumode = in_kernel ? CPUMODE_KERNEL : CPUMODE_USER};
    if (!in_kernel && *path && *path != '[' && mapping->start < mapping->end)
        mapped.binary = objects_get(reader->importer->input->objects, &identity);
    /* A path alone may lead to another build, whose code would be shown with these costs. */
    if (mapped.binary && identity.build_id.size)
        supply_binary(mapped.supplied, mapped.binary);
    return mapped;
}

/* As in pprof, the pattern must match a whole name. False if there is none that can be used. */
static bool compile(const char *pattern, regex_t *regex)
{
    char *whole = xasprintf("^(%s)$", pattern);
    bool compiled =
        *pattern && regex_is_affordable(whole) && !regcomp(regex, whole, REG_EXTENDED | REG_NOSUB);
    free(whole);
    return compiled;
}

static bool matches(const regex_t *regex, const char *name)
{
    enum { LONGEST_MATCHED = 256 };
    /* Without the parameters, but an operator() keeps its own pair. */
    const char *call = strstr(name, "operator()");
    const char *parameters = call ? call + strlen("operator()") : strrchr(name, '(');
    char *bare =
        xstrndup(name, MIN(parameters ? (size_t)(parameters - name) : SIZE_MAX, LONGEST_MATCHED));
    bool found = !regexec(regex, bare, 0, NULL, 0);
    free(bare);
    return found;
}

/* Profiles of the heap ask this for the allocator's own functions. */
static void find_dropped(struct reader *reader)
{
    const struct pprof_file *file = reader->file;
    size_t count = file->parts[PPROF_FUNCTION].list.count;
    reader->dropped = NEW(bool, count);
    regex_t drop, keep;
    if (!compile(pprof_string(file, file->numbers[PPROF_DROPPED_FRAMES]), &drop))
        return;
    bool keeps = compile(pprof_string(file, file->numbers[PPROF_KEPT_FRAMES]), &keep);
    for (size_t i = 0; i < count && !job_cancelled(reader->importer->job); i++) {
        const Pprof__Function *function = pprof_message(file, PPROF_FUNCTION, i);
        const char *name = pprof_string(file, function->name);
        reader->dropped[i] = matches(&drop, name) && !(keeps && matches(&keep, name));
    }
    regfree(&drop);
    if (keeps)
        regfree(&keep);
}

static uint32_t line_number(int64_t number)
{
    return number > 0 && number <= INT32_MAX ? (uint32_t)number : 0;
}

/* A mangled name is preferred, so that it reads as it would in a recording. */
static const char *name_of(const struct pprof_file *file, const Pprof__Function *function)
{
    const char *name = pprof_string(file, function->name);
    const char *linkage = pprof_string(file, function->linkage_name);
    bool is_mangled = linkage[0] == '_' && (linkage[1] == 'Z' || linkage[1] == 'R');
    return is_mangled || !*name ? linkage : name;
}

/* Lines have no file of their own, so a function with lines from other files has further entries,
 * which lack its first line. */
static void find_declared(struct reader *reader)
{
    const struct pprof_file *file = reader->file;
    reader->declared = NEW(const Pprof__Function *, file->strings.count);
    for (size_t i = 0; i < file->parts[PPROF_FUNCTION].list.count; i++) {
        const Pprof__Function *function = pprof_message(file, PPROF_FUNCTION, i);
        if (function->first_line && *pprof_string(file, function->name) &&
            !reader->declared[function->name])
            reader->declared[function->name] = function;
    }
}

static bool add_line(struct reader *reader, struct object *object, const Pprof__Line *line,
                     struct pprof_place *place, struct error *error)
{
    uint32_t index;
    if (!line->function)
        return true;
    if (!pprof_file_find(reader->file, PPROF_FUNCTION, line->function, &index, error))
        return false;
    const Pprof__Function *function = pprof_message(reader->file, PPROF_FUNCTION, index);
    const Pprof__Function *declared =
        function->first_line ? function : reader->declared[function->name] ?: function;
    struct supplied_function described = {name_of(reader->file, function),
                                          pprof_string(reader->file, declared->path),
                                          line_number(declared->first_line)};
    if (reader->dropped[index])
        reader->lines.count = 0;
    if (place->fate != KEPT_WHOLE || reader->dropped[index])
        place->fate = reader->dropped[index] ? DROPPED : KEPT_IN_PART;
    if (*described.name)
        vec_push(&reader->lines,
                 {supply_function(object, described),
                  {pprof_string(reader->file, function->path), line_number(line->number)}});
    return true;
}

/* Where the call site is unknown, we export the function's first address without a line. */
static bool names_only_function(const struct reader *reader, struct object *binary, uint64_t offset)
{
    const struct supplied_line *line = reader->lines.items;
    if (reader->lines.count != 1 || line->at.line || !*line->at.file)
        return false;
    const struct symbol *symbol = object_symbol_at(object_canonical(binary), offset);
    return symbol && symbol->start == offset &&
           object_line_at(object_canonical(binary), offset).line;
}

static bool read_location(struct reader *reader, const Pprof__Location *location,
                          struct pprof_place *place, struct error *error)
{
    uint32_t index = (uint32_t)reader->mapped.count - 1;
    if (location->mapping &&
        !pprof_file_find(reader->file, PPROF_MAPPING, location->mapping, &index, error))
        return false;
    const struct mapped *mapped = &reader->mapped.items[index];
    const Pprof__Mapping *mapping = mapped->mapping;
    reader->lines.count = 0;
    for (size_t i = 0; i < location->n_lines; i++)
        if (!add_line(reader, mapped->supplied, location->lines[i], place, error))
            return false;
    /* The innermost that is left is a dropped one. It stays only if its place is dropped whole. */
    size_t first = place->fate == KEPT_IN_PART && reader->lines.count > 1;

    bool in_binary =
        mapped->binary && location->address >= mapping->start && location->address < mapping->end;
    uint64_t offset =
        in_binary ? location->address - mapping->start + mapping->file_offset : location->address;
    place->place = (struct import_place){mapped->supplied, offset, mapped->cpumode};
    if (in_binary && names_only_function(reader, mapped->binary, offset))
        place->place.inferred = INFERRED_FUNCTION;
    if (reader->lines.count)
        place->place.offset =
            supply_place(mapped->supplied, in_binary ? offset : NO_OFFSET,
                         reader->lines.items + first, reader->lines.count - first);
    else if (in_binary)
        place->place.object = object_canonical(mapped->binary);
    else if (!mapping->path)
        place->place.object = NULL;
    return true;
}

struct pprof_place *pprof_places(struct importer *importer, const struct pprof_file *file,
                                 struct error *error)
{
    static const Pprof__Mapping no_mapping = PPROF__MAPPING__INIT;
    struct reader reader = {importer, file};
    vec_each (mapping, &file->parts[PPROF_MAPPING].list)
        vec_push(&reader.mapped, map(&reader, mapping->message));
    vec_push(&reader.mapped, map(&reader, &no_mapping));
    find_dropped(&reader);
    find_declared(&reader);

    const struct pprof_parts *locations = &file->parts[PPROF_LOCATION];
    struct pprof_place *places = NEW(struct pprof_place, locations->list.count + 1);
    for (size_t i = 0; places && i < locations->list.count; i++) {
        const struct pprof_part *location = &locations->list.items[i];
        if (!read_location(&reader, location->message, &places[i], error)) {
            pprof_blame(PPROF_LOCATION, location->position, error);
            free(places);
            places = NULL;
        }
    }
    vec_deinit(&reader.mapped);
    vec_deinit(&reader.lines);
    free(reader.dropped);
    free(reader.declared);
    return places;
}
