#include "symbols/unwind/frame_from_code.h"

#include "symbols/unwind/code_functions.h"

/* The code within this distance is searched, along so many open branches. */
enum { REACH = 8192, MAX_BRANCHES = 64, LARGEST_FRAME = 1 << 28 };

/* An address: the value that a register has at the start of the search, plus an offset. */
struct spot {
    int32_t offset;
    uint8_t base; /* UNWIND_NO_REGISTER if it is lost */
};

static const struct spot lost = {0, UNWIND_NO_REGISTER};

/* The frame pointer, or the link register. */
struct saved_register {
    struct spot saved_at;      /* on the way, so that it is not saved yet */
    struct spot restored_from; /* if `is_restored` */
    bool is_saved, is_restored;
};

struct path {
    size_t position;
    struct spot sp, fp;
    struct spot record; /* the first place that the frame pointer was pointed at */
    struct saved_register caller_fp, link;
    bool link_is_lost;
};

struct search {
    struct machine_code code;
    const struct arch_unwinding *unwinding;
    bool may_pass_calls;
    unsigned steps_left;
    uint8_t seen[2 * REACH / 8];
    struct path branches[MAX_BRANCHES];
    size_t branch_count;
};

static struct spot moved(struct spot spot, int64_t distance)
{
    int64_t offset = spot.offset + distance;
    return llabs(offset) > LARGEST_FRAME ? lost : (struct spot){(int32_t)offset, spot.base};
}

static bool same_spot(struct spot a, struct spot b)
{
    return a.base == b.base && a.offset == b.offset && a.base != lost.base;
}

static void note_access(struct saved_register *kept, bool restores, struct spot slot)
{
    if (restores) {
        kept->is_restored = !(kept->is_saved && same_spot(kept->saved_at, slot));
        kept->restored_from = slot;
    } else if (!kept->is_saved) {
        kept->is_saved = true;
        kept->saved_at = slot;
    }
}

static void apply_effect(const struct search *search, struct path *path, struct stack_effect effect)
{
    if (effect.sp_source != SP_KEPT)
        path->sp = effect.sp_source == SP_FROM_FP ? path->fp : lost;
    path->sp = moved(path->sp, effect.sp_before);
    for (int64_t i = 0; i < effect.saved + effect.restored; i++) {
        struct spot slot = moved(path->sp, effect.offset + i * search->code.arch->word_size);
        if (effect.registers[i] == search->unwinding->fp) {
            note_access(&path->caller_fp, effect.restored, slot);
            path->fp = effect.restored ? lost : path->fp;
        } else if (effect.registers[i] == search->unwinding->link) {
            note_access(&path->link, effect.restored, slot);
            path->link_is_lost &= !effect.restored;
        }
    }
    if (effect.sets_fp) {
        path->fp = moved(path->sp, effect.offset);
        path->record = path->record.base == lost.base ? path->fp : path->record;
    }
    path->sp = moved(path->sp, effect.sp_after);
}

/* Goes straight on where it has a choice, since compilers move code that never returns aside. */
static bool reaches_return(struct search *search, struct path *path)
{
    struct code_step step;
    while (search->steps_left && code_step_at(&search->code, path->position, &step) &&
           !(search->seen[path->position / 8] >> path->position % 8 & 1)) {
        search->seen[path->position / 8] |= 1 << path->position % 8;
        search->steps_left--;
        if (step.flow == FLOW_RETURN)
            return true;
        if (step.flow == FLOW_NEXT) {
            struct stack_effect effect =
                code_stack_effect(&search->code, path->position, step.length);
            if (effect.is_opaque)
                return false;
            apply_effect(search, path, effect);
        } else if (step.flow == FLOW_CALL) {
            /* i386 code calls its next instruction to learn its address. */
            if (!search->may_pass_calls ||
                step.target == search->code.code.address + path->position + step.length)
                return false;
            path->link_is_lost = true;
        } else if (step.destination == TO_ADDRESS && search->branch_count < MAX_BRANCHES) {
            search->branches[search->branch_count] = *path;
            search->branches[search->branch_count++].position =
                step.target - search->code.code.address;
        }
        if (step.flow == FLOW_JUMP && !step.conditional)
            return false;
        path->position += step.length;
    }
    return false;
}

static struct recovery saved_in(struct spot slot, struct spot cfa)
{
    return slot.base == cfa.base ? recovery_saved_at(BASE_CFA, slot.offset - cfa.offset)
                                 : recovery_saved_at(slot.base, slot.offset);
}

/* PATH has come to a return. */
static void conclude(const struct search *search, struct path path, struct frame_reading *reading)
{
    const struct arch_unwinding *unwinding = search->unwinding;
    int word = search->code.arch->word_size;
    bool pushed = unwinding->link == UNWIND_NO_REGISTER;
    struct spot record = path.caller_fp.restored_from;
    struct spot return_slot = pushed ? path.sp : path.link.restored_from;
    bool is_stacked = pushed || path.link.is_restored;
    if ((!is_stacked && path.link_is_lost) ||
        (path.caller_fp.is_restored && record.base == lost.base))
        return;
    bool made = path.caller_fp.is_restored && !same_spot(record, path.record) &&
                (record.base == unwinding->fp ||
                 (is_stacked && same_spot(moved(record, word), return_slot)));
    reading->state = made ? FRAME_MADE : FRAME_NOT_MADE;
    struct spot cfa = moved(path.sp, pushed ? word : unwinding->call_frame_gap);
    reading->has_rule =
        cfa.base != lost.base && cfa.offset >= 0 && !(is_stacked && return_slot.base == lost.base);
    if (!reading->has_rule)
        return;
    reading->rule =
        (struct unwind_rule){.cfa = recovery_value(cfa.base, cfa.offset),
                             .return_address = is_stacked ? saved_in(return_slot, cfa)
                                                          : recovery_value(unwinding->link, 0)};
    if (path.caller_fp.is_restored)
        reading->rule.registers[unwinding->fp] = saved_in(record, cfa);
}

void frame_from_code(struct object *object, uint64_t offset, bool is_return, unsigned most_steps,
                     struct frame_reading *reading)
{
    reading->state = FRAME_UNTOLD;
    reading->has_rule = false;
    /* Only a function's bounds tell that a call does not return, and the next function follows. */
    const struct symbol *symbol = object_symbol_at(object, offset - is_return);
    if (!symbol && is_return)
        return;
    uint64_t start = offset - MIN(offset - (symbol ? symbol->start : 0), REACH);
    uint64_t ahead = symbol ? MIN(symbol->start + symbol->size - offset, REACH) : REACH;
    uint8_t bytes[2 * REACH];
    struct search search = {
        .code = read_machine_code(object, symbol, start, bytes, offset - start + ahead),
        .may_pass_calls = symbol,
        .steps_left = most_steps};
    if (!search.code.code.size)
        return;
    search.unwinding = search.code.arch->unwinding;
    search.branches[search.branch_count++] = (struct path){.position = offset - start,
                                                           .sp = {0, search.unwinding->sp},
                                                           .fp = {0, search.unwinding->fp},
                                                           .record = lost,
                                                           .link_is_lost = is_return};
    while (search.branch_count && reading->state == FRAME_UNTOLD) {
        struct path path = search.branches[--search.branch_count];
        if (reaches_return(&search, &path))
            conclude(&search, path, reading);
    }
}
