#include "script/records/branch_flags.h"

const char *branch_type_name(const struct branch_entry *branch)
{
    static const char *const types[16] = {"",         "COND", "UNCOND",  "IND",    "CALL",
                                          "IND_CALL", "RET",  "SYSCALL", "SYSRET", "COND_CALL",
                                          "COND_RET", "ERET", "IRQ",     "SERROR", "NO_TX"};
    static const char *const extended[16] = {"FAULT_ALGN", "FAULT_DATA", "FAULT_INST", "ARCH_1",
                                             "ARCH_2",     "ARCH_3",     "ARCH_4",     "ARCH_5"};
    return types[branch_type(branch)] ?: extended[branch_new_type(branch)] ?: "";
}

const char *branch_speculation_name(const struct branch_entry *branch)
{
    static const char *const names[] = {NULL, "SPEC_WRONG_PATH", "NON_SPEC_CORRECT_PATH",
                                        "SPEC_CORRECT_PATH"};
    return names[branch_speculation(branch)];
}

static void read_capabilities(struct cursor *in, struct counter_packing *packing)
{
    feature_each (in) {
        const char *name = feature_string(in);
        unsigned long value = strtoul(feature_string(in), NULL, 10);
        if (!strcmp(name, "branch_counter_nr"))
            packing->count = MIN(value, 64);
        if (!strcmp(name, "branch_counter_width"))
            packing->width = MIN(value, 8);
    }
}

struct counter_packing branch_counter_packing(const struct recording *recording)
{
    struct counter_packing packing = {0};
    struct cursor in = recording_feature(recording, FEATURE_CPU_PMU_CAPS);
    read_capabilities(&in, &packing);
    /* A hybrid CPU lists them for each kind of core. */
    in = recording_feature(recording, FEATURE_PMU_CAPS);
    for (uint32_t left = cursor_u32(&in); left && !in.failed && !packing.width; left--) {
        read_capabilities(&in, &packing);
        feature_string(&in);
    }
    return packing;
}
