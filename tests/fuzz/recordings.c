/* A recording goes through the reader, and then through a whole command. */
#include "cli/command.h"
#include "fuzz.h"
#include "perfdata/history/splitter.h"
#include "perfdata/ordered.h"
#include "perfdata/packed_copy.h"
#include "perfdata/reader.h"
#include "perfdata/side_format.h"

#include <stdio.h>
#include <sys/stat.h>

enum { MAX_WORDS = 10 };
typedef const char *const command_line[MAX_WORDS];

static command_line for_samples[] = {
    {"report", "--stdio", "--header", "-I"},
    {"report", "--stdio", "--no-children", "-n", "--inline", "--sort",
     "pid,cpu,socket,srcline,time"},
    {"report", "--stdio", "--hierarchy", "--group", "-v"},
    {"report", "--stdio", "--mem-mode"},
    {"report", "--stdio", "--branch-history"},
    {"report", "--stdio", "--total-cycles"},
    {"report", "--mmaps"},
    {"report", "--stats"},
    {"report", "--tasks"},
    {"annotate", "--stdio2", "--objdump", "root/absent"},
    {"script"},
    {"script", "--show-task-events", "--show-mmap-events", "--show-switch-events", "-F",
     "+cpu,+addr"},
    {"script", "-F", "+brstackinsn,+brstacksym"},
    {"export", "--format", "speedscope"},
    {"export", "--format", "svg"},
    {"export", "--format", "pprof"},
    {"export", "--format", "jsonl", "--samples"},
    {"c2c", "report", "--stdio"},
    {"buildid-list", "-H"},
    {"script", "-D", "--show-text-poke-events", "--no-merge-callchains"},
    {"evlist", "-v", "--trace-fields"},
};

static command_line for_traces[] = {
    {"script", "--call-ret-trace"},
    {"script", "--itrace=bexwp", "-F", "+flags,+ipc,+callindent"},
    {"script", "--itrace=i3ig8l4", "-F", "+insn,+brstack"},
    {"report", "--stdio", "--itrace=i10nsg"},
};

static command_line for_tracepoints[] = {
    {"script"},
    {"report", "--stdio", "--sort", "trace"},
    {"report", "--stdio", "--sort", "switch.state,switch.file"},
    {"sched", "timehist", "-wnMVPS", "--state"},
    {"sched", "timehist", "-IS"},
    {"sched", "latency"},
};

/* The size picks one of the LINES, so that the input stays a plain recording. */
static void run_command(command_line *lines, size_t line_count, const char *path, size_t size)
{
    const char *const common[] = {"-i",
                                  path,
                                  "--workers",
                                  "1",
                                  "--symfs",
                                  "root",
                                  "--kallsyms",
                                  "root/kallsyms",
                                  "--buildid-dir",
                                  "root"};
    const char *words[MAX_WORDS + ARRAY_SIZE(common) + 1] = {0};
    const char *const *line = lines[size % line_count];
    size_t count = 0;
    for (; line[count]; count++)
        words[count] = line[count];
    memcpy(words + count, common, sizeof common);
    command_line_run(words);
}

static uint64_t count_in_chunks(const struct recording *recording)
{
    struct reader reader;
    struct sample sample;
    struct error error;
    uint64_t count = 0;
    reader_init(&reader, recording);
    for (size_t i = 0; i < recording->chunks.count; i++) {
        fuzz_require(reader_open_chunk(&reader, i, &error));
        while (reader_next_sample(&reader, &sample))
            count++;
    }
    fuzz_require(count + reader.malformed <= recording->sample_count);
    reader_deinit(&reader);
    return count;
}

static uint64_t count_in_order(struct ordered_cursor *cursor, bool must_ascend)
{
    struct ordered_item item;
    struct error error;
    struct moment last = {0};
    uint64_t count = 0;
    enum ordered_step step;
    while ((step = ordered_next(cursor, &item, &error)) != ORDERED_END && step != ORDERED_FAILED) {
        if (step == ORDERED_WAITING)
            continue;
        struct moment moment = step == ORDERED_SAMPLE ? item.sample.moment : item.sideband.moment;
        fuzz_require(!must_ascend || !moment_before(moment, last));
        last = moment;
        count += step == ORDERED_SAMPLE;
    }
    ordered_destroy(cursor);
    return count;
}

void fuzz_file(const uint8_t *bytes, size_t size)
{
    const char *path = fuzz_as_file(bytes, size);
    struct error error;
    struct recording *recording = recording_open(path, NULL, NULL, &error);
    if (!recording)
        return;
    fuzz_require(count_in_chunks(recording) == count_in_order(ordered_create(recording), true));
    recording_close(recording);
    run_command(for_samples, ARRAY_SIZE(for_samples), path, size);
}

