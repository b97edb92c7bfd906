#include "record/session/process_watch.h"

#include "record/system/mapped_files.h"

#include <limits.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum {
    RING_PAGES = 32,
    LONGEST_COMMAND = 32 << 10,
    SHORTEST_RETRY_NS = 50000,
    LONGEST_EXEC_NS = 1000000000,
};

static struct perf_event_attr watching_attr(const struct process_watch *watch)
{
    return (struct perf_event_attr){
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_DUMMY,
        .sample_type = PERF_SAMPLE_TIME,
        .sample_id_all = 1,
        .use_clockid = 1,
        .clockid = CLOCK_MONOTONIC,
        .exclude_kernel = 1,
        .exclude_hv = 1,
        .inherit = 1,
        .task = 1,
        .comm = 1,
        .comm_exec = 1,
        .mmap = watch->request.lists_binaries || watch->request.runtimes,
        .watermark = 1,
        .wakeup_watermark = 1,
    };
}

/* An inherited event needs a buffer for each CPU. Its owner is an event on this thread, which comes
 * alive only in a child that executes, and not at all if there are targets. */
static int add_ring(struct process_watch *watch, int cpu)
{
    struct perf_event_attr attr = watching_attr(watch);
    attr.disabled = 1;
    attr.inherit = attr.enable_on_exec = !watch->request.targets->count;
    int fd = open_perf_event(&attr, 0, cpu);
    if (fd < 0)
        return -1;
    vec_push(&watch->events, fd);
    void *ring = mmap(NULL, watch->ring_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    if (ring == MAP_FAILED)
        return -1;
    vec_push(&watch->rings, ring);
    epoll_ctl(watch->fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN});
    return fd;
}

static void add_events(struct process_watch *watch, const pid_list *threads)
{
    int cpus = get_nprocs_conf();
    struct rlimit descriptors = {0};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    size_t thread_count = MIN(threads->count, MIN(descriptors.rlim_cur / 2, 4096) / (size_t)cpus);
    for (int cpu = 0; cpu < cpus; cpu++) {
        int ring = add_ring(watch, cpu);
        watch->has_missed |= ring < 0 && cpu < get_nprocs();
        for (size_t i = 0; ring >= 0 && i < thread_count; i++) {
            struct perf_event_attr attr = watching_attr(watch);
            int fd = open_perf_event(&attr, threads->items[i], cpu);
            if (fd >= 0)
                ioctl(*vec_push(&watch->events, fd), PERF_EVENT_IOC_SET_OUTPUT, ring);
        }
    }
}

/* False if it is too early, or if the process has ended and was not waited for. */
static bool read_command(struct process_watch *watch, struct side_command command)
{
    struct text *words = &watch->words;
    if (!proc_read(words, "%d/cmdline", command.pid))
        return true;
    if (!words->length)
        return false;
    struct runtime_support *runtimes = watch->request.runtimes;
    if (runtimes)
        runtime_support_note(runtimes,
                             runtime_processes_exec(&runtimes->processes, command.pid, words));
    /* A server that sets its title pads it with NULs, or leaves the last one out. */
    words->length = MIN(words->length, LONGEST_COMMAND);
    while (words->length && !words->bytes[words->length - 1])
        words->length--;
    command.words = text_string(words);
    command.size = (uint32_t)words->length + 1;
    side_write_command(watch->side, &command);
    return true;
}

static void note_target(struct process_watch *watch, struct target target)
{
    read_command(watch, (struct side_command){.pid = target.pid});
    if (watch->request.lists_processes)
        vec_push(&watch->processes, target);
    if (watch->request.lists_binaries)
        mapped_files_of_process(target.pid, &watch->binaries);
}

void process_watch_init(struct process_watch *watch, struct watch_request request,
                        const struct abilities *can, struct side_writer *side)
{
    *watch = (struct process_watch){.fd = -1, .request = request, .side = side};
    pid_list threads = {0};
    vec_each (target, request.targets) {
        target_list_threads(*target, &threads);
        note_target(watch, *target);
    }
    /* What we lock comes out of the same allowance as perf's buffers, which matter more. */
    size_t page = (size_t)getpagesize();
    size_t pages = RING_PAGES;
    while (pages && (pages + 1) * page * (size_t)get_nprocs_conf() > can->lockable_bytes / 2)
        pages /= 2;
    watch->ring_size = (pages + 1) * page;
    if (pages && (watch->fd = epoll_create1(EPOLL_CLOEXEC)) >= 0)
        add_events(watch, &threads);
    watch->has_missed |= watch->fd < 0;
    vec_deinit(&threads);
}

static void list_process(struct process_watch *watch, pid_t pid)
{
    vec_each (process, &watch->processes)
        if (process->pid == pid)
            return;
    if (watch->request.lists_processes)
        vec_push(&watch->processes, {pid, 0});
}

