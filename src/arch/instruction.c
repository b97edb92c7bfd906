#include "arch/backend.h"
#include "arch/known_registers.h"
#include "arch/objdump.h"
#include "base/intern.h"

/* Data can split a function into any number of pieces, and each question costs a process. */
enum { MAX_OBJDUMP_RUNS = 64 };

/* What objdump said of single instructions. */
struct remembered {
    struct intern_table questions;
    VEC(struct instruction) answers;
    struct arena strings;
};

struct disassembler {
    const struct arch_instructions *backend;
    struct disassembler_options options;
    bool code_big_endian;
    csh capstone;
    cs_insn *decoded; /* NULL while capstone is closed */
    bool thumb;
    struct text text;
    struct remembered remembered;
    struct error trouble;
};

/* The instructions of one piece of code, as they are decoded. */
struct run {
    struct disassembler *disassembler;
    const struct code *code;
    struct disassembly *disassembly;
    unsigned objdump_runs;
    /* Encodings that read the same at any address, and the first instruction with each. */
    struct intern_table encodings;
    VEC(uint32_t) firsts;
};

bool is_one_of(const char *word, const char *words)
{
    size_t length = strlen(word);
    for (const char *at = words; length && (at = strstr(at, word)); at += length)
        if ((at == words || at[-1] == ' ') && (!at[length] || at[length] == ' '))
            return true;
    return false;
}

static void close_capstone(struct disassembler *disassembler)
{
    if (!disassembler->decoded)
        return;
    cs_free(disassembler->decoded, 1);
    cs_close(&disassembler->capstone);
    disassembler->decoded = NULL;
}

static cs_err open_capstone(struct disassembler *disassembler, bool thumb)
{
    const struct arch_instructions *backend = disassembler->backend;
    close_capstone(disassembler);
    cs_mode mode = backend->capstone_mode | (thumb ? CS_MODE_THUMB : 0) |
                   (disassembler->code_big_endian ? CS_MODE_BIG_ENDIAN : 0);
    cs_err failure = cs_open(backend->capstone_arch, mode, &disassembler->capstone);
    if (!failure && !(disassembler->decoded = cs_malloc(disassembler->capstone)))
        out_of_memory();
    disassembler->thumb = thumb;
    return failure;
}

/* In Thumb, capstone carries an `it` block over from one call to the next, so it starts afresh. */
static void begin_piece(struct disassembler *disassembler, const struct code *code)
{
    if (disassembler->decoded && (code->mode == CODE_THUMB || disassembler->thumb))
        open_capstone(disassembler, code->mode == CODE_THUMB);
}

struct disassembler *disassembler_create(const struct arch *arch,
                                         const struct disassembler_options *options,
                                         struct error *error)
{
    if (!arch || !arch->instructions) {
        error_format(error, "the code is for an architecture that perfdrill cannot disassemble; "
                            "it knows x86-64, i386, arm64, arm, s390x, ppc64 and riscv64");
        return NULL;
    }
    struct disassembler *disassembler = NEW(struct disassembler, 1);
    disassembler->backend = arch->instructions;
    disassembler->options = *options;
    disassembler->code_big_endian =
        options->big_endian && !arch->instructions->always_little_endian;
    cs_err failure =
        arch->instructions->needs_objdump ? CS_ERR_OK : open_capstone(disassembler, false);
    if (failure) {
        error_format(error, "the disassembler cannot start for %s: capstone says \"%s\"",
                     arch->name, cs_strerror(failure));
        disassembler_destroy(disassembler);
        return NULL;
    }
    return disassembler;
}

void disassembler_destroy(struct disassembler *disassembler)
{
    if (!disassembler)
        return;
    close_capstone(disassembler);
    text_deinit(&disassembler->text);
    intern_deinit(&disassembler->remembered.questions);
    vec_deinit(&disassembler->remembered.answers);
    arena_deinit(&disassembler->remembered.strings);
    free(disassembler);
}

const char *disassembler_trouble(const struct disassembler *disassembler)
{
    return *disassembler->trouble.message ? disassembler->trouble.message : NULL;
}

const char *arch_comment_mark(const struct arch *arch)
{
    return arch->instructions->comment_mark;
}

