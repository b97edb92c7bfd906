#include "record/system/abilities.h"

#include "base/memory.h"
#include "record/system/program.h"

#include <errno.h>
#include <linux/capability.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

int open_perf_event(struct perf_event_attr *attr, pid_t tid, int cpu)
{
    attr->size = sizeof *attr;
    return (int)syscall(SYS_perf_event_open, attr, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool may_open(struct perf_event_attr attr)
{
    attr.disabled = attr.exclude_hv = 1;
    int fd = open_perf_event(&attr, 0, -1);
    return fd >= 0 && !close(fd);
}

static const struct perf_event_attr user_clock = {.type = PERF_TYPE_SOFTWARE, .exclude_kernel = 1};

bool abilities_check_any(struct error *error)
{
    if (may_open(user_clock))
        return true;
    if (errno == ENOSYS)
        return error_set(error, "this kernel or container offers no perf events; in a container, "
                                "allow the system call perf_event_open");
    return error_set(
        error,
        "not permitted to record (%s); run `sudo sysctl kernel.perf_event_paranoid=1`, "
        "or record as root; a container needs --cap-add PERFMON",
        strerror(errno));
}

static bool has_file(const char *folder, const char *name)
{
    char *path = xasprintf("%s/%s", folder, name);
    bool has = !access(path, R_OK);
    free(path);
    return has;
}

/* Where it is not mounted, perf would mount it too. */
static const char *find_tracefs(void)
{
    static const char *const places[] = {"/sys/kernel/tracing", "/sys/kernel/debug/tracing"};
    for (size_t i = 0; i < ARRAY_SIZE(places); i++)
        if (has_file(places[i], "events"))
            return places[i];
    return mount("tracefs", places[0], "tracefs", 0, NULL) ? NULL : places[0];
}

/* Opening a tracepoint to try it would take tens of milliseconds to undo. */
static void find_tracing(struct abilities *can)
{
    can->tracefs = can->kernel ? find_tracefs() : NULL;
    if (!can->tracefs)
        return;
    can->scheduler = has_file(can->tracefs, "events/sched/sched_waking/id");
    can->system_calls = has_file(can->tracefs, "events/raw_syscalls/sys_enter/id");
    struct text built_with = {0};
    program_output((const char *const[]){"perf", "version", "--build-options", NULL}, &built_with);
    can->compression = strstr(text_string(&built_with), "zstd: [ on");
    text_deinit(&built_with);
}

static uint64_t lockable_bytes(void)
{
    struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    struct rlimit limit = {0};
    syscall(SYS_capget, &header, sets);
    getrlimit(RLIMIT_MEMLOCK, &limit);
    return sets[0].effective >> CAP_IPC_LOCK & 1 ? UINT64_MAX : limit.rlim_cur;
}

struct abilities abilities_find(bool with_tracing)
{
    struct perf_event_attr with_build_ids = user_clock;
    with_build_ids.mmap2 = with_build_ids.build_id = 1;
    struct abilities can = {
        .kernel = may_open((struct perf_event_attr){.type = PERF_TYPE_SOFTWARE}),
        .build_ids_in_mmaps = may_open(with_build_ids),
        .lockable_bytes = lockable_bytes(),
    };
    if (with_tracing)
        find_tracing(&can);
    return can;
}
