#include "model/health/health_runtimes.h"

#include "base/command_line.h"
#include "model/profile/metric.h"
#include "perfdata/side_folder.h"
#include "symbols/jit/runtimes.h"
#include "symbols/objects/object_jit.h"

static const struct advice {
    const char *variables; /* for a process that is started by other means */
    const char *why_not;   /* when `record` had set its own */
} advice[RUNTIMES] = {
    [RUNTIME_PYTHON] =
        {"PYTHONPERFSUPPORT=1",
         "whatever starts Python must add to PYTHONPATH and not replace it, or else give -X perf, "
         "as it must with -E, -I or -S; with -g it needs a build with frame pointers"},
    [RUNTIME_NODE] = {"NODE_OPTIONS='--perf-basic-prof --interpreted-frames-native-stack'",
                      "Node must be 12 or later, and whatever starts it must pass NODE_OPTIONS on"},
    [RUNTIME_JVM] = {"JDK_JAVA_OPTIONS='-XX:+PreserveFramePointer -XX:+UnlockDiagnosticVMOptions "
                     "-XX:+DumpPerfMapAtExit'",
                     "Java must be 9 or later, get JDK_JAVA_OPTIONS and allow attaching"},
    [RUNTIME_DOTNET] = {"DOTNET_PerfMapEnabled=1",
                        ".NET must be 6 or later, and get DOTNET_PerfMapEnabled"},
};

struct process {
    const struct recording *recording;
    int32_t pid;
    enum runtime runtime;
    const char *program;   /* the first file that it mapped */
    unsigned python_minor; /* 0 if the binaries' names do not tell */
    bool was_started;      /* during the recording */
};

static void note_binary(struct process *process, const char *path)
{
    enum runtime runtime = runtime_of_binary(path);
    if (!process->program && path[0] == '/' && path[1] != '/')
        process->program = path;
    /* Python may be embedded in any of the others, and generates no code that runs for long. */
    if (runtime && (!process->runtime || process->runtime == RUNTIME_PYTHON))
        process->runtime = runtime;
    const char *version = runtime == RUNTIME_PYTHON ? strstr(basename(path), "python") + 6 : "";
    if (*version == '2' || !strncmp(version, "3.", 2))
        process->python_minor = *version == '2' ? 1 : (unsigned)strtoul(version + 2, NULL, 10);
}

/* A child that only forked is as its parent, which is then the one to describe. */
static struct process find_process(const struct recording *recording, int32_t pid)
{
    enum { MOST_GENERATIONS = 8 };
    struct process process = {0};
    for (int i = 0; i < MOST_GENERATIONS && pid && !process.runtime; i++) {
        process = (struct process){recording, pid};
        int32_t parent = 0;
        for (size_t index = 0; index < recording->sideband_count; index++) {
            uint32_t type = recording_sideband_type(recording, index);
            bool is_mapping = type == RECORD_MMAP || type == RECORD_MMAP2;
            if (!is_mapping && type != RECORD_COMM && type != RECORD_FORK)
                continue;
            struct sideband record;
            recording_sideband(recording, index, &record);
            if (is_mapping && record.mmap.pid == pid)
                note_binary(&process, record.mmap.path);
            else if (type == RECORD_COMM && record.comm.pid == pid && record.comm.exec)
                process = (struct process){recording, pid, .was_started = true};
            else if (type == RECORD_FORK && record.task.pid == pid && record.task.ppid != pid)
                parent = record.task.ppid;
        }
        pid = process.was_started ? 0 : parent;
    }
    return process;
}

static bool is_attaching(const char *word)
{
    return !strncmp(word, "-p", 2) || !strncmp(word, "--pid", 5) || !strcmp(word, "-a");
}

/* What perf ran: all after `--`, or else from the word that names the process's program. */
static bool append_recorded_command(const struct process *process, struct text *out)
{
    const char *const *words = process->recording->features.command_line.items;
    size_t count = process->recording->features.command_line.count;
    size_t first = count;
    for (size_t i = 1; i < count && first == count; i++) {
        if (is_attaching(words[i]))
            return false;
        if (!strcmp(words[i], "--"))
            first = i + 1;
        else if (strcmp(words[i - 1], "-o") &&
                 (runtime_of_binary(words[i]) || !strncmp(words[i], "./", 2)))
            first = i;
    }
    for (size_t i = first; i < count; i++) {
        text_append(out, i > first ? " " : "");
        command_add_word(out, words[i]);
    }
    return first < count;
}