static unsigned measure(const struct arch_instructions *backend, bool big_endian,
                        const struct code *code)
{
    unsigned length = code->size ? backend->measure(code, big_endian) : 0;
    return length <= code->size ? length : 0;
}

unsigned instruction_length(const struct arch *arch, bool big_endian, const struct code *code)
{
    if (!arch || !arch->instructions)
        return 0;
    return measure(arch->instructions, big_endian && !arch->instructions->always_little_endian,
                   code);
}

const cs_insn *ask_capstone(struct disassembler *disassembler, const struct encoded *encoded)
{
    const uint8_t *bytes = encoded->bytes;
    size_t size = encoded->length;
    uint64_t address = encoded->address;
    cs_insn *decoded = disassembler->decoded;
    if (!decoded || !cs_disasm_iter(disassembler->capstone, &bytes, &size, &address, decoded))
        return NULL;
    return size ? NULL : decoded;
}

bool spell_with_capstone(struct disassembler *disassembler, const struct encoded *encoded,
                         struct text *out)
{
    const struct arch_instructions *backend = disassembler->backend;
    const cs_insn *decoded = ask_capstone(disassembler, encoded);
    if (!decoded || (backend->misread && backend->misread(encoded, decoded->mnemonic)))
        return false;
    text_append(out, decoded->mnemonic);
    text_append_char(out, ' ');
    const char *at = decoded->op_str;
    const char *decimal = backend->decimal_from ? strstr(at, backend->decimal_from) : NULL;
    while (*at) {
        if (decimal && at >= decimal && starts_with(at, "0x")) {
            text_printf(out, "%lld", (long long)strtoull(at, (char **)&at, 16));
        } else {
            text_append_char(out, *at);
            at += backend->tight_commas && starts_with(at, ", ") ? 2 : 1;
        }
    }
    return true;
}

static bool spell(struct disassembler *disassembler, const struct encoded *encoded)
{
    const struct arch_instructions *backend = disassembler->backend;
    struct text *text = &disassembler->text;
    text_clear(text);
    if (backend->spell)
        return backend->spell(disassembler, encoded, disassembler->options.intel_syntax, text);
    return spell_with_capstone(disassembler, encoded, text);
}

/* Gives INSTRUCTION its text, which must outlast it, and all that follows from its bytes. */
static void complete(const struct arch_instructions *backend, const struct encoded *encoded,
                     char *text, struct instruction *instruction)
{
    char *operands = text + strcspn(text, " \t");
    if (*operands)
        *operands++ = '\0';
    operands += strspn(operands, " \t");
    for (size_t end = strlen(operands); end && strchr(" \t", operands[end - 1]);)
        operands[--end] = '\0';
    *instruction = (struct instruction){.address = encoded->address,
                                        .length = encoded->length,
                                        .mnemonic = text,
                                        .operands = operands};
    backend->classify(encoded, instruction);
    if (instruction_ends_with_target(instruction))
        for (size_t end = strlen(operands); end && !strchr(", ", operands[end - 1]);)
            operands[--end] = '\0';
}

static struct instruction as_data(struct disassembler *disassembler, const struct encoded *encoded,
                                  bool big_endian, struct arena *strings)
{
    const char *word = disassembler->backend->word_directive;
    struct instruction data = {
        .address = encoded->address, .length = encoded->length, .is_data = true};
    struct text *text = &disassembler->text;
    text_clear(text);
    if (word && (data.length == 4 || data.length == 2)) {
        data.mnemonic = data.length == 4 ? word : ".short";
        text_append(text, "0x");
        text_append_hex(text, read_number(encoded->bytes, data.length, big_endian), 2 * data.length,
                        '0');
    } else {
        data.mnemonic = ".byte";
        for (unsigned i = 0; i < data.length; i++)
            text_printf(text, "%s0x%02x", i ? "," : "", encoded->bytes[i]);
    }
    data.operands = arena_string(strings, text->bytes, text->length);
    return data;
}

static struct instruction as_unknown(struct disassembler *disassembler,
                                     const struct encoded *encoded, struct arena *strings)
{
    struct instruction unknown = as_data(disassembler, encoded, encoded->big_endian, strings);
    unknown.is_unknown = true;
    disassembler->backend->classify(encoded, &unknown);
    unknown.role = instruction_has_destination(&unknown) ? TARGET_FAR : TARGET_NONE;
    return unknown;
}

