#include "symbols/unwind/unwind_tables.h"

#include "symbols/elf/elf_file.h"
#include "symbols/objects/object_go.h"
#include "symbols/objects/object_jit.h"
#include "symbols/unwind/runtime_rules.h"
#include "symbols/unwind/signal_trampolines.h"
#include "symbols/unwind/unwind.h"

/* The loader's entry code has no rules, and is this long at most. */
enum { ENTRY_CODE_SIZE = 128 };
/* Instructions read where there are no rules. Every sampled address of a chain is asked its state.
 */
enum { STEPS_FOR_A_RULE = 4096, STEPS_FOR_A_STATE = 128 };

static struct unwind_section section_named(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Scn *section = elf_section_named(elf, name, &header);
    Elf_Data *data = section ? elf_rawdata(section, NULL) : NULL;
    if (!data || !data->d_buf)
        return (struct unwind_section){0};
    return (struct unwind_section){data->d_buf, data->d_size, header.sh_addr, elf_is_swapped(elf)};
}

/* From ADDRESS to the end of the first segment of that type which holds it; with no address, the
 * whole of the first such segment. */
static struct unwind_section segment_part(Elf *elf, unsigned type, uint64_t address)
{
    size_t file_size;
    const uint8_t *file = (const uint8_t *)elf_rawfile(elf, &file_size);
    GElf_Phdr segment;
    for (int i = 0; file && gelf_getphdr(elf, i, &segment); i++) {
        uint64_t skipped = address ? address - segment.p_vaddr : 0;
        if (segment.p_type == type && skipped < segment.p_filesz && segment.p_offset <= file_size &&
            segment.p_filesz <= file_size - segment.p_offset)
            return (struct unwind_section){file + segment.p_offset + skipped,
                                           segment.p_filesz - skipped, segment.p_vaddr + skipped,
                                           elf_is_swapped(elf)};
    }
    return (struct unwind_section){0};
}

static void find_tables(struct unwind_tables *tables, Elf *elf)
{
    /* Segments still lead to .eh_frame in a file without section headers. */
    struct unwind_section header = segment_part(elf, PT_GNU_EH_FRAME, 0);
    struct unwind_section frames = section_named(elf, ".eh_frame");
    if (!frames.size && header.size)
        frames = segment_part(elf, PT_LOAD, cfi_frames_address(tables->arch, header));
    cfi_table_init(&tables->eh_frame, tables->arch, frames, header, false);
    if (tables->arch == &arch_arm) {
        tables->exidx.index = section_named(elf, ".ARM.exidx");
        tables->exidx.extra = section_named(elf, ".ARM.extab");
    }
    /* A new library is first touched at the start of .init, so page faults are sampled there. */
    static const char *const names[] = {".plt", ".plt.sec", ".plt.got", ".iplt", ".init", ".fini"};
    for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
        GElf_Shdr code;
        if (elf_section_named(elf, names[i], &code))
            tables->frameless[i] =
                (struct address_range){code.sh_addr, strstr(names[i], "plt") ? code.sh_size : 1};
    }
}

static void find_constant_data(struct unwind_tables *tables, Elf *elf)
{
    GElf_Phdr segment;
    size_t count = 0;
    for (int i = 0; count < ARRAY_SIZE(tables->constant) && gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_GNU_RELRO ||
            (segment.p_type == PT_LOAD && !(segment.p_flags & PF_W) && tables->is_fixed))
            tables->constant[count++] = (struct address_range){segment.p_vaddr, segment.p_filesz};
}

static void destroy_tables(struct object_extension *extension)
{
    struct unwind_tables *tables = (struct unwind_tables *)extension;
    cfi_table_deinit(&tables->eh_frame);
    cfi_table_deinit(&tables->debug_frame);
    edge_store_deinit(&tables->edges);
    entrance_index_deinit(&tables->entrances);
    linkage_deinit(&tables->linkage);
    elf_handle_deinit(&tables->binary);
    elf_handle_deinit(&tables->debug);
    pthread_mutex_destroy(&tables->lock);
    free(tables);
}