static void append_command(const struct process *process, struct text *out)
{
    if (process->was_started && append_recorded_command(process, out))
        return;
    const struct side_command *own =
        side_command_at(process->recording->side, process->pid, UINT64_MAX);
    if (!own) {
        command_add_word(out, process->program ?: "COMMAND");
        text_append(out, " ARGUMENTS");
        return;
    }
    for (const char *word = own->words; word < own->words + own->size; word += strlen(word) + 1) {
        text_append(out, word > own->words ? " " : "");
        command_add_word(out, word);
    }
}

static char *remedy_for(const struct process *process, bool is_for_stacks)
{
    enum { FIRST_NAMING_PYTHON = 12 };
    const struct advice *its = &advice[process->runtime];
    const struct side_folder *side = process->recording->side;
    if (process->runtime == RUNTIME_JVM && !process->was_started && !is_for_stacks)
        return xasprintf("while this JVM still runs, run `jcmd %d Compiler.perfmap` (Java 17 or "
                         "later), and open the recording again",
                         process->pid);
    struct text remedy = {0};
    bool is_too_old = process->runtime == RUNTIME_PYTHON && process->python_minor &&
                      process->python_minor < FIRST_NAMING_PYTHON;
    if (is_too_old)
        text_append(&remedy, "this Python is too old to name them; with 3.12 or later, ");
    else if (process->was_started && side && side->has_runtime_settings)
        text_printf(&remedy, "%s; then ", its->why_not);
    if (process->was_started)
        text_append(&remedy, "run `perfdrill record -- ");
    else
        text_printf(&remedy, "start it as `%s ", its->variables);
    append_command(process, &remedy);
    text_append(&remedy, process->was_started ? "`" : "`, and record again");
    return text_take(&remedy);
}

char *health_runtime_remedy(struct input *const *inputs, size_t input_count,
                            const struct object *object, bool is_for_stacks)
{
    for (size_t i = 0; i < input_count; i++) {
        int32_t pid = inputs[i]->recording ? object_jit_pid(object, inputs[i]->objects) : 0;
        struct process process =
            pid ? find_process(inputs[i]->recording, pid) : (struct process){0};
        if (process.runtime)
            return remedy_for(&process, is_for_stacks);
    }
    return NULL;
}

enum { IN_INTERPRETER = 1, IN_FUNCTION = 2 };

static bool has_python(const struct profile *profile)
{
    for (size_t i = 0; i < profile->input_count; i++) {
        const struct objects *objects = profile->inputs[i]->objects;
        for (uint32_t id = 0; profile->inputs[i]->recording && id < objects_count(objects); id++)
            if (runtime_of_binary(object_long_name(objects_at(objects, id))) == RUNTIME_PYTHON)
                return true;
    }
    return false;
}

static uint8_t mark_of(const struct profile *profile, const struct frame *frame)
{
    const struct symbol *symbol = profile_function(profile, frame->function)->symbol;
    if (symbol && !strncmp(symbol->raw_name, "py::", strlen("py::")))
        return IN_FUNCTION;
    return runtime_of_binary(object_long_name(frame->object)) == RUNTIME_PYTHON ? IN_INTERPRETER
                                                                                : 0;
}

/* For each frame. */
static uint8_t *mark_frames(const struct profile *profile)
{
    enum { IS_JUDGED = 4 };
    uint8_t *marks = NEW(uint8_t, profile->frame_count);
    uint8_t *of_function = NEW(uint8_t, profile->functions.count);
    for (frame_id id = 0; id < profile->frame_count; id++) {
        const struct frame *frame = profile_frame(profile, id);
        if (!frame->object)
            continue;
        if (!of_function[frame->function])
            of_function[frame->function] = IS_JUDGED | mark_of(profile, frame);
        marks[id] = of_function[frame->function] & ~IS_JUDGED;
    }
    free(of_function);
    return marks;
}

