/* The sums under `sched timehist`. */
#pragma once

#include "base/string_pool.h"
#include "print/sched/timehist.h"
#include "print/sched/turns.h"

enum { TASK_WIDTH = 30 };

/* Time that a CPU was idle after a thread had left it with one stack. */
struct idle_stack {
    uint32_t cpu, stack;
    uint64_t time, count;
};

struct timehist_totals {
    struct turns turns;
    unsigned cpu_count;
    struct time_range span;
    bool is_of_all_threads;
    struct string_pool stacks;
    VEC(struct idle_stack) idle_stacks;
};

/* Milliseconds with three decimals, whose whole part takes WIDTH cells, and a space. */
void append_milliseconds(uint64_t nanoseconds, int width, struct text *out);
/* Sorts the lists in TOTALS. */
void append_timehist_summary(struct timehist_totals *totals, const struct timehist_style *style,
                             struct text *out);