static struct unwind_tables *create_tables(struct object *object)
{
    struct unwind_tables *tables = NEW(struct unwind_tables, 1);
    tables->extension.destroy = destroy_tables;
    tables->object = object;
    pthread_mutex_init(&tables->lock, NULL);
    pthread_mutex_init(&tables->entrances.lock, NULL);
    if (object_kind(object) == OBJECT_JIT) {
        struct object_format format = object_format(object);
        tables->arch = arch_by_elf(format.machine, format.is_64_bit ? ELFCLASS64 : ELFCLASS32);
        return tables;
    }
    GElf_Ehdr header;
    if (!object_open_elf(object, ELF_BINARY, false, &tables->binary) ||
        !gelf_getehdr(tables->binary.elf, &header))
        return tables;
    tables->entry_point = header.e_entry;
    tables->is_program =
        header.e_type == ET_EXEC ||
        (header.e_entry && (segment_part(tables->binary.elf, PT_INTERP, 0).size ||
                            !segment_part(tables->binary.elf, PT_DYNAMIC, 0).size));
    tables->is_fixed = header.e_type == ET_EXEC;
    find_constant_data(tables, tables->binary.elf);
    tables->is_go = object_is_go(object);
    tables->arch = arch_by_elf(header.e_machine, header.e_ident[EI_CLASS]);
    if (tables->arch)
        find_tables(tables, tables->binary.elf);
    return tables;
}

struct unwind_tables *unwind_tables_of(struct object *object)
{
    _Atomic(struct object_extension *) *slot = object_unwind_slot(object);
    struct object_extension *present = atomic_load_explicit(slot, memory_order_acquire);
    if (present)
        return (struct unwind_tables *)present;
    struct unwind_tables *created = create_tables(object);
    size_t file_size = 0;
    if (created->binary.elf)
        elf_rawfile(created->binary.elf, &file_size);
    edge_store_init(&created->edges, file_size);
    if (atomic_compare_exchange_strong(slot, &present, &created->extension))
        return created;
    destroy_tables(&created->extension);
    return (struct unwind_tables *)present;
}

static struct unwind_section unpacked_section(Elf *elf, Elf_Scn *section)
{
    Elf_Data *data = elf_getdata(section, NULL);
    if (!data || !data->d_buf)
        return (struct unwind_section){0};
    return (struct unwind_section){data->d_buf, data->d_size, 0, elf_is_swapped(elf)};
}

/* Opening the DWARF inflates every debug section, so it is done only where libelf cannot. */
static struct unwind_section open_debug_frame(struct unwind_tables *tables)
{
    struct elf_handle *debug = &tables->debug;
    GElf_Shdr header;
    if (!object_open_elf(tables->object, ELF_DEBUG, false, debug))
        return (struct unwind_section){0};
    Elf_Scn *section = elf_section_named(debug->elf, ".debug_frame", &header);
    if (!section) {
        section = elf_section_named(debug->elf, ".zdebug_frame", &header);
        return section && elf_compress_gnu(section, 0, 0) > 0
                   ? unpacked_section(debug->elf, section)
                   : (struct unwind_section){0};
    }
    if (!(header.sh_flags & SHF_COMPRESSED))
        return section_named(debug->elf, ".debug_frame");
    if (elf_compress(section, 0, 0) > 0)
        return unpacked_section(debug->elf, section);
    elf_handle_deinit(debug);
    if (!object_open_elf(tables->object, ELF_DEBUG, true, debug))
        return (struct unwind_section){0};
    section = elf_section_named(debug->elf, ".debug_frame", &header);
    return section && !(header.sh_flags & SHF_COMPRESSED) ? unpacked_section(debug->elf, section)
                                                          : (struct unwind_section){0};
}

static const struct cfi_table *debug_frame_of(struct unwind_tables *tables)
{
    if (atomic_load_explicit(&tables->debug_frame_sought, memory_order_acquire))
        return &tables->debug_frame;
    pthread_mutex_lock(&tables->lock);
    if (!tables->debug_frame_sought)
        cfi_table_init(&tables->debug_frame, tables->arch, open_debug_frame(tables),
                       (struct unwind_section){0}, true);
    tables->debug_frame_sought = true;
    pthread_mutex_unlock(&tables->lock);
    return &tables->debug_frame;
}

static const struct cfi_table *find_entry(struct unwind_tables *tables, uint64_t address,
                                          struct cfi_entry *entry)
{
    if (cfi_find_entry(&tables->eh_frame, address, entry))
        return &tables->eh_frame;
    const struct cfi_table *debug_frame = debug_frame_of(tables);
    return cfi_find_entry(debug_frame, address, entry) ? debug_frame : NULL;
}

/* A stub makes no frame, so its caller is where the call left it. (On x86 that does not hold for
 * the few instructions that bind a symbol on its first call.) */
