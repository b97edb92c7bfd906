/* Lists what the reader makes of recordings, one line of `name=value` words for each thing.
 *
 *     list [-j WORKERS] [-l BYTE_LIMIT] [-m ordered|chunks|fetch|slices|live|none] [-p] [-c]
 *          PATH...
 *
 * With -p it says "opened" and waits for a line on standard input before it reads the samples.
 * With -c it lists the file again and again, cutting a byte off it each time. */
#include "perfdata/ordered.h"
#include "perfdata/reader.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static void show_number(const char *name, int64_t value)
{
    if (value)
        printf(" %s=%" PRId64, name, value);
}

static void show_text(const char *name, const char *value)
{
    if (value && *value)
        printf(" %s=%s", name, value);
}

static void show_words(const char *name, const void *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        printf("%s%s%s%" PRId64, i ? "," : " ", i ? "" : name, i ? "" : "=",
               ((const int64_t *)words)[i]);
}

static void show_bytes(const char *name, const uint8_t *bytes, size_t size)
{
    if (size)
        printf(" %s=x", name);
    for (size_t i = 0; i < size; i++)
        printf("%02x", bytes[i]);
}

#define NUMBER(owner, member) show_number(#member, (int64_t)(owner).member)
#define TEXT(owner, member) show_text(#member, (owner).member)

static void show_counters(const struct sample_read *read)
{
    NUMBER(*read, time_enabled), NUMBER(*read, time_running);
    for (uint32_t i = 0; i < read->count; i++) {
        struct read_value counter = sample_read_value(read, i);
        printf("%s%" PRIu64 ",%" PRIu64, i ? "," : " read=", counter.value, counter.id);
    }
}

static void show_sample(const struct sample *sample)
{
    printf("SAMPLE event=%s", sample->event->name);
    NUMBER(*sample, ip), NUMBER(*sample, pid), NUMBER(*sample, tid), NUMBER(*sample, time);
    NUMBER(*sample, cpu), NUMBER(*sample, period), NUMBER(*sample, addr), NUMBER(*sample, cpumode);
    NUMBER(*sample, stream_id), NUMBER(*sample, deferred_cookie), NUMBER(*sample, weight);
    NUMBER(*sample, weight2), NUMBER(*sample, weight3), NUMBER(*sample, data_src);
    NUMBER(*sample, transaction), NUMBER(*sample, phys_addr), NUMBER(*sample, cgroup);
    NUMBER(*sample, data_page_size), NUMBER(*sample, code_page_size);
    NUMBER(*sample, stack_requested), NUMBER(*sample, branch_hw_index);
    show_counters(&sample->read);
    show_words("callchain", sample->callchain, sample->callchain_count);
    for (uint32_t i = 0; i < sample->branch_count; i++) {
        const struct branch_entry *entry = &sample->branches[i];
        printf("%s%" PRIu64 ",%" PRIu64 ",%u,%u,%u", i ? "," : " branches=", entry->from, entry->to,
               branch_mispredicted(entry), branch_cycles(entry), branch_type(entry));
    }
    if (sample->branch_counters)
        show_words("branch_counters", sample->branch_counters, sample->branch_count);
    show_words("regs", sample->user_regs.values, __builtin_popcountll(sample->user_regs.mask));
    show_words("intr_regs", sample->intr_regs.values, __builtin_popcountll(sample->intr_regs.mask));
    show_bytes("raw", sample->raw, sample->raw_size);
    show_bytes("stack", sample->stack, MIN(sample->stack_size, 16));
    show_bytes("aux", sample->aux, sample->aux_size);
    putchar('\n');
}

static void show_payload(const struct recording *recording, const struct sideband_auxtrace *trace)
{
    uint8_t start[8];
    struct error error;
    if (trace->size >= sizeof start &&
        recording_read(recording, trace->payload, start, sizeof start, &error))
        show_bytes("payload", start, sizeof start);
}

