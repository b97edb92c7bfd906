#include "print/sched/timehist.h"

#include "base/escape.h"
#include "model/filter/value_list.h"
#include "model/machine/place.h"
#include "model/machine/sample_stream.h"
#include "print/sched/timehist_summary.h"
#include "script/fields/stack_judge.h"
#include "script/tracepoints/trace_field.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>

enum { TIMES_WIDTH = 34, MAX_CPUS = 8192, BILLION = 1000000000 };

struct timehist {
    const struct timehist_request *request;
    const struct timehist_style *style;
    struct timehist_totals totals;
    struct intern_table idle_stacks;
    struct stack_judge *stacks;
    bool has_waking;
    const struct full_sample *full;
    const struct tracepoint *tracepoint;
    struct text line, scratch;
};

static struct trace_value field_value(const struct timehist *table, const char *name)
{
    const struct trace_field *field = tracepoint_field(table->tracepoint, name);
    return field ? trace_field_read(field, table->full) : (struct trace_value){.bytes = ""};
}

static int32_t field_number(const struct timehist *table, const char *name)
{
    return (int32_t)field_value(table, name).number;
}

static struct thread_state thread_named(const struct timehist *table, int32_t tid)
{
    const struct machine *machine = table->full->input->machine;
    struct moment now = table->full->sample->moment;
    return machine_thread(machine, machine_pid_of(machine, tid, now), tid, now);
}

/* "NAME[TID/PID]". The tracepoint's field COMM names a thread that the recording did not follow. */
static void append_task(const struct timehist *table, const struct thread_state *thread,
                        const char *comm, struct text *out)
{
    struct trace_value recorded = field_value(table, comm);
    if (thread->comm || !thread->tid)
        text_append_escaped(out, thread->comm ?: "swapper");
    else if (recorded.kind == TRACE_STRING)
        text_append_escaped_bytes(out, recorded.bytes, recorded.size);
    else
        text_printf(out, ":%d", thread->tid);
    if (thread->tid)
        text_printf(out, "[%d", thread->tid);
    if (thread->tid && thread->pid > 0 && thread->pid != thread->tid)
        text_printf(out, "/%d", thread->pid);
    text_append(out, thread->tid ? "]" : "");
}

static bool keeps_thread(const struct timehist *table, const struct thread_state *thread)
{
    return matcher_keeps_thread(
        table->request->matcher,
        &(struct thread_facts){thread->pid, thread->tid, thread->comm ?: ""});
}

static void append_start(struct timehist *table, uint64_t time, char mark)
{
    struct text *out = &table->line;
    int32_t cpu = table->full->sample->cpu;
    text_printf(out, "%8" PRIu64 ".%06" PRIu64 " [%04d] ", time / BILLION, time % BILLION / 1000,
                cpu);
    if (table->style->cpu_visual) {
        int margin = mark == 'm' ? 2 : 1;
        text_printf(out, "%*c%*s", margin + cpu + 1, mark,
                    (int)table->totals.cpu_count - cpu + margin, "");
    }
    text_append_char(out, ' ');
}

/* A line about what the running thread did to the one in the field `pid`. */
static bool append_deed(struct timehist *table, char mark, const char *verb)
{
    const struct timehist_request *request = table->request;
    const struct sample *sample = table->full->sample;
    struct thread_state other = thread_named(table, field_number(table, "pid"));
    if (table->style->summary_only || sample->time < request->window.first ||
        sample->time > request->window.last || !matcher_keeps_cpu(request->matcher, sample->cpu) ||
        !(keeps_thread(table, &other) || keeps_thread(table, &table->full->thread)))
        return false;
    append_start(table, sample->time, mark);
    size_t start = table->line.length;
    append_task(table, &table->full->thread, "", &table->line);
    pad_since(&table->line, start, TASK_WIDTH + TIMES_WIDTH);
    text_printf(&table->line, " %s: ", verb);
    append_task(table, &other, "comm", &table->line);
    return true;
}

