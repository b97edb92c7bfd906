#include "symbols/unwind/signal_trampolines.h"

#include "base/memory.h"

#include <string.h>

enum { LONGEST_CODE = 8 };

static const struct trampoline {
    const struct arch *arch;
    const char *code;
    uint8_t code_size, register_count;
    uint16_t pc_offset, registers_offset; /* from the stack pointer */
} trampolines[] = {
    {&arch_arm64, "\x68\x11\x80\xd2\x01\x00\x00\xd4", 8, 32, 568, 312},   /* mov x8, #139; svc #0 */
    {&arch_riscv64, "\x93\x08\xb0\x08\x73\x00\x00\x00", 8, 32, 304, 304}, /* li a7, 139; ecall */
    {&arch_s390x, "\x0a\xad", 2, 16, 344, 352},                           /* svc rt_sigreturn */
    {&arch_s390x, "\x0a\x77", 2, 16, 184, 192},                           /* svc sigreturn */
};

static bool starts_at(const struct trampoline *trampoline, struct object *object, uint64_t offset)
{
    char code[LONGEST_CODE];
    return object_read_code(object, offset, code, trampoline->code_size) == trampoline->code_size &&
           !memcmp(code, trampoline->code, trampoline->code_size);
}

bool signal_trampoline_rule(const struct arch *arch, struct object *object, uint64_t offset,
                            struct unwind_rule *rule)
{
    for (const struct trampoline *known = trampolines;
         known < trampolines + ARRAY_SIZE(trampolines); known++) {
        if (known->arch != arch || !starts_at(known, object, offset))
            continue;
        *rule = (struct unwind_rule){
            .cfa = recovery_value(arch->unwinding->sp, 0),
            .return_address = recovery_saved_at(BASE_CFA, known->pc_offset),
            .is_signal_frame = true,
        };
        for (int i = 0; i < known->register_count; i++)
            rule->registers[i] =
                recovery_saved_at(BASE_CFA, known->registers_offset + i * arch->word_size);
        return true;
    }
    return false;
}
