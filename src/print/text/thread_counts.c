#include "print/text/thread_counts.h"

#include "base/escape.h"
#include "print/text/layout.h"

#include <inttypes.h>

struct thread_key {
    int32_t pid, tid;
};

struct count_key {
    uint32_t thread, column;
};

/* Threads and events are numbered as they first appear. */
struct counts {
    struct intern_table threads, events, keys;
    VEC(uint64_t) values; /* by key */
};

static void add_count(struct counts *counts, struct thread_key thread, const struct event *event,
                      uint64_t value)
{
    struct count_key key = {intern(&counts->threads, &thread, sizeof thread),
                            intern_u64(&counts->events, event->index)};
    uint32_t place = intern(&counts->keys, &key, sizeof key);
    if (place == counts->values.count)
        vec_push(&counts->values, 0);
    counts->values.items[place] += value;
}

static void take_record(struct counts *counts, const struct recording *recording,
                        const struct sideband *record)
{
    uint64_t format = record->event->attr.read_format;
    struct cursor in = cursor_over(record->record.bytes, record->record.size, recording->swapped);
    cursor_u64(&in); /* the header */
    struct thread_key thread;
    thread.pid = (int32_t)cursor_u32(&in);
    thread.tid = (int32_t)cursor_u32(&in);
    uint64_t first = cursor_u64(&in);
    for (int times = __builtin_popcountll(format & (READ_TIME_ENABLED | READ_TIME_RUNNING));
         times--;)
        cursor_u64(&in);
    for (uint64_t left = format & READ_GROUP ? first : 1; left && !in.failed; left--) {
        uint64_t value = format & READ_GROUP ? cursor_u64(&in) : first;
        const struct event *event =
            format & READ_ID ? recording_event_by_id(recording, cursor_u64(&in)) : record->event;
        if (format & READ_LOST)
            cursor_u64(&in);
        if (event && !in.failed)
            add_count(counts, thread, event, value);
    }
}

struct table {
    const struct recording *recording;
    const struct counts *counts;
    int pid_width, tid_width, name_width, count_width;
    int *widths; /* by column */
    struct text line, name;
};

static const char *name_of(struct table *table, uint32_t column)
{
    uint64_t event = ((const uint64_t *)table->counts->events.keys)[column];
    text_clear(&table->name);
    text_append_escaped(&table->name, table->recording->events.items[event]->name);
    return text_string(&table->name);
}

static void measure(struct table *table)
{
    const struct counts *counts = table->counts;
    const struct thread_key *threads = counts->threads.keys;
    const struct count_key *keys = counts->keys.keys;
    for (size_t i = 0; i < counts->values.count; i++) {
        int digits = snprintf(NULL, 0, "%" PRIu64, counts->values.items[i]);
        int name = (int)strlen(name_of(table, keys[i].column));
        struct thread_key thread = threads[keys[i].thread];
        table->pid_width = MAX(table->pid_width, snprintf(NULL, 0, "%d", thread.pid));
        table->tid_width = MAX(table->tid_width, snprintf(NULL, 0, "%d", thread.tid));
        table->name_width = MAX(table->name_width, name);
        table->count_width = MAX(table->count_width, digits);
        table->widths[keys[i].column] = MAX(table->widths[keys[i].column], MAX(name, digits));
    }
}

static void begin_row(struct table *table, uint32_t index)
{
    struct thread_key thread = ((const struct thread_key *)table->counts->threads.keys)[index];
    text_printf(&table->line, "\n  %*d  %*d", table->pid_width, thread.pid, table->tid_width,
                thread.tid);
}

static void print_columns(struct table *table, FILE *out)
{
    const struct counts *counts = table->counts;
    for (uint32_t column = 0; column < counts->events.count; column++)
        text_printf(&table->line, "  %*s", table->widths[column], name_of(table, column));
    for (uint32_t thread = 0; thread < counts->threads.count && !ferror(out); thread++) {
        begin_row(table, thread);
        for (uint32_t column = 0; column < counts->events.count; column++) {
            struct count_key key = {thread, column};
            uint32_t place = intern_find(&counts->keys, &key, sizeof key);
            text_printf(&table->line, "  %*" PRIu64, table->widths[column],
                        place == NO_ID ? 0 : counts->values.items[place]);
        }
        layout_flush(&table->line, out);
    }
}

static void print_lines(struct table *table, FILE *out)
{
    const struct counts *counts = table->counts;
    const struct count_key *keys = counts->keys.keys;
    text_printf(&table->line, "  %*s  Raw  %*s", table->name_width, "Name", table->count_width,
                "Count");
    for (size_t i = 0; i < counts->values.count; i++) {
        begin_row(table, keys[i].thread);
        text_printf(&table->line, "  %*s  %3" PRIx64 "  %*" PRIu64, table->name_width,
                    name_of(table, keys[i].column),
                    ((const uint64_t *)counts->events.keys)[keys[i].column], table->count_width,
                    counts->values.items[i]);
        layout_flush(&table->line, out);
    }
}

void print_thread_counts(FILE *out, const struct recording *recording, bool line_each)
{
    struct counts counts = {0};
    for (size_t i = 0; i < recording->sideband_count; i++) {
        if (recording_sideband_type(recording, i) != RECORD_READ)
            continue;
        struct sideband record;
        recording_sideband(recording, i, &record);
        if (record.event)
            take_record(&counts, recording, &record);
    }
    struct table table = {recording,
                          &counts,
                          sizeof "PID" - 1,
                          sizeof "TID" - 1,
                          sizeof "Name" - 1,
                          sizeof "Count" - 1,
                          NEW(int, counts.events.count)};
    measure(&table);
    text_printf(&table.line, "# %*s  %*s", table.pid_width, "PID", table.tid_width, "TID");
    (line_each ? print_lines : print_columns)(&table, out);
    text_append_char(&table.line, '\n');
    layout_flush(&table.line, out);
    text_deinit(&table.line);
    text_deinit(&table.name);
    free(table.widths);
    intern_deinit(&counts.threads);
    intern_deinit(&counts.events);
    intern_deinit(&counts.keys);
    vec_deinit(&counts.values);
}
