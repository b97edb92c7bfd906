/* Why a sample's stack ends where it does. The Health view is built on it. */
#pragma once

#include <stdbool.h>

enum stack_end {
    STACK_NONE,            /* no user stack was recorded */
    STACK_COMPLETE,        /* it reached the thread's first function */
    STACK_HIDES_CALL_SITE, /* it did, but an inferred caller may have been in any of several calls
                            */
    STACK_MAY_HIDE_TAIL_CALL,   /* an indirect call may have entered a function that ended
                                   in a jump */
    STACK_HIDES_TAIL_CALL,      /* such a function did run, and cannot be told */
    STACK_HIDES_LAST_TAIL_CALL, /* likewise, just above the sampled function */
    STACK_SKIPS_CALLER,         /* likewise, above a function that had made no frame */
    STACK_CUT_BY_DUMP,          /* the rest lay beyond the bytes that perf copied */
    STACK_CUT_BY_DEPTH,         /* it reached the most frames allowed */
    STACK_NOT_COPIED,           /* the kernel could not read it, as in exec or while it grows */
    STACK_NO_BINARY,            /* the last frame's file is missing */
    STACK_NO_RULES,             /* the last frame's file has no unwind rule for it */
    STACK_NO_FRAME_POINTER,     /* a frame-pointer chain led nowhere */
    STACK_SWITCHED,             /* the rest lay on another stack, as with Go's system stack */
    STACK_BAD,                  /* the rules led outside any code */
};

enum { STACK_END_COUNT = STACK_BAD + 1 };

/* Whether the outermost callers are missing. */
static inline bool stack_is_cut(enum stack_end end)
{
    return end >= STACK_CUT_BY_DUMP;
}
