#include "perfdata/history/carry.h"

enum {
    SOFTWARE_CONTEXT_SWITCHES = 3,
    /* The kernel still works for a thread after the record of its exit. */
    AFTERLIFE_NS = 1000000000,
};

struct carried_record {
    struct moment moment;
    uint8_t *bytes;
    uint16_t size;
    uint32_t type;
    int32_t pid, tid, parent_pid, parent_tid;
    uint64_t place[2]; /* a later record of its type, process and place hides it */
    bool is_exec, is_needed;
};

struct carried_switch {
    struct text bytes;
    uint64_t time;
    uint16_t time_offset;
};

struct carried_thread {
    int32_t pid;
    uint64_t born, died;
    struct carried_switch sample, record;
    bool is_out;             /* by that record */
    struct segment *segment; /* of the sample's dump, or NULL */
    uint16_t ticket_offset;
    bool owns_segment;
};

bool record_type_is_lasting(uint32_t type)
{
    return type == RECORD_MMAP || type == RECORD_MMAP2 || type == RECORD_COMM ||
           type == RECORD_FORK || type == RECORD_EXIT || type == RECORD_KSYMBOL ||
           type == RECORD_CGROUP;
}

bool event_marks_waits(const struct event *event)
{
    if (event->attr.type == EVENT_TYPE_SOFTWARE)
        return event->attr.config == SOFTWARE_CONTEXT_SWITCHES && event->attr.sample_period <= 1;
    return event->name && !strncmp(event->name, "sched:sched_switch", strlen("sched:sched_switch"));
}

static struct carried_thread *thread_of(struct carry *carry, int32_t pid, int32_t tid)
{
    uint32_t id = intern(&carry->tids, &tid, sizeof tid);
    if (id == carry->threads.count)
        vec_push(&carry->threads, {0});
    carry->threads.items[id].pid = pid;
    return &carry->threads.items[id];
}

static bool is_dead(const struct carried_thread *thread)
{
    return thread->died && thread->died >= thread->born;
}

static void thread_deinit(struct carried_thread *thread)
{
    text_deinit(&thread->sample.bytes);
    text_deinit(&thread->record.bytes);
    segment_release(thread->segment);
}

/* 0 if it has none. */
static uint16_t time_offset_in(const struct record *record, const struct sideband *parsed)
{
    const struct event *event = parsed->event;
    if (!parsed->time || !event || !event_is_timed(event))
        return 0;
    return (uint16_t)(record->size - event->sample_id_size +
                      (event->attr.sample_type & SAMPLE_TID ? sizeof(uint64_t) : 0));
}

static bool keep_switch(struct carried_switch *kept, const struct record *record, uint64_t time,
                        uint16_t time_offset)
{
    if (!time_offset || time < kept->time)
        return false;
    text_clear(&kept->bytes);
    text_append_bytes(&kept->bytes, record->bytes, record->size);
    kept->time = time;
    kept->time_offset = time_offset;
    return true;
}

void carry_take_switch_sample(struct carry *carry, const struct record *record,
                              const struct sample *sample, struct segment *segment)
{
    if (sample->tid <= 0)
        return;
    struct carried_thread *thread = thread_of(carry, sample->pid, sample->tid);
    if (!keep_switch(&thread->sample, record, sample->time, sample->event->time_offset))
        return;
    struct ticket ticket;
    bool has_dump = sample_ticket(sample, &ticket) && segment_dump(segment, ticket.dump);
    segment_release(thread->segment);
    thread->segment = has_dump ? segment_hold(segment) : NULL;
    thread->ticket_offset = has_dump ? (uint16_t)(sample->stack - record->bytes) : 0;
    thread->owns_segment = false;
}

