#include "symbols/unwind/python_trampolines.h"

#include "base/vec.h"

#include <string.h>

/* Each makes room for one word, calls, frees the word and returns. Its size tells which it is. */
static const struct form {
    uint8_t size, frame_start;
    bool saves_frame_pointer;
} forms[] = {
    {11, 4, false}, /* sub $8,%rsp; call; add; ret */
    {15, 8, false}, /* the same after endbr64 */
    {8, 1, true},   /* push %rbp; mov; call; pop; ret */
    {12, 5, true},
};

bool python_trampoline_rule(const struct arch *arch, struct object *object, uint64_t offset,
                            struct unwind_rule *rule)
{
    const struct symbol *symbol = arch == &arch_x86_64 ? object_symbol_at(object, offset) : NULL;
    if (!symbol || strncmp(symbol->raw_name, "py::", strlen("py::")))
        return false;
    const struct form *form = forms;
    while (form->size != symbol->size)
        if (++form == forms + ARRAY_SIZE(forms))
            return false;
    if (!rule)
        return true;
    uint64_t distance = offset - symbol->start;
    bool has_frame = distance >= form->frame_start && distance + 1 < form->size;
    *rule = (struct unwind_rule){.cfa = recovery_value(arch->unwinding->sp, has_frame ? 16 : 8),
                                 .return_address = recovery_saved_at(BASE_CFA, -8)};
    if (has_frame && form->saves_frame_pointer)
        rule->registers[arch->unwinding->fp] = recovery_saved_at(BASE_CFA, -16);
    return true;
}
