#include "trace/queues.h"

#include "base/intern.h"
#include "trace/sync_points.h"

/* The hardware stopped at an offset in its buffer, which was full. */
struct truncation {
    uint32_t queue;
    uint64_t hardware_offset;
};

struct collector {
    struct trace_queues *queues;
    const struct trace_setup *setup;
    struct intern_table owners; /* a CPU or a thread, to its queue */
    VEC(struct truncation) truncations;
};

static uint64_t owner_of(const struct collector *collector, int32_t cpu, int32_t tid)
{
    return (uint32_t)(collector->setup->per_cpu ? cpu : tid);
}

static struct trace_queue *find_queue(struct collector *collector, int32_t cpu, int32_t tid)
{
    uint32_t index = intern_find_u64(&collector->owners, owner_of(collector, cpu, tid));
    return index == NO_ID ? NULL : &collector->queues->list.items[index];
}

static void add_buffer(struct collector *collector, const struct sideband_auxtrace *record)
{
    struct trace_queues *queues = collector->queues;
    uint32_t index = intern_u64(&collector->owners, owner_of(collector, record->cpu, record->tid));
    if (index == queues->list.count)
        vec_push(&queues->list, (struct trace_queue){.cpu = record->cpu,
                                                     .tid = record->tid,
                                                     .exit = {UINT64_MAX, UINT64_MAX}});
    struct trace_queue *queue = &queues->list.items[index];
    const struct trace_buffer *last = queue->buffers.count ? vec_last(&queue->buffers) : NULL;
    vec_push(&queue->buffers, (struct trace_buffer){
                                  .position = last ? last->position + last->size : 0,
                                  .size = record->size,
                                  .locator = record->payload,
                                  .hardware_offset = record->offset,
                                  .reference = record->reference,
                                  .after_gap = !last || collector->setup->snapshots,
                              });
    queues->size += record->size;
}

static void add_switch(struct collector *collector, const struct sideband *record, int32_t pid,
                       int32_t tid)
{
    struct trace_queue *queue = find_queue(collector, record->cpu, tid);
    if (queue && collector->setup->per_cpu &&
        (!queue->switches.count || vec_last(&queue->switches)->tid != tid))
        vec_push(&queue->switches, (struct trace_switch){record->time, pid, tid});
}

static void add_loss(struct collector *collector, const struct sideband *record)
{
    vec_push(&collector->queues->notices,
             (struct trace_notice){record->moment, record->pid, record->tid, record->cpu, true});
    struct trace_queue *queue = find_queue(collector, record->cpu, record->tid);
    if (queue && !collector->setup->snapshots)
        vec_push(&collector->truncations,
                 (struct truncation){(uint32_t)(queue - collector->queues->list.items),
                                     record->aux.offset + record->aux.size});
}

static void add_fresh_stack(struct collector *collector, struct moment moment, int32_t tid)
{
    vec_push(&collector->queues->notices, (struct trace_notice){.moment = moment, .tid = tid});
}

static void collect(struct collector *collector, const struct sideband *record)
{
    struct trace_queue *queue;
    switch (record->type) {
    case RECORD_ITRACE_START:
        add_switch(collector, record, record->itrace_start.pid, record->itrace_start.tid);
        break;
    case RECORD_SWITCH:
    case RECORD_SWITCH_CPU_WIDE:
        if (!record->context_switch.out)
            add_switch(collector, record, record->pid, record->tid);
        else if (record->type == RECORD_SWITCH_CPU_WIDE)
            add_switch(collector, record, record->context_switch.other_pid,
                       record->context_switch.other_tid);
        break;
    case RECORD_AUX:
        if (record->aux.flags & AUX_TRUNCATED)
            add_loss(collector, record);
        break;
    case RECORD_FORK:
        add_fresh_stack(collector, record->moment, record->task.tid);
        break;
    case RECORD_COMM:
        if (record->comm.exec)
            add_fresh_stack(collector, record->moment, record->comm.tid);
        break;
    case RECORD_EXIT:
        if (!collector->setup->per_cpu && (queue = find_queue(collector, -1, record->task.tid)))
            queue->exit = (struct moment){record->moment.time, record->moment.locator - 1};
        break;
    default:
        break;
    }
}

static int compare_truncations(const void *left, const void *right)
{
    const struct truncation *a = left, *b = right;
    return COMPARE(a->queue, b->queue) ?: COMPARE(a->hardware_offset, b->hardware_offset);
}

/* Splits buffers so that each gap lies between two. Returns the first truncation not used. */
static size_t split_at_gaps(struct collector *collector, uint32_t index, size_t next)
{
    struct trace_queue *queue = &collector->queues->list.items[index];
    const struct truncation *gaps = collector->truncations.items;
    size_t end = next;
    while (end < collector->truncations.count && gaps[end].queue == index)
        end++;
    __typeof__(queue->buffers) split = {0};
    vec_each (whole, &queue->buffers) {
        struct trace_buffer rest = *whole;
        for (; next < end && gaps[next].hardware_offset < rest.hardware_offset + rest.size;
             next++) {
            if (gaps[next].hardware_offset > rest.hardware_offset) {
                uint64_t size = gaps[next].hardware_offset - rest.hardware_offset;
                vec_push(&split, rest)->size = size;
                trace_buffer_drop_front(&rest, size);
            }
            rest.after_gap = true;
        }
        vec_push(&split, rest);
    }
    vec_deinit(&queue->buffers);
    queue->buffers = split;
    return end;
}

bool trace_queues_init(struct trace_queues *queues, const struct recording *recording,
                       const struct trace_setup *setup, struct job *job, struct error *error)
{
    queues->recording = recording;
    struct collector collector = {.queues = queues, .setup = setup};
    struct sideband record;
    for (size_t i = 0; i < recording->sideband_count; i++) {
        if (recording_sideband_type(recording, i) != RECORD_AUXTRACE)
            continue;
        recording_sideband(recording, i, &record);
        record.auxtrace.size = MIN(record.auxtrace.size, queues->limit - queues->size);
        if (record.auxtrace.size)
            add_buffer(&collector, &record.auxtrace);
    }
    for (size_t i = 0; i < recording->sideband_count; i++) {
        recording_sideband(recording, i, &record);
        collect(&collector, &record);
    }
    vec_sort(&collector.truncations, compare_truncations);
    size_t next_gap = 0;
    for (uint32_t i = 0; i < queues->list.count; i++)
        next_gap = split_at_gaps(&collector, i, next_gap);
    intern_deinit(&collector.owners);
    vec_deinit(&collector.truncations);

    job_begin_stage(job, "Indexing the trace", queues->size);
    for (uint32_t i = 0; i < queues->list.count; i++)
        if (!cut_into_pieces(queues, i, setup, job, error))
            return false;
    return true;
}

void trace_queues_deinit(struct trace_queues *queues)
{
    vec_each (queue, &queues->list) {
        vec_deinit(&queue->buffers);
        vec_deinit(&queue->switches);
    }
    vec_deinit(&queues->list);
    vec_deinit(&queues->pieces);
    vec_deinit(&queues->notices);
}

const struct trace_buffer *trace_buffer_from(const struct trace_queue *queue, uint64_t position)
{
    size_t low = 0, high = queue->buffers.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct trace_buffer *buffer = &queue->buffers.items[middle];
        if (buffer->position + buffer->size <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low < queue->buffers.count ? &queue->buffers.items[low] : NULL;
}
