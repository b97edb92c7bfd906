#include "annotate/function_code.h"

#include "symbols/objects/object_jit.h"
#include "symbols/objects/supplied.h"
#include "symbols/unwind/unwind.h"

#include <elf.h>

typedef VEC(struct code) code_pieces;

static const char file_remedy[] = "Point --symfs or --buildid-dir at a copy of the binary that was "
                                  "recorded, or run perfdrill bundle where it is.";

static const char *const remedies[] = {
    [OBJECT_FILE] = file_remedy,
    [OBJECT_VDSO] =
        "perf record keeps the vdso in its build-id cache: name that with --buildid-dir.",
    [OBJECT_KERNEL] = "Install the kernel's debug package or name its vmlinux with -k. On the "
                      "recorded machine, root can also read the running kernel.",
    [OBJECT_MODULE] = "Install the module's file or point --symfs at it. On the recorded machine, "
                      "root can also read the running kernel.",
    [OBJECT_JIT] = "A perf map holds only names, and Python gives no more. For Node, Java and "
                   ".NET, perfdrill record -- COMMAND has the runtime write a jitdump file, "
                   "with the code.",
    [OBJECT_BPF] = "bpftool prog dump jited shows the code of a BPF program that is still loaded.",
    [OBJECT_SUPPLIED] = "The imported profile gives neither source lines for this function nor the "
                        "build id of a binary.",
    [OBJECT_OTHER] = "If a JIT made this code, have it write a jitdump file.",
};

static struct function_bounds known_bounds(const struct object *supplied,
                                           const struct symbol *symbol)
{
    size_t count;
    const uint64_t *places = supplied_places(supplied, symbol, &count);
    return (struct function_bounds){symbol, places[0], places[count - 1] - places[0] + 1};
}

bool function_bounds_at(struct code_place place, struct function_bounds *bounds)
{
    if (!place.object)
        return false;
    place.object = object_code_holder(place.object);
    const struct symbol *symbol = object_symbol_at(place.object, place.offset);
    uint64_t start, end;
    if (symbol && object_kind(place.object) == OBJECT_SUPPLIED)
        *bounds = known_bounds(place.object, symbol);
    else if (symbol)
        *bounds = (struct function_bounds){symbol, symbol->start, symbol->size};
    else if (unwind_function_bounds(place.object, place.offset, &start, &end))
        *bounds = (struct function_bounds){NULL, start, end - start};
    else
        return false;
    return true;
}

static bool lacks_file(struct object *object)
{
    enum object_state state = object_status(object)->state;
    return state != OBJECT_FINE && state != OBJECT_STRIPPED;
}

static bool explain_missing_code(struct object *object, struct error *error)
{
    return error_set(error, "the code of %s cannot be read%s%s. %s", object_long_name(object),
                     lacks_file(object) ? ": " : "",
                     lacks_file(object) ? object_status(object)->reason : "",
                     remedies[object_kind(object)]);
}

static bool explain_missing_bounds(struct object *object, struct error *error)
{
    if (!object)
        return error_set(error, "the recording knows of nothing that was mapped at this address.");
    if (lacks_file(object) || object_is_absolute(object))
        return explain_missing_code(object, error);
    return error_set(error,
                     "%s has neither a symbol nor an unwind table for this address, so the "
                     "function's bounds are unknown. Install its debug symbols.",
                     object_long_name(object));
}

/* Without a symbol to say so: nearly every Arm instruction has the condition "always". */
static bool looks_like_thumb(const struct function_code *code)
{
    size_t words = MIN(code->bounds.size / 4, 32), unconditional = 0;
    for (size_t i = 0; i < words; i++)
        unconditional += code->bytes[4 * i + 3] >> 4 == 0xe;
    return code->address % 4 || 2 * unconditional <= words;
}

static void split_by_mode(const struct function_code *code, code_pieces *pieces)
{
    const struct symbol *symbol = code->bounds.symbol;
    bool thumb = code->arch == &arch_arm && (symbol ? symbol->is_thumb : looks_like_thumb(code));
    struct code rest = {code->bytes, code->bounds.size, code->address,
                        thumb ? CODE_THUMB : CODE_DEFAULT};
    for (size_t i = elf_notes_first_mark(code->notes, code->address); i < code->notes->marks.count;
         i++) {
        const struct mode_mark *mark = &code->notes->marks.items[i];
        uint64_t before = mark->address - rest.address;
        if (before >= rest.size)
            break;
        if (before)
            vec_push(pieces, (struct code){rest.bytes, before, rest.address, rest.mode});
        rest = (struct code){rest.bytes + before, rest.size - before, mark->address, mark->mode};
    }
    vec_push(pieces, rest);
}

