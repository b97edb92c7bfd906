/* list MACHINE big|little att|intel OBJDUMP FILE: disassembles parts of FILE, for compare.py.
 * Each line of input is one function, as pieces of "OFFSET ADDRESS SIZE MODE" in hex. Each line of
 * output is "ADDRESS KIND TARGET TEXT", separated by tabs. */
#include "arch/instruction.h"
#include "base/file.h"

#include <inttypes.h>
#include <stdio.h>

static void list_function(struct disassembler *disassembler, char *line, const struct code *file)
{
    VEC(struct code) pieces = {0};
    while (*line && *line != '\n') {
        uint64_t offset = strtoull(line, &line, 16), address = strtoull(line, &line, 16);
        uint64_t size = strtoull(line, &line, 16), mode = strtoull(line, &line, 16);
        if (!size || offset > file->size || size > file->size - offset)
            fatal("a piece lies outside the file");
        vec_push(&pieces, (struct code){file->bytes + offset, size, address, mode});
    }
    struct disassembly disassembly;
    disassemble(disassembler, pieces.items, pieces.count, &disassembly);
    struct text text = {0};
    vec_each (instruction, &disassembly.instructions) {
        static const char *const flows[] = {"next", "jump", "call", "return"};
        const char *kind = instruction->is_unknown ? "unknown"
                           : instruction->is_data  ? "data"
                                                   : flows[instruction->flow];
        text_clear(&text);
        instruction_format(instruction, &text);
        printf("%" PRIx64 "\t%s%s\t%" PRIx64 "\t%s\n", instruction->address, kind,
               instruction->conditional ? "?" : "", instruction->target, text_string(&text));
    }
    text_deinit(&text);
    disassembly_deinit(&disassembly);
    vec_deinit(&pieces);
}

int main(int count, char **words)
{
    if (count != 6)
        fatal("usage: list MACHINE big|little att|intel OBJDUMP FILE");
    struct error error;
    struct disassembler_options options = {.big_endian = !strcmp(words[2], "big"),
                                           .intel_syntax = !strcmp(words[3], "intel"),
                                           .objdump = words[4]};
    struct disassembler *disassembler =
        disassembler_create(arch_by_name(words[1]), &options, &error);
    struct code file = {0};
    if (!disassembler ||
        !(file.bytes = (uint8_t *)file_read_whole(words[5], 1 << 30, &file.size, &error)))
        fatal(error.message);
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, stdin) > 0;)
        list_function(disassembler, line, &file);
    free(line);
    free((void *)file.bytes);
    disassembler_destroy(disassembler);
    return 0;
}
