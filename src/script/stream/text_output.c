#include "script/stream/text_output.h"

#include "base/escape.h"
#include "base/reserve.h"
#include "model/machine/likely_objects.h"
#include "model/machine/sample_stream.h"
#include "script/fields/format_sideband.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

enum {
    BATCH_SIZE = 128 << 10, /* stays in the CPU's cache */
    MAX_HELD_BACK = 8 << 20,
    MAX_WRITERS = 4, /* more would only wait for the output */
};

/* Which slice may be written. */
struct turns {
    pthread_mutex_t lock;
    pthread_cond_t passed;
    _Atomic size_t current;
    atomic_bool failed;
    struct error error; /* of the first slice that failed */
    /* A finished slice, left for whoever writes the one before, so that its worker can go on. */
    struct text left;
    size_t left_slice; /* 0 if there is none */
};

struct text_output {
    struct consumer consumer;
    struct formatter *formatter;
    struct shown_records shown;
    size_t batch_size;
    bool has_counter_heading;
    struct text pending;
    struct turns *turns;
    size_t slice;
    bool is_shared; /* the end of its slice is written by print_slice */
    struct event_files *files;
    struct text filed;
};

static void await_turn(struct turns *turns, size_t slice)
{
    pthread_mutex_lock(&turns->lock);
    while (turns->current != slice)
        pthread_cond_wait(&turns->passed, &turns->lock);
    pthread_mutex_unlock(&turns->lock);
}

static bool write_failed(struct error *error)
{
    return error_set(error, "cannot write to standard output: %s", strerror(errno));
}

static bool write_text(struct text *text, struct error *error)
{
    size_t size = text->length;
    text_clear(text);
    return !size || fwrite(text->bytes, size, 1, stdout) || write_failed(error);
}

static bool write_out(struct text *text, struct error *error)
{
    return write_text(text, error) && (!fflush(stdout) || write_failed(error));
}

static bool write_pending(struct text_output *output, struct error *error)
{
    if (output->turns->current != output->slice)
        await_turn(output->turns, output->slice);
    if (output->turns->failed)
        return error_set(error, "an earlier slice failed");
    return write_text(&output->pending, error);
}

static bool leave_for_later(struct text_output *output)
{
    struct turns *turns = output->turns;
    pthread_mutex_lock(&turns->lock);
    bool leaves = turns->current != output->slice && !turns->left_slice;
    if (leaves) {
        struct text spare = turns->left;
        turns->left = output->pending;
        turns->left_slice = output->slice;
        output->pending = spare;
    }
    pthread_mutex_unlock(&turns->lock);
    return leaves;
}

/* Writes the rest of the current slice, unless an earlier one failed. FAILURE is its own, or NULL.
 */
static void end_slice(struct turns *turns, struct text *rest, const struct error *failure)
{
    if (!turns->failed && (!write_out(rest, &turns->error) || failure)) {
        turns->error = failure ? *failure : turns->error;
        turns->failed = true;
    }
    text_clear(rest);
}

static void pass_turn(struct turns *turns)
{
    pthread_mutex_lock(&turns->lock);
    if (++turns->current == turns->left_slice) {
        pthread_mutex_unlock(&turns->lock);
        end_slice(turns, &turns->left, NULL);
        pthread_mutex_lock(&turns->lock);
        turns->left_slice = 0;
        turns->current++;
    }
    pthread_cond_broadcast(&turns->passed);
    pthread_mutex_unlock(&turns->lock);
}

static bool write_if_due(struct text_output *output, struct error *error)
{
    size_t size = output->pending.length;
    if (size < output->batch_size ||
        (size < MAX_HELD_BACK && output->turns->current != output->slice))
        return true;
    return write_pending(output, error);
}

static bool print_sample(struct consumer *consumer, const struct full_sample *full,
                         struct error *error)
{
    struct text_output *output = (struct text_output *)consumer;
    format_sample(output->formatter, full, output->files ? &output->filed : &output->pending);
    if (output->files) {
        event_files_write(output->files, full->sample->event, &output->filed);
        text_clear(&output->filed);
    }
    return write_if_due(output, error);
}

static bool is_shown(const struct shown_records *shown, uint32_t type)
{
    const bool by_type[] = {
        [RECORD_COMM] = shown->tasks,
        [RECORD_FORK] = shown->tasks,
        [RECORD_EXIT] = shown->tasks,
        [RECORD_MMAP] = shown->mmaps,
        [RECORD_MMAP2] = shown->mmaps,
        [RECORD_SWITCH] = shown->switches,
        [RECORD_SWITCH_CPU_WIDE] = shown->switches,
        [RECORD_LOST] = shown->losses,
        [RECORD_NAMESPACES] = shown->namespaces,
        [RECORD_CGROUP] = shown->cgroups,
        [RECORD_KSYMBOL] = shown->bpf,
        [RECORD_BPF_EVENT] = shown->bpf,
        [RECORD_TEXT_POKE] = shown->text_pokes,
        [RECORD_CALLCHAIN_DEFERRED] = shown->deferred_chains,
    };
    return type < ARRAY_SIZE(by_type) ? by_type[type] : type == RECORD_AUXTRACE_ERROR;
}

static bool print_sideband(struct consumer *consumer, const struct sideband *record,
                           struct error *error)
{
    struct text_output *output = (struct text_output *)consumer;
    if (is_shown(&output->shown, record->type))
        format_sideband(output->formatter, record, &output->pending);
    return write_if_due(output, error);
}

