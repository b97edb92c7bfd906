#include "symbols/unwind/unwind_frame.h"

static const struct arch *sample_arch(const struct unwind_sample *sample)
{
    const struct arch *arch = sample->arch;
    if (!arch || sample->abi == REGISTER_ABI_NONE)
        return NULL;
    /* A 32-bit kernel says ABI_32 too, and x86 has the same numbers for both. */
    return sample->abi == REGISTER_ABI_32 && arch->word_size == 8 ? arch->compat : arch;
}

static bool sample_register(const struct unwind_sample *sample, unsigned number, uint64_t *value)
{
    if (number >= 64 || !(sample->register_mask >> number & 1))
        return false;
    *value =
        sample->registers[__builtin_popcountll(sample->register_mask & ((1ULL << number) - 1))];
    if (sample->abi == REGISTER_ABI_32)
        *value = (uint32_t)*value;
    return true;
}

/* The recording does not say how wide addresses were, so the widest reading that is code counts. */
uint64_t unwind_code_address(const struct unwind_sample *sample, const struct arch *arch,
                             uint64_t value)
{
    enum { USUAL_SIZE = 48 };
    const uint8_t *size = arch->unwinding->signed_address_sizes;
    value &= ~arch->unwinding->not_address_bits;
    if (!size)
        return value;
    struct unwind_mapping mapping;
    for (uint64_t tried = 0; *size; size++) {
        uint64_t address = value & ((1ULL << *size) - 1);
        if (address != tried && sample->find_mapping(sample->context, address - 1, &mapping))
            return address;
        tried = address;
    }
    return value & ((1ULL << USUAL_SIZE) - 1);
}

uint64_t unwind_link_register(const struct unwind_sample *sample)
{
    const struct arch *arch = sample_arch(sample);
    uint64_t link;
    if (!arch || arch->unwinding->link == UNWIND_NO_REGISTER ||
        !sample_register(sample, arch->unwinding->perf_registers[arch->unwinding->link], &link))
        return 0;
    return unwind_code_address(sample, arch, link);
}

bool unwind_frame_init(struct unwind_frame *frame, const struct unwind_sample *sample)
{
    *frame = (struct unwind_frame){.arch = sample_arch(sample),
                                   .stack = sample->stack,
                                   .stack_size = sample->stack_size,
                                   .swapped = sample->swapped,
                                   .stack_filled = sample->stack_filled};
    if (!frame->arch)
        return false;
    const struct arch_unwinding *unwinding = frame->arch->unwinding;
    uint64_t by_number[64];
    const uint64_t *next = sample->registers;
    uint64_t width = sample->abi == REGISTER_ABI_32 ? UINT32_MAX : UINT64_MAX;
    for (uint64_t left = sample->register_mask; left; left &= left - 1)
        by_number[__builtin_ctzll(left)] = *next++ & width;
    uint64_t known = 0;
    for (unsigned i = 0; i < unwinding->register_count; i++) {
        unsigned number = unwinding->perf_registers[i];
        if (number < 64 && sample->register_mask >> number & 1) {
            frame->registers[i] = by_number[number];
            known |= 1ULL << i;
        }
    }
    frame->known = known;
    frame->stack_start = frame->registers[unwinding->sp];
    return sample_register(sample, unwinding->perf_pc, &frame->pc) &&
           unwind_frame_knows(frame, unwinding->sp);
}

static bool evaluate(struct unwind_frame *frame, struct unwind_formula formula, uint64_t cfa,
                     uint64_t *value)
{
    if (formula.base < UNWIND_REGISTERS && !unwind_frame_knows(frame, formula.base))
        return false;
    *value = (uint64_t)(int64_t)formula.offset;
    if (formula.base != BASE_ZERO)
        *value += formula.base == BASE_CFA ? cfa : frame->registers[formula.base];
    if (formula.indirect && !unwind_frame_read(frame, *value, value))
        return false;
    *value += (uint64_t)(int64_t)formula.addend;
    return true;
}

static bool recover(struct unwind_frame *frame, struct recovery recovery, uint64_t cfa,
                    uint64_t *value)
{
    if (recovery.kind != RECOVER_VALUE && recovery.kind != RECOVER_SAVED_AT)
        return false;
    return evaluate(frame, recovery.formula, cfa, value) &&
           (recovery.kind == RECOVER_VALUE || unwind_frame_read(frame, *value, value));
}

/* A slot below the stack pointer is not in the dump. Its register was just popped, or not yet
 * changed, so it holds the caller's value. */
static bool is_below_dump(struct unwind_frame *frame, struct recovery recovery, uint64_t cfa)
{
    uint64_t slot;
    return recovery.kind == RECOVER_SAVED_AT && evaluate(frame, recovery.formula, cfa, &slot) &&
           slot < frame->stack_start;
}

