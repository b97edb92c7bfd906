/* Pairs one thread's entries and returns into calls, for probed functions and system calls. */
#pragma once

#include "model/waiting/notes.h"
#include "model/waiting/waits.h"

struct open_call {
    uint32_t stack_pointer; /* its low half, which is enough to compare */
    uint32_t call;
};

/* One thread's calls of one function that may yet return, outermost first. All but the last seemed
 * to have ended: a probed jump need not leave, and a stack may lack a frame. */
struct open_function {
    uint8_t span;
    bool is_inside, was_in_last_stack;
    uint32_t name;
    function_id function;
    VEC(struct open_call) calls;
};

/* Zeroed is a thread in no call. */
struct open_calls {
    VEC(struct open_function) functions;
    uint32_t system_call; /* plus one */
};

struct span_pairing {
    struct profile *profile;
    const struct input *input;
    const struct note_plan *plan;
    struct waits *waits;
    struct intern_table system_numbers;
    VEC(uint32_t) system_names;
};

/* Takes every note that the thread itself made. */
void spans_take_note(struct span_pairing *pairing, struct open_calls *open, uint32_t life,
                     const struct note *note);
/* Ends the system call that the thread is in at TIME, as one that was not seen to return. */
void spans_lose_system_call(struct span_pairing *pairing, struct open_calls *open, uint64_t time);
/* The thread ends, or is seen no more. */
void spans_end_thread(struct span_pairing *pairing, struct open_calls *open, uint64_t time);
/* Orders the calls and keeps the outermost. */
void spans_finish(struct span_pairing *pairing);