static struct encoded encoded_at(const struct disassembler *disassembler, const struct code *code,
                                 size_t offset, unsigned length)
{
    return (struct encoded){code->bytes + offset, length, code->address + offset,
                            code->mode == CODE_THUMB, disassembler->code_big_endian};
}

static void take_objdump_text(void *context, uint64_t address, unsigned length, char *text)
{
    const struct run *run = context;
    const struct arch_instructions *backend = run->disassembler->backend;
    size_t index = disassembly_find(run->disassembly, address);
    if (index == SIZE_MAX || address - run->code->address >= run->code->size)
        return;
    struct instruction *instruction = &run->disassembly->instructions.items[index];
    if (!instruction->is_unknown || instruction->address != address ||
        instruction->length != length)
        return;
    char *comment = strstr(text, backend->comment_mark);
    size_t kept = comment ? (size_t)(comment - text) : strlen(text);
    for (size_t i = 0; i < kept; i++)
        if (text[i] < ' ' || text[i] > '~')
            text[i] = ' ';
    struct encoded encoded =
        encoded_at(run->disassembler, run->code, address - run->code->address, length);
    complete(backend, &encoded, arena_string(&run->disassembly->strings, text, kept), instruction);
}

static void ask_objdump(struct run *run, uint64_t start, uint64_t stop)
{
    struct disassembler *disassembler = run->disassembler;
    const struct arch_instructions *backend = disassembler->backend;
    struct objdump_request request = {
        .program = disassembler->options.objdump ?: "objdump",
        .machine = backend->objdump_machine,
        .big_endian = disassembler->code_big_endian,
        .code = run->code,
        .start = start,
        .stop = stop,
        .take = take_objdump_text,
        .context = run,
    };
    if (run->code->mode == CODE_THUMB)
        request.options = "force-thumb";
    else if (backend->capstone_arch == CS_ARCH_X86 && disassembler->options.intel_syntax)
        request.options = "intel";
    if (!disassembler->options.without_objdump && !disassembler_trouble(disassembler))
        objdump_run(&request, &disassembler->trouble);
}

/* The bytes to show as one item of data, up to the next word's boundary. */
static unsigned data_length(const struct arch_instructions *backend, uint64_t address, size_t left)
{
    if (!backend->word_directive || address % 2 || left < 2)
        return 1;
    return address % 4 || left < 4 ? 2 : 4;
}

static void mark_data(const struct code *code, struct code_range range, bool *is_data)
{
    for (uint64_t i = 0, at = range.address - code->address; i < range.size; i++)
        if (at + i < code->size)
            is_data[at + i] = true;
}

/* Spelling takes most of the time, and a large function repeats most of its instructions. Only in
 * x86 is an instruction without a target known to be independent of its place and neighbours. */
static const struct instruction *earlier_twin(struct run *run, const struct encoded *encoded)
{
    if (run->disassembler->backend->capstone_arch != CS_ARCH_X86)
        return NULL;
    uint8_t key[MAX_INSTRUCTION_LENGTH + 1] = {encoded->length};
    memcpy(key + 1, encoded->bytes, MIN(encoded->length, MAX_INSTRUCTION_LENGTH));
    uint32_t id = intern(&run->encodings, key, sizeof key);
    if (id == run->firsts.count) {
        vec_push(&run->firsts, run->disassembly->instructions.count);
        return NULL;
    }
    const struct instruction *first = &run->disassembly->instructions.items[run->firsts.items[id]];
    return first->role == TARGET_NONE && !first->is_unknown ? first : NULL;
}