static bool decode(struct function_code *code, const struct annotate_options *options,
                   struct error *error)
{
    struct object_format format = object_format(code->object);
    /* x32 programs are 64-bit code in 32-bit files. */
    bool is_64_bit = format.is_64_bit || format.machine == EM_X86_64;
    code->arch = arch_by_elf(format.machine, is_64_bit ? ELFCLASS64 : ELFCLASS32);
    struct disassembler_options settings = {.big_endian = format.is_big_endian,
                                            .intel_syntax = options && options->intel_syntax,
                                            .objdump = options ? options->objdump : NULL,
                                            .without_objdump = !options};
    struct disassembler *disassembler = disassembler_create(code->arch, &settings, error);
    if (!disassembler)
        return error_prefix(error, "%s", object_long_name(code->object));
    code_pieces pieces = {0};
    split_by_mode(code, &pieces);
    disassemble(disassembler, pieces.items, pieces.count, &code->disassembly);
    if (disassembler_trouble(disassembler))
        code->trouble = xstrdup(disassembler_trouble(disassembler));
    vec_deinit(&pieces);
    disassembler_destroy(disassembler);
    return true;
}

/* Without the binary, each place that an imported profile knows stands for an instruction. */
static bool list_places(struct function_code *code, struct error *error)
{
    size_t count = 0;
    const uint64_t *places =
        code->bounds.symbol ? supplied_places(code->object, code->bounds.symbol, &count) : NULL;
    bool has_lines = false;
    for (size_t i = 0; i < count && !has_lines; i++)
        has_lines = object_line_at(code->object, places[i]).file;
    if (!has_lines)
        return explain_missing_code(supplied_binary(code->object) ?: code->object, error);
    code->address = code->bounds.start;
    for (size_t i = 0; i < count; i++)
        vec_push(&code->disassembly.instructions,
                 {places[i], .mnemonic = "", .operands = "", .length = 1});
    return true;
}

/* An interpreted method has only its bytecodes, each of which stands for an instruction. */
static bool list_bytecodes(struct function_code *code)
{
    enum { MOST_BYTECODES = 1 << 16 };
    uint64_t distance;
    const struct jit_code *method = object_jit_code(code->object, code->bounds.start, &distance);
    if (!method || method->bytes || !method->lines.count || method->size > MOST_BYTECODES)
        return false;
    code->address = code->bounds.start;
    for (uint64_t i = 0; i < code->bounds.size; i++)
        vec_push(&code->disassembly.instructions,
                 {code->address + i, .mnemonic = "", .operands = "", .length = 1});
    return true;
}

bool function_code_init(struct function_code *code, struct annotator *annotator,
                        struct code_place place, const struct annotate_options *options,
                        struct error *error)
{
    place.object = object_code_holder(place.object);
    *code = (struct function_code){.object = place.object};
    struct function_bounds *bounds = &code->bounds;
    if (place.object && object_code_is_gone(place.object))
        return error_set(error, "its code is gone, since %s has been overwritten.",
                         object_long_name(place.object));
    if (!function_bounds_at(place, bounds))
        return explain_missing_bounds(place.object, error);
    if (object_kind(place.object) == OBJECT_SUPPLIED)
        return list_places(code, error);
    if (list_bytecodes(code))
        return true;
    if (bounds->size > MAX_FUNCTION_SIZE)
        return error_set(error, "its %llu bytes of code are over the limit of %d MiB.",
                         (unsigned long long)bounds->size, MAX_FUNCTION_SIZE >> 20);
    code->address = object_offset_to_address(place.object, bounds->start);
    code->bytes = xmalloc(bounds->size + 1);
    bounds->size = object_read_code(place.object, bounds->start, code->bytes,
                                    MIN(bounds->size, UINT64_MAX - code->address));
    code->notes = annotator_notes(annotator, place.object);
    if (bounds->size ? decode(code, options, error) : explain_missing_code(place.object, error))
        return true;
    function_code_deinit(code);
    return false;
}

void function_code_deinit(struct function_code *code)
{
    disassembly_deinit(&code->disassembly);
    free(code->bytes);
    free(code->trouble);
    *code = (struct function_code){0};
}
