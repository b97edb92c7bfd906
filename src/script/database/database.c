#include "script/database/database.h"

#include "model/memory/data_source.h"
#include "script/database/thread_rows.h"
#include "script/fields/stack_judge.h"

enum {
    TRACE_EDGES = IP_FLAG_TRACE_BEGIN | IP_FLAG_TRACE_END,
    BRANCH_KIND = (IP_FLAG_IN_TX - 1) | IP_FLAG_VMENTRY | IP_FLAG_VMEXIT,
    CALL = IP_FLAG_BRANCH | IP_FLAG_CALL,
    RETURN = IP_FLAG_BRANCH | IP_FLAG_RETURN,
};

struct database {
    struct database_request request;
    struct row_sink *sink;
    struct thread_rows threads;
    struct code_rows code;
    struct call_rows calls;
    struct stack_judge *stacks;
    struct intern_table events;
    bool has_machine;
    uint64_t sample_count, switch_count;
};

static const struct {
    uint32_t flags;
    const char *name;
} branch_kinds[] = {
    {0, "no branch"},
    {CALL, "call"},
    {RETURN, "return"},
    {IP_FLAG_BRANCH | IP_FLAG_CONDITIONAL, "conditional jump"},
    {IP_FLAG_BRANCH, "unconditional jump"},
    {CALL | IP_FLAG_INTERRUPT, "software interrupt"},
    {RETURN | IP_FLAG_INTERRUPT, "return from interrupt"},
    {CALL | IP_FLAG_SYSCALLRET, "system call"},
    {RETURN | IP_FLAG_SYSCALLRET, "return from system call"},
    {IP_FLAG_BRANCH | IP_FLAG_ASYNC, "asynchronous branch"},
    {CALL | IP_FLAG_ASYNC | IP_FLAG_INTERRUPT, "hardware interrupt"},
    {IP_FLAG_BRANCH | IP_FLAG_TX_ABORT, "transaction abort"},
    {IP_FLAG_BRANCH | IP_FLAG_TRACE_BEGIN, "trace begin"},
    {IP_FLAG_BRANCH | IP_FLAG_TRACE_END, "trace end"},
    {CALL | IP_FLAG_VMENTRY, "vm entry"},
    {CALL | IP_FLAG_VMEXIT, "vm exit"},
};

static void add_branch_kinds(struct row_sink *sink)
{
    for (size_t i = 0; i < ARRAY_SIZE(branch_kinds); i++)
        ADD_ROW(sink, "branch_type_table", NUMBER_CELL(branch_kinds[i].flags),
                TEXT_CELL(branch_kinds[i].name));
    for (size_t i = 0; i < ARRAY_SIZE(branch_kinds); i++) {
        uint32_t flags = branch_kinds[i].flags;
        if (flags == IP_FLAG_BRANCH || flags & TRACE_EDGES)
            continue;
        char *begins = xasprintf("trace begin / %s", branch_kinds[i].name);
        char *ends = xasprintf("%s / trace end", branch_kinds[i].name);
        ADD_ROW(sink, "branch_type_table", NUMBER_CELL(flags | IP_FLAG_TRACE_BEGIN),
                TEXT_CELL(begins));
        ADD_ROW(sink, "branch_type_table", NUMBER_CELL(flags | IP_FLAG_TRACE_END), TEXT_CELL(ends));
        free(begins);
        free(ends);
    }
}

struct database *database_create(const struct database_request *request, struct row_sink *sink)
{
    struct database *database = NEW(struct database, 1);
    *database = (struct database){*request,
                                  sink,
                                  {sink},
                                  {sink},
                                  {&database->code},
                                  stack_judge_create(request->input, &request->stacks)};
    add_branch_kinds(sink);
    return database;
}

static void add_machine(struct database *database)
{
    if (!database->has_machine)
        ADD_ROW(database->sink, "machine_table", NUMBER_CELL(HOST_MACHINE), NUMBER_CELL(-1),
                TEXT_CELL(""));
    database->has_machine = true;
}

static uint64_t add_event(struct database *database, const struct event *event)
{
    uint32_t known = database->events.count, index = intern_u64(&database->events, event->index);
    if (index == known)
        ADD_ROW(database->sink, "evsel_table", NUMBER_CELL(index + 1), TEXT_CELL(event->name));
    return index + 1;
}