static void note_exec(struct process_watch *watch, pid_t pid, uint64_t time)
{
    list_process(watch, pid);
    vec_each (earlier, &watch->unread) {
        if (earlier->pid == pid) {
            earlier->time = MAX(earlier->time, time);
            return;
        }
    }
    vec_push(&watch->unread, {.pid = pid, .time = time});
}

static void tell_runtimes(struct runtime_support *runtimes, uint32_t type, pid_t pid, pid_t parent,
                          struct cursor rest)
{
    struct runtime_processes *processes = &runtimes->processes;
    if (type == PERF_RECORD_FORK && pid != parent) {
        runtime_support_note(runtimes, runtime_processes_fork(processes, pid, parent));
    } else if (type == PERF_RECORD_EXIT && pid == (pid_t)cursor_u32(&rest)) {
        runtime_support_note(runtimes, runtime_processes_exit(processes, pid));
    } else if (type == PERF_RECORD_MMAP) {
        cursor_array(&rest, 3, sizeof(uint64_t));
        runtime_support_note(runtimes,
                             runtime_processes_map(processes, pid, cursor_string(&rest) ?: ""));
    }
}

static void take_record(struct process_watch *watch, const struct perf_event_header *header)
{
    struct cursor in = cursor_over(header + 1, header->size - sizeof *header, false);
    pid_t pid = (pid_t)cursor_u32(&in);
    pid_t second = (pid_t)cursor_u32(&in);
    watch->has_missed |= header->type == PERF_RECORD_LOST;
    if (pid == watch->ignored)
        return;
    if (watch->request.runtimes)
        tell_runtimes(watch->request.runtimes, header->type, pid, second, in);
    if (header->type == PERF_RECORD_COMM && header->misc & PERF_RECORD_MISC_COMM_EXEC) {
        cursor_bytes(&in, cursor_left(&in) - sizeof(uint64_t));
        note_exec(watch, pid, cursor_u64(&in));
    } else if (header->type == PERF_RECORD_FORK && pid != second && second != watch->ignored) {
        list_process(watch, pid); /* perf's child is recorded only from its exec */
    } else if (header->type == PERF_RECORD_MMAP) {
        cursor_array(&in, 3, sizeof(uint64_t));
        const char *path = cursor_string(&in);
        if (watch->request.lists_binaries && path && path[0] == '/' && path[1] != '/')
            string_pool_add(&watch->binaries, path);
    }
}

static void drain(struct process_watch *watch, struct perf_event_mmap_page *ring)
{
    const char *data = (const char *)ring + ring->data_offset;
    uint64_t head = __atomic_load_n(&ring->data_head, __ATOMIC_ACQUIRE);
    /* The kernel tells of a loss only with a later record. */
    watch->has_missed |= head - ring->data_tail + PATH_MAX > ring->data_size;
    for (uint64_t tail = ring->data_tail; tail < head;) {
        size_t offset = tail % ring->data_size;
        size_t size = ((const struct perf_event_header *)(data + offset))->size;
        size_t before_end = MIN(size, ring->data_size - offset);
        text_clear(&watch->record);
        text_append_bytes(&watch->record, data + offset, before_end);
        text_append_bytes(&watch->record, data, size - before_end);
        take_record(watch, (const void *)watch->record.bytes);
        tail += size;
    }
    __atomic_store_n(&ring->data_tail, head, __ATOMIC_RELEASE);
}

uint64_t process_watch_tend(struct process_watch *watch)
{
    vec_each (ring, &watch->rings)
        drain(watch, *ring);
    uint64_t now = monotonic_ns();
    uint64_t next = UINT64_MAX;
    size_t left = 0;
    vec_each (command, &watch->unread) {
        uint64_t age = now - MIN(now, command->time);
        if (read_command(watch, *command) || age > LONGEST_EXEC_NS)
            continue;
        watch->unread.items[left++] = *command;
        next = MIN(next, now + MAX(SHORTEST_RETRY_NS, age / 16));
    }
    watch->unread.count = left;
    return next;
}

void process_watch_stop(struct process_watch *watch)
{
    vec_each (ring, &watch->rings)
        munmap(*ring, watch->ring_size);
    vec_each (fd, &watch->events)
        close(*fd);
    vec_deinit(&watch->rings);
    vec_deinit(&watch->events);
    if (watch->fd >= 0)
        close(watch->fd);
    watch->fd = -1;
}

void process_watch_deinit(struct process_watch *watch)
{
    process_watch_stop(watch);
    vec_deinit(&watch->processes);
    vec_deinit(&watch->unread);
    string_pool_deinit(&watch->binaries);
    text_deinit(&watch->record);
    text_deinit(&watch->words);
}
