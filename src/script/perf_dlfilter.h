/* The interface of --dlfilter plugins, for building them without perf's headers. It is the binary
 * interface that perf-dlfilter(1) describes, so one plugin serves both programs.
 *
 * A plugin defines `struct perf_dlfilter_fns perf_dlfilter_fns;`, which the host fills before the
 * first call, and any of the five functions at the end. There is no version number: structures
 * begin with their size, and grow at their end. */
#pragma once

#include <stdint.h>

/* Both are in <linux/perf_event.h>. */
struct perf_event_attr;
struct perf_branch_entry;

#define PERF_DLFILTER_HAS_MACHINE_PID

/* The bits of a sample's `flags`. */
enum {
    PERF_DLFILTER_FLAG_BRANCH = 0x1,
    PERF_DLFILTER_FLAG_CALL = 0x2,
    PERF_DLFILTER_FLAG_RETURN = 0x4,
    PERF_DLFILTER_FLAG_CONDITIONAL = 0x8,
    PERF_DLFILTER_FLAG_SYSCALLRET = 0x10,
    PERF_DLFILTER_FLAG_ASYNC = 0x20,
    PERF_DLFILTER_FLAG_INTERRUPT = 0x40,
    PERF_DLFILTER_FLAG_TX_ABORT = 0x80,
    PERF_DLFILTER_FLAG_TRACE_BEGIN = 0x100,
    PERF_DLFILTER_FLAG_TRACE_END = 0x200,
    PERF_DLFILTER_FLAG_IN_TX = 0x400,
    PERF_DLFILTER_FLAG_VMENTRY = 0x800,
    PERF_DLFILTER_FLAG_VMEXIT = 0x1000,
};

/* What was not recorded is zero, but -1 in pid, tid, cpu, id and stream_id. */
struct perf_dlfilter_sample {
    uint32_t size;
    uint16_t ins_lat, p_stage_cyc;
    uint64_t ip;
    int32_t pid, tid;
    uint64_t time, addr, id, stream_id, period, weight, transaction;
    uint64_t insn_cnt, cyc_cnt; /* in a hardware trace, since the last sample that had them */
    int32_t cpu;
    uint32_t flags;
    uint64_t data_src, phys_addr, data_page_size, code_page_size, cgroup;
    uint8_t cpumode;
    uint8_t addr_correlates_sym; /* resolve_addr has an answer */
    uint16_t misc;
    uint32_t raw_size;
    const void *raw_data;
    uint64_t brstack_nr;
    const struct perf_branch_entry *brstack;
    uint64_t raw_callchain_nr;
    const uint64_t *raw_callchain;
    const char *event;
    int32_t machine_pid, vcpu; /* of a guest */
};

/* An address's location. Strings are NULL where unknown. */
struct perf_dlfilter_al {
    uint32_t size;
    uint32_t symoff;
    const char *sym;
    uint64_t addr, sym_start, sym_end; /* within the object */
    const char *dso;
    uint8_t sym_binding; /* STB_ of <elf.h> */
    uint8_t is_64_bit, is_kernel_ip;
    uint32_t buildid_size;
    uint8_t *buildid;
    /* Only resolve_ip sets these two. */
    uint8_t filtered; /* the filter flags drop the sample */
    const char *comm;
    void *priv; /* the host's; absent from the first version */
};

/* CTX is what the plugin was called with. Only `args` works in `start` and `stop`. What they return
 * lasts until the filter function returns. */
struct perf_dlfilter_fns {
    const struct perf_dlfilter_al *(*resolve_ip)(void *ctx);
    const struct perf_dlfilter_al *(*resolve_addr)(void *ctx);
    char **(*args)(void *ctx, int *count); /* of --dlarg */
    /* Set AL's size first. Gives 0, or -1. */
    int32_t (*resolve_address)(void *ctx, uint64_t address, struct perf_dlfilter_al *al);
    const uint8_t *(*insn)(void *ctx, uint32_t *length);
    const char *(*srcline)(void *ctx, uint32_t *line);
    struct perf_event_attr *(*attr)(void *ctx);
    /* Gives the number of bytes read, or -1. */
    int32_t (*object_code)(void *ctx, uint64_t address, void *buffer, uint32_t size);
    /* To be called after resolve_address, unless it is NULL, as in the first version. */
    void (*al_cleanup)(void *ctx, struct perf_dlfilter_al *al);
    void *(*reserved[119])(void *);
};

/* A negative result ends the run with an error. From a filter, 0 keeps the sample and a positive
 * result drops it. The early filter also sees the samples that the filter flags drop. */
int start(void **data, void *ctx);
int filter_event_early(void *data, const struct perf_dlfilter_sample *sample, void *ctx);
int filter_event(void *data, const struct perf_dlfilter_sample *sample, void *ctx);
int stop(void *data, void *ctx);
/* For --list-dlfilters. */
const char *filter_description(const char **long_description);
