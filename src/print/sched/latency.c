#include "print/sched/latency.h"

#include "base/escape.h"
#include "script/fields/format.h"

#include <inttypes.h>

enum { NAME_WIDTH = 22, HEADING_RULE = 139, TOTAL_RULE = 113, LAST_RULE = 51 };
enum { MILLION = 1000000 };

const char *const latency_key_names[] = {"avg", "max", "switch", "runtime", "pid", NULL};

struct row {
    const char *name;
    int32_t tid;
    unsigned threads;
    uint64_t runtime, count, delay;
    uint64_t longest, longest_start;
    uint64_t order[2 * LATENCY_KEYS];
};

static void add_delay(struct row *row, uint64_t count, uint64_t delay, uint64_t longest,
                      uint64_t start)
{
    row->count += count;
    row->delay += delay;
    if (longest > row->longest) {
        row->longest = longest;
        row->longest_start = start;
    }
}

/* As in perf, a switch after a sleep whose end was not recorded has no delay to count, except for
 * the thread's first. */
static void measure(struct row *row, const struct life *life, const struct matcher *matcher)
{
    for (size_t i = 0; i < life->stretches.count; i++) {
        const struct stretch *run = &life->stretches.items[i];
        if (run->state != STATE_RUNNING ||
            (run->cpu != NO_CPU && !matcher_keeps_cpu(matcher, run->cpu)))
            continue;
        row->runtime += stretch_end(life, i) - run->start;
        if (i && run[-1].state == STATE_QUEUED)
            add_delay(row, 1, run->start - run[-1].start, run->start - run[-1].start,
                      run[-1].start);
        else
            row->count += i == 1;
    }
}

static void rank(struct row *row, const struct latency_style *style)
{
    const uint64_t values[LATENCY_KEYS] = {row->delay / row->count, row->longest, row->count,
                                           row->runtime, (uint32_t)row->tid};
    for (size_t i = 0; i < style->key_count; i++)
        row->order[i] = values[style->keys[i]];
    memcpy(row->order + LATENCY_KEYS, values, sizeof values);
}

static int compare_rows(const void *a, const void *b)
{
    const struct row *left = a, *right = b;
    for (size_t i = 0; i < ARRAY_SIZE(left->order); i++)
        if (left->order[i] != right->order[i])
            return COMPARE(right->order[i], left->order[i]);
    return strcmp(left->name, right->name);
}

static void append_time(const char *label, uint64_t time, struct text *out)
{
    text_printf(out, " | max %s: %5" PRIu64 ".%06" PRIu64 " s", label, time / 1000 / MILLION,
                time / 1000 % MILLION);
}

static void append_row(const struct row *row, struct text *out)
{
    text_append(out, "  ");
    size_t start = out->length;
    text_append_escaped(out, row->name);
    if (row->threads > 1)
        text_printf(out, ":(%u) ", row->threads);
    else
        text_printf(out, ":%d ", row->tid);
    pad_since(out, start, NAME_WIDTH);
    text_printf(out, "|%11.3f ms |%9" PRIu64 " | avg:%8.3f ms | max:%8.3f ms",
                (double)row->runtime / MILLION, row->count,
                (double)row->delay / (double)row->count / MILLION, (double)row->longest / MILLION);
    append_time("start", row->longest_start, out);
    append_time("end", row->longest_start + row->longest, out);
    text_append_char(out, '\n');
}

static void append_rule(int width, struct text *out)
{
    text_append_char(out, ' ');
    text_repeat(out, '-', width);
    text_append_char(out, '\n');
}

static void append_table(const struct row *rows, size_t count, struct text *out)
{
    uint64_t runtime = 0, switches = 0;
    text_append_char(out, '\n');
    append_rule(HEADING_RULE, out);
    text_printf(out, "  %-22s|   Runtime ms  |  Count   | %-16s| %-16s| %-26s| %-23s|\n", "Task",
                "Avg delay ms", "Max delay ms", "Max delay start", "Max delay end");
    append_rule(HEADING_RULE, out);
    for (size_t i = 0; i < count; i++) {
        append_row(&rows[i], out);
        runtime += rows[i].runtime;
        switches += rows[i].count;
    }
    append_rule(TOTAL_RULE, out);
    text_printf(out, "  %-22s|%11.3f ms |%9" PRIu64 " |\n", "TOTAL:", (double)runtime / MILLION,
                switches);
    append_rule(LAST_RULE, out);
    text_append_char(out, '\n');
}

void print_latency(FILE *out, const struct profile *profile, const struct matcher *matcher,
                   const struct latency_style *style)
{
    VEC(struct row) rows = {0};
    struct intern_table keys = {0};
    const struct waits *waits = profile_waits(profile, 0);
    vec_each (life, &waits->lives) {
        struct row own = {profile_string(profile, life->comm), life->tid};
        if (matcher_keeps_thread(matcher, &(struct thread_facts){life->pid, life->tid, own.name}))
            measure(&own, life, matcher);
        if (!own.count)
            continue;
        uint32_t index = intern_u64(&keys, style->by_thread ? keys.count : life->comm);
        struct row *row =
            index < rows.count ? &rows.items[index] : vec_push(&rows, {own.name, own.tid});
        row->threads++;
        row->runtime += own.runtime;
        add_delay(row, own.count, own.delay, own.longest, own.longest_start);
    }
    vec_each (row, &rows)
        rank(row, style);
    vec_sort(&rows, compare_rows);
    struct text text = {0};
    append_table(rows.items, rows.count, &text);
    fputs(text_string(&text), out);
    text_deinit(&text);
    intern_deinit(&keys);
    vec_deinit(&rows);
}
