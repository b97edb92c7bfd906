#include "perfdata/side_folder.h"

#include "base/file.h"
#include "perfdata/side_format.h"

#include <unistd.h>

const struct side_lack_wording side_lack_wordings[] = {
    {LACKS_SCHEDULER, "unprivileged",
     "without the scheduler's events there are no wakers, critical path or disk state, and only "
     "the longer waits have a stack",
     "record as root, or with CAP_PERFMON and access to /sys/kernel/tracing"},
    {LACKS_SPANS, "no spans", "--span is left out, since probes could not be added",
     "record as root, on a kernel with CONFIG_UPROBE_EVENTS"},
    {LACKS_SYSTEM_CALLS, "no system calls",
     "--syscalls is left out, since their events could not be recorded",
     "record as root, on a kernel with CONFIG_FTRACE_SYSCALLS"},
    {LACKS_THREAD_STACKS, "waits without stacks",
     "the stacks of sleeping threads could not be read, so some waits have none",
     "record as root or with CAP_SYS_PTRACE, or run `sysctl kernel.yama.ptrace_scope=0`"},
    {0},
};

struct reading {
    struct side_folder *side;
    uint64_t time_shift;
};

static uint64_t take_time(const struct reading *reading, struct cursor *in)
{
    uint64_t time = cursor_u64(in);
    return time ? time + reading->time_shift : 0;
}

static void read_outcome(struct reading *reading, struct cursor *in)
{
    struct side_folder *side = reading->side;
    side->start_time = take_time(reading, in);
    side->end_time = take_time(reading, in);
    side->exit_status = cursor_u32(in);
    side->fatal_signal = cursor_u32(in);
    side->lacks = cursor_u32(in);
    if (side->end_time < side->start_time)
        cursor_fail(in);
}

static void read_span(struct reading *reading, struct cursor *in)
{
    vec_push(&reading->side->spans, cursor_string(in));
}

static void read_command(struct reading *reading, struct cursor *in)
{
    struct side_command command = {.pid = (int32_t)cursor_u32(in)};
    command.time = take_time(reading, in);
    command.size = cursor_u32(in);
    command.words = cursor_bytes(in, command.size);
    if (in->failed || !command.size || command.words[command.size - 1])
        cursor_fail(in);
    vec_push(&reading->side->commands, command);
}

static void read_registers(struct side_folder *side, struct cursor *in, struct sample_regs *regs)
{
    regs->abi = cursor_u32(in);
    regs->mask = cursor_u64(in);
    size_t count = (size_t)__builtin_popcountll(regs->mask);
    if (!count) {
        regs->abi = 0;
        return;
    }
    uint64_t *values = *vec_push(&side->registers, NEW(uint64_t, count));
    for (size_t i = 0; i < count; i++)
        values[i] = cursor_u64(in);
    regs->values = values;
}

static void read_snapshot(struct reading *reading, struct cursor *in)
{
    struct side_snapshot snapshot = {.pid = (int32_t)cursor_u32(in)};
    snapshot.tid = (int32_t)cursor_u32(in);
    snapshot.time = take_time(reading, in);
    snapshot.state = (char)cursor_u32(in);
    snapshot.system_call = (int32_t)cursor_u32(in);
    read_registers(reading->side, in, &snapshot.regs);
    snapshot.stack_requested = cursor_u32(in);
    snapshot.stack_size = cursor_u32(in);
    snapshot.stack = cursor_bytes(in, snapshot.stack_size);
    if (snapshot.stack_size > snapshot.stack_requested || snapshot.stack_size > RECORD_MAX_SIZE)
        cursor_fail(in);
    vec_push(&reading->side->snapshots, snapshot);
}

static void read_runtime_settings(struct reading *reading, struct cursor *in UNUSED)
{
    reading->side->has_runtime_settings = true;
}

static void (*const note_readers[])(struct reading *reading, struct cursor *in) = {
    [SIDE_OUTCOME] = read_outcome,
    [SIDE_SPAN] = read_span,
    [SIDE_COMMAND] = read_command,
    [SIDE_SNAPSHOT] = read_snapshot,
    [SIDE_RUNTIME_SETTINGS] = read_runtime_settings,
};

static struct cursor take_note(struct cursor *in, uint32_t *kind)
{
    *kind = cursor_u32(in);
    uint32_t size = cursor_u32(in);
    const void *fields = cursor_bytes(in, size);
    struct cursor note = cursor_over(fields, fields ? size : 0, in->swapped);
    note.failed = in->failed;
    return note;
}

/* Ties go by the place in the file. */
static int compare_commands(const void *left, const void *right)
{
    const struct side_command *a = left, *b = right;
    return COMPARE(a->pid, b->pid) ?: COMPARE(a->time, b->time) ?: COMPARE(a->words, b->words);
}

static int compare_snapshots(const void *left, const void *right)
{
    const struct side_snapshot *a = left, *b = right;
    return COMPARE(a->tid, b->tid) ?: COMPARE(a->time, b->time) ?: COMPARE(a->stack, b->stack);
}

static bool belongs_to(const struct recording *recording, struct cursor *in)
{
    struct side_identity wanted = side_identity_of(recording);
    bool same_event = cursor_u64(in) == wanted.event_id;
    /* A file that was cut has lost its time of day. */
    bool is_cut = wanted.event_id && !recording->features.clock.present && recording->damage.count;
    return (cursor_u64(in) == wanted.stamp || is_cut) && same_event;
}

enum verdict { SIDE_USED, SIDE_ABSENT, SIDE_UNUSABLE };

static enum verdict refuse_damaged(const char *path, size_t offset, struct error *trouble)
{
    error_format(trouble, "%s: damaged at byte %zu", path, offset);
    return SIDE_UNUSABLE;
}

