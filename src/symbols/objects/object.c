#include "arch/arch.h"
#include "base/text.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/elf/go_source.h"
#include "symbols/elf/kcore.h"
#include "symbols/elf/snapshot.h"
#include "symbols/names/demangle.h"
#include "symbols/objects/canonical.h"
#include "symbols/objects/debug_files.h"
#include "symbols/objects/folded.h"
#include "symbols/objects/object_jit.h"
#include "symbols/objects/search.h"
#include "symbols/objects/supplied.h"

uint32_t object_id(const struct object *object)
{
    return object->id;
}

enum object_kind object_kind(const struct object *object)
{
    return object->identity.kind;
}

bool object_is_absolute(const struct object *object)
{
    return object->is_absolute;
}

bool object_in_kernel(const struct object *object)
{
    enum object_kind kind = object->identity.kind;
    return kind == OBJECT_KERNEL || kind == OBJECT_MODULE || kind == OBJECT_BPF;
}

const char *object_long_name(const struct object *object)
{
    return object->long_name;
}

const char *object_short_name(const struct object *object)
{
    return object->short_name;
}

void object_set_status(struct object *object, struct object_status *status, enum object_state state,
                       const char *path, const char *reason_format, ...)
{
    struct text reason = {0};
    va_list arguments;
    va_start(arguments, reason_format);
    text_vprintf(&reason, reason_format, arguments);
    va_end(arguments);
    *status = (struct object_status){
        .state = state,
        .path = path ? arena_string(&object->arena, path, strlen(path)) : NULL,
        .reason = arena_string(&object->arena, text_string(&reason), reason.length),
    };
    text_deinit(&reason);
}

static void load_file_symbols(struct object *object)
{
    object_load_locked(object, STAGE_BINARY);
    object_read_elf_symbols(object);
}

static void load_module_binary(struct object *object)
{
    find_binary(object);
    object->bias = object->identity.start;
}

static void load_ksymbol(struct object *object)
{
    symbol_table_add(&object->table, (struct symbol){.start = object->identity.start,
                                                     .size = object->identity.size,
                                                     .raw_name = object->identity.path,
                                                     .rank = RANK_SIZED});
    symbol_table_finish(&object->table, LAST_ALIAS_WINS);
}

static const struct loader {
    void (*load_binary)(struct object *object);
    void (*load_symbols)(struct object *object);
} loaders[] = {
    [OBJECT_FILE] = {find_binary, load_file_symbols},
    [OBJECT_VDSO] = {find_binary, load_file_symbols},
    [OBJECT_KERNEL] = {kernel_load_binary, kernel_load_symbols},
    [OBJECT_MODULE] = {load_module_binary, module_load_symbols},
    [OBJECT_JIT] = {NULL, jit_load},
    [OBJECT_BPF] = {NULL, load_ksymbol},
    [OBJECT_SUPPLIED] = {NULL, supplied_load_symbols},
    [OBJECT_OTHER] = {NULL, NULL},
};

static void load_symbols(struct object *object, const struct loader *loader)
{
    object->status.reason = "";
    if (loader->load_symbols)
        loader->load_symbols(object);
    object_add_stored_names(object);
    object->status.build_id = object_recorded_build_id(object);
    if (object->binary && (!object->status.build_id.size || object->status.state == OBJECT_FINE))
        object->status.build_id = object->binary->build_id;
}

static void find_dwarf_file(struct object *object)
{
    object_load_locked(object, STAGE_BINARY);
    if (!object->binary)
        return;
    object->dwarf_file = elf_file_has_dwarf(object->debug) ? object->debug : object->binary;
    if (!elf_file_has_dwarf(object->dwarf_file))
        object->dwarf_only = find_debug_file(object, elf_file_has_dwarf);
    object->dwarf_file = object->dwarf_only ?: object->dwarf_file;
    object->has_dwarf = elf_file_has_dwarf(object->dwarf_file);
    if (!object->has_dwarf)
        object->go_source = go_source_create(object->binary);
    object->alternate = find_alternate_file(object, object->dwarf_file);
}

static void keep_copies(struct object *object)
{
    struct elf_file *files[] = {object->binary, object->debug, object->dwarf_only,
                                object->alternate};
    /* An unpacked bundle is a private copy already. */
    const char *bundle = object->registry->options.bundle_dir;
    for (size_t i = 0; i < ARRAY_SIZE(files); i++)
        if (files[i] && (!bundle || strncmp(files[i]->path, bundle, strlen(bundle))))
            snapshot_take(files[i]);
}