static void show_sideband(const struct recording *recording, const struct sideband *record)
{
    printf("%s", record_type_name(record->type));
    NUMBER(*record, time), NUMBER(*record, cpu);
    switch (record->type) {
    case RECORD_MMAP:
    case RECORD_MMAP2:
        NUMBER(record->mmap, pid), NUMBER(record->mmap, start), NUMBER(record->mmap, length);
        NUMBER(record->mmap, file_offset), NUMBER(record->mmap, inode), TEXT(record->mmap, path);
        NUMBER(record->mmap, executable);
        show_bytes("build_id", record->mmap.build_id, record->mmap.build_id_size);
        break;
    case RECORD_COMM:
        NUMBER(record->comm, tid), TEXT(record->comm, name), NUMBER(record->comm, exec);
        break;
    case RECORD_FORK:
    case RECORD_EXIT:
        NUMBER(record->task, pid), NUMBER(record->task, ppid), NUMBER(record->task, tid);
        break;
    case RECORD_LOST:
    case RECORD_LOST_SAMPLES:
        NUMBER(record->lost, count), show_text("event", record->event->name);
        break;
    case RECORD_SWITCH_CPU_WIDE:
        NUMBER(record->context_switch, out), NUMBER(record->context_switch, other_tid);
        break;
    case RECORD_NAMESPACES:
        show_words("links", record->namespaces.links, 2 * record->namespaces.count);
        break;
    case RECORD_CGROUP:
        NUMBER(record->cgroup, id), TEXT(record->cgroup, path);
        break;
    case RECORD_KSYMBOL:
        NUMBER(record->ksymbol, address), NUMBER(record->ksymbol, length);
        TEXT(record->ksymbol, name);
        break;
    case RECORD_CALLCHAIN_DEFERRED:
        NUMBER(record->deferred, cookie);
        show_words("callchain", record->deferred.callchain, record->deferred.count);
        break;
    case RECORD_AUXTRACE:
        NUMBER(record->auxtrace, size), show_payload(recording, &record->auxtrace);
        break;
    case RECORD_AUXTRACE_INFO:
        show_words("words", record->auxtrace_info.words, record->auxtrace_info.count);
        break;
    case RECORD_THREAD_MAP:
        for (uint32_t i = 0; i < record->thread_map.count; i++)
            printf(" %.16s=%" PRId64, record->thread_map.entries[i].comm,
                   record->thread_map.entries[i].pid);
        break;
    case RECORD_CPU_MAP:
        for (uint32_t i = 0; i < record->cpu_map.count; i++)
            printf("%s%u", i ? "," : " cpus=", record->cpu_map.cpus[i]);
        break;
    }
    putchar('\n');
}

static void show_summary(const struct recording *recording)
{
    vec_each (each, &recording->events) {
        const struct event *event = *each;
        printf("event name=%s leader=%s", event->name, event->leader->name);
        TEXT(*event, group_name), TEXT(*event, unit), NUMBER(*event, member_count);
        NUMBER(*event, scale), NUMBER(event->attr, sample_max_stack);
        show_number("precise_ip", event_precise_ip(event));
        show_number("samples", (int64_t)event->record_counts[RECORD_SAMPLE]);
        putchar('\n');
    }
    vec_each (entry, &recording->features.build_ids) {
        printf("build_id path=%s", entry->path);
        show_bytes("id", entry->id, entry->size);
        putchar('\n');
    }
    vec_each (chunk, &recording->chunks)
        printf("chunk at=%" PRIu64 " samples=%" PRIu32 "\n", chunk->locator, chunk->sample_count);
    vec_each (damage, &recording->damage)
        printf("damage kind=%d offset=%" PRIu64 " lost=%" PRIu64 "\n", damage->kind, damage->offset,
               damage->bytes_lost);
    printf("recording");
    NUMBER(*recording, sample_count), NUMBER(*recording, sideband_count),
        NUMBER(*recording, partial);
    NUMBER(*recording, unknown_records), NUMBER(*recording, orphan_samples);
    NUMBER(*recording, lost_records), NUMBER(recording->features, unknown_count);
    TEXT(recording->features, hostname);
    putchar('\n');
}