static enum verdict read_notes(struct reading *reading, struct cursor in, const char *path,
                               struct error *trouble)
{
    while (cursor_left(&in)) {
        uint32_t kind;
        size_t offset = cursor_position(&in);
        struct cursor note = take_note(&in, &kind);
        if (kind < ARRAY_SIZE(note_readers) && note_readers[kind])
            note_readers[kind](reading, &note);
        if (note.failed)
            return refuse_damaged(path, offset, trouble);
    }
    vec_sort(&reading->side->commands, compare_commands);
    vec_sort(&reading->side->snapshots, compare_snapshots);
    return SIDE_USED;
}

static enum verdict parse(struct side_folder *side, struct cursor in, const char *path,
                          const struct recording *recording, struct error *trouble)
{
    const void *magic = cursor_bytes(&in, sizeof SIDE_MAGIC);
    uint32_t version = cursor_u32(&in);
    if (in.failed || memcmp(magic, SIDE_MAGIC, sizeof SIDE_MAGIC) != 0)
        return refuse_damaged(path, 0, trouble);
    if (version != SIDE_VERSION) {
        error_format(trouble, "%s: has version %u, and this perfdrill reads version %d", path,
                     version, SIDE_VERSION);
        return SIDE_UNUSABLE;
    }
    uint32_t kind;
    size_t offset = cursor_position(&in);
    struct cursor note = take_note(&in, &kind);
    bool belongs = belongs_to(recording, &note);
    struct reading reading = {side, cursor_u64(&note)};
    if (note.failed || kind != SIDE_RECORDING)
        return refuse_damaged(path, offset, trouble);
    if (!belongs)
        return SIDE_ABSENT; /* as after a plain `perf record` to the same name */
    return read_notes(&reading, in, path, trouble);
}

static enum verdict load(struct side_folder *side, const struct recording *recording, bool force,
                         struct error *trouble)
{
    char *path = xasprintf("%s/" SIDE_RUN_FILE, side->path);
    enum verdict verdict = SIDE_UNUSABLE;
    struct stat status;
    size_t size;
    if (stat(side->path, &status) || !S_ISDIR(status.st_mode))
        verdict = SIDE_ABSENT;
    else if (!force && status.st_uid && status.st_uid != geteuid())
        error_format(trouble, "%s: owned by neither you nor root", side->path);
    else if ((side->bytes = file_read_whole(path, SIDE_MAX_SIZE, &size, trouble)))
        verdict =
            parse(side, cursor_over(side->bytes, size, HOST_BIG_ENDIAN), path, recording, trouble);
    free(path);
    return verdict;
}

static struct side_folder *read_beside(const struct recording *recording, int name_length,
                                       bool force, struct error *trouble)
{
    struct side_folder *side = NEW(struct side_folder, 1);
    side->path = xasprintf("%.*s" SIDE_SUFFIX, name_length, recording->path);
    if (load(side, recording, force, trouble) == SIDE_USED)
        return side;
    side_folder_destroy(side);
    return NULL;
}

struct side_folder *side_folder_read(const struct recording *recording, bool force,
                                     struct error *trouble)
{
    static const char old[] = ".old";
    *trouble->message = '\0';
    if (!strcmp(recording->path, "-"))
        return NULL;
    int length = (int)strlen(recording->path);
    while (length > 1 && recording->path[length - 1] == '/')
        length--;
    struct side_folder *side = read_beside(recording, length, force, trouble);
    /* A plain `perf record` renames the last recording, and leaves its folder. */
    int former = length - (int)strlen(old);
    if (!side && former > 0 && !strncmp(recording->path + former, old, strlen(old)))
        side = read_beside(recording, former, force, &(struct error){0});
    return side;
}

struct side_folder *side_folder_of_notes(const void *notes, size_t size)
{
    struct side_folder *side = NEW(struct side_folder, 1);
    side->path = xstrdup("");
    side->bytes = memcpy(xmalloc(size), notes, size);
    if (read_notes(&(struct reading){side, 0}, cursor_over(side->bytes, size, HOST_BIG_ENDIAN), "",
                   &(struct error){0}) == SIDE_USED)
        return side;
    side_folder_destroy(side);
    return NULL;
}

void side_folder_destroy(struct side_folder *side)
{
    if (!side)
        return;
    vec_each (values, &side->registers)
        free(*values);
    vec_deinit(&side->registers);
    vec_deinit(&side->commands);
    vec_deinit(&side->snapshots);
    vec_deinit(&side->spans);
    free(side->bytes);
    free(side->path);
    free(side);
}

const struct side_command *side_command_at(const struct side_folder *side, int32_t pid,
                                           uint64_t time)
{
    size_t low = 0, high = side ? side->commands.count : 0;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct side_command *command = &side->commands.items[middle];
        if (command->pid < pid || (command->pid == pid && command->time <= time))
            low = middle + 1;
        else
            high = middle;
    }
    return low && side->commands.items[low - 1].pid == pid ? &side->commands.items[low - 1] : NULL;
}

const struct side_snapshot *side_snapshot_within(const struct side_folder *side, int32_t tid,
                                                 uint64_t first, uint64_t last)
{
    size_t count = side ? side->snapshots.count : 0, low = 0, high = count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        const struct side_snapshot *snapshot = &side->snapshots.items[middle];
        if (snapshot->tid < tid || (snapshot->tid == tid && snapshot->time < first))
            low = middle + 1;
        else
            high = middle;
    }
    const struct side_snapshot *found = low < count ? &side->snapshots.items[low] : NULL;
    return found && found->tid == tid && found->time <= last ? found : NULL;
}
