/* Asks the filters about the frames of streamed samples, once for each place in code, and rewrites
 * stacks as a profile's are rewritten. It serves one thread. */
#pragma once

#include "model/filter/matcher.h"
#include "script/fields/sample_stack.h"

/* One line of a rewritten stack. */
struct shown_frame {
    struct stack_entry entry;
    uint8_t level; /* among the functions at that address, from the innermost inlined one */
    bool is_inlined;
    const char *name; /* not escaped; NULL if unknown */
};

/* Innermost first, and never empty: where all is hidden, one frame is called "[hidden]",
 * or under --own-code after its library. */
struct shown_stack {
    const struct shown_frame *frames; /* valid until the next question */
    size_t count;
    struct sample_stack whole;
};

/* The input, and the matcher in OPTIONS, must outlive it. */
struct stack_judge *stack_judge_create(const struct input *input,
                                       const struct stack_options *options);
/* NULL unless a filter rewrites stacks. */
struct stack_judge *stack_judge_create_for_rewriting(const struct input *input,
                                                     const struct stack_options *options);
/* Takes NULL. */
void stack_judge_destroy(struct stack_judge *judge);

/* LIST has commas between its names. Either may be NULL. */
bool is_among_names(const char *name, const char *list);

bool stack_judge_keeps(struct stack_judge *judge, const struct full_sample *full);
/* A sample without a stack has its address for one. */
struct shown_stack stack_judge_rewrite(struct stack_judge *judge, const struct full_sample *full,
                                       bool may_show_inlines);