static void take_wakeup(struct timehist *table)
{
    if (table->style->wakeups &&
        !(table->has_waking && !strcmp(table->tracepoint->name, "sched_wakeup")))
        append_deed(table, ' ', "awakened");
}

static void take_migration(struct timehist *table)
{
    uint64_t time = table->full->sample->time;
    struct runner *moved = turns_thread(&table->totals.turns, field_number(table, "pid"), time);
    moved->migrated_at = time;
    moved->migrations +=
        time >= table->request->window.first && time <= table->request->window.last;
    if (table->style->migrations && append_deed(table, 'm', "migrated"))
        text_printf(&table->line, " cpu %d => %d", field_number(table, "orig_cpu"),
                    field_number(table, "dest_cpu"));
}

/* The innermost callers of the scheduler. */
static void append_stack(const struct timehist *table, struct text *out)
{
    struct shown_stack stack = stack_judge_rewrite(table->stacks, table->full, true);
    size_t shown = 0;
    for (size_t i = 0, real = 0; i < stack.count && real < table->style->max_stack; i++) {
        const struct shown_frame *frame = &stack.frames[i];
        if (is_among_names(frame->name, "perf_trace_sched_switch,__traceiter_sched_switch,__"
                                        "schedule,schedule,preempt_schedule"))
            continue;
        text_append(out, shown++ ? " <- " : "");
        text_append_escaped(out, frame->name ?: "[unknown]");
        text_append(out, frame->is_inlined ? " (inlined)" : "");
        real += !frame->is_inlined;
    }
}

static bool has_stack(const struct timehist *table)
{
    return !table->style->no_stacks && event_has_stacks(table->full->sample->event);
}

static void append_turn(struct timehist *table, const struct runner *runner,
                        const struct turn *turn)
{
    const struct timehist_style *style = table->style;
    struct text *out = &table->line;
    append_start(table, turn->end, runner->tid ? 's' : 'i');
    size_t start = out->length;
    text_append(out, runner->label ?: "<idle>");
    pad_since(out, start, TASK_WIDTH);
    text_append_char(out, ' ');
    if (style->priority)
        text_printf(out, " %-8d ", field_number(table, "prev_prio"));
    append_milliseconds(turn->waited, 6, out);
    append_milliseconds(turn->delay, 6, out);
    append_milliseconds(turn->end - turn->start, 6, out);
    if (style->pre_migration)
        append_milliseconds(turn->before_migration, 6, out);
    if (style->state)
        text_printf(out, " %5c ", runner->left_in);
    start = out->length;
    if (style->next) {
        struct trace_value name = field_value(table, "next_comm");
        text_append(out, " next: ");
        text_append_escaped_bytes(out, name.bytes, name.kind == TRACE_STRING ? name.size : 0);
        text_printf(out, "[%d]", field_number(table, "next_pid"));
    }
    if (style->next || style->wakeups)
        pad_since(out, start, TASK_WIDTH + 2 - style->next);
    if (runner->tid && has_stack(table)) {
        text_append(out, "   ");
        append_stack(table, out);
    }
}

/* The kernel's own letter, since the bits have changed between versions. */
static char state_letter(struct timehist *table)
{
    const struct trace_field *field = tracepoint_field(table->tracepoint, "prev_state");
    unsigned bits = field_number(table, "prev_state") & 0xff;
    text_clear(&table->scratch);
    if (field && table->style->state)
        tracepoints_print_field(table->request->tracepoints, field, table->full, &table->scratch);
    char letter = *text_string(&table->scratch);
    return isalpha((unsigned char)letter) ? letter : "RSDTtXZPI"[__builtin_ffs((int)bits)];
}