void object_load_locked(struct object *object, enum stage stage)
{
    if (object->stages & stage)
        return;
    const struct loader *loader = &loaders[object->identity.kind];
    if (stage == STAGE_BINARY && loader->load_binary)
        loader->load_binary(object);
    else if (stage == STAGE_SYMBOLS)
        load_symbols(object, loader);
    else if (stage == STAGE_DWARF)
        find_dwarf_file(object);
    else if (stage == STAGE_KCORE)
        kernel_load_kcore(object);
    if (object->registry->options.keep_copies)
        keep_copies(object);
    object->stages |= stage;
}

void object_load(struct object *object, enum stage stage)
{
    if (atomic_load_explicit(&object->stages, memory_order_acquire) & stage)
        return;
    pthread_mutex_lock(&object->lock);
    object_load_locked(object, stage);
    pthread_mutex_unlock(&object->lock);
}

void object_destroy(struct object *object)
{
    struct object_extension *unwind_tables = object->unwind_tables;
    if (unwind_tables)
        unwind_tables->destroy(unwind_tables);
    debug_info_destroy(object->debug_info);
    go_source_destroy(object->go_source);
    object_forget_folds(object);
    pthread_mutex_destroy(&object->folds_lock);
    supplied_destroy(object->supplied);
    kcore_destroy(object->kcore);
    vec_each (name, &object->demangled_names)
        free(*name);
    vec_deinit(&object->demangled_names);
    symbol_table_deinit(&object->table);
    jitdump_deinit(&object->jitdump);
    free(object->jit_bytes);
    elf_file_destroy(object->binary);
    elf_file_destroy(object->debug);
    elf_file_destroy(object->mini_debug);
    elf_file_destroy(object->dwarf_only);
    elf_file_destroy(object->alternate);
    vec_deinit(&object->layout);
    arena_deinit(&object->arena);
    pthread_mutex_destroy(&object->lock);
    pthread_mutex_destroy(&object->names_lock);
    pthread_mutex_destroy(&object->debug_info_lock);
    free(object);
}

const struct object_status *object_status(struct object *object)
{
    object_load(object, STAGE_SYMBOLS);
    return &object->status;
}

const struct object_status *object_known_status(const struct object *object)
{
    return object->stages & STAGE_SYMBOLS ? &object->status : NULL;
}

const char *object_stale_debug_file(const struct object *object)
{
    return object->stale_debug_file;
}

bool object_code_is_gone(struct object *object)
{
    object_load(object, STAGE_BINARY);
    return snapshot_lost_code(object->binary);
}

time_t object_build_time(struct object *object)
{
    object_load(object, STAGE_BINARY);
    return object->binary ? object->binary->status.st_mtime : 0;
}

struct build_id object_true_build_id(struct object *object)
{
    struct build_id id = trusted_build_id(object);
    if (id.size)
        return id;
    if (object->identity.kind == OBJECT_KERNEL && kernel_is_running(object->registry))
        return running_kernel_build_id();
    object = object_canonical(object);
    object_load(object, STAGE_BINARY);
    return object->binary ? object->binary->build_id : id;
}

const struct symbol *object_symbol_at(struct object *object, uint64_t offset)
{
    object_load(object, STAGE_SYMBOLS);
    return symbol_table_find(&object->table, offset);
}

const struct symbol *object_symbols(struct object *object, size_t *count)
{
    object_load(object, STAGE_SYMBOLS);
    *count = object->table.symbols.count;
    return object->table.symbols.items;
}

const struct symbol *object_symbol_named(struct object *object, const char *name)
{
    object_load(object, STAGE_SYMBOLS);
    vec_each (symbol, &object->table.symbols)
        if (!strcmp(symbol->raw_name, name))
            return symbol;
    vec_each (symbol, &object->table.symbols)
        if (!strcmp(symbol_name(object, symbol), name))
            return symbol;
    return NULL;
}

const char *symbol_name(struct object *object, const struct symbol *symbol)
{
    const char *name = atomic_load_explicit(&symbol->shown_name, memory_order_acquire);
    if (name)
        return name;
    char *demangled = object->registry->options.no_demangle ? NULL : demangle(symbol->raw_name);
    size_t others = object_folded_count(object, symbol) - 1;
    if (others) {
        char *alone = demangled;
        demangled = xasprintf("%s (+%zu folded)", alone ?: symbol->raw_name, others);
        free(alone);
    }
    if (demangled) {
        pthread_mutex_lock(&object->names_lock);
        vec_push(&object->demangled_names, demangled);
        pthread_mutex_unlock(&object->names_lock);
    }
    /* Of two threads that get here, the first one's copy stands. */
    atomic_compare_exchange_strong(&((struct symbol *)symbol)->shown_name, &name,
                                   demangled ?: symbol->raw_name);
    return symbol->shown_name;
}

