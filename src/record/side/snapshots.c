#include "record/side/snapshots.h"

#include "arch/arch.h"
#include "record/side/stopped_thread.h"

#include <errno.h>
#include <sys/uio.h>

enum {
    STACK_BYTES = 16384,
    POLL_NS = 5000000,
    REST_PER_WORK = 10,
    /* Polling slows to half after each step, so that it lasts for hours within the whole. */
    SLOWING_STEP_BYTES = 16 << 20,
    MOST_STACK_BYTES = 256 << 20,
};

struct thread_status {
    char state;
    uint64_t switches;
};

static bool read_status(struct snapshots *snapshots, pid_t pid, pid_t tid,
                        struct thread_status *out)
{
    if (!proc_read(&snapshots->status, "%d/task/%d/status", pid, tid))
        return false;
    const char *text = text_string(&snapshots->status);
    out->state = *proc_status_field(text, "State");
    out->switches = strtoull(proc_status_field(text, "voluntary_ctxt_switches"), NULL, 10) +
                    strtoull(proc_status_field(text, "nonvoluntary_ctxt_switches"), NULL, 10);
    return out->state && !strchr("ZX", out->state);
}

/* The file has the call's number, its arguments if it is in one, and the two pointers. */
static bool read_call(struct snapshots *snapshots, struct side_snapshot *snapshot, uint64_t *sp,
                      uint64_t *pc)
{
    if (!proc_read(&snapshots->call, "%d/task/%d/syscall", snapshot->pid, snapshot->tid)) {
        if (errno == EPERM || errno == EACCES)
            snapshots->side->lacks |= LACKS_THREAD_STACKS;
        return false;
    }
    char *at;
    long number = strtol(text_string(&snapshots->call), &at, 10);
    for (*sp = *pc = 0; *at == ' ';) {
        *sp = *pc;
        *pc = strtoull(at + 1, &at, 16);
    }
    snapshot->system_call = *sp ? (int32_t)number : -1;
    return *sp;
}

/* In pieces that end with pages, since a read is only promised to stop between pieces. */
static uint32_t read_stack(pid_t tid, uint64_t sp, uint8_t stack[STACK_BYTES])
{
    enum { PAGE = 4096 };
    struct iovec pieces[STACK_BYTES / PAGE + 1];
    size_t count = 0;
    for (size_t done = 0; done < STACK_BYTES; done += pieces[count++].iov_len)
        pieces[count] = (struct iovec){(void *)(uintptr_t)(sp + done),
                                       MIN(PAGE - (sp + done) % PAGE, STACK_BYTES - done)};
    ssize_t size = process_vm_readv(tid, &(struct iovec){stack, STACK_BYTES}, 1, pieces, count, 0);
    return (uint32_t)MAX(size, 0);
}

/* Packs VALUES, which are by perf's numbers, as a sample has them. */
static struct sample_regs gather_registers(pid_t tid, uint64_t sp, uint64_t pc, bool may_stop,
                                           uint64_t values[MOST_REGISTERS])
{
    const struct arch *arch = arch_of_host();
    if (!arch)
        return (struct sample_regs){0};
    if (arch->compat && (sp | pc) <= UINT32_MAX)
        arch = arch->compat;
    unsigned sp_number = arch->unwinding->perf_registers[arch->unwinding->sp];
    unsigned pc_number = arch->unwinding->perf_pc;
    uint64_t mask = may_stop ? stopped_thread_registers(tid, values) : 0;
    if (!mask || values[sp_number] != sp) /* it may have moved on */
        mask = 1ULL << sp_number | 1ULL << pc_number;
    values[sp_number] = sp;
    values[pc_number] = pc;
    for (unsigned number = 0, count = 0; number < MOST_REGISTERS; number++)
        if (mask >> number & 1)
            values[count++] = values[number];
    return (struct sample_regs){arch->word_size == 8 ? REGISTER_ABI_64 : REGISTER_ABI_32, mask,
                                values};
}

static bool is_new_wait(struct snapshots *snapshots, pid_t tid, struct thread_status status)
{
    uint32_t id = intern_u64(&snapshots->threads, (uint64_t)tid);
    if (id == snapshots->noted_waits.count)
        vec_push(&snapshots->noted_waits, 0);
    uint64_t *noted = &snapshots->noted_waits.items[id];
    if (status.state == 'R' || *noted == status.switches + 1)
        return false;
    *noted = status.switches + 1;
    return true;
}

enum occasion { POLLING, ATTACHING, ATTACHING_WITH_STOP };

static void take(struct snapshots *snapshots, pid_t pid, pid_t tid, enum occasion occasion)
{
    struct thread_status before;
    struct thread_status after;
    if (!read_status(snapshots, pid, tid, &before))
        return;
    bool waits = is_new_wait(snapshots, tid, before);
    struct side_snapshot snapshot = {pid, tid, monotonic_ns(), before.state, .system_call = -1};
    uint8_t stack[STACK_BYTES];
    uint64_t values[MOST_REGISTERS];
    uint64_t sp;
    uint64_t pc;
    if (waits && snapshots->stack_bytes < MOST_STACK_BYTES &&
        read_call(snapshots, &snapshot, &sp, &pc)) {
        uint32_t size = read_stack(tid, sp, stack);
        /* If it ran meanwhile, the stack may be of no wait at all. */
        if (!read_status(snapshots, pid, tid, &after) || after.switches != before.switches ||
            after.state != before.state)
            return;
        bool may_stop = occasion == ATTACHING_WITH_STOP && before.state == 'S';
        snapshot.regs = gather_registers(tid, sp, pc, may_stop, values);
        snapshot.stack = stack;
        snapshot.stack_size = size;
        snapshot.stack_requested = STACK_BYTES;
        snapshots->stack_bytes += size;
    }
    if (snapshot.stack || occasion != POLLING)
        side_write_snapshot(snapshots->side, &snapshot);
}

static bool take_target(struct snapshots *snapshots, struct target target, enum occasion occasion)
{
    snapshots->tids.count = 0;
    bool exists = target_list_threads(target, &snapshots->tids);
    vec_each (tid, &snapshots->tids)
        take(snapshots, target.pid, *tid, occasion);
    return exists;
}

void snapshots_take_all(struct snapshots *snapshots, const target_list *targets, bool may_stop)
{
    vec_each (target, targets)
        take_target(snapshots, *target, may_stop ? ATTACHING_WITH_STOP : ATTACHING);
}

uint64_t snapshots_poll(struct snapshots *snapshots, target_list *targets)
{
    uint64_t start = monotonic_ns();
    size_t left = 0;
    vec_each (target, targets)
        if (take_target(snapshots, *target, POLLING))
            targets->items[left++] = *target;
    targets->count = left;
    if (snapshots->stack_bytes >= MOST_STACK_BYTES)
        return UINT64_MAX;
    uint64_t end = monotonic_ns();
    uint64_t rest = (uint64_t)POLL_NS << snapshots->stack_bytes / SLOWING_STEP_BYTES;
    return end + MAX(rest, (end - start) * REST_PER_WORK);
}

void snapshots_deinit(struct snapshots *snapshots)
{
    intern_deinit(&snapshots->threads);
    vec_deinit(&snapshots->noted_waits);
    vec_deinit(&snapshots->tids);
    text_deinit(&snapshots->status);
    text_deinit(&snapshots->call);
}
