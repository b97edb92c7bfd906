#include "script/fields/format_code.h"

#include "base/escape.h"
#include "script/fields/format_branch_counters.h"

#include <inttypes.h>

enum {
    MAX_BLOCK_SIZE = 16384 - SAMPLE_MAX_INSN,
    BLIND_BLOCK_SIZE = 128, /* how far to go when the sample lies before the last target */
    JUMP_WIDTH = 30,
};

void append_source_code(const struct sample_line *line, const struct place *place)
{
    struct formatter *formatter = line->formatter;
    struct source_line source = place_line(place);
    uint32_t thread = intern_u64(&formatter->source_threads, (uint32_t)line->sample->tid);
    if (thread == formatter->last_source_lines.count)
        vec_push(&formatter->last_source_lines, (struct source_line){0});
    struct source_line *last = &formatter->last_source_lines.items[thread];
    if (last->file == source.file && last->line == source.line)
        return;
    const char *code = source_texts_line(&formatter->sources, place->at.object, source);
    if (!code)
        return;
    *last = source;
    text_printf(line->out, "|%-8u ", source.line);
    append_escaped_except(line->out, code, strlen(code), "\t");
    text_append_char(line->out, '\n');
}

static void append_bytes(const uint8_t *bytes, unsigned length, struct text *out)
{
    for (unsigned i = 0; i < length; i++) {
        text_append_char(out, ' ');
        text_append_hex(out, bytes[i], 2, '0');
    }
}

void append_instruction_length(const struct sample_line *line)
{
    uint8_t bytes[SAMPLE_MAX_INSN];
    text_append(line->out, " ilen: ");
    text_append_decimal(line->out, sample_instruction(line->full, bytes), 0, ' ');
}

void append_instruction(const struct sample_line *line)
{
    uint8_t bytes[SAMPLE_MAX_INSN];
    unsigned length = sample_instruction(line->full, bytes);
    if (length) {
        text_append(line->out, " insn:");
        append_bytes(bytes, length, line->out);
    }
}

static bool decode(struct formatter *formatter, const struct place_code *read,
                   struct instruction *instruction)
{
    if (read->arch != formatter->disassembled_arch) {
        struct error ignored;
        if (formatter->disassembler)
            disassembler_destroy(formatter->disassembler);
        formatter->disassembled_arch = read->arch;
        formatter->disassembler = disassembler_create(
            read->arch, &(struct disassembler_options){.big_endian = read->big_endian}, &ignored);
    }
    return formatter->disassembler &&
           disassemble_one(formatter->disassembler, &read->code, instruction);
}

void append_disassembly(const struct sample_line *line)
{
    uint8_t bytes[SAMPLE_MAX_INSN];
    unsigned length = sample_instruction(line->full, bytes);
    if (!length)
        return;
    struct place place = place_of_ip(line->full);
    struct place_code read = place_read_code(&place, bytes, 0);
    read.arch = read.arch ?: line->full->input->arch;
    read.code = (struct code){bytes, length, line->sample->ip, read.code.mode};
    struct instruction instruction;
    text_append(line->out, "\t\t");
    if (!decode(line->formatter, &read, &instruction)) {
        text_append(line->out, "illegal instruction");
        return;
    }
    instruction_format(&instruction, line->out);
    if (instruction.role == TARGET_NONE || instruction.role == TARGET_PAGE)
        return;
    struct place target = place_anywhere(line->full, instruction.target);
    if (target.symbol) {
        text_append(line->out, " <");
        text_append_escaped(line->out, place_symbol_name(&target));
        place_append_symbol_offset(&target, line->out);
        text_append_char(line->out, '>');
    }
}

/* A walk along the code that ran between a sample's branches, oldest first. */
struct walk {
    const struct sample_line *line;
    const struct symbol *function;
    unsigned cycles;
    /* The instruction that it has reached. */
    struct place place;
    uint8_t bytes[SAMPLE_MAX_INSN];
    struct place_code read;
    unsigned length; /* 0 if it is invalid */
};

/* False if there is no code to read. */
static bool walk_to(struct walk *walk, uint64_t address)
{
    walk->place = place_anywhere(walk->line->full, address);
    walk->read = place_read_code(&walk->place, walk->bytes, sizeof walk->bytes);
    if (!address || !walk->read.arch || !walk->read.code.size)
        return false;
    walk->length = instruction_length(walk->read.arch, walk->read.big_endian, &walk->read.code);
    return true;
}

static void append_source_line(const struct walk *walk, const char *label)
{
    text_append(walk->line->out, label);
    place_append_line(&walk->place, place_line(&walk->place),
                      walk->line->formatter->options.full_source_path, walk->line->out);
}

static void announce_function(struct walk *walk)
{
    const struct place *place = &walk->place;
    struct text *out = walk->line->out;
    if (!place->symbol || place->symbol == walk->function)
        return;
    walk->function = place->symbol;
    text_append_char(out, '\t');
    text_append_escaped(out, place_symbol_name(place));
    if (place->at.offset != place->symbol->start)
        text_printf(out, "+%" PRIu64, place->at.offset - place->symbol->start);
    text_append_char(out, ':');
    if (walk->line->fields & FIELD(SRCLINE))
        append_source_line(walk, "\t");
    text_append_char(out, '\n');
}

