/* The files that name samples and unwind stacks. */
#include "bundle/bundle.h"
#include "fuzz.h"
#include "symbols/cfi/exidx.h"
#include "symbols/data/data_access.h"
#include "symbols/data/type_layout.h"
#include "symbols/data/value.h"
#include "symbols/dwarf/package.h"
#include "symbols/jit/jitdump.h"
#include "symbols/names/text_symbols.h"
#include "symbols/objects/folded.h"
#include "symbols/objects/objects.h"
#include "symbols/unwind/hidden_callers.h"
#include "symbols/unwind/unwind_frame.h"
#include "symbols/unwind/unwind_tables.h"

#include <sys/stat.h>
#include <unistd.h>

enum { SYMBOLS_TRIED = 32 };

static void apply_rule(const struct arch *arch, const struct unwind_rule *rule,
                       struct unwind_section stack)
{
    enum { STACK_START = 0x7000 };
    struct unwind_frame frame = {.arch = arch,
                                 .stack = stack.bytes,
                                 .stack_start = STACK_START,
                                 .stack_size = stack.size,
                                 .swapped = stack.swapped};
    for (unsigned number = 0; number < UNWIND_REGISTERS; number++)
        unwind_frame_set(&frame, number, STACK_START + 8 * number);
    unwind_frame_apply(&frame, rule);
}

/* One byte of choices, one for the length of the header or index, and then the two sections. */
void fuzz_unwind(const uint8_t *bytes, size_t size)
{
    enum {
        SWAPPED = 8,
        DEBUG_FRAME = 16,
        EXIDX = 32,
        CODE = 0x1000,
        HEADER = 0x2000,
        FRAMES = 0x3000
    };
    if (size < 2 || bytes[1] > size - 2)
        return;
    const struct arch *arch = fuzz_arch(bytes[0]);
    char *first = memcpy(xmalloc(bytes[1]), bytes + 2, bytes[1]); /* apart, to show an overrun */
    struct unwind_section header = {(uint8_t *)first, bytes[1], HEADER, bytes[0] & SWAPPED};
    struct unwind_section frames = {bytes + 2 + header.size, size - 2 - header.size, FRAMES,
                                    header.swapped};
    struct cfi_table table;
    cfi_table_init(&table, arch, frames, header, bytes[0] & DEBUG_FRAME);
    cfi_frames_address(arch, header);
    for (uint64_t address = CODE - 5; address < CODE + 0x100; address += 13) {
        struct cfi_entry entry;
        struct unwind_rule rule;
        if (bytes[0] & EXIDX) {
            struct exidx_table exidx = {header, frames};
            exidx_bounds(&exidx, address, &entry.start, &entry.end);
            if (exidx_rule_at(&exidx, address, &rule))
                apply_rule(&arch_arm, &rule, frames);
        } else if (cfi_find_entry(&table, address, &entry) &&
                   cfi_rule_at(&table, &entry, address, &rule)) {
            apply_rule(arch, &rule, frames);
        }
    }
    cfi_table_deinit(&table);
    free(first);
}

static void check_table(struct symbol_table *table, enum symbol_rivalry rivalry)
{
    symbol_table_finish(table, rivalry);
    vec_each (symbol, &table->symbols) {
        const struct symbol *found = symbol_table_find(table, symbol->start);
        fuzz_require(!found || (found->start <= symbol->start &&
                                symbol->start - found->start <= found->size));
        fuzz_touch(symbol->raw_name);
    }
}

void fuzz_kallsyms(const uint8_t *bytes, size_t size)
{
    char *text = fuzz_as_text(bytes, size);
    struct kallsyms kallsyms = {0};
    kallsyms_parse(&kallsyms, text, size);
    kallsyms_module(&kallsyms, "[ext4]");
    check_table(&kallsyms.kernel, LAST_ALIAS_WINS);
    vec_each (module, &kallsyms.modules)
        check_table(module, LAST_ALIAS_WINS);
    kallsyms_deinit(&kallsyms);
    free(text);
}

void fuzz_jit_map(const uint8_t *bytes, size_t size)
{
    char *text = fuzz_as_text(bytes, size);
    struct symbol_table table = {0};
    jit_map_parse(&table, text, size);
    check_table(&table, LAST_ENTRY_WINS);
    symbol_table_deinit(&table);
    free(text);
}

/* The input stands for every script too. */
static char *read_input_as_script(void *input, const char *path UNUSED)
{
    const struct cursor *bytes = input;
    return xstrndup((const char *)bytes->at, cursor_left(bytes));
}

void fuzz_jitdump(const uint8_t *bytes, size_t size)
{
    struct jitdump dump = {0};
    struct symbol_table table = {0};
    if (jitdump_init(&dump, bytes, size)) {
        struct cursor input = cursor_over(bytes, size, false);
        jit_lines_check_files(&dump.lines, read_input_as_script, &input);
        jitdump_add_symbols(&dump, &table);
        check_table(&table, LAST_ENTRY_WINS);
        vec_each (code, &dump.codes) {
            uint64_t distance;
            uint64_t offset = jitdump_offset_at(&dump, code->address + code->size / 2, code->time);
            const struct jit_code *found = jitdump_code_at(&dump, offset, &distance);
            fuzz_require(!found || distance < found->size);
            fuzz_touch(jitdump_line_at(&dump, offset).file);
            struct inline_frame frames[MAX_INLINE_DEPTH];
            for (size_t i = jitdump_inlines_at(&dump, offset, frames); i--;)
                fuzz_touch(jvm_definition(&dump.methods, &dump.lines, frames[i].origin).name);
        }
    }
    symbol_table_deinit(&table);
    jitdump_deinit(&dump);
}