static bool find_cfa(struct unwind_frame *frame, const struct unwind_rule *rule, uint64_t *cfa)
{
    if (recover(frame, rule->cfa, 0, cfa))
        return true;
    /* After a frame record on arm64 the stack pointer is unknown, but the frame pointer points at
     * its own saved copy. */
    const struct arch_unwinding *unwinding = frame->arch->unwinding;
    struct recovery saved = rule->registers[unwinding->fp];
    if (unwind_frame_knows(frame, unwinding->sp) || !unwind_frame_knows(frame, unwinding->fp) ||
        saved.kind != RECOVER_SAVED_AT || saved.formula.base != BASE_CFA)
        return false;
    *cfa = frame->registers[unwinding->fp] - (uint64_t)(int64_t)saved.formula.offset;
    return true;
}

enum unwind_step unwind_frame_apply(struct unwind_frame *frame, const struct unwind_rule *rule)
{
    const struct arch_unwinding *unwinding = frame->arch->unwinding;
    if (rule->return_address.kind == RECOVER_UNDEFINED)
        return STEP_OUTERMOST;
    if (rule->cfa.kind == RECOVER_TOO_HARD || rule->return_address.kind == RECOVER_TOO_HARD)
        return STEP_TOO_HARD;
    uint64_t cfa;
    uint64_t pc;
    if (!find_cfa(frame, rule, &cfa) || !recover(frame, rule->return_address, cfa, &pc))
        return STEP_FAILED;

    struct unwind_frame callee = *frame;
    for (unsigned i = 0; i < unwinding->register_count; i++) {
        uint64_t value;
        if (rule->registers[i].kind == RECOVER_UNCHANGED && i != unwinding->sp)
            continue;
        if (recover(&callee, rule->registers[i], cfa, &value))
            unwind_frame_set(frame, i, value);
        else if (i == unwinding->sp)
            unwind_frame_set(frame, i, cfa - unwinding->call_frame_gap);
        else if (!is_below_dump(&callee, rule->registers[i], cfa))
            frame->known &= ~(1ULL << i);
    }
    /* A call overwrites the link register, so the caller's value of it is lost. */
    if (!rule->is_signal_frame && unwinding->link != UNWIND_NO_REGISTER)
        frame->known &= ~(1ULL << unwinding->link);
    frame->saw_end_of_dump = callee.saw_end_of_dump;
    frame->pc = pc;
    frame->is_return = !rule->is_signal_frame;
    return STEP_TAKEN;
}

static enum unwind_step follow_back_chain(struct unwind_frame *frame)
{
    unsigned sp = frame->arch->unwinding->sp;
    uint64_t caller;
    if (!unwind_frame_read(frame, frame->registers[sp], &caller))
        return STEP_FAILED;
    if (!caller)
        return STEP_OUTERMOST;
    if (caller <= frame->registers[sp] ||
        !unwind_frame_read(frame, caller + 2ULL * frame->arch->word_size, &frame->pc))
        return STEP_FAILED;
    frame->known = 0;
    frame->is_return = true;
    unwind_frame_set(frame, sp, caller);
    return STEP_TAKEN;
}

enum unwind_step unwind_frame_follow_pointer(struct unwind_frame *frame)
{
    const struct arch_unwinding *unwinding = frame->arch->unwinding;
    if (unwinding->frame_layout == FRAME_BACK_CHAIN)
        return follow_back_chain(frame);
    if (unwinding->frame_layout == FRAME_UNKNOWN || !unwind_frame_knows(frame, unwinding->fp))
        return STEP_FAILED;
    uint64_t word = frame->arch->word_size;
    uint64_t record = frame->registers[unwinding->fp];
    /* A zero ends a chain of records, but elsewhere may be any number that the code kept there. */
    if (!record && frame->came_by_record)
        return STEP_OUTERMOST;
    if (unwinding->frame_layout == FRAME_RECORD_BELOW)
        record -= 2 * word;
    uint64_t caller_fp;
    if (record % word || record < frame->registers[unwinding->sp] ||
        !unwind_frame_read(frame, record, &caller_fp) ||
        !unwind_frame_read(frame, record + word, &frame->pc))
        return STEP_FAILED;
    frame->known = 0;
    frame->is_return = true;
    frame->record_led_to = frame->pc;
    unwind_frame_set(frame, unwinding->fp, caller_fp);
    unwind_frame_set(frame, unwinding->sp, record + 2 * word);
    /* Unless a call pushed it, such a record may lie anywhere in its frame. */
    if (unwinding->frame_layout == FRAME_RECORD_ABOVE && unwinding->link != UNWIND_NO_REGISTER)
        frame->known &= ~(1ULL << unwinding->sp);
    return STEP_TAKEN;
}