/* Under -I, a CPU's idle time goes to the thread that left it, and to that thread's stack. */
static void blame_idleness(struct timehist *table, const struct cpu_history *cpu,
                           const struct turn *turn)
{
    struct timehist_totals *totals = &table->totals;
    turn_sums_add(&cpu->before_idle->sums, turn);
    if (!has_stack(table))
        return;
    uint32_t number = table->full->sample->cpu;
    uint32_t index =
        intern_u64(&table->idle_stacks, (uint64_t)number << 32 | cpu->stack_before_idle);
    if (index == totals->idle_stacks.count)
        vec_push(&totals->idle_stacks, {number, cpu->stack_before_idle});
    totals->idle_stacks.items[index].time += turn->end - turn->start;
    totals->idle_stacks.items[index].count++;
}

static void remember(struct timehist *table, struct runner *runner,
                     const struct thread_state *thread, struct cpu_history *cpu)
{
    text_clear(&table->scratch);
    append_task(table, thread, "prev_comm", &table->scratch);
    if (!runner->label || strcmp(runner->label, text_string(&table->scratch))) {
        free(runner->label);
        runner->label = xstrdup(text_string(&table->scratch));
    }
    cpu->before_idle = cpu->switched_to ? NULL : runner;
    if (cpu->before_idle && table->style->idle_only && has_stack(table)) {
        text_clear(&table->scratch);
        append_stack(table, &table->scratch);
        cpu->stack_before_idle =
            string_pool_add(&table->totals.stacks, text_string(&table->scratch));
    }
}

static void take_switch(struct timehist *table)
{
    const struct timehist_request *request = table->request;
    const struct sample *sample = table->full->sample;
    struct timehist_totals *totals = &table->totals;
    /* The last switch of a thread comes after it has given up its id. */
    int32_t tid = sample->tid < 0 ? field_number(table, "prev_pid") : sample->tid;
    struct thread_state thread =
        tid == sample->tid ? table->full->thread : thread_named(table, tid);
    struct cpu_history *cpu = turns_cpu(&totals->turns, sample->cpu);
    struct runner *runner = tid ? turns_thread(&totals->turns, tid, sample->time) : &cpu->idle;
    struct turn turn = turns_end(runner, cpu, sample->time, tid ? state_letter(table) : 'I',
                                 field_number(table, "next_pid"));
    if (tid)
        remember(table, runner, &thread, cpu);
    turn.start = MAX(turn.start, request->window.first);
    turn.end = MIN(turn.end, request->window.last);
    if (turn.start > turn.end)
        return;
    totals->span = (struct time_range){totals->span.first ?: turn.start, turn.end};
    if (!keeps_thread(table, &thread) || !matcher_keeps_cpu(request->matcher, sample->cpu) ||
        (request->priorities &&
         !numbers_have(request->priorities, field_number(table, "prev_prio"))) ||
        (table->style->idle_only && (tid || !cpu->before_idle)))
        return;
    turn_sums_add(&runner->sums, &turn);
    if (table->style->idle_only)
        blame_idleness(table, cpu, &turn);
    if (!table->style->summary_only)
        append_turn(table, runner, &turn);
}

static void take_sample(struct timehist *table, const struct full_sample *full)
{
    static const struct {
        const char *name;
        void (*take)(struct timehist *table);
    } takers[] = {
        {"sched_switch", take_switch},          {"sched_waking", take_wakeup},
        {"sched_wakeup", take_wakeup},          {"sched_wakeup_new", take_wakeup},
        {"sched_migrate_task", take_migration},
    };
    table->full = full;
    table->tracepoint = tracepoints_find(table->request->tracepoints, full->sample->event);
    if (!table->tracepoint || full->sample->cpu < 0 || full->sample->cpu >= MAX_CPUS)
        return;
    table->totals.cpu_count = MAX(table->totals.cpu_count, (unsigned)full->sample->cpu + 1);
    for (size_t i = 0; i < ARRAY_SIZE(takers); i++)
        if (!strcmp(table->tracepoint->name, takers[i].name))
            takers[i].take(table);
    if (table->line.length)
        puts(text_string(&table->line));
    text_clear(&table->line);
}

