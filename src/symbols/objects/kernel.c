/* The kernel and its modules: which vmlinux or kallsyms may name them, and where KASLR put them. */
#include "base/file.h"
#include "symbols/elf/decompress.h"
#include "symbols/elf/elf_symbols.h"
#include "symbols/elf/kcore.h"
#include "symbols/objects/canonical.h"
#include "symbols/objects/kernel_fit.h"
#include "symbols/objects/search.h"

#include <sys/utsname.h>
#include <unistd.h>

bool kernel_is_running(struct objects *objects)
{
    if (objects->options.symfs)
        return false;
    struct object *kernel = objects_host_kernel(objects);
    struct build_id recorded = kernel ? object_recorded_build_id(kernel) : (struct build_id){0};
    struct build_id running = recorded.size ? running_kernel_build_id() : recorded;
    if (running.size)
        return build_id_equal(&recorded, &running);
    struct utsname here;
    const char *release = objects->host.kernel_release;
    if (!objects->recorded_here || uname(&here))
        return false;
    if (*release)
        return !strcmp(release, here.release);
    /* The header was never written. Without an address, the kernel gets no names anyway. */
    return !kernel || !kernel->identity.page_offset || kernel_mapping_is_running(kernel);
}

static void search_installed_vmlinux(struct search *search)
{
    static const char *const places[][2] = {
        {"/boot/vmlinux-", ""},
        {"/usr/lib/debug/boot/vmlinux-", ""},
        {"/usr/lib/debug/boot/vmlinux-", ".debug"},
        {"/lib/modules/", "/build/vmlinux"},
        {"/usr/lib/debug/lib/modules/", "/vmlinux"},
    };
    struct object *kernel = search->object;
    const char *release = kernel->registry->host.kernel_release;
    for (size_t i = 0; *release && i < ARRAY_SIZE(places); i++)
        search_try(search, "%s%s%s%s", symfs_of(kernel), places[i][0], release, places[i][1]);
    if (!search->required_id.size)
        return;
    if (kernel->long_name[0] == '/')
        search_try(search, "%s%s", symfs_of(kernel), kernel->long_name);
    search_try(search, "%s/boot/vmlinux", symfs_of(kernel));
    search_try(search, "vmlinux");
}

void kernel_load_binary(struct object *kernel)
{
    struct objects *objects = kernel->registry;
    struct search search = {.object = kernel, .required_id = object_recorded_build_id(kernel)};
    bool is_host = kernel == objects_host_kernel(objects);
    if (objects->options.vmlinux && is_host) {
        search_try(&search, "%s", objects->options.vmlinux);
    } else if (!objects->options.ignores_vmlinux) {
        if (!search.required_id.size && is_host && kernel_is_running(objects))
            search.required_id = running_kernel_build_id();
        search.is_useful = elf_file_has_symtab;
        for (search.alias = kernel; search.alias; search.alias = search.alias->next_alias) {
            search_unidentified(&search, "elf");
            search_caches(&search, "elf");
            search_caches(&search, "debug");
        }
        search_debug_tree(&search);
        if (search.required_id.size || (is_host && objects->options.symfs))
            search_installed_vmlinux(&search);
        search_debuginfod(&search, true);
    }
    search_settle_binary(&search);
    uint64_t linked;
    if (kernel->identity.page_offset &&
        elf_symbol_value(kernel->binary,
                         *kernel->reference_symbol ? kernel->reference_symbol : "_text", &linked))
        kernel->bias = kernel->identity.page_offset - linked;
}

static void set_trouble(struct kallsyms_file *file, char *trouble)
{
    free(file->trouble);
    file->trouble = trouble;
}

/* Takes TEXT over. */
static void parse_kallsyms(struct kallsyms_file *file, const char *path, char *text, size_t size)
{
    bool is_wide = is_utf_16(text);
    kallsyms_parse(&file->symbols, text, size);
    bool is_empty = !file->symbols.kernel.symbols.count;
    if (is_wide)
        set_trouble(file, xasprintf("%s is in UTF-16; save it as UTF-8", path));
    else if (file->symbols.wrong_line)
        set_trouble(file, xasprintf("line %zu of %s is not of the form ADDRESS TYPE NAME",
                                    file->symbols.wrong_line, path));
    else
        set_trouble(file, is_empty ? xasprintf("%s lists no symbols", path) : NULL);
    if (is_empty) {
        file->restricted |= file->symbols.hidden_count > 0;
        kallsyms_deinit(&file->symbols);
        file->symbols = (struct kallsyms){0};
        free(text);
    } else {
        file->text = text;
        file->path = xstrdup(path);
    }
}