static void decode_piece(struct run *run)
{
    struct disassembler *disassembler = run->disassembler;
    const struct arch_instructions *backend = disassembler->backend;
    const struct code *code = run->code;
    struct arena *strings = &run->disassembly->strings;
    bool *is_data = NEW(bool, code->size);
    uint64_t unknown_start = 0, unknown_stop = 0;
    begin_piece(disassembler, code);
    for (size_t at = 0; at < code->size;) {
        struct code rest = {code->bytes + at, code->size - at, code->address + at, code->mode};
        unsigned length = code->mode == CODE_DATA || is_data[at]
                              ? 0
                              : measure(backend, disassembler->code_big_endian, &rest);
        struct encoded encoded = encoded_at(disassembler, code, at, length);
        const struct instruction *twin = length ? earlier_twin(run, &encoded) : NULL;
        struct instruction instruction;
        if (twin) {
            instruction = *twin;
            instruction.address = encoded.address;
        } else if (!length) {
            encoded.length = data_length(backend, rest.address, rest.size);
            if (is_data[at] && encoded.length == 4 && !is_data[at + 2])
                encoded.length = 2;
            instruction =
                as_data(disassembler, &encoded, disassembler->options.big_endian, strings);
        } else if (spell(disassembler, &encoded)) {
            struct text *text = &disassembler->text;
            complete(backend, &encoded, arena_string(strings, text->bytes, text->length),
                     &instruction);
            if (backend->data_read)
                mark_data(code, backend->data_read(&instruction, &rest), is_data);
        } else {
            instruction = as_unknown(disassembler, &encoded, strings);
            unknown_start = unknown_stop ? unknown_start : rest.address;
            unknown_stop = rest.address + length;
        }
        vec_push(&run->disassembly->instructions, instruction);
        at += instruction.length;
    }
    free(is_data);
    intern_deinit(&run->encodings);
    vec_deinit(&run->firsts);
    if (unknown_stop && run->objdump_runs++ < MAX_OBJDUMP_RUNS)
        ask_objdump(run, unknown_start, unknown_stop);
}

void disassemble(struct disassembler *disassembler, const struct code *pieces, size_t count,
                 struct disassembly *disassembly)
{
    *disassembly = (struct disassembly){0};
    struct run run = {disassembler, pieces, disassembly, 0};
    for (size_t i = 0; i < count; i++, run.code++)
        decode_piece(&run);
    if (disassembler->backend->track)
        follow_registers(disassembler->backend, disassembler->options.big_endian, pieces, count,
                         disassembly);
}

static struct instruction recall_or_ask_objdump(struct disassembler *disassembler,
                                                const struct code *code)
{
    struct remembered *remembered = &disassembler->remembered;
    struct {
        uint64_t address;
        uint8_t bytes[MAX_INSTRUCTION_LENGTH], mode;
    } question = {.address = code->address, .mode = code->mode};
    memcpy(question.bytes, code->bytes, code->size);
    uint32_t id = intern(&remembered->questions, &question, sizeof question);
    if (id == remembered->answers.count) {
        struct disassembly answer = {.strings = remembered->strings};
        decode_piece(&(struct run){disassembler, code, &answer, 0});
        vec_push(&remembered->answers, answer.instructions.items[0]);
        remembered->strings = answer.strings;
        vec_deinit(&answer.instructions);
    }
    return remembered->answers.items[id];
}

bool disassemble_one(struct disassembler *disassembler, const struct code *code,
                     struct instruction *instruction)
{
    struct code own = *code;
    own.size = measure(disassembler->backend, disassembler->code_big_endian, code);
    if (!own.size)
        return false;
    begin_piece(disassembler, code);
    struct encoded encoded = encoded_at(disassembler, code, 0, own.size);
    if (spell(disassembler, &encoded))
        complete(disassembler->backend, &encoded, (char *)text_string(&disassembler->text),
                 instruction);
    else
        *instruction = recall_or_ask_objdump(disassembler, &own);
    return true;
}

void disassembly_deinit(struct disassembly *disassembly)
{
    vec_deinit(&disassembly->instructions);
    arena_deinit(&disassembly->strings);
}

size_t disassembly_find(const struct disassembly *disassembly, uint64_t address)
{
    size_t low = 0, high = disassembly->instructions.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct instruction *instruction = &disassembly->instructions.items[middle];
        if (address < instruction->address)
            high = middle;
        else if (address - instruction->address >= instruction->length)
            low = middle + 1;
        else
            return middle;
    }
    return SIZE_MAX;
}

void instruction_format(const struct instruction *instruction, struct text *out)
{
    text_append(out, instruction->mnemonic);
    if (*instruction->operands || instruction_ends_with_target(instruction))
        text_append_char(out, ' ');
    text_append(out, instruction->operands);
    if (instruction_ends_with_target(instruction)) {
        text_append(out, "0x");
        text_append_hex(out, instruction->target, 0, '0');
    }
}
