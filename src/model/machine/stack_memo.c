#include "model/machine/stack_memo.h"

#include "perfdata/history/dump.h"

struct stack_memo {
    uint64_t end;
    struct stack_entry entries[];
};

struct raw_stack stack_recall(const struct sample *sample)
{
    const struct stack_memo *memo = (const void *)sample->memo->words;
    return (struct raw_stack){memo->entries,
                              (sample->memo->size - sizeof *memo) / sizeof *memo->entries,
                              (enum stack_end)memo->end};
}

void stack_remember(const struct sample *sample, struct raw_stack stack, struct text *scratch)
{
    /* The rest of such a stack may still be on its way. */
    if (sample->deferred)
        return;
    size_t size = sizeof(struct stack_memo) + stack.count * sizeof *stack.entries;
    text_clear(scratch);
    struct stack_memo *memo = (void *)text_extend(scratch, size);
    memo->end = stack.end;
    for (size_t i = 0; i < stack.count; i++)
        memo->entries[i] = stack.entries[i];
    dump_remember(sample->dump, memo, size);
}