static void read_kallsyms(struct kallsyms_file *file, const char *path)
{
    struct error error;
    size_t size;
    char *text = file_read_whole(path, LARGEST_KALLSYMS, &size, &error);
    if (text && is_compressed(text, size)) {
        char *plain = decompress(text, size, &size);
        free(text);
        text = plain;
        error_format(&error, "%s is damaged, or unpacks to more than the limit", path);
    }
    if (text)
        parse_kallsyms(file, path, text, size);
    else
        set_trouble(file, xstrdup(error.message));
}

static void try_kallsyms(struct kallsyms_file *file, char *path)
{
    if (!file->text)
        read_kallsyms(file, path);
    free(path);
}

static void find_saved_kallsyms(struct objects *objects, struct kallsyms_file *file)
{
    if (objects->options.kallsyms) {
        read_kallsyms(file, objects->options.kallsyms);
        return;
    }
    if (objects->options.bundle_dir)
        try_kallsyms(file, xasprintf("%s/kallsyms", objects->options.bundle_dir));
    struct object *kernel = objects_host_kernel(objects);
    struct build_id id = kernel ? object_recorded_build_id(kernel) : (struct build_id){0};
    if (!id.size && kernel_is_running(objects))
        id = running_kernel_build_id();
    if (objects->host.kcore_dir)
        try_kallsyms(file, xasprintf("%s/kallsyms", objects->host.kcore_dir));
    for (size_t i = 0; id.size && i < objects->caches.count; i++) {
        char *entry = cache_entry_path(objects->caches.items[i], &id);
        try_kallsyms(file, xasprintf("%s/kallsyms", entry));
        try_kallsyms(file, entry);
    }
}

/* /proc/kallsyms is slow to read, so a saved copy comes first. Needs the kallsyms lock. */
static struct kallsyms_file *get_kallsyms(struct objects *objects, bool live)
{
    struct kallsyms_file *file = live ? &objects->live_kallsyms : &objects->saved_kallsyms;
    if (!file->sought && !live)
        find_saved_kallsyms(objects, file);
    else if (!file->sought && !objects->options.kallsyms && kernel_is_running(objects))
        read_kallsyms(file, "/proc/kallsyms");
    file->sought = true;
    return file;
}

void kallsyms_file_deinit(struct kallsyms_file *file)
{
    kallsyms_deinit(&file->symbols);
    free(file->text);
    free(file->path);
    free(file->trouble);
}

/* The list may be of another boot, in which KASLR put the kernel elsewhere. */
static bool relocate(struct symbol_table *table, const struct object *kernel, uint64_t *shift)
{
    const struct symbol *reference = kernel_reference_in(table, kernel);
    if (!reference || !kernel->identity.page_offset)
        return false;
    *shift = kernel->identity.page_offset - reference->start;
    for (size_t i = 0; *shift && i < table->symbols.count; i++) {
        struct symbol *symbol = &table->symbols.items[i];
        symbol->start += *shift;
        symbol->size = MIN(symbol->size, UINT64_MAX - symbol->start);
    }
    return true;
}

/* Nothing follows the last symbol to end it. */
static void finish_kallsyms_table(struct symbol_table *table, uint64_t end)
{
    enum { PAGE = 4096 };
    struct symbol *last = NULL;
    vec_each (symbol, &table->symbols)
        if (!last || symbol->start >= last->start)
            last = symbol;
    if (last)
        last->size =
            MIN(last->size, end > last->start ? end - last->start : PAGE + -last->start % PAGE);
    symbol_table_finish(table, LAST_ALIAS_WINS);
}

/* A list that was found by the build id, or saved with the recording, needs no check. */
static bool fits(const struct object *kernel, struct kallsyms_file *file)
{
    const struct objects *objects = kernel->registry;
    bool is_vouched_for = !objects->options.kallsyms && (file != &objects->live_kallsyms ||
                                                         object_recorded_build_id(kernel).size);
    if (is_vouched_for || objects->options.skip_identity_check)
        return true;
    char *objection = kernel_list_objection(&file->symbols.kernel, kernel);
    if (!objection)
        return true;
    set_trouble(file, xasprintf("%s %s", file->path, objection));
    file->is_foreign = true;
    kallsyms_deinit(&file->symbols);
    file->symbols = (struct kallsyms){0};
    free(objection);
    return false;
}