static uint64_t add_callchain(struct database *database, const struct full_sample *full)
{
    if (!database->request.with_callchains || database->request.stacks.hidden ||
        !event_has_stacks(full->sample->event))
        return 0;
    struct shown_stack stack = stack_judge_rewrite(database->stacks, full, true);
    call_path path = NO_PATH;
    for (size_t i = stack.count; i-- > 0;) {
        const struct shown_frame *frame = &stack.frames[i];
        struct place place =
            place_at(full, frame->entry.cpumode, frame->entry.address, frame->entry.is_return);
        struct code_ids ids =
            code_rows_place(&database->code, &place, frame->is_inlined ? frame->name : NULL);
        path = code_rows_path(&database->code, path, ids.symbol, frame->entry.address);
    }
    return code_rows_path_id(&database->code, path);
}

static void add_sample(struct database *database, const struct exported_branch *ids, uint64_t event,
                       uint64_t path)
{
    const struct sample *sample = ids->sample;
    const uint64_t numbers[] = {ids->id,
                                event,
                                HOST_MACHINE,
                                ids->thread,
                                ids->comm,
                                ids->from.object,
                                ids->from.symbol,
                                ids->from.offset,
                                sample->ip,
                                sample->time,
                                sample->cpu,
                                ids->to.object,
                                ids->to.symbol,
                                ids->to.offset,
                                sample->addr,
                                sample->period,
                                sample->weight,
                                sample->transaction,
                                sample->event->synthesized ? 0 : sample_data_source(sample),
                                sample->flags & BRANCH_KIND,
                                !!(sample->flags & IP_FLAG_IN_TX),
                                path,
                                sample->insn_count,
                                sample->cycle_count,
                                sample->flags,
                                sample->id,
                                sample->stream_id,
                                sample->weight2};
    struct cell cells[ARRAY_SIZE(numbers)];
    for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
        cells[i] = (struct cell)NUMBER_CELL(numbers[i]);
    sink_take(database->sink, "sample_table", cells, ARRAY_SIZE(cells));
    if (sample->event->attr.type == EVENT_TYPE_SYNTH)
        ADD_ROW(database->sink, "synth_data", NUMBER_CELL(ids->id),
                NUMBER_CELL(sample->event->attr.config),
                {CELL_BYTES, sample->raw_size, (const char *)sample->raw});
}

void database_take_sample(struct database *database, const struct full_sample *full)
{
    const struct sample *sample = full->sample;
    struct exported_branch ids = {sample, ++database->sample_count};
    uint64_t event = add_event(database, sample->event);
    add_machine(database);
    struct thread_row *thread =
        thread_rows_add(&database->threads, sample->pid, sample->tid, &ids.comm);
    struct place place = place_of_ip(full);
    ids.thread = thread->id;
    ids.from = code_rows_place(&database->code, &place, NULL);
    ids.is_from_thunk = place.symbol && strstr(place.symbol->raw_name, "__x86_indirect_thunk_");
    uint64_t path = add_callchain(database, full);
    if (event_names_addr(sample->event)) {
        place = place_anywhere(full, sample->addr);
        ids.to = code_rows_place(&database->code, &place, NULL);
    }
    if (database->request.with_calls && event_is_branches(sample->event))
        call_rows_take(&database->calls, &thread->calls, &ids);
    add_sample(database, &ids, event, path);
}

/* One side of a context switch. */
struct side {
    uint64_t thread, comm;
};

static struct side add_side(struct database *database, int32_t pid, int32_t tid)
{
    struct side side = {0};
    if (tid > 0)
        side.thread = thread_rows_add(&database->threads, pid, tid, &side.comm)->id;
    return side;
}

void database_take_sideband(struct database *database, const struct sideband *record)
{
    thread_rows_apply(&database->threads, record);
    if (record->type != RECORD_SWITCH && record->type != RECORD_SWITCH_CPU_WIDE)
        return;
    const __auto_type change = &record->context_switch;
    add_machine(database);
    struct side own = add_side(database, record->pid, record->tid);
    struct side other = add_side(database, change->other_pid, change->other_tid);
    if (!own.thread && !other.thread)
        return;
    struct side out = change->out ? own : other, in = change->out ? other : own;
    database->switch_count++;
    ADD_ROW(database->sink, "context_switch_table", NUMBER_CELL(database->switch_count),
            NUMBER_CELL(HOST_MACHINE), NUMBER_CELL(record->time), NUMBER_CELL(record->cpu),
            NUMBER_CELL(out.thread), NUMBER_CELL(out.comm), NUMBER_CELL(in.thread),
            NUMBER_CELL(in.comm), NUMBER_CELL(change->out | change->preempted << 1));
}

void database_finish(struct database *database)
{
    vec_each (thread, &database->threads.all)
        call_rows_finish(&database->calls, &(*thread)->calls);
    thread_rows_deinit(&database->threads);
    code_rows_deinit(&database->code);
    stack_judge_destroy(database->stacks);
    intern_deinit(&database->events);
    free(database);
}
