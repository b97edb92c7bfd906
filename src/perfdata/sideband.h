/* Any record but a sample, parsed. Everything is in host order, and strings are terminated. */
#pragma once

#include "perfdata/sample.h"

struct sideband_mmap {
    int32_t pid, tid;
    uint64_t start, length, file_offset;
    const char *path;
    bool executable;
    /* The rest only in MMAP2, which has either the inode or a build id. */
    uint32_t major, minor, prot, flags;
    uint64_t inode, generation;
    const uint8_t *build_id;
    uint8_t build_id_size;
};

struct sideband_auxtrace {
    uint64_t size, offset, reference; /* OFFSET is in the hardware's buffer */
    uint32_t index;
    int32_t tid, cpu;
    uint64_t payload; /* a locator, for recording_read */
};

struct namespace_link {
    uint64_t device, inode;
};

struct thread_map_entry {
    int64_t pid;
    char comm[16]; /* may lack its NUL */
};

struct stat_config_term {
    uint64_t tag, value;
};

struct sideband {
    uint32_t type; /* selects the member below; some types have none */
    uint16_t misc;
    uint8_t cpumode;
    struct moment moment;
    struct record record;

    /* The sample id. Without one: the first event (NULL if none), zeroes and -1. */
    const struct event *event;
    uint64_t time, id;
    int32_t pid, tid, cpu;

    union {
        struct sideband_mmap mmap; /* and MMAP2 */
        struct {
            int32_t pid, tid;
            const char *name;
            bool exec;
        } comm;
        struct {
            int32_t pid, ppid, tid, ptid;
            uint64_t time;
        } task; /* FORK, EXIT */
        struct {
            uint64_t id, count;
        } lost; /* and LOST_SAMPLES, which has no id */
        struct {
            uint64_t time, id, stream_id;
        } throttle; /* and UNTHROTTLE */
        struct {
            bool out, preempted;
            int32_t other_pid, other_tid; /* -1 unless SWITCH_CPU_WIDE */
        } context_switch;
        struct {
            int32_t pid, tid;
            const struct namespace_link *links;
            uint32_t count;
        } namespaces;
        struct {
            uint64_t id;
            const char *path;
        } cgroup;
        struct {
            uint64_t address;
            uint32_t length;
            uint16_t type, flags;
            const char *name;
        } ksymbol;
        struct {
            uint16_t type, flags;
            uint32_t id;
            const uint8_t *tag; /* 8 bytes */
        } bpf;
        struct {
            uint64_t cookie;
            const uint64_t *callchain;
            uint32_t count;
        } deferred;
        struct {
            uint64_t offset, size, flags;
        } aux;
        struct {
            int32_t pid, tid;
        } itrace_start;
        struct sideband_auxtrace auxtrace;
        struct {
            uint32_t type, count;
            const uint64_t *words;
        } auxtrace_info;
        struct {
            uint32_t type, code;
            int32_t cpu, pid, tid;
            uint64_t ip, time;
            const char *message;
        } auxtrace_error;
        struct {
            const struct thread_map_entry *entries;
            uint32_t count;
        } thread_map;
        struct {
            const uint16_t *cpus; /* UINT16_MAX stands for any CPU */
            uint32_t count;
        } cpu_map;
        struct {
            const struct stat_config_term *terms;
            uint32_t count;
        } stat_config;
        struct {
            uint64_t id;
            uint32_t cpu_index, thread_index;
            uint64_t value, enabled, running;
        } stat;
        struct {
            uint64_t type, time; /* type 0 ends an interval, 1 the run */
        } stat_round;
    };
};