/* FILE is of the recording that has ALIAS. */
static bool take_kernel_symbols(struct object *kernel, const struct object *alias,
                                struct kallsyms_file *file)
{
    uint64_t shift = 0;
    struct symbol_table *table = &file->symbols.kernel;
    if (!table->symbols.count || !fits(alias, file) ||
        !(relocate(table, kernel, &shift) || kernel->registry->options.kallsyms))
        return false;
    file->same_layout = shift == alias->shift;
    kernel->table = *table;
    *table = (struct symbol_table){0};
    finish_kallsyms_table(&kernel->table, 0);
    kernel->status = (struct object_status){
        .path = file->path, .reason = file->trouble ?: "", .has_wrong_line = file->trouble};
    return true;
}

static void explain_missing_kernel(struct object *kernel)
{
    const struct objects *objects = kernel->registry;
    const char *named = objects->options.kallsyms;
    struct object_status *status = &kernel->status;
    if (objects->saved_kallsyms.restricted || objects->live_kallsyms.restricted)
        object_set_status(kernel, status, OBJECT_RESTRICTED, named,
                          "kallsyms shows every address as zero");
    else if (objects->saved_kallsyms.is_foreign || objects->live_kallsyms.is_foreign)
        object_set_status(kernel, status, OBJECT_MISMATCH, named, "%s",
                          named ? objects->saved_kallsyms.trouble : objects->live_kallsyms.trouble);
    else if (named)
        object_set_status(kernel, status, OBJECT_UNREADABLE, named, "%s",
                          objects->saved_kallsyms.trouble ?: "it is not for this kernel");
    else if (objects->options.vmlinux && kernel->binary_status.state != OBJECT_FINE)
        *status = kernel->binary_status;
    else if (!kernel->identity.page_offset)
        object_set_status(kernel, status, OBJECT_RESTRICTED, NULL,
                          "the kernel's address was hidden from the recorder");
    else
        object_set_status(kernel, status, OBJECT_MISSING, NULL,
                          "neither the kallsyms nor the vmlinux of that kernel was found");
}

static bool read_vmlinux(struct object *kernel)
{
    object_load_locked(kernel, STAGE_BINARY);
    if (!elf_file_has_symtab(kernel->binary) ||
        !(kernel->identity.page_offset || kernel->registry->options.vmlinux))
        return false;
    object_read_elf_symbols(kernel);
    return true;
}

static bool read_kallsyms_of(struct object *kernel, const struct object *alias, bool live)
{
    struct objects *objects = alias->registry;
    pthread_mutex_lock(&objects->kallsyms_lock);
    bool named = take_kernel_symbols(kernel, alias, get_kallsyms(objects, live));
    pthread_mutex_unlock(&objects->kallsyms_lock);
    return named;
}

/* Only a bundle could have what the first recording's search did not find. */
static bool read_any_kallsyms(struct object *kernel)
{
    for (const struct object *alias = kernel; alias; alias = alias->next_alias) {
        const struct symbol_options *options = &alias->registry->options;
        if ((alias == kernel || (options->bundle_dir && !options->kallsyms)) &&
            read_kallsyms_of(kernel, alias, false))
            return true;
    }
    return read_kallsyms_of(kernel, kernel, true);
}

void kernel_load_symbols(struct object *kernel)
{
    struct objects *objects = kernel->registry;
    const struct symbol_options *options = &objects->options;
    bool vmlinux_first = options->vmlinux && !options->kallsyms;
    if (vmlinux_first && read_vmlinux(kernel))
        return;
    /* A wrong -k is reported, rather than quietly passed over. */
    bool named =
        !vmlinux_first && kernel == objects_host_kernel(objects) && read_any_kallsyms(kernel);
    if (named || (!options->kallsyms && read_vmlinux(kernel)))
        return;
    pthread_mutex_lock(&objects->kallsyms_lock);
    explain_missing_kernel(kernel);
    pthread_mutex_unlock(&objects->kallsyms_lock);
}

