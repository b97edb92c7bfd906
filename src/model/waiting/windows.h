/* Stretches of time on particular threads, such as the calls of one function. */
#pragma once

#include "model/profile/time_ranges.h"
#include "model/waiting/waits.h"

struct life_window {
    uint32_t life;
    uint64_t start, end;
};

/* By life and then by time; no two overlap. Zeroed is none. */
struct windows {
    VEC(struct life_window) list;
};

struct call_choice {
    const char *name; /* NULL for any */
    uint64_t shortest, longest;
};

static inline bool call_is_chosen(const struct profile *profile, const struct span_call *call,
                                  const struct call_choice *choice)
{
    uint64_t length = call->end - call->start;
    return length >= choice->shortest && length <= choice->longest &&
           (!choice->name || !strcmp(profile_string(profile, call->name), choice->name));
}

struct windows windows_of_calls(const struct profile *profile, const struct waits *waits,
                                const struct call_choice *choice);
/* The whole lives of the thread with this id. */
struct windows windows_of_thread(const struct waits *waits, int32_t tid);
void windows_deinit(struct windows *windows);

/* The part of the time that a question is about. Zeroed, it is all of it. */
struct wait_cut {
    bool has_windows, has_origins, has_ranges;
    struct windows windows;
    struct windows origins;        /* whose critical paths are wanted, if not the command's */
    VEC(struct time_range) ranges; /* in order and apart */
};

/* Each keeps what also lies in its argument. */
void cut_to_windows(struct wait_cut *cut, const struct windows *windows);
void cut_to_origins(struct wait_cut *cut, const struct windows *origins);
void cut_to_ranges(struct wait_cut *cut, const struct time_range *ranges, size_t count);
void wait_cut_deinit(struct wait_cut *cut);
