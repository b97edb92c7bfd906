#include "arch/system_calls.h"

#include "base/memory.h"
#include "config.h"

#include <string.h>

#ifdef HAVE_LIBSECCOMP
#include <seccomp.h>

static char *known_name(const struct arch *arch, int number)
{
    static const struct {
        const struct arch *arch;
        uint32_t token;
    } tokens[] = {
        {&arch_x86_64, SCMP_ARCH_X86_64},   {&arch_i386, SCMP_ARCH_X86},
        {&arch_arm64, SCMP_ARCH_AARCH64},   {&arch_arm, SCMP_ARCH_ARM},
        {&arch_s390x, SCMP_ARCH_S390X},     {&arch_ppc64, SCMP_ARCH_PPC64},
        {&arch_riscv64, SCMP_ARCH_RISCV64},
    };
    /* The library has negative numbers of its own. */
    for (size_t i = 0; number >= 0 && i < ARRAY_SIZE(tokens); i++)
        if (tokens[i].arch == arch)
            return seccomp_syscall_resolve_num_arch(tokens[i].token, number);
    return NULL;
}
#else
static char *known_name(const struct arch *arch UNUSED, int number UNUSED)
{
    return NULL;
}
#endif

char *system_call_name(const struct arch *arch, int number)
{
    return known_name(arch, number) ?: xasprintf("syscall_%d", number);
}

const char *system_error_name(int error)
{
    /* The kernel's own, for a call that a signal interrupted. */
    enum { FIRST_RESTART = 512, LAST_RESTART = 516 };
    return error >= FIRST_RESTART && error <= LAST_RESTART ? "ERESTART" : strerrorname_np(error);
}
