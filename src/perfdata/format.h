/* The constants of the perf.data format. They are ours, not the host's linux/perf_event.h, since
 * a recording may come from a newer kernel or another architecture. */
#pragma once

#include <stdint.h>

enum { RECORD_HEADER_SIZE = 8, RECORD_MAX_SIZE = 1 << 16, BUILD_ID_MAX_SIZE = 20 };

enum record_type {
    RECORD_MMAP = 1,
    RECORD_LOST,
    RECORD_COMM,
    RECORD_EXIT,
    RECORD_THROTTLE,
    RECORD_UNTHROTTLE,
    RECORD_FORK,
    RECORD_READ,
    RECORD_SAMPLE,
    RECORD_MMAP2,
    RECORD_AUX,
    RECORD_ITRACE_START,
    RECORD_LOST_SAMPLES,
    RECORD_SWITCH,
    RECORD_SWITCH_CPU_WIDE,
    RECORD_NAMESPACES,
    RECORD_KSYMBOL,
    RECORD_BPF_EVENT,
    RECORD_CGROUP,
    RECORD_TEXT_POKE,
    RECORD_AUX_OUTPUT_HW_ID,
    RECORD_CALLCHAIN_DEFERRED,
    /* From here on the writer is perf, not the kernel, and there is no sample id. */
    RECORD_ATTR = 64,
    RECORD_EVENT_TYPE,
    RECORD_TRACING_DATA,
    RECORD_BUILD_ID,
    RECORD_FINISHED_ROUND,
    RECORD_ID_INDEX,
    RECORD_AUXTRACE_INFO,
    RECORD_AUXTRACE,
    RECORD_AUXTRACE_ERROR,
    RECORD_THREAD_MAP,
    RECORD_CPU_MAP,
    RECORD_STAT_CONFIG,
    RECORD_STAT,
    RECORD_STAT_ROUND,
    RECORD_EVENT_UPDATE,
    RECORD_TIME_CONV,
    RECORD_FEATURE,
    RECORD_COMPRESSED,
    RECORD_FINISHED_INIT,
    RECORD_COMPRESSED2,
    RECORD_BPF_METADATA,
    RECORD_SCHEDSTAT_CPU,
    RECORD_SCHEDSTAT_DOMAIN,
    RECORD_TYPE_COUNT
};

/* perf's name for a type without "PERF_RECORD_", such as "MMAP2", or NULL if it is unknown. */
const char *record_type_name(uint32_t type);

enum cpumode {
    CPUMODE_UNKNOWN,
    CPUMODE_KERNEL,
    CPUMODE_USER,
    CPUMODE_HYPERVISOR,
    CPUMODE_GUEST_KERNEL,
    CPUMODE_GUEST_USER,
};

/* A record's `misc`. The top bits mean something else in each type. */
enum {
    MISC_CPUMODE_MASK = 7,
    MISC_PROC_MAP_TIMEOUT = 1 << 12,
    MISC_MMAP_DATA = 1 << 13,
    MISC_COMM_EXEC = 1 << 13,
    MISC_FORK_EXEC = 1 << 13,
    MISC_SWITCH_OUT = 1 << 13,
    MISC_EXACT_IP = 1 << 14,
    MISC_SWITCH_OUT_PREEMPT = 1 << 14,
    MISC_MMAP_BUILD_ID = 1 << 14,
    MISC_BUILD_ID_SIZE = 1 << 15,
    MISC_LOST_SAMPLES_BPF = 1 << 15,
};

/* An event's `sample_type`. */
enum {
    SAMPLE_IP = 1 << 0,
    SAMPLE_TID = 1 << 1,
    SAMPLE_TIME = 1 << 2,
    SAMPLE_ADDR = 1 << 3,
    SAMPLE_READ = 1 << 4,
    SAMPLE_CALLCHAIN = 1 << 5,
    SAMPLE_ID = 1 << 6,
    SAMPLE_CPU = 1 << 7,
    SAMPLE_PERIOD = 1 << 8,
    SAMPLE_STREAM_ID = 1 << 9,
    SAMPLE_RAW = 1 << 10,
    SAMPLE_BRANCH_STACK = 1 << 11,
    SAMPLE_REGS_USER = 1 << 12,
    SAMPLE_STACK_USER = 1 << 13,
    SAMPLE_WEIGHT = 1 << 14,
    SAMPLE_DATA_SRC = 1 << 15,
    SAMPLE_IDENTIFIER = 1 << 16,
    SAMPLE_TRANSACTION = 1 << 17,
    SAMPLE_REGS_INTR = 1 << 18,
    SAMPLE_PHYS_ADDR = 1 << 19,
    SAMPLE_AUX = 1 << 20,
    SAMPLE_CGROUP = 1 << 21,
    SAMPLE_DATA_PAGE_SIZE = 1 << 22,
    SAMPLE_CODE_PAGE_SIZE = 1 << 23,
    SAMPLE_WEIGHT_STRUCT = 1 << 24,
};