struct python_process {
    int32_t pid;
    uint8_t input;
    uint64_t interpreted, named; /* samples */
};

typedef VEC(struct python_process) python_list;

static uint64_t process_key(uint8_t input, int32_t pid)
{
    return (uint64_t)input << 32 | (uint32_t)pid;
}

/* Returns the number of all samples. */
static uint64_t count_by_process(const struct profile *profile, python_list *processes)
{
    uint8_t *of_frame = mark_frames(profile);
    uint8_t *of_stack = NEW(uint8_t, profile->stack_count);
    for (stack_id id = 0; id < profile->stack_count; id++) {
        const struct stack *stack = &profile->stacks[id];
        of_stack[id] =
            of_frame[stack->frame] | (stack->parent == NO_ID ? 0 : of_stack[stack->parent]);
    }
    struct intern_table keys = {0};
    uint64_t all = 0;
    for (bucket_id id = 0; id < profile->bucket_count; id++) {
        const struct bucket *bucket = &profile->buckets[id];
        const struct context *context = &profile->contexts[bucket->context];
        uint64_t samples = context->cause ? 0 : profile->bucket_costs[id].samples;
        uint8_t marks =
            of_frame[bucket->frame] | (bucket->stack == NO_ID ? 0 : of_stack[bucket->stack]);
        all += samples;
        if (!marks)
            continue;
        uint32_t index = intern_u64(&keys, process_key(context->input, context->pid));
        if (index == processes->count)
            vec_push(processes, {context->pid, context->input});
        processes->items[index].interpreted += samples;
        processes->items[index].named += marks & IN_FUNCTION ? samples : 0;
    }
    intern_deinit(&keys);
    free(of_stack);
    free(of_frame);
    return all;
}

/* Adds the processes that loaded our guard, each with INPUT. With stack dumps they lack names only
 * while they start. */
static void list_guarded(const struct profile *profile, uint8_t input, struct intern_table *guarded)
{
    const struct recording *recording = profile->inputs[input]->recording;
    bool has_dumps = false;
    for (size_t i = 0; recording && i < recording->events.count; i++)
        has_dumps |= event_has(recording->events.items[i], SAMPLE_STACK_USER);
    for (size_t i = 0; has_dumps && i < recording->sideband_count; i++) {
        if (recording_sideband_type(recording, i) != RECORD_MMAP2)
            continue;
        struct sideband record;
        recording_sideband(recording, i, &record);
        if (!strcmp(basename(record.mmap.path), PYTHON_AGENT))
            intern_u64(guarded, process_key(input, record.mmap.pid));
    }
}

void health_add_unnamed_python(struct health *health, const struct profile *profile)
{
    /* Starting and ending run no function, and without stacks a trampoline is hit now and then. */
    enum { FEWEST_NAMED_PERCENT = 10 };
    if (!has_python(profile))
        return;
    python_list processes = {0};
    uint64_t all = count_by_process(profile, &processes);
    struct intern_table guarded = {0};
    for (size_t i = 0; i < profile->input_count; i++)
        list_guarded(profile, (uint8_t)i, &guarded);
    uint64_t unnamed = 0;
    const struct python_process *worst = NULL;
    vec_each (process, &processes) {
        if (percent_of(process->named, process->interpreted) >= FEWEST_NAMED_PERCENT ||
            !profile->inputs[process->input]->recording ||
            intern_find_u64(&guarded, process_key(process->input, process->pid)) != NO_ID)
            continue;
        unnamed += process->interpreted - process->named;
        if (!worst || (COMPARE(process->interpreted, worst->interpreted)
                           ?: COMPARE(worst->pid, process->pid) ?: COMPARE(worst->input, process->input)) > 0)
            worst = process;
    }
    if (unnamed >= HEALTH_FEWEST_SAMPLES) {
        struct process process = find_process(profile->inputs[worst->input]->recording, worst->pid);
        process.runtime = RUNTIME_PYTHON;
        char *remedy = remedy_for(&process, false);
        health_add(health, &(struct health_finding){
                               "no Python names",
                               "are in Python's interpreter, and show no function of Python's",
                               remedy, percent_of(unnamed, all)});
        free(remedy);
    }
    intern_deinit(&guarded);
    vec_deinit(&processes);
}