static void print_heading(const struct timehist *table)
{
    const struct timehist_style *style = table->style;
    struct text visual = {0}, lines[3] = {0};
    for (unsigned cpu = 0; cpu <= table->totals.cpu_count; cpu++)
        text_append_hex(&visual, cpu % 16, 0, ' ');
    const struct {
        bool is_shown;
        const char *name, *unit;
        int width, rule;
    } columns[] = {
        {true, "time", "", 14, 15},
        {true, "cpu", "", 5, 6},
        {style->cpu_visual, text_string(&visual), "", -(int)visual.length, (int)visual.length},
        {true, "task name", "[tid/pid]", -TASK_WIDTH, TASK_WIDTH},
        {style->priority, "prio", "", -8, 8},
        {true, "wait time", "(msec)", 9, 9},
        {true, "sch delay", "(msec)", 9, 9},
        {true, "run time", "(msec)", 9, 9},
        {style->pre_migration, "pre-mig time", "(msec)", 9, 9},
        {style->state, "state", "", 5, 5},
    };
    for (size_t i = 0; i < ARRAY_SIZE(columns); i++) {
        if (!columns[i].is_shown)
            continue;
        text_printf(&lines[0], "%s%*s", i ? "  " : " ", columns[i].width, columns[i].name);
        text_printf(&lines[1], "%s%*s", i ? "  " : " ", columns[i].width, columns[i].unit);
        text_repeat(&lines[2], ' ', (long)MIN(i, 2));
        text_repeat(&lines[2], '-', columns[i].rule);
    }
    while (lines[1].bytes[lines[1].length - 1] == ' ')
        lines[1].length--;
    for (size_t i = 0; i < ARRAY_SIZE(lines); i++) {
        puts(text_string(&lines[i]));
        text_deinit(&lines[i]);
    }
    text_deinit(&visual);
}

static bool take_stream(struct timehist *table, struct input *input, struct error *error)
{
    struct sample_stream *stream = sample_stream_create(input);
    for (struct stream_item item; sample_stream_next(stream, &item);) {
        const struct sideband *record = item.sideband;
        if (item.sample)
            take_sample(table, &(struct full_sample){item.sample, *item.thread, input});
        else if (record && record->type == RECORD_FORK)
            turns_thread(&table->totals.turns, record->task.tid, record->moment.time)->parent =
                record->task.ptid;
    }
    const struct error *failure = sample_stream_error(stream);
    if (failure)
        *error = *failure;
    sample_stream_destroy(stream);
    return !failure;
}

bool print_timehist(const struct timehist_request *request, struct error *error)
{
    struct input *input = request->profile->inputs[0];
    const struct timehist_style *style = &request->style;
    struct stack_options stacks = {.with_inlines = style->with_inlines,
                                   .matcher = request->matcher};
    struct timehist table = {request, style, .stacks = stack_judge_create(input, &stacks)};
    struct timehist_totals *totals = &table.totals;
    turns_init(&totals->turns, profile_waits(request->profile, 0));
    totals->cpu_count = MIN(input->recording->features.cpus_online, MAX_CPUS);
    totals->is_of_all_threads = !(matcher_stages(request->matcher) & STAGE_THREAD);
    vec_each (event, &input->recording->events) {
        const struct tracepoint *tracepoint = tracepoints_find(request->tracepoints, *event);
        table.has_waking |= tracepoint && !strcmp(tracepoint->name, "sched_waking");
    }
    if (!style->summary_only)
        print_heading(&table);
    bool fine = take_stream(&table, input, error);
    if (fine && (style->summary_only || style->with_summary))
        append_timehist_summary(totals, style, &table.line);
    fputs(text_string(&table.line), stdout);
    turns_deinit(&totals->turns);
    string_pool_deinit(&totals->stacks);
    vec_deinit(&totals->idle_stacks);
    intern_deinit(&table.idle_stacks);
    stack_judge_destroy(table.stacks);
    text_deinit(&table.line);
    text_deinit(&table.scratch);
    return fine;
}