static bool find_frameless_rule(const struct unwind_tables *tables, uint64_t address,
                                struct unwind_rule *rule)
{
    bool is_frameless = false;
    for (size_t i = 0; i < ARRAY_SIZE(tables->frameless); i++)
        is_frameless |= address - tables->frameless[i].start < tables->frameless[i].size;
    if (!is_frameless)
        return false;
    const struct arch_unwinding *unwinding = tables->arch->unwinding;
    bool pushed = unwinding->link == UNWIND_NO_REGISTER;
    *rule = (struct unwind_rule){
        .cfa = recovery_value(unwinding->sp,
                              pushed ? tables->arch->word_size : unwinding->call_frame_gap),
        .return_address =
            pushed ? recovery_saved_at(unwinding->sp, 0) : recovery_value(unwinding->link, 0),
    };
    return true;
}

/* A jitdump's tables are written as if they lay after the code. Runtimes differ on the padding
 * between, so a lone entry is taken to start with the code. */
static bool find_jit_rule(const struct unwind_tables *tables, uint64_t offset, bool is_return,
                          struct unwind_rule *rule)
{
    uint64_t distance;
    const struct jit_code *code = object_jit_code(tables->object, offset - is_return, &distance);
    if (!code || !jit_code_has_rules(code))
        return runtime_rule(tables->arch, tables->object, offset, is_return, rule);
    struct unwind_section frames = {code->unwinding,
                                    code->unwinding_size - code->unwinding_header_size,
                                    code->address + roundup(code->size, 8),
                                    object_format(tables->object).is_big_endian != HOST_BIG_ENDIAN};
    struct cfi_table table;
    struct cfi_entry entry;
    cfi_table_init(&table, tables->arch, frames, (struct unwind_section){0}, false);
    uint64_t address =
        (table.index.count == 1 ? table.index.items->start : code->address) + distance;
    bool found =
        cfi_find_entry(&table, address, &entry) && cfi_rule_at(&table, &entry, address, rule);
    cfi_table_deinit(&table);
    return found;
}

/* Go's own table gives the size of the frame. A link register is saved at its bottom. */
static bool find_go_rule(const struct unwind_tables *tables, uint64_t address,
                         struct unwind_rule *rule)
{
    enum { LARGEST_FRAME = 1 << 30 };
    const struct arch_unwinding *unwinding = tables->arch->unwinding;
    const struct go_table *table = tables->is_go ? object_go_table(tables->object) : NULL;
    struct go_function function;
    if (!table || !go_function_at(table, address, &function))
        return false;
    int32_t size = go_value_at(table, &function, function.frame_program, address);
    if (size < 0 || size > LARGEST_FRAME)
        return false;
    bool pushed = unwinding->link == UNWIND_NO_REGISTER;
    *rule = (struct unwind_rule){
        .cfa = recovery_value(
            unwinding->sp, size + (pushed ? tables->arch->word_size : unwinding->call_frame_gap)),
        .return_address = pushed ? recovery_saved_at(BASE_CFA, -tables->arch->word_size)
                          : size ? recovery_saved_at(BASE_CFA, -size - unwinding->call_frame_gap)
                                 : recovery_value(unwinding->link, 0),
    };
    return true;
}

enum rule_search unwind_tables_rule(struct unwind_tables *tables, uint64_t offset, bool is_return,
                                    struct unwind_rule *rule)
{
    if (!tables->arch)
        return tables->binary.elf ? RULE_ABSENT : RULE_NO_BINARY;
    if (object_kind(tables->object) == OBJECT_JIT)
        return find_jit_rule(tables, offset, is_return, rule) ? RULE_FOUND : RULE_ABSENT;
    if (signal_trampoline_rule(tables->arch, tables->object, offset, rule))
        return RULE_FOUND;
    uint64_t address = object_offset_to_address(tables->object, offset - is_return);
    struct cfi_entry entry;
    const struct cfi_table *table = find_entry(tables, address, &entry);
    if (table)
        return cfi_rule_at(table, &entry, address, rule) ? RULE_FOUND : RULE_ABSENT;
    if (!is_return && find_frameless_rule(tables, address, rule))
        return RULE_FOUND;
    if (exidx_rule_at(&tables->exidx, address, rule) || find_go_rule(tables, address, rule))
        return RULE_FOUND;
    struct frame_reading reading;
    frame_from_code(tables->object, offset, is_return, STEPS_FOR_A_RULE, &reading);
    /* The frame pointer is the surer guide, where there is one. */
    if (reading.has_rule && (reading.state != FRAME_MADE || !is_return)) {
        *rule = reading.rule;
        return RULE_FOUND;
    }
    uint64_t entry_point = tables->entry_point & ~tables->arch->unwinding->not_address_bits;
    return entry_point && address - entry_point < ENTRY_CODE_SIZE ? RULE_OUTERMOST : RULE_ABSENT;
}

