/* Machine code, as a damaged binary or a jitdump may hold it. */
#include "arch/code_flow.h"
#include "fuzz.h"

const struct arch *fuzz_arch(uint8_t choice)
{
    static const struct arch *const arches[] = {&arch_x86_64,  &arch_i386,  &arch_arm64,
                                                &arch_arm,     &arch_s390x, &arch_ppc64,
                                                &arch_riscv64, &arch_arm};
    return arches[choice % ARRAY_SIZE(arches)];
}

static void check_skipping(const struct machine_code *code)
{
    struct code_step step;
    size_t end = code_skip_inner(code, 0, false), at = 0;
    for (; at < end; at += step.length)
        fuzz_require(code_step_at(code, at, &step) && step.flow != FLOW_CALL);
    fuzz_require(at == end);
}

/* One byte of choices, and then a function. */
void fuzz_code(const uint8_t *bytes, size_t size)
{
    enum { BIG_ENDIAN_CODE = 8, INTEL_SYNTAX = 16, THUMB = 32, START = 0x1000 };
    if (size < 2)
        return;
    const struct arch *arch = fuzz_arch(bytes[0]);
    struct disassembler_options options = {.big_endian = bytes[0] & BIG_ENDIAN_CODE,
                                           .intel_syntax = bytes[0] & INTEL_SYNTAX,
                                           .without_objdump = true};
    struct error error;
    struct disassembler *disassembler = disassembler_create(arch, &options, &error);
    if (!disassembler)
        return;
    struct code code = {bytes + 1, size - 1, START,
                        arch == &arch_arm && bytes[0] & THUMB ? CODE_THUMB : CODE_DEFAULT};
    check_skipping(&(struct machine_code){arch, options.big_endian, code});
    struct disassembly disassembly;
    struct text text = {0};
    uint64_t next = START;
    disassemble(disassembler, &code, 1, &disassembly);
    vec_each (instruction, &disassembly.instructions) {
        fuzz_require(instruction->address == next && instruction->length);
        next += instruction->length;
        instruction_format(instruction, &text);
    }
    fuzz_require(next == START + code.size);
    text_deinit(&text);
    disassembly_deinit(&disassembly);
    disassembler_destroy(disassembler);
}