/* An event's `read_format`. */
enum {
    READ_TIME_ENABLED = 1 << 0,
    READ_TIME_RUNNING = 1 << 1,
    READ_ID = 1 << 2,
    READ_GROUP = 1 << 3,
    READ_LOST = 1 << 4,
};

/* An event's `branch_sample_type`. */
enum {
    BRANCH_SAMPLE_USER = 1 << 0,
    BRANCH_SAMPLE_KERNEL = 1 << 1,
    BRANCH_SAMPLE_HV = 1 << 2,
    BRANCH_SAMPLE_ANY = 1 << 3,
    BRANCH_SAMPLE_ANY_CALL = 1 << 4,
    BRANCH_SAMPLE_ANY_RETURN = 1 << 5,
    BRANCH_SAMPLE_IND_CALL = 1 << 6,
    BRANCH_SAMPLE_ABORT_TX = 1 << 7,
    BRANCH_SAMPLE_IN_TX = 1 << 8,
    BRANCH_SAMPLE_NO_TX = 1 << 9,
    BRANCH_SAMPLE_COND = 1 << 10,
    BRANCH_SAMPLE_CALL_STACK = 1 << 11,
    BRANCH_SAMPLE_IND_JUMP = 1 << 12,
    BRANCH_SAMPLE_CALL = 1 << 13,
    BRANCH_SAMPLE_NO_FLAGS = 1 << 14,
    BRANCH_SAMPLE_NO_CYCLES = 1 << 15,
    BRANCH_SAMPLE_TYPE_SAVE = 1 << 16,
    BRANCH_SAMPLE_HW_INDEX = 1 << 17,
    BRANCH_SAMPLE_PRIV_SAVE = 1 << 18,
    BRANCH_SAMPLE_COUNTERS = 1 << 19,
};

/* An event's `type`. Higher numbers name the PMUs of the recording machine. */
enum {
    EVENT_TYPE_HARDWARE,
    EVENT_TYPE_SOFTWARE,
    EVENT_TYPE_TRACEPOINT,
    EVENT_TYPE_HW_CACHE,
    EVENT_TYPE_RAW,
    EVENT_TYPE_BREAKPOINT,
};

/* The type and the configs of events that are synthesised from a trace and have no counterpart. */
#define EVENT_TYPE_SYNTH 0x80000000U
enum { SYNTH_PTWRITE, SYNTH_MWAIT, SYNTH_PWRE, SYNTH_EXSTOP, SYNTH_PWRX, SYNTH_CBR, SYNTH_PSB };

/* The `config` of hardware and software events. */
enum { HARDWARE_CYCLES = 0, HARDWARE_INSTRUCTIONS = 1, HARDWARE_BRANCHES = 4 };
enum {
    SOFTWARE_CPU_CLOCK = 0,
    SOFTWARE_TASK_CLOCK = 1,
    SOFTWARE_DUMMY = 9,
    SOFTWARE_BPF_OUTPUT = 10,
};

/* Bit numbers in an event's `flags`. */
enum attr_flag {
    ATTR_DISABLED,
    ATTR_INHERIT,
    ATTR_PINNED,
    ATTR_EXCLUSIVE,
    ATTR_EXCLUDE_USER,
    ATTR_EXCLUDE_KERNEL,
    ATTR_EXCLUDE_HV,
    ATTR_EXCLUDE_IDLE,
    ATTR_MMAP,
    ATTR_COMM,
    ATTR_FREQ,
    ATTR_INHERIT_STAT,
    ATTR_ENABLE_ON_EXEC,
    ATTR_TASK,
    ATTR_WATERMARK,
    ATTR_PRECISE_IP, /* two bits */
    ATTR_MMAP_DATA = 17,
    ATTR_SAMPLE_ID_ALL,
    ATTR_EXCLUDE_HOST,
    ATTR_EXCLUDE_GUEST,
    ATTR_EXCLUDE_CALLCHAIN_KERNEL,
    ATTR_EXCLUDE_CALLCHAIN_USER,
    ATTR_MMAP2,
    ATTR_COMM_EXEC,
    ATTR_USE_CLOCKID,
    ATTR_CONTEXT_SWITCH,
    ATTR_WRITE_BACKWARD,
    ATTR_NAMESPACES,
    ATTR_KSYMBOL,
    ATTR_BPF_EVENT,
    ATTR_AUX_OUTPUT,
    ATTR_CGROUP,
    ATTR_TEXT_POKE,
    ATTR_BUILD_ID,
    ATTR_INHERIT_THREAD,
    ATTR_REMOVE_ON_EXEC,
    ATTR_SIGTRAP,
    ATTR_DEFER_CALLCHAIN,
    ATTR_DEFER_OUTPUT,
};