/* Asked while samples are decoded, which must not wait for a large map file to be read. */
static bool has_jitdump(const struct object *object)
{
    return object->identity.kind == OBJECT_JIT &&
           objects_jitdump_path(object->registry, object->identity.pid);
}

uint64_t object_offset_at_time(struct object *object, uint64_t address, uint64_t time)
{
    if (!has_jitdump(object))
        return address;
    object_load(object, STAGE_SYMBOLS);
    return jitdump_offset_at(&object->jitdump, address,
                             object->registry->host.has_clockid ? time : UINT64_MAX);
}

bool object_has_timed_code(struct object *object)
{
    if (!has_jitdump(object))
        return false;
    object_load(object, STAGE_SYMBOLS);
    return object->jitdump.eras.count;
}

struct object_format object_format(struct object *object)
{
    object_load(object, STAGE_BINARY);
    if (object->binary) {
        const GElf_Ehdr *header = &object->binary->header;
        return (struct object_format){header->e_machine, header->e_ident[EI_CLASS] == ELFCLASS64,
                                      header->e_ident[EI_DATA] == ELFDATA2MSB, header->e_flags};
    }
    const char *name = object->registry->host.arch;
    const struct arch *arch = *name ? arch_by_name(name) : arch_of_host();
    if (!arch)
        return (struct object_format){0};
    return (struct object_format){arch->elf_machine, arch->word_size == 8,
                                  arch == &arch_s390x || !strcmp(name, "ppc64"), 0};
}

const struct jit_code *object_jit_code(struct object *object, uint64_t offset, uint64_t *distance)
{
    if (object->identity.kind != OBJECT_JIT)
        return NULL;
    object_load(object, STAGE_SYMBOLS);
    return jitdump_code_at(&object->jitdump, offset, distance);
}

uint64_t object_offset_to_address(struct object *object, uint64_t offset)
{
    uint64_t distance;
    const struct jit_code *code = object_jit_code(object, offset, &distance);
    if (code)
        return code->address + distance;
    object_load(object, STAGE_BINARY);
    if (object->is_absolute)
        return object->binary ? offset - object->bias : offset;
    const struct segment *segment = layout_find_offset(&object->layout, offset);
    return segment ? offset - segment->offset + segment->address : offset;
}

uint64_t object_address_to_offset(struct object *object, uint64_t address)
{
    object_load(object, STAGE_BINARY);
    if (object->is_absolute)
        return object->binary ? address + object->bias : address;
    const struct segment *segment = layout_find_address(&object->layout, address);
    return segment ? address - segment->address + segment->offset : address;
}

static size_t copy_out(const uint8_t *bytes, uint64_t end, uint64_t at, void *buffer, size_t size)
{
    if (!bytes || at >= end)
        return 0;
    size = MIN(size, end - at);
    memcpy(buffer, bytes + at, size);
    return size;
}

static size_t read_binary(struct object *object, uint64_t offset, void *buffer, size_t size)
{
    object_load(object, STAGE_BINARY);
    const struct elf_file *binary = object->binary;
    if (!binary || !binary->has_code || snapshot_lost_code(binary))
        return 0;
    if (!object->is_absolute)
        return copy_out(binary->bytes, binary->size, offset, buffer, size);
    uint64_t address = offset - object->bias;
    const struct segment *segment = layout_find_address(&object->layout, address);
    if (!segment || segment->offset > binary->size)
        return 0;
    return copy_out(binary->bytes + segment->offset,
                    MIN(segment->file_size, binary->size - segment->offset),
                    address - segment->address, buffer, size);
}

size_t object_read_code(struct object *object, uint64_t offset, void *buffer, size_t size)
{
    uint64_t distance;
    const struct jit_code *code = object_jit_code(object, offset, &distance);
    if (code)
        return copy_out(code->bytes, code->size, distance, buffer, size);
    struct objects *objects = object->registry;
    if (object->identity.kind == OBJECT_BPF) {
        struct bpf_code bpf = objects_bpf_code(objects, object->identity.start);
        if (bpf.bytes)
            return copy_out(bpf.bytes, bpf.size, offset - object->identity.start, buffer, size);
    }
    /* The kernel patches itself, so a copy of its memory made while recording is the best. */
    bool in_kernel = object_in_kernel(object);
    size_t got = 0;
    if (in_kernel && objects->host.kcore_dir)
        got = kernel_read_memory(objects, offset, buffer, size);
    got = got ?: read_binary(object, offset, buffer, size);
    return got || !in_kernel ? got : kernel_read_memory(objects, offset, buffer, size);
}
