#include "arch/arch.h"

#include "base/memory.h"

#include <elf.h>
#include <fnmatch.h>
#include <sys/utsname.h>

/* The first match wins. */
static const struct {
    const char *pattern;
    const struct arch *arch;
} machines[] = {
    {"x86_64", &arch_x86_64},  {"amd64", &arch_x86_64},    {"i[3-6]86", &arch_i386},
    {"aarch64*", &arch_arm64}, {"arm64", &arch_arm64},     {"arm*", &arch_arm},
    {"s390x", &arch_s390x},    {"riscv64", &arch_riscv64}, {"ppc64*", &arch_ppc64},
};

const struct arch *arch_by_name(const char *machine)
{
    for (size_t i = 0; machine && i < ARRAY_SIZE(machines); i++)
        if (!fnmatch(machines[i].pattern, machine, 0))
            return machines[i].arch;
    return NULL;
}

const struct arch *arch_by_elf(unsigned machine, unsigned elf_class)
{
    unsigned word_size = elf_class == ELFCLASS64 ? 8 : 4;
    for (size_t i = 0; i < ARRAY_SIZE(machines); i++)
        if (machines[i].arch->elf_machine == machine && machines[i].arch->word_size == word_size)
            return machines[i].arch;
    return NULL;
}

const struct arch *arch_of_host(void)
{
    struct utsname host;
    return uname(&host) ? NULL : arch_by_name(host.machine);
}

const char *arch_register_name(const struct arch *arch, unsigned number)
{
    if (!arch || number >= arch->register_name_count || !arch->register_names[number])
        return "unknown";
    return arch->register_names[number];
}