static bool list_cursor(const struct recording *recording, struct ordered_cursor *cursor,
                        struct error *error)
{
    struct ordered_item item;
    for (;;) {
        enum ordered_step step = ordered_next(cursor, &item, error);
        if (step == ORDERED_SAMPLE)
            show_sample(&item.sample);
        else if (step == ORDERED_SIDEBAND)
            show_sideband(recording, &item.sideband);
        else if (step == ORDERED_WAITING)
            fflush(stdout);
        else
            return step == ORDERED_END;
    }
}

/* SLICES seeks to each of so many stretches of time in turn. */
static bool list_ordered(const struct recording *recording, uint64_t slices, struct error *error)
{
    struct ordered_cursor *cursor = ordered_create(recording);
    uint64_t length = (recording->last_time - recording->first_time) / slices;
    struct moment from = {0};
    bool sound = true;
    for (uint64_t i = 1; sound && i <= slices; i++) {
        struct moment until = {i < slices ? recording->first_time + i * length : UINT64_MAX, 0};
        ordered_seek(cursor, from, until);
        sound = list_cursor(recording, cursor, error);
        from = until;
    }
    ordered_destroy(cursor);
    return sound;
}

static bool list_chunks(const struct recording *recording, bool refetch, struct error *error)
{
    struct reader reader, fetcher;
    struct sample sample;
    bool sound = true;
    reader_init(&reader, recording);
    reader_init(&fetcher, recording);
    for (size_t i = 0; sound && i < recording->chunks.count; i++) {
        sound = reader_open_chunk(&reader, i, error);
        while (sound && reader_next_sample(&reader, &sample)) {
            sound =
                !refetch || reader_fetch_sample(&fetcher, sample.moment.locator, &sample, error);
            if (sound)
                show_sample(&sample);
        }
    }
    reader_deinit(&reader);
    reader_deinit(&fetcher);
    return sound && recording_unchanged(recording, error);
}

struct request {
    struct recording_options options;
    struct job job;
    const char *mode;
    bool pause, cut;
};

static bool list(const char *path, struct request *request, struct error *error)
{
    struct recording *recording = NULL;
    struct ordered_cursor *live = NULL;
    const char *mode = request->mode;
    if (!strcmp(mode, "live"))
        live = ordered_create_live(path, &recording, error);
    else
        recording = recording_open(path, &request->options, &request->job, error);
    if (!recording)
        return false;
    if (request->pause) {
        puts("opened");
        fflush(stdout);
        getchar();
    }
    bool sound = true;
    if (live)
        sound = list_cursor(recording, live, error);
    else if (!strcmp(mode, "ordered") || !strcmp(mode, "slices"))
        sound = list_ordered(recording, *mode == 's' ? 7 : 1, error);
    else if (strcmp(mode, "none"))
        sound = list_chunks(recording, *mode == 'f', error);
    show_summary(recording);
    ordered_destroy(live);
    recording_close(recording);
    request->options.byte_limit = 0; /* as when a preview is followed by the whole */
    return sound;
}

int main(int count, char **words)
{
    struct request request = {.mode = "ordered"};
    for (int flag; (flag = getopt(count, words, "j:l:m:pc")) != -1;) {
        if (flag == 'j')
            request.job.workers = (unsigned)strtoul(optarg, NULL, 10);
        else if (flag == 'l')
            request.options.byte_limit = strtoull(optarg, NULL, 10);
        else if (flag == 'm')
            request.mode = optarg;
        request.pause |= flag == 'p';
        request.cut |= flag == 'c';
    }
    for (; optind < count; optind++) {
        const char *path = words[optind];
        struct error error;
        struct stat status;
        do {
            puts("file");
            if (!list(path, &request, &error))
                printf("error %s\n", error.message);
        } while (request.cut && !stat(path, &status) && !truncate(path, status.st_size - 1));
    }
    return 0;
}