/* A callchain entry from CONTEXT_MAX up is no address: it says whose addresses follow. */
#define CONTEXT_HV ((uint64_t)-32)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
#define CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define CONTEXT_GUEST ((uint64_t)-2048)
#define CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define CONTEXT_GUEST_USER ((uint64_t)-2560)
#define CONTEXT_MAX ((uint64_t)-4095)

/* The `flags` of a synthesised sample, numbered as dlfilter plugins know them. */
enum {
    IP_FLAG_BRANCH = 1 << 0,
    IP_FLAG_CALL = 1 << 1,
    IP_FLAG_RETURN = 1 << 2,
    IP_FLAG_CONDITIONAL = 1 << 3,
    IP_FLAG_SYSCALLRET = 1 << 4,
    IP_FLAG_ASYNC = 1 << 5,
    IP_FLAG_INTERRUPT = 1 << 6,
    IP_FLAG_TX_ABORT = 1 << 7,
    IP_FLAG_TRACE_BEGIN = 1 << 8,
    IP_FLAG_TRACE_END = 1 << 9,
    IP_FLAG_IN_TX = 1 << 10,
    IP_FLAG_VMENTRY = 1 << 11,
    IP_FLAG_VMEXIT = 1 << 12,
    IP_FLAG_INTR_DISABLE = 1 << 13,
    IP_FLAG_INTR_TOGGLE = 1 << 14,
};

enum { AUX_TRUNCATED = 1, AUX_OVERWRITE = 2, AUX_PARTIAL = 4, AUX_COLLISION = 8 };
enum { AUXTRACE_INTEL_PT = 1, AUXTRACE_INTEL_BTS, AUXTRACE_CS_ETM, AUXTRACE_ARM_SPE };
enum { KSYMBOL_BPF = 1, KSYMBOL_OUT_OF_LINE = 2, KSYMBOL_FLAG_UNREGISTER = 1 };

/* The optional sections of the header. */
enum feature {
    FEATURE_TRACING_DATA = 1,
    FEATURE_BUILD_ID,
    FEATURE_HOSTNAME,
    FEATURE_OSRELEASE,
    FEATURE_VERSION,
    FEATURE_ARCH,
    FEATURE_NRCPUS,
    FEATURE_CPUDESC,
    FEATURE_CPUID,
    FEATURE_TOTAL_MEM,
    FEATURE_CMDLINE,
    FEATURE_EVENT_DESC,
    FEATURE_CPU_TOPOLOGY,
    FEATURE_NUMA_TOPOLOGY,
    FEATURE_BRANCH_STACK,
    FEATURE_PMU_MAPPINGS,
    FEATURE_GROUP_DESC,
    FEATURE_AUXTRACE,
    FEATURE_STAT,
    FEATURE_CACHE,
    FEATURE_SAMPLE_TIME,
    FEATURE_MEM_TOPOLOGY,
    FEATURE_CLOCKID,
    FEATURE_DIR_FORMAT,
    FEATURE_BPF_PROG_INFO,
    FEATURE_BPF_BTF,
    FEATURE_COMPRESSED,
    FEATURE_CPU_PMU_CAPS,
    FEATURE_CLOCK_DATA,
    FEATURE_HYBRID_TOPOLOGY,
    FEATURE_PMU_CAPS,
    FEATURE_CPU_DOMAIN_INFO,
    FEATURE_E_MACHINE,
    FEATURE_CLN_SIZE,
    FEATURE_COUNT,
    FEATURE_BITS = 256
};

/* perf's name for a feature below FEATURE_COUNT, such as "CPUID". */
const char *feature_name(enum feature feature);