static void read_cut(struct history *history, enum history_part part)
{
    struct error error;
    struct cut *cut = history_cut(history, part, &error);
    struct recording *recording = cut ? cut_open(cut, NULL, &error) : NULL;
    FILE *nowhere = fopen("/dev/null", "w");
    fuzz_require(nowhere);
    if (recording) {
        count_in_chunks(recording);
        cut_save(cut, nowhere, NULL, &error);
    }
    fclose(nowhere);
    recording_close(recording);
    cut_release(cut);
}

/* In a few pieces, through a history so short that its edges move. */
static void follow(const uint8_t *bytes, size_t size)
{
    enum { PIECES = 3 };
    struct splitter splitter = {"", "", .limits = {.window = 2000, .length = 8000, .size = 4096}};
    struct error error;
    bool goes_on = size;
    for (size_t piece = 0; goes_on && piece < PIECES; piece++) {
        size_t start = size * piece / PIECES;
        text_append_bytes(&splitter.input, bytes + start, size * (piece + 1) / PIECES - start);
        goes_on = splitter_take(&splitter, piece + 1 == PIECES, &error);
        if (splitter.history && history_settle(splitter.history, &error))
            read_cut(splitter.history, piece % 2 ? HISTORY_WHOLE : HISTORY_WINDOW);
    }
    splitter_deinit(&splitter);
}

/* What a pipe brings is kept in a packed copy. */
static void keep_and_read_back(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct packed_copy *copy = packed_copy_create("");
    uint8_t *kept = xmalloc(size);
    fuzz_require(packed_copy_append(copy, bytes, size, &error) && packed_copy_end(copy, &error) &&
                 packed_copy_read(copy, 0, kept, size, &error) &&
                 (!size || !memcmp(kept, bytes, size)));
    free(kept);
    packed_copy_release(copy);
}

void fuzz_pipe(const uint8_t *bytes, size_t size)
{
    struct error error;
    struct recording *recording;
    struct ordered_cursor *live =
        ordered_create_live(fuzz_as_file(bytes, size), &recording, &error);
    if (live)
        count_in_order(live, false);
    recording_close(recording);
    follow(bytes, size);
    keep_and_read_back(bytes, size);
    fuzz_file(bytes, size);
}

void fuzz_trace(const uint8_t *bytes, size_t size)
{
    run_command(for_traces, ARRAY_SIZE(for_traces), fuzz_as_file(bytes, size), size);
}

void fuzz_tracepoint(const uint8_t *bytes, size_t size)
{
    run_command(for_tracepoints, ARRAY_SIZE(for_tracepoints), fuzz_as_file(bytes, size), size);
}

/* Threads that wait, wake each other and make timed calls. */
void fuzz_schedule(const uint8_t *bytes, size_t size)
{
    static command_line lines[] = {
        {"report", "--stdio", "--sort", "sym,state,waits-in,woken-by"},
        {"report", "--stdio", "--event", "critical-path"},
        {"report", "--stdio", "--event", "critical-path", "--span", "main"},
        {"report", "--stdio", "--event", "wakers", "--time", "10%-30%,50%-90%"},
        {"export", "--format", "svg", "--slower-than", "1ns", "--hide-idle"},
        {"export", "--format", "csv", "--samples", "--event", "critical-path", "--path-of", "11"},
    };
    run_command(lines, ARRAY_SIZE(lines), fuzz_as_file(bytes, size), size);
}

/* Another tool's profile; the seeds decide which. */
void fuzz_import(const uint8_t *bytes, size_t size)
{
    static command_line lines[] = {
        {"report", "--stdio", "--header"},
        {"report", "--stdio", "--no-children", "--sort", "pid,label:route,srcline,symoff,time"},
        {"report", "--stdio", "-g", "none", "-i", "root/stacks"},
        {"annotate", "--stdio", "--objdump", "root/absent"},
        {"export", "--format", "svg"},
        {"export", "--format", "jsonl", "--samples"},
        {"buildid-list"},
    };
    run_command(lines, ARRAY_SIZE(lines), fuzz_as_file(bytes, size), size);
}

/* The notes of root/waits.data, a recording of threads that sleep and wake. */
void fuzz_side_folder(const uint8_t *bytes, size_t size)
{
    static command_line lines[] = {{"report", "--stdio"}, {"export", "--format", "folded"}};
    mkdir("root/waits.data" SIDE_SUFFIX, 0700);
    FILE *file = fopen("root/waits.data" SIDE_SUFFIX "/" SIDE_RUN_FILE, "w");
    fuzz_require(file && (!size || fwrite(bytes, size, 1, file) == 1) && !fclose(file));
    run_command(lines, ARRAY_SIZE(lines), "root/waits.data", size);
}