static bool print_round(struct consumer *consumer, const struct stat_count *counters, size_t count,
                        uint64_t time, struct error *error)
{
    struct text_output *output = (struct text_output *)consumer;
    struct text *out = &output->pending;
    if (!output->has_counter_heading)
        text_printf(out, "CPU %8s %15s %15s %15s %15s EVENT\n", "THREAD", "VAL", "ENA", "RUN",
                    "TIME");
    output->has_counter_heading = true;
    for (size_t i = 0; i < count; i++) {
        const struct stat_count *counter = &counters[i];
        text_printf(out, "%3d %8d %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " %15" PRIu64 " ",
                    counter->cpu, counter->thread, counter->value, counter->enabled,
                    counter->running, time);
        text_append_escaped(out, counter->event->name);
        text_append_char(out, '\n');
        if (!write_if_due(output, error))
            return false;
    }
    return true;
}

static bool flush(struct consumer *consumer, struct error *error)
{
    struct text_output *output = (struct text_output *)consumer;
    return output->is_shared || write_out(&output->pending, error);
}

struct printing {
    const struct script_run *run;
    VEC(struct moment) bounds; /* of the slices; none if the input is not shared out */
    struct likely_objects likely;
    struct text_output outputs[MAX_WRITERS];
    struct turns turns;
};

static int compare_times(const void *a, const void *b)
{
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* A chunk is read for each slice that it overlaps. A slice ends only once it has taken in as many
 * chunks as reach beyond it, so that the file is read no more than twice. */
static void cut_slices(struct printing *printing, const struct recording *recording)
{
    VEC(uint64_t) starts = {0}, ends = {0};
    vec_each (chunk, &recording->chunks) {
        vec_push(&starts, chunk->earliest);
        vec_push(&ends, chunk->latest);
    }
    vec_sort(&starts, compare_times);
    vec_sort(&ends, compare_times);
    vec_push(&printing->bounds, (struct moment){0, 0});
    for (size_t started = 1, ended = 0, cut = 0; started < starts.count; started++) {
        uint64_t time = starts.items[started];
        while (ended < started && ends.items[ended] < time)
            ended++;
        if (ended >= cut && time > vec_last(&printing->bounds)->time) {
            vec_push(&printing->bounds, (struct moment){time, 0});
            cut = started;
        }
    }
    vec_push(&printing->bounds, (struct moment){UINT64_MAX, UINT64_MAX});
    vec_deinit(&starts);
    vec_deinit(&ends);
}

static void print_slice(void *context, size_t slice, unsigned worker)
{
    struct printing *printing = context;
    struct turns *turns = &printing->turns;
    struct script_run run = *printing->run;
    struct error error;
    run.span = printing->bounds.count ? &printing->bounds.items[slice] : NULL;
    struct text_output *output = &printing->outputs[worker];
    output->slice = slice;
    output->is_shared = run.span;
    /* Growing in steps would leave as much again in holes. */
    if (turns->current != slice && output->pending.capacity < MAX_HELD_BACK &&
        memory_limit() == SIZE_MAX)
        text_grow(&output->pending, MAX_HELD_BACK + BATCH_SIZE);
    bool fine = turns->failed || script_run(&run, &output->consumer, &error);
    if (fine && leave_for_later(output))
        return;
    await_turn(turns, slice);
    end_slice(turns, &output->pending, fine ? NULL : &error);
    pass_turn(turns);
}

static void take_task(void *context, size_t index, unsigned worker)
{
    struct printing *printing = context;
    if (index < printing->likely.count)
        likely_objects_load(&printing->likely, index);
    else
        print_slice(printing, index - printing->likely.count, worker);
}

static bool can_share_out(const struct script_run *run, struct formatter *formatter)
{
    return !run->dlfilter && !run->dump && !run->shows_rounds && !run->graph_functions &&
           sample_stream_can_seek(run->input) &&
           !run->input->recording->record_counts[RECORD_STAT] && !formatter_has_memory(formatter);
}

bool text_output_run(const struct script_run *run, const struct text_request *request,
                     struct health_tally *tally, struct error *error)
{
    struct printing printing = {
        run, .turns = {PTHREAD_MUTEX_INITIALIZER, .passed = PTHREAD_COND_INITIALIZER}};
    struct job job = {.workers = MIN(job_workers(request->job), MAX_WRITERS)};
    for (unsigned i = 0; i < job.workers; i++)
        printing.outputs[i] = (struct text_output){
            .consumer = {print_sample, print_sideband, print_round, flush},
            .formatter = formatter_create(run->input, request->tracepoints, request->format),
            .shown = request->shown,
            .batch_size = run->dlfilter ? 0 : BATCH_SIZE, /* a plugin may print between our lines */
            .turns = &printing.turns,
            .files = request->files,
        };
    struct text *heading = &printing.outputs[0].pending;
    format_preamble(printing.outputs[0].formatter, heading);
    fputs(text_string(heading), stdout);
    text_clear(heading);
    if (job.workers > 1 && !request->files && can_share_out(run, printing.outputs[0].formatter)) {
        cut_slices(&printing, run->input->recording);
        printing.likely = likely_objects_of(run->input);
        job_parallel(&job, printing.likely.count + printing.bounds.count - 1, take_task, &printing);
    } else {
        print_slice(&printing, 0, 0);
    }
    for (unsigned i = 0; i < job.workers; i++) {
        health_tally_merge(tally, formatter_tally(printing.outputs[i].formatter));
        formatter_destroy(printing.outputs[i].formatter);
        text_deinit(&printing.outputs[i].pending);
        text_deinit(&printing.outputs[i].filed);
    }
    text_deinit(&printing.turns.left);
    vec_deinit(&printing.bounds);
    if (printing.turns.failed)
        *error = printing.turns.error;
    return !printing.turns.failed;
}