static struct library_list list_object(void *object)
{
    return (struct library_list){object, 1, 1};
}

static bool map_whole(void *object, uint64_t address UNUSED, struct unwind_mapping *mapping)
{
    *mapping = (struct unwind_mapping){object, 0, UINT64_MAX, 0};
    return true;
}

static void read_variables(struct object *object, uint64_t offset)
{
    enum { STACK = 0x10000, PC = 8 };
    uint64_t registers[24], stack[64];
    for (size_t i = 0; i < ARRAY_SIZE(stack); i++)
        stack[i] = registers[i % ARRAY_SIZE(registers)] = STACK;
    registers[PC] = offset;
    struct unwind_sample sample = {
        &arch_x86_64, REGISTER_ABI_64,           (1 << 24) - 1,    registers, stack,
        sizeof stack, .find_mapping = map_whole, .context = object};
    struct frame_walker *walker = frame_walker_create();
    struct live_frame frame;
    bool has_frame = live_frame_first(&frame, walker, &sample, false) == WALK_ON;
    for (const struct scope *scope = has_frame ? frame.site->scope : NULL; scope;
         scope = scope->parent)
        for (size_t i = 0; i < scope->variable_count; i++) {
            struct placed_variable variable = place_variable(frame.site, &scope->variables[i]);
            struct value value;
            value_read(&frame, &variable, NULL, &value);
        }
    frame_walker_destroy(walker);
}

static void name_accesses(struct object *object, uint64_t offset)
{
    data_accesses accesses = function_accesses(object, offset);
    struct text text = {0};
    vec_each (access, &accesses) {
        access_describe(access, &text);
        if (access->kind == DATA_TYPED && access == accesses.items)
            free(type_layout(access->place.type, &(struct layout_request){64}).items);
    }
    text_deinit(&text);
    vec_deinit(&accesses);
}

static void ask_about(struct object *object, struct unwinder *unwinder, const struct symbol *symbol)
{
    struct inline_frame frames[MAX_INLINE_DEPTH];
    uint8_t code[64];
    uint64_t offset = symbol->start + symbol->size / 2, start, end;
    fuzz_touch(symbol_name(object, symbol));
    fuzz_touch(object_line_at(object, offset).file);
    for (size_t depth = object_inlines_at(object, offset, frames); depth--;) {
        fuzz_touch(frames[depth].name);
        if (frames[depth].origin != UINT32_MAX) {
            fuzz_touch(object_definition(object, frames[depth].origin).file);
            fuzz_touch(object_scoped_name(object, frames[depth].origin));
        }
    }
    read_variables(object, offset);
    name_accesses(object, offset);
    object_folded_callee(object, symbol, object, symbol->start + 2 * symbol->size);
    object_read_code(object, offset, code, sizeof code);
    unwind_function_bounds(object, offset, &start, &end);
    unwind_caller_is_in_link_register(unwinder, object, offset);
    unwind_tables_frame_state(unwind_tables_of(object), offset, false);
    size_t count;
    struct link_memo memo = {0};
    struct caller_question question = {code_function_at(object, offset),
                                       call_site_before(object, offset),
                                       code_function_at(object, offset),
                                       offset & 1,
                                       {list_object, &object, &memo}};
    if (question.caller.object)
        question.call = call_site_in(&question.caller, offset);
    if (question.call.kind < CALL_INDIRECT)
        question.call = (struct call_site){CALL_DIRECT, object_symbols(object, &count)->start};
    if (question.below.object)
        find_hidden_callers(&question);
    link_memo_deinit(&memo);
}

void fuzz_elf(const uint8_t *bytes, size_t size)
{
    struct symbol_options options = {.buildid_dir = "root"};
    struct objects *objects = objects_create(&options, &(struct recorded_host){.arch = "x86_64"});
    struct object_identity identity = {.kind = OBJECT_FILE, .path = fuzz_as_file(bytes, size)};
    struct object *object = objects_get(objects, &identity);
    struct unwinder *unwinder = unwinder_create(UNWIND_CACHED);
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < MIN(count, SYMBOLS_TRIED); i++)
        ask_about(object, unwinder, &symbols[i]);
    fuzz_touch(object_status(object)->reason);
    unwinder_destroy(unwinder);
    objects_destroy(objects);
}

void fuzz_dwp(const uint8_t *bytes, size_t size)
{
    struct package *package = package_open(fuzz_as_file(bytes, size));
    for (size_t offset_size = 4; package && offset_size <= 8; offset_size += 4) {
        int fd = package_extract(package, 1, offset_size);
        if (fd >= 0)
            close(fd);
    }
    package_destroy(package);
}

void fuzz_bundle(const uint8_t *bytes, size_t size)
{
    struct bundle bundle;
    struct error error;
    struct stat status;
    if (!bundle_init(&bundle, fuzz_as_file(bytes, size), NULL, &error))
        return;
    if (bundle.folder)
        fuzz_require(!lstat(bundle.recording, &status) &&
                     (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode)));
    bundle_deinit(&bundle);
}
