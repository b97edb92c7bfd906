/* Gives each Python function a few instructions of its own, which only call the interpreter, and
 * lists them in /tmp/perf-PID.map as Python's -X perf would. Python's own are not used because they
 * hold a descriptor of the program's, and cannot be restarted safely after a fork. */
#pragma once

#include "python_api.h"

#include <stdbool.h>

/* Calls FUNCTION with the first three arguments. */
typedef object *trampoline(thread_state *thread, call_frame *frame, int is_throwing,
                           evaluator *function);

/* False on other processors than x86-64 and arm64. */
bool trampolines_init(void);
/* That of FRAME's function, or else one without a name. A pending exception stays. */
trampoline *trampoline_of(call_frame *frame);

/* Like a trampoline, but on the stack that ends at TOP. */
object *evaluate_on_stack(thread_state *thread, call_frame *frame, int is_throwing,
                          evaluator *function, char *top);