static void describe(struct carry *carry, const struct sideband *parsed,
                     struct carried_record *kept)
{
    if (parsed->type == RECORD_FORK || parsed->type == RECORD_EXIT) {
        kept->pid = parsed->task.pid;
        kept->tid = parsed->task.tid;
        kept->parent_pid = parsed->task.ppid;
        kept->parent_tid = parsed->task.ptid;
    } else if (parsed->type == RECORD_COMM) {
        kept->pid = parsed->comm.pid;
        kept->tid = parsed->comm.tid;
        kept->is_exec = parsed->comm.exec;
        kept->place[0] = (uint32_t)kept->tid;
        kept->place[1] = kept->is_exec;
    } else if (parsed->type == RECORD_KSYMBOL) {
        kept->place[0] = parsed->ksymbol.address;
        kept->place[1] = (uint64_t)parsed->ksymbol.flags << 32 | parsed->ksymbol.length;
    } else if (parsed->type == RECORD_CGROUP) {
        kept->place[0] = parsed->cgroup.id;
    } else {
        kept->pid = kept->tid = parsed->cpumode == CPUMODE_KERNEL ? -1 : parsed->mmap.pid;
        kept->place[0] = parsed->mmap.start;
        kept->place[1] = parsed->mmap.length;
    }
    struct carried_thread *thread = thread_of(carry, kept->pid, kept->tid);
    if (parsed->type == RECORD_EXIT)
        thread->died = MAX(thread->died, parsed->time);
    else if (parsed->type == RECORD_FORK || kept->is_exec)
        thread->born = MAX(thread->born, parsed->time);
}

void carry_take_sideband(struct carry *carry, const struct record *record,
                         const struct sideband *parsed, bool swapped)
{
    uint16_t time_offset = time_offset_in(record, parsed);
    if (record_is_switch(record) && parsed->tid > 0) {
        struct carried_thread *thread = thread_of(carry, parsed->pid, parsed->tid);
        if (keep_switch(&thread->record, record, parsed->time, time_offset))
            thread->is_out = parsed->context_switch.out;
    }
    if (!record_type_is_lasting(record->type))
        return;
    struct carried_record kept = {{parsed->time, carry->records_taken++},
                                  memcpy(xmalloc(record->size), record->bytes, record->size),
                                  record->size,
                                  record->type,
                                  .pid = -1,
                                  .tid = -1};
    if (time_offset)
        store_u64(kept.bytes + time_offset, 0, swapped);
    describe(carry, parsed, &kept);
    vec_push(&carry->records, kept);
}

/* Pruning: from the newest record back, since a fork makes its parent's past matter. */

enum { NEEDS_NAME = 1 << 0, NEEDS_SPACE = 1 << 1, HAS_NAME = 1 << 2, HAS_EXECUTED = 1 << 3 };

struct pruning {
    struct intern_table numbers, places;
    VEC(uint8_t) marks; /* by the ids of the numbers of threads and processes */
    uint64_t forks;     /* nothing is hidden across one, since the child keeps what it got */
};

static uint8_t *marks_of(struct pruning *pruning, int32_t number)
{
    uint32_t id = intern(&pruning->numbers, &number, sizeof number);
    if (id == pruning->marks.count)
        vec_push(&pruning->marks, 0);
    return &pruning->marks.items[id];
}

static bool is_hidden(struct pruning *pruning, const struct carried_record *record)
{
    uint64_t key[] = {(uint64_t)record->type << 32 | (uint32_t)record->pid, pruning->forks,
                      record->place[0], record->place[1]};
    uint32_t known = pruning->places.count;
    return intern(&pruning->places, key, sizeof key) < known;
}

static bool fork_is_needed(struct pruning *pruning, const struct carried_record *fork)
{
    uint8_t marks = *marks_of(pruning, fork->tid);
    bool passes_space = fork->pid == fork->tid && !(marks & HAS_EXECUTED);
    if (!(marks & NEEDS_NAME))
        return false;
    /* What the parent did later does not reach the child. */
    if (passes_space) {
        uint8_t *parent = marks_of(pruning, fork->parent_pid);
        *parent = (*parent & ~HAS_EXECUTED) | NEEDS_SPACE | NEEDS_NAME;
    }
    if (!(marks & HAS_NAME)) {
        uint8_t *parent = marks_of(pruning, fork->parent_tid);
        *parent = (*parent & ~HAS_NAME) | NEEDS_NAME;
    }
    pruning->forks += passes_space || !(marks & HAS_NAME);
    return true;
}

static bool is_needed(struct pruning *pruning, const struct carried_record *record)
{
    if (record->type == RECORD_FORK)
        return fork_is_needed(pruning, record);
    if (record->type != RECORD_COMM)
        return *marks_of(pruning, record->pid) & NEEDS_SPACE && !is_hidden(pruning, record);
    uint8_t *marks = marks_of(pruning, record->tid);
    if (!(*marks & NEEDS_NAME))
        return false;
    *marks |= HAS_NAME | (record->is_exec ? HAS_EXECUTED : 0);
    return !is_hidden(pruning, record);
}

