#include "print/sched/timehist_summary.h"

#include "base/escape.h"

#include <inttypes.h>
#include <math.h>

enum { RULE_WIDTH = 117 };

void append_milliseconds(uint64_t nanoseconds, int width, struct text *out)
{
    text_append_decimal(out, nanoseconds / 1000000, width, ' ');
    text_append_char(out, '.');
    text_append_decimal(out, nanoseconds / 1000 % 1000, 3, '0');
    text_append_char(out, ' ');
}

/* The standard error of the mean, in percent of it: perf's "stddev". */
static double relative_error(const struct turn_sums *sums)
{
    double count = (double)sums->count, mean = (double)sums->total / count;
    double variance = sums->count > 1 ? (sums->squares - count * mean * mean) / (count - 1) : 0;
    return sums->total && variance > 0 ? 100 * sqrt(variance / count) / mean : 0;
}

static void append_thread(const struct runner *thread, bool by_state, struct text *out)
{
    const struct turn_sums *sums = &thread->sums;
    const uint64_t states[] = {sums->sleeping, sums->on_disk, sums->preempted, sums->delay};
    const uint64_t runs[] = {sums->shortest, sums->total / sums->count, sums->longest};
    text_repeat(out, ' ', TASK_WIDTH - (long)escaped_width(thread->label, strlen(thread->label)));
    text_printf(out, "%s   %5d  %9" PRIu64 " ", thread->label, thread->parent, sums->count);
    append_milliseconds(sums->total, 8, out);
    for (size_t i = 0; i < (by_state ? ARRAY_SIZE(states) : ARRAY_SIZE(runs)); i++)
        append_milliseconds(by_state ? states[i] : runs[i], i ? 7 : 6, out);
    if (!by_state)
        text_printf(out, "  %5.2f   %5" PRIu64, relative_error(sums), thread->migrations);
    text_append_char(out, '\n');
}

static void append_heading(const struct timehist_style *style, bool by_state, struct text *out)
{
    const char *kind = style->idle_only ? "idle" : "run";
    text_printf(out, "\n%s summary\n%*s  parent  %9s %7s-time",
                style->idle_only ? "Idle-time"
                : by_state       ? "Wait-time"
                                 : "Runtime",
                TASK_WIDTH, "comm", style->idle_only ? "sched-out" : "sched-in", kind);
    if (by_state)
        text_printf(out, "%11s%12s%12s%12s\n", "sleep", "iowait", "preempt", "delay");
    else
        text_printf(out, "%*s%s%*s%s%*s%s  stddev  migrations\n", 11 - (int)strlen(kind), "min-",
                    kind, 12 - (int)strlen(kind), "avg-", kind, 12 - (int)strlen(kind), "max-",
                    kind);
    text_printf(out, "%*s%13s%11s%12s%12s%s\n", TASK_WIDTH + 19, "(count)", "(msec)", "(msec)",
                "(msec)", "(msec)", by_state ? "       (msec)" : "       %");
    text_repeat(out, '-', RULE_WIDTH);
    text_append_char(out, '\n');
}

static int compare_threads(const void *a, const void *b)
{
    const struct runner *left = *(struct runner *const *)a, *right = *(struct runner *const *)b;
    return COMPARE(left->tid, right->tid) ?: COMPARE(left->left_at, right->left_at);
}

static int compare_idle_stacks(const void *a, const void *b)
{
    const struct idle_stack *left = a, *right = b;
    return COMPARE(left->cpu, right->cpu) ?: COMPARE(right->time, left->time) ?: COMPARE(left->stack, right->stack);
}

static void append_idle_stacks(struct timehist_totals *totals, struct text *out)
{
    vec_sort(&totals->idle_stacks, compare_idle_stacks);
    text_append(out, "\nIdle stats by callchain:\n");
    vec_each (row, &totals->idle_stacks) {
        if (row == totals->idle_stacks.items || row[-1].cpu != row->cpu) {
            text_printf(out, "  CPU %2u:", row->cpu);
            append_milliseconds(totals->turns.cpus.items[row->cpu]->idle.sums.total, 6, out);
            text_append(
                out,
                " msec\n  Idle time (msec)     Count  Callchains\n  ----------------  --------  ");
            text_repeat(out, '-', 50);
            text_append_char(out, '\n');
        }
        append_milliseconds(row->time, 14, out);
        text_printf(out, " %8" PRIu64 "  %s\n", row->count,
                    string_pool_get(&totals->stacks, row->stack));
        if (row == vec_last(&totals->idle_stacks) || row[1].cpu != row->cpu)
            text_append_char(out, '\n');
    }
}

/* Returns how many turns they had. A recording of single tasks holds none of the idle tasks'. */
static uint64_t append_idle_times(const struct timehist_totals *totals, struct text *out)
{
    uint64_t count = 0, span = totals->span.last - totals->span.first;
    vec_each (cpu, &totals->turns.cpus) {
        const struct turn_sums *sums = &(*cpu)->idle.sums;
        if (!sums->count)
            continue;
        text_printf(out, "%s    CPU %2td idle for ", count ? "" : "\nIdle stats:\n",
                    cpu - totals->turns.cpus.items);
        append_milliseconds(sums->total, 6, out);
        text_printf(out, " msec  (%6.2f%%)\n",
                    span ? 100.0 * (double)sums->total / (double)span : 0);
        count += sums->count;
    }
    return count;
}

void append_timehist_summary(struct timehist_totals *totals, const struct timehist_style *style,
                             struct text *out)
{
    bool by_state = style->state && !style->idle_only;
    uint64_t tasks = 0, switches = 0, time = 0;
    append_heading(style, by_state, out);
    vec_sort(&totals->turns.threads, compare_threads);
    vec_each (thread, &totals->turns.threads) {
        if (!(*thread)->sums.count)
            continue;
        append_thread(*thread, by_state, out);
        tasks++;
        switches += (*thread)->sums.count;
        time += (*thread)->sums.total;
    }
    if (!totals->is_of_all_threads)
        return;
    switches += append_idle_times(totals, out);
    if (totals->idle_stacks.count)
        append_idle_stacks(totals, out);
    text_printf(out,
                "\n%32s: %" PRIu64 "\n%32s: %" PRIu64 "\n%32s: ", "Total number of unique tasks",
                tasks, "Total number of context switches", switches, "Total run time (msec)");
    append_milliseconds(time, 2, out);
    text_printf(out, "\n%32s: ", "Total scheduling time (msec)");
    append_milliseconds(totals->span.last - totals->span.first, 2, out);
    text_printf(out, " (x %u)\n", totals->cpu_count);
}
