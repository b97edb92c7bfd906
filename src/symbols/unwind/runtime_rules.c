#include "symbols/unwind/runtime_rules.h"

#include "symbols/objects/object_jit.h"
#include "symbols/unwind/frame_from_code.h"

struct frame_shape {
    uint32_t size; /* without the return address */
    bool saves_frame_pointer;
};

/* Python names a function by a few instructions of its own, which make room for one word, call the
 * interpreter, free the word and return. Their size tells which they are. */
static bool shape_of_trampoline(struct object *object, uint64_t offset, struct frame_shape *shape)
{
    static const struct {
        uint8_t size, frame_start;
        bool saves_frame_pointer;
    } forms[] = {
        {11, 4, false}, /* sub $8,%rsp; call; add; ret */
        {15, 8, false}, /* the same after endbr64 */
        {8, 1, true},   /* from 3.14: push %rbp; mov; call; pop; ret */
        {12, 5, true},
    };
    const struct symbol *symbol = object_symbol_at(object, offset);
    if (!symbol || strncmp(symbol->raw_name, "py::", strlen("py::")))
        return false;
    uint64_t distance = offset - symbol->start;
    for (size_t i = 0; i < ARRAY_SIZE(forms); i++) {
        if (forms[i].size != symbol->size)
            continue;
        if (distance >= forms[i].frame_start && distance + 1 < symbol->size)
            *shape = (struct frame_shape){8, forms[i].saves_frame_pointer};
        return true;
    }
    return false;
}

/* Whether the code up to END finishes with `lea N(%rbp),%rdi; mov $N,%esi; call`. */
static bool ends_with_patchpoint(const uint8_t *code, uint64_t end)
{
    enum { LONGEST = 17 };
    const uint8_t *at = code + end;
    return end >= LONGEST && at[-5] == 0xe8 && at[-10] == 0xbe &&
           (!memcmp(at - 14, "\x48\x8d\x7d", 3) || !memcmp(at - 17, "\x48\x8d\xbd", 3));
}

/* .NET goes on with a long loop in optimised code, as if its patchpoint had called that. The frame
 * pointer there leads past the first version's frame, whose size its start gives. */
static bool shape_at_patchpoint(struct object *object, uint64_t offset, struct frame_shape *shape)
{
    uint64_t distance;
    const struct jit_code *code = object_jit_code(object, offset, &distance);
    if (!code || !code->bytes || !ends_with_patchpoint(code->bytes, distance + 1) ||
        !strstr(code->name, ")["))
        return false;
    /* push %rbp; sub $N,%rsp */
    bool is_short = !memcmp(code->bytes, "\x55\x48\x83\xec", 4);
    if (!is_short && memcmp(code->bytes, "\x55\x48\x81\xec", 4))
        return false;
    const uint8_t *size = code->bytes + 4;
    *shape =
        (struct frame_shape){8U + size[0] + (is_short ? 0 : size[1] << 8U | size[2] << 16U), true};
    return true;
}

/* The frame pointer of a loop's replacement leads to its patchpoint. */
static bool is_plain_dotnet_method(struct object *object, uint64_t offset)
{
    uint64_t distance;
    const struct jit_code *code = object_jit_code(object, offset, &distance);
    const char *tier = code && code->bytes ? strstr(code->name, ")[") : NULL;
    return tier && !strstr(tier, "OSR");
}

/* .NET's small methods make no frame, and with theirs the caller would be lost. */
static struct unwind_rule rule_of_dotnet_method(struct object *object, uint64_t offset,
                                                bool is_return)
{
    enum { MOST_STEPS = 1024 };
    struct frame_reading reading;
    frame_from_code(object, offset, is_return, MOST_STEPS, &reading);
    if (reading.has_rule && reading.state == FRAME_NOT_MADE)
        return reading.rule;
    unsigned fp = arch_x86_64.unwinding->fp;
    struct unwind_rule rule = {.cfa = recovery_value(fp, 16),
                               .return_address = recovery_saved_at(BASE_CFA, -8)};
    rule.registers[fp] = recovery_saved_at(BASE_CFA, -16);
    return rule;
}

bool runtime_rule(const struct arch *arch, struct object *object, uint64_t offset, bool is_return,
                  struct unwind_rule *rule)
{
    struct frame_shape shape = {0};
    uint64_t place = offset - is_return;
    if (arch != &arch_x86_64)
        return false;
    if (!shape_of_trampoline(object, place, &shape) &&
        !shape_at_patchpoint(object, place, &shape)) {
        bool is_method = is_plain_dotnet_method(object, place);
        if (is_method && rule)
            *rule = rule_of_dotnet_method(object, offset, is_return);
        return is_method;
    }
    if (!rule)
        return true;
    *rule =
        (struct unwind_rule){.cfa = recovery_value(arch->unwinding->sp, (int32_t)shape.size + 8),
                             .return_address = recovery_saved_at(BASE_CFA, -8)};
    if (shape.saves_frame_pointer)
        rule->registers[arch->unwinding->fp] = recovery_saved_at(BASE_CFA, -16);
    return true;
}