static int compare_carried(const void *a, const void *b)
{
    return moment_compare(((const struct carried_record *)a)->moment,
                          ((const struct carried_record *)b)->moment);
}

static void drop_threads(struct carry *carry, struct pruning *pruning)
{
    const int32_t *tids = carry->tids.keys;
    struct intern_table kept = {0};
    for (size_t i = 0; i < carry->threads.count; i++) {
        if (*marks_of(pruning, tids[i]) & NEEDS_NAME)
            carry->threads.items[intern(&kept, &tids[i], sizeof *tids)] = carry->threads.items[i];
        else
            thread_deinit(&carry->threads.items[i]);
    }
    intern_deinit(&carry->tids);
    carry->tids = kept;
    carry->threads.count = kept.count;
}

static void prune(struct carry *carry, uint64_t settled)
{
    struct pruning pruning = {0};
    const int32_t *tids = carry->tids.keys;
    for (size_t i = 0; i < carry->threads.count; i++) {
        const struct carried_thread *thread = &carry->threads.items[i];
        if (is_dead(thread) && thread->died < settled - MIN(settled, AFTERLIFE_NS))
            continue;
        *marks_of(&pruning, tids[i]) |= NEEDS_NAME;
        *marks_of(&pruning, thread->pid) |= NEEDS_NAME | NEEDS_SPACE;
    }
    for (size_t i = carry->records.count; i-- > 0;) {
        struct carried_record *record = &carry->records.items[i];
        if (record->moment.time > settled)
            record->is_needed = record->type != RECORD_FORK || fork_is_needed(&pruning, record);
        else
            record->is_needed = record->type != RECORD_EXIT && is_needed(&pruning, record);
    }
    size_t count = 0;
    vec_each (record, &carry->records) {
        if (record->is_needed ||
            (record->type == RECORD_EXIT && *marks_of(&pruning, record->tid) & NEEDS_NAME))
            carry->records.items[count++] = *record;
        else
            free(record->bytes);
    }
    carry->records.count = carry->count_when_pruned = count;
    drop_threads(carry, &pruning);
    intern_deinit(&pruning.numbers);
    intern_deinit(&pruning.places);
    vec_deinit(&pruning.marks);
}

static void take_dump_over(struct carried_thread *thread)
{
    struct ticket ticket;
    char *place = thread->sample.bytes.bytes + thread->ticket_offset;
    memcpy(&ticket, place, sizeof ticket);
    struct segment *own = segment_of_dump(segment_dump(thread->segment, ticket.dump));
    memcpy(place, &(struct ticket){own->serial, 0}, sizeof ticket);
    segment_release(thread->segment);
    thread->segment = own;
    thread->owns_segment = true;
}

void carry_settle(struct carry *carry, uint64_t settled)
{
    if (carry->records.count > carry->count_when_pruned)
        vec_sort(&carry->records, compare_carried);
    if (carry->records.count > carry->count_when_pruned + carry->count_when_pruned / 4)
        prune(carry, settled);
    vec_each (thread, &carry->threads)
        if (thread->segment && !thread->owns_segment)
            take_dump_over(thread);
}

static void write_switch(const struct carried_switch *kept, uint64_t since, bool swapped,
                         struct text *out)
{
    text_append_bytes(out, kept->bytes.bytes, kept->bytes.length);
    store_u64(out->bytes + out->length - kept->bytes.length + kept->time_offset, since, swapped);
}

void carry_write(const struct carry *carry, uint64_t since, bool swapped, struct text *out,
                 segment_list *held)
{
    vec_each (record, &carry->records)
        text_append_bytes(out, record->bytes, record->size);
    vec_each (thread, &carry->threads) {
        bool has_sample = thread->sample.bytes.length &&
                          (thread->is_out || thread->sample.time > thread->record.time);
        if (is_dead(thread))
            continue;
        if (has_sample)
            write_switch(&thread->sample, since, swapped, out);
        if (has_sample && thread->segment)
            vec_push(held, segment_hold(thread->segment));
        if (thread->record.bytes.length && thread->record.time >= thread->sample.time)
            write_switch(&thread->record, since, swapped, out);
    }
}

void carry_deinit(struct carry *carry)
{
    vec_each (record, &carry->records)
        free(record->bytes);
    vec_each (thread, &carry->threads)
        thread_deinit(thread);
    vec_deinit(&carry->records);
    vec_deinit(&carry->threads);
    intern_deinit(&carry->tids);
}
