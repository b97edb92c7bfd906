#include "symbols/objects/folded.h"

#include "symbols/names/demangle.h"
#include "symbols/objects/object_private.h"

enum { LONGEST_NAME = 8192 };

struct fold {
    struct string_pool names;
    VEC(const struct symbol *) members; /* by name */
    enum { NOT_ASKED, CALLS_DESCRIBED, CALLS_UNDESCRIBED } calls;
    struct intern_table callers;
    VEC(const struct symbol *) callees; /* by caller */
};

/* The name without parameters, version or clone suffix, for the caller to free. */
static char *plain_name(const char *raw_name)
{
    char *name = demangle(raw_name) ?: xstrndup(raw_name, strnlen(raw_name, LONGEST_NAME));
    char *last_part = strrchr(name, ':') ?: name;
    last_part[strcspn(last_part, ".@")] = '\0';
    return name;
}

/* GNU ld does not fold. The others sign their work. */
static bool linker_can_fold(const struct elf_file *file)
{
    size_t size;
    const char *comment = file ? elf_file_section(file, ".comment", &size) : NULL;
    if (comment && (memmem(comment, size, "LLD", 3) || memmem(comment, size, "mold", 4)))
        return true;
    return file && elf_file_section(file, ".note.gnu.gold-version", &size);
}

static bool are_related(const char *name, const char *other)
{
    return strstr(name, other) || strstr(other, name);
}

/* Nobody writes aliases of C++ or Rust functions, but in C they are common. */
static bool is_function_of_its_own(struct object *object, const struct symbol *alias,
                                   const char *name, const char *first_name)
{
    if (is_scoped_mangling(alias->raw_name))
        return true;
    /* A compiler folds only functions that are static. */
    if (!alias->file && !linker_can_fold(object->binary) && !linker_can_fold(object->debug))
        return false;
    if (object_origin_at(object, alias->start) != NO_ID)
        return object_defines_function(object, name);
    return !are_related(name, first_name);
}

static void add_member(struct fold *fold, const struct symbol *member, const char *name)
{
    if (string_pool_add(&fold->names, name) == fold->members.count)
        vec_push(&fold->members, member);
}

static void settle(struct object *object, const struct symbol *symbol, struct fold *fold)
{
    size_t count;
    const struct symbol *aliases = symbol_table_aliases(&object->table, symbol->start, &count);
    char *shown = plain_name(symbol->raw_name);
    for (size_t i = 0; i < count; i++) {
        char *name = plain_name(aliases[i].raw_name);
        if (!strcmp(name, shown) || is_function_of_its_own(object, &aliases[i], name, shown))
            add_member(fold, &aliases[i], name);
        free(name);
    }
    free(shown);
}

static struct fold *fold_of(struct object *object, const struct symbol *symbol)
{
    pthread_mutex_lock(&object->folds_lock);
    uint32_t id = intern_u64(&object->fold_starts, symbol->start);
    if (id == object->folds.count)
        settle(object, symbol, *vec_push(&object->folds, NEW(struct fold, 1)));
    struct fold *fold = object->folds.items[id];
    pthread_mutex_unlock(&object->folds_lock);
    return fold;
}

size_t object_folded_count(struct object *object, const struct symbol *symbol)
{
    return symbol->may_be_folded ? fold_of(object, symbol)->members.count ?: 1 : 1;
}

/* gcc gives a C++ function that no other unit can call only its own name, without its scopes. */
static const struct symbol *member_ending_in(const struct fold *fold, const char *name)
{
    const struct symbol *found = NULL;
    for (uint32_t id = 0; id < fold->members.count; id++) {
        const char *last_part = strrchr(string_pool_get(&fold->names, id), ':');
        if (!last_part || strcmp(last_part + 1, name))
            continue;
        if (found)
            return NULL;
        found = fold->members.items[id];
    }
    return found;
}

static const struct symbol *member_called(const struct fold *fold, struct object *caller,
                                          uint64_t return_offset)
{
    /* A folded caller's call is described for only one of the functions that it stands for. */
    const struct symbol *calling = object_symbol_at(caller, return_offset - 1);
    char *name = calling && object_folded_count(caller, calling) > 1
                     ? NULL
                     : object_callee_before(caller, return_offset);
    if (!name)
        return NULL;
    char *plain = plain_name(name);
    uint32_t id = string_pool_find(&fold->names, plain);
    const struct symbol *member =
        id == NO_ID ? member_ending_in(fold, plain) : fold->members.items[id];
    free(plain);
    free(name);
    return member;
}

bool object_folded_is_told_by_caller(struct object *object, const struct symbol *symbol)
{
    if (!symbol || object_folded_count(object, symbol) < 2)
        return false;
    struct fold *fold = fold_of(object, symbol);
    pthread_mutex_lock(&object->folds_lock);
    if (fold->calls == NOT_ASKED)
        fold->calls =
            object_describes_calls(object, symbol->start) ? CALLS_DESCRIBED : CALLS_UNDESCRIBED;
    bool described = fold->calls == CALLS_DESCRIBED;
    pthread_mutex_unlock(&object->folds_lock);
    return described;
}

const struct symbol *object_folded_callee(struct object *object, const struct symbol *symbol,
                                          struct object *caller, uint64_t return_offset)
{
    if (!object_folded_is_told_by_caller(object, symbol))
        return NULL;
    struct fold *fold = fold_of(object, symbol);
    uint64_t key[] = {(uintptr_t)caller, return_offset};
    pthread_mutex_lock(&object->folds_lock);
    uint32_t id = intern_find(&fold->callers, key, sizeof key);
    const struct symbol *member = id == NO_ID ? NULL : fold->callees.items[id];
    pthread_mutex_unlock(&object->folds_lock);
    if (id != NO_ID)
        return member;
    member = member_called(fold, caller, return_offset);
    pthread_mutex_lock(&object->folds_lock);
    if (intern(&fold->callers, key, sizeof key) == fold->callees.count)
        vec_push(&fold->callees, member);
    pthread_mutex_unlock(&object->folds_lock);
    return member;
}

void object_forget_folds(struct object *object)
{
    vec_each (fold, &object->folds) {
        string_pool_deinit(&(*fold)->names);
        vec_deinit(&(*fold)->members);
        intern_deinit(&(*fold)->callers);
        vec_deinit(&(*fold)->callees);
        free(*fold);
    }
    vec_deinit(&object->folds);
    intern_deinit(&object->fold_starts);
}
