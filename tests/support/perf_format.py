"""The numbers of the perf.data format. The builder passes them all on."""
(IP, TID, TIME, ADDR, READ, CALLCHAIN, ID, CPU, PERIOD, STREAM_ID, RAW, BRANCH_STACK, REGS_USER, STACK_USER,
 WEIGHT, DATA_SRC, IDENTIFIER, TRANSACTION, REGS_INTR, PHYS_ADDR, AUX, CGROUP, DATA_PAGE_SIZE,
 CODE_PAGE_SIZE, WEIGHT_STRUCT) = (1 << bit for bit in range(25))
USUAL_FIELDS = IP | TID | TIME | PERIOD | IDENTIFIER
READ_TIME_ENABLED, READ_TIME_RUNNING, READ_ID, READ_GROUP, READ_LOST = 1, 2, 4, 8, 16
BRANCH_USER, BRANCH_KERNEL, BRANCH_ANY, BRANCH_ANY_CALL, BRANCH_CALL_STACK = 1, 2, 8, 16, 1 << 11
BRANCH_TYPE_SAVE, BRANCH_HW_INDEX, BRANCH_COUNTERS = 1 << 16, 1 << 17, 1 << 19
KERNEL, USER, HYPERVISOR, GUEST_KERNEL, GUEST_USER = 1, 2, 3, 4, 5
CONTEXT_KERNEL, CONTEXT_USER, CONTEXT_USER_DEFERRED = (2**64 - n for n in (128, 512, 640))
KERNEL_START = 0xffffffff81000000

RECORDS = {name: first + index for first, names in (
    (1, """MMAP LOST COMM EXIT THROTTLE UNTHROTTLE FORK READ SAMPLE MMAP2 AUX ITRACE_START LOST_SAMPLES
        SWITCH SWITCH_CPU_WIDE NAMESPACES KSYMBOL BPF_EVENT CGROUP TEXT_POKE AUX_OUTPUT_HW_ID
        CALLCHAIN_DEFERRED"""),
    (64, """ATTR EVENT_TYPE TRACING_DATA BUILD_ID FINISHED_ROUND ID_INDEX AUXTRACE_INFO AUXTRACE
         AUXTRACE_ERROR THREAD_MAP CPU_MAP STAT_CONFIG STAT STAT_ROUND EVENT_UPDATE TIME_CONV FEATURE
         COMPRESSED FINISHED_INIT COMPRESSED2""")) for index, name in enumerate(names.split())}
FEATURES = {name: number for number, name in enumerate("""TRACING_DATA BUILD_ID HOSTNAME OSRELEASE VERSION
    ARCH NRCPUS CPUDESC CPUID TOTAL_MEM CMDLINE EVENT_DESC CPU_TOPOLOGY NUMA_TOPOLOGY BRANCH_STACK
    PMU_MAPPINGS GROUP_DESC AUXTRACE STAT CACHE SAMPLE_TIME MEM_TOPOLOGY CLOCKID DIR_FORMAT BPF_PROG_INFO
    BPF_BTF COMPRESSED CPU_PMU_CAPS CLOCK_DATA HYBRID_TOPOLOGY PMU_CAPS CPU_DOMAIN_INFO E_MACHINE
    CLN_SIZE""".split(), 1)}
ATTR_FLAGS = {name: 2 if name == "precise_ip" else 1 for name in """disabled inherit pinned exclusive
    exclude_user exclude_kernel exclude_hv exclude_idle mmap comm freq inherit_stat enable_on_exec task
    watermark precise_ip mmap_data sample_id_all exclude_host exclude_guest exclude_callchain_kernel
    exclude_callchain_user mmap2 comm_exec use_clockid context_switch write_backward namespaces ksymbol
    bpf_event aux_output cgroup text_poke build_id inherit_thread remove_on_exec sigtrap defer_callchain
    defer_output""".split()}
ATTR_FIELDS = dict(type="I", size="I", config="Q", sample_period="Q", sample_type="Q", read_format="Q",
                   flags="Q", wakeup_events="I", bp_type="I", config1="Q", config2="Q",
                   branch_sample_type="Q", sample_regs_user="Q", sample_stack_user="I", clockid="i",
                   sample_regs_intr="Q", aux_watermark="I", sample_max_stack="H", reserved="H")
BRANCH_FLAGS = dict(mispredicted=1, predicted=1, in_tx=1, aborted=1, cycles=16, type=4, speculation=2,
                    new_type=4, privilege=3)
KNOWN_EVENTS = {"cycles": (0, 0), "instructions": (0, 1), "cache-misses": (0, 3), "branches": (0, 4),
                "branch-misses": (0, 5), "cpu-clock": (1, 0), "task-clock": (1, 1), "page-faults": (1, 2),
                "context-switches": (1, 3), "dummy": (1, 9)}