/* A module lies elsewhere each time it is loaded. A list is of the recorded load only if the
 * module's first function is at the start of the recorded mapping. */
static bool copy_module_symbols(struct object *module, const struct object *alias,
                                const struct kallsyms_file *file)
{
    enum { LARGEST_LEAD = 4096 };
    const struct symbol_table *listed = kallsyms_module(&file->symbols, module->short_name);
    const struct object_identity *mapping = &alias->identity;
    if (!listed)
        return false;
    uint64_t lead = UINT64_MAX;
    vec_each (symbol, &listed->symbols)
        if (!symbol->is_data)
            lead = MIN(lead, symbol->start - mapping->start);
    if (lead >= (module->registry->options.kallsyms ? mapping->size : LARGEST_LEAD))
        return false;
    vec_each (symbol, &listed->symbols)
        if (!symbol->is_data && symbol->start < mapping->start &&
            mapping->start - symbol->start < mapping->size && !module->registry->options.kallsyms)
            return false;
    vec_each (symbol, &listed->symbols) {
        struct symbol moved = *symbol;
        moved.start += alias->shift;
        symbol_table_add(&module->table, moved);
    }
    finish_kallsyms_table(&module->table, module->identity.start + mapping->size);
    module->status = (struct object_status){.path = file->path, .reason = ""};
    return true;
}

static bool read_module_kallsyms(struct object *module, const struct object *alias,
                                 struct objects *objects)
{
    pthread_mutex_lock(&objects->kallsyms_lock);
    bool named = copy_module_symbols(module, alias, get_kallsyms(objects, false)) ||
                 copy_module_symbols(module, alias, get_kallsyms(objects, true));
    pthread_mutex_unlock(&objects->kallsyms_lock);
    return named;
}

/* Recordings of one kernel read the same lists, unless they bring their own. */
static bool read_any_module_kallsyms(struct object *module)
{
    for (const struct object *alias = module; alias; alias = alias->next_alias) {
        struct objects *own = alias->registry;
        const struct object *kernel = objects_host_kernel(own);
        struct objects *first = kernel && kernel->first_alias ? kernel->first_alias->registry : own;
        if (read_module_kallsyms(module, alias, first) ||
            (own != first && (own->options.bundle_dir || first->options.bundle_dir) &&
             read_module_kallsyms(module, alias, own)))
            return true;
    }
    return false;
}

void module_load_symbols(struct object *module)
{
    object_load_locked(module, STAGE_BINARY);
    bool wants_list = !elf_file_has_symtab(module->binary) || module->registry->options.kallsyms;
    if (!wants_list || !read_any_module_kallsyms(module))
        object_read_elf_symbols(module);
}

/* The running kernel's memory shows the recorded code only if nothing has moved. */
static bool live_layout_is_recorded(struct object *kernel)
{
    struct objects *objects = kernel->registry;
    pthread_mutex_lock(&objects->kallsyms_lock);
    struct kallsyms_file *live = get_kallsyms(objects, true);
    uint64_t shift;
    if (relocate(&live->symbols.kernel, kernel, &shift)) {
        live->same_layout = !shift;
        symbol_table_deinit(&live->symbols.kernel);
    }
    bool same = live->same_layout;
    pthread_mutex_unlock(&objects->kallsyms_lock);
    return same;
}

void kernel_load_kcore(struct object *kernel)
{
    struct objects *objects = kernel->registry;
    object_load_locked(kernel, STAGE_SYMBOLS);
    if (objects->host.kcore_dir) {
        char *path = xasprintf("%s/kcore", objects->host.kcore_dir);
        kernel->kcore = kcore_create(path);
        free(path);
    }
    if (!kernel->kcore && objects->recorded_here && !access("/proc/kcore", R_OK) &&
        live_layout_is_recorded(kernel))
        kernel->kcore = kcore_create("/proc/kcore");
}

size_t kernel_read_memory(struct objects *objects, uint64_t address, void *buffer, size_t size)
{
    struct object *kernel = objects_host_kernel(objects);
    if (!kernel)
        return 0;
    if (object_shift(kernel))
        return 0; /* it is of another boot than the one whose memory may be read */
    kernel = object_canonical(kernel);
    object_load(kernel, STAGE_KCORE);
    return kernel->kcore ? kcore_read(kernel->kcore, address, buffer, size) : 0;
}