/* BRANCH is NULL unless the instruction is the COUNTth and last of its block. */
static void append_step(struct walk *walk, const struct branch_entry *branch, unsigned count)
{
    const struct sample_line *line = walk->line;
    struct text *out = line->out;
    struct instruction instruction;
    text_append_char(out, '\t');
    text_append_hex(out, walk->place.at.address, 16, '0');
    text_append_char(out, '\t');
    size_t start = out->length;
    if (line->fields & FIELD(BRSTACKDISASM) && decode(line->formatter, &walk->read, &instruction)) {
        instruction_format(&instruction, out);
    } else {
        text_append(out, walk->length ? "insn:" : "<bad>");
        append_bytes(walk->bytes, walk->length, out);
        text_append(out, walk->length ? " " : "");
    }
    if (branch)
        pad_since(out, start, JUMP_WIDTH);
    if (line->fields & FIELD(BRSTACKINSNLEN))
        text_printf(out, "\tilen: %u", walk->length);
    if (branch && line->fields & FIELD(SRCLINE))
        append_source_line(walk, "\t srcline: ");
    if (branch)
        text_printf(out, "\t#%s%s%s%s", branch_predicted(branch) ? " PRED" : "",
                    branch_mispredicted(branch) ? " MISPRED" : "",
                    branch_in_tx(branch) ? " INTX" : "", branch_aborted(branch) ? " ABORT" : "");
    if (branch && line->fields & FIELD(BRCNTR))
        append_branch_counters(line, branch);
    unsigned cycles = branch ? branch_cycles(branch) : 0;
    walk->cycles += cycles;
    if (cycles)
        text_printf(out, " %u cycles [%u]", cycles, walk->cycles);
    if (cycles && count)
        text_printf(out, " %.2f IPC", (double)((float)count / (float)cycles));
    text_append_char(out, '\n');
    if (line->fields & FIELD(SRCCODE))
        append_source_code(line, &walk->place);
}

static void append_block(struct walk *walk, uint64_t address, const struct branch_entry *branch)
{
    if (branch->from - address > MAX_BLOCK_SIZE || !walk_to(walk, address))
        return;
    for (unsigned count = 1;; count++) {
        announce_function(walk);
        append_step(walk, address == branch->from ? branch : NULL, count);
        if (address == branch->from || line_is_full(walk->line))
            return;
        address += walk->length;
        if (!walk->length || address > branch->from || !walk_to(walk, address))
            break;
    }
    text_append(walk->line->out, "\tmismatch of LBR data and executable\n");
}

static bool always_branches(const struct walk *walk)
{
    struct instruction instruction;
    return decode(walk->line->formatter, &walk->read, &instruction) &&
           instruction.flow != FLOW_NEXT && !instruction.conditional;
}

/* From the newest branch's target to the sampled address, which newer branches may have led to. */
static void append_last_block(struct walk *walk, uint64_t address)
{
    const struct sample *sample = walk->line->sample;
    uint64_t filter = sample->event->attr.branch_sample_type;
    bool has_all_branches = !filter || filter & BRANCH_SAMPLE_ANY;
    uint64_t size = sample->ip < address ? BLIND_BLOCK_SIZE : sample->ip - address;
    bool readable = walk_to(walk, address);
    announce_function(walk);
    if (size > MAX_BLOCK_SIZE || !readable) {
        if (walk_to(walk, sample->ip))
            append_step(walk, NULL, 0);
        return;
    }
    for (uint64_t done = 0; done <= size && walk_to(walk, address + done); done += walk->length) {
        append_step(walk, NULL, 0);
        if (!walk->length || line_is_full(walk->line))
            return;
        if (has_all_branches && address + done != sample->ip && always_branches(walk)) {
            text_append(walk->line->out, "\t... not reaching sample ...\n");
            return;
        }
    }
}

void append_branch_code(const struct sample_line *line)
{
    const struct branch_entry *newest = line->sample->branches;
    size_t count = line->sample->branch_count;
    size_t max_blocks = line->formatter->options.max_blocks;
    if (!count)
        return;
    const struct branch_entry *branch =
        newest + (max_blocks ? MIN(count - 1, max_blocks) : count - 1);
    struct walk walk = {.line = line};
    text_append_char(line->out, '\n');
    if (walk_to(&walk, branch->from)) {
        announce_function(&walk);
        append_step(&walk, branch, 0);
    }
    while (branch > newest && !line_is_full(line)) {
        uint64_t start = branch->to;
        branch--;
        /* When only user branches are taken, the return from the kernel is still among them. */
        if (branch > newest && start && branch->from && (start ^ branch->from) >> 63)
            branch--;
        append_block(&walk, start, branch);
    }
    if (newest->from != line->sample->ip && !branch_aborted(newest))
        append_last_block(&walk, newest->to);
}