static bool has_no_frame(const struct arch *arch, const struct unwind_rule *rule)
{
    const struct arch_unwinding *unwinding = arch->unwinding;
    int32_t at_entry =
        unwinding->link == UNWIND_NO_REGISTER ? arch->word_size : unwinding->call_frame_gap;
    return rule->cfa.kind == RECOVER_VALUE && rule->cfa.formula.base == unwinding->sp &&
           !rule->cfa.formula.indirect && rule->cfa.formula.offset == at_entry;
}

static enum frame_state state_by_rule(const struct arch *arch, const struct unwind_rule *rule)
{
    const struct arch_unwinding *unwinding = arch->unwinding;
    if (unwinding->link != UNWIND_NO_REGISTER)
        return rule->return_address.kind == RECOVER_VALUE || has_no_frame(arch, rule)
                   ? FRAME_NOT_MADE
                   : FRAME_MADE;
    if (rule->cfa.kind != RECOVER_VALUE)
        return FRAME_UNTOLD;
    return rule->cfa.formula.base == unwinding->fp   ? FRAME_MADE
           : rule->cfa.formula.base == unwinding->sp ? FRAME_NOT_MADE
                                                     : FRAME_UNTOLD;
}

/* Go's own rules go by the stack pointer, and say nothing of the frame pointer that it keeps. */
static bool find_compiled_rule(struct unwind_tables *tables, uint64_t offset,
                               struct unwind_rule *rule)
{
    uint64_t address = object_offset_to_address(tables->object, offset);
    struct cfi_entry entry;
    const struct cfi_table *table = &tables->eh_frame;
    if (!tables->is_go || tables->arch->unwinding->link != UNWIND_NO_REGISTER)
        table = find_entry(tables, address, &entry);
    else if (!cfi_find_entry(table, address, &entry))
        table = NULL;
    if (table)
        return cfi_rule_at(table, &entry, address, rule);
    return find_frameless_rule(tables, address, rule) ||
           exidx_rule_at(&tables->exidx, address, rule);
}

enum frame_state unwind_tables_frame_state(struct unwind_tables *tables, uint64_t offset,
                                           bool is_return)
{
    struct frame_reading reading;
    if (!tables->arch)
        return FRAME_UNTOLD;
    if (find_compiled_rule(tables, offset - is_return, &reading.rule))
        return state_by_rule(tables->arch, &reading.rule);
    frame_from_code(tables->object, offset, is_return,
                    tables->is_go ? STEPS_FOR_A_RULE : STEPS_FOR_A_STATE, &reading);
    return reading.state;
}

bool unwind_tables_may_leave(struct unwind_tables *tables, uint64_t offset)
{
    struct unwind_rule rule;
    return !tables->arch || !find_compiled_rule(tables, offset, &rule) ||
           has_no_frame(tables->arch, &rule);
}

bool unwind_function_bounds(struct object *object, uint64_t offset, uint64_t *start, uint64_t *end)
{
    struct unwind_tables *tables = unwind_tables_of(object);
    if (!tables->arch)
        return false;
    uint64_t address = object_offset_to_address(object, offset);
    struct cfi_entry entry;
    if (find_entry(tables, address, &entry)) {
        /* On x86 a trampoline's entry starts a byte early, for unwinders that look there. */
        entry.start += entry.is_signal_frame && tables->arch->unwinding->link == UNWIND_NO_REGISTER;
    } else if (!exidx_bounds(&tables->exidx, address, &entry.start, &entry.end)) {
        return false;
    }
    if (address < entry.start || address - entry.start > offset)
        return false;
    *start = offset - (address - entry.start);
    *end = offset + (entry.end - address);
    return *end > offset;
}

bool unwind_function_start(struct object *object, uint64_t offset, uint64_t *start)
{
    struct unwind_tables *tables = unwind_tables_of(object);
    struct cfi_entry entry;
    uint64_t end;
    return tables->arch && find_entry(tables, object_offset_to_address(object, offset), &entry) &&
           unwind_function_bounds(object, offset, start, &end);
}
