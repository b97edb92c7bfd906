/* What an instruction does with memory and with the general registers, for following pointers. It
 * is read from the bytes alone, so any thread may ask. Registers have the unwinder's numbers. */
#pragma once

#include "arch/code_flow.h"

/* ANY_NUMBER stands for an index that is in no general register. */
enum { DATA_REGISTERS = 32, ANY_NUMBER = DATA_REGISTERS, NO_REGISTER = UNWIND_NO_REGISTER };

/* base + index * scale * factor + displacement, without the registers that are NO_REGISTER. */
struct register_sum {
    int64_t scale, displacement;
    uint8_t base, index, factor;
    bool is_in_file; /* it counts from the instruction: the displacement is an ELF address */
    bool is_narrow;  /* so it gives no pointer */
};

enum operand_kind {
    OPERAND_NONE,
    OPERAND_PLAIN,
    OPERAND_STACK,  /* of a push, pop, call or return */
    OPERAND_CANARY, /* the stack protector's secret */
    OPERAND_OPAQUE, /* its address is not such a sum */
};

struct memory_operand {
    enum operand_kind kind;
    struct register_sum address;
    uint8_t size; /* 0 if unknown */
    bool reads, writes;
};

/* All parts read the registers as they were before. What they do not set is in `clobbered`. */
struct data_step {
    struct memory_operand memory;
    uint8_t loaded[2], stored[2]; /* whole words at the operand */
    bool adds_loaded;             /* the first is added to its register */
    uint8_t result;               /* takes the sum */
    struct register_sum sum;
    bool chooses; /* it takes either the sum's base or its index */
    bool is_padding;
    uint32_t clobbered; /* a bit for each; not those of a callee */
};

/* Whether ARCH is x86-64 or arm64. */
bool arch_has_data_steps(const struct arch *arch);
/* Of the instruction that code_step_at found there. */
struct data_step data_step_at(const struct machine_code *code, size_t position, unsigned length);

/* For each architecture's file. STEP starts as one that does nothing. */
void x86_data_step(const uint8_t *bytes, unsigned length, uint64_t address, struct data_step *step);
void arm64_data_step(uint32_t word, uint64_t address, struct data_step *step);

static inline struct register_sum sum_of(unsigned base, unsigned index, int64_t scale,
                                         int64_t displacement)
{
    return (struct register_sum){scale, displacement, base, index, NO_REGISTER};
}

static inline void step_sets(struct data_step *step, unsigned result, struct register_sum sum,
                             bool is_narrow)
{
    step->result = result;
    step->sum = sum;
    step->sum.is_narrow = is_narrow;
}

static inline void step_clobbers(struct data_step *step, unsigned number)
{
    step->clobbered |= number < DATA_REGISTERS ? 1U << number : 0;
}
