"""Builds synthetic perf.data files, for tests whose right answer is known exactly.

    data = Recording()                                  # or Recording(big_endian=True, arch="s390x")
    cycles = data.event("cycles", CALLCHAIN | CPU)      # these fields and IP, TID, TIME, PERIOD, id
    data.comm(10, "app")
    data.mmap(10, 0x400000, 0x1000, "/bin/app")
    data.sample(0x400010, pid=10, period=5, callers=[0x400100])
    path = data.write("perf.data")                      # or pipe=True, threads=2, compress=2

Records are written in the order of the calls. Each takes `time` (by default 1 µs after the latest
so far), `cpu` and `event` (by default the first); a sample ignores fields that its event lacks.
Nothing is encoded before `write` or `to_bytes`, so one recording can be written in every form.
"""
import ctypes
import struct
from dataclasses import dataclass, field
from pathlib import Path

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


def branch(source, target, **flags):
    """An entry for `branches`, which lists the newest first. FLAGS are those of BRANCH_FLAGS."""
    return source, target, flags


def padded(data, unit=8):
    return data + bytes(-len(data) % unit)


def terminated(text):
    return (text.encode(errors="surrogateescape") if isinstance(text, str) else text) + b"\0"


def id_bytes(build_id):
    return bytes.fromhex(build_id) if isinstance(build_id, str) else build_id


def zstd_pieces(runs):
    """One zstd stream, flushed after each run as perf does it."""
    class Buffer(ctypes.Structure):
        _fields_ = [("bytes", ctypes.c_char_p), ("size", ctypes.c_size_t), ("position", ctypes.c_size_t)]

    zstd = ctypes.CDLL("libzstd.so.1")
    zstd.ZSTD_createCCtx.restype = ctypes.c_void_p
    context = ctypes.c_void_p(zstd.ZSTD_createCCtx())
    pieces = []
    for run in runs:
        room = ctypes.create_string_buffer(len(run) + len(run) // 64 + 1024)
        out = Buffer(ctypes.cast(room, ctypes.c_char_p), len(room))
        assert not zstd.ZSTD_compressStream2(context, ctypes.byref(out), ctypes.byref(Buffer(run, len(run))), 1)
        pieces.append(room.raw[:out.position])
    zstd.ZSTD_freeCCtx(context)
    return pieces


@dataclass(eq=False)
class Event:
    name: str
    ids: list
    attr: dict

    @property
    def id(self):
        return self.ids[0] if self.ids else 0


@dataclass
class Entry:
    type: int
    misc: int
    body: object  # bytes, or a function of no arguments that gives them
    where: dict = field(default_factory=dict)
    payload: bytes = b""


class Recording:
    def __init__(self, big_endian=False, attr_size=128, arch="x86_64", hostname="synthetic",
                 release="6.1.0-synthetic", cpus=4, cpuid=None, cmdline=("perf", "record")):
        """A feature given as None is left out."""
        self.big_endian, self.attr_size = big_endian, attr_size
        self.events, self.entries, self.groups, self.features = [], [], [], {}
        self.now = 1_000_000_000
        self.last_pid = 1
        self.spans = []  # after writing a plain file or pipe: (type, start, end) of each record
        for name, text in dict(HOSTNAME=hostname, OSRELEASE=release, ARCH=arch, CPUID=cpuid).items():
            if text is not None:
                self.feature(name, self.string(text))
        if cpus is not None:
            self.feature("NRCPUS", self.pack("II", cpus, cpus))
        if cmdline is not None:
            self.feature("CMDLINE", self.strings(cmdline))

    # Encoding

    def pack(self, layout, *values):
        return struct.pack((">" if self.big_endian else "<") + layout, *values)

    def words(self, *values):
        return self.pack(f"{len(values)}Q", *(value % 2**64 for value in values))

    def string(self, text):
        """As in a feature."""
        data = padded(terminated(text), 64)
        return self.pack("I", len(data)) + data

    def strings(self, texts):
        return self.pack("I", len(texts)) + b"".join(map(self.string, texts))

    def bit_fields(self, widths, values):
        word = position = 0
        for name, width in widths.items():
            word |= int(values.get(name, 0)) << (64 - position - width if self.big_endian else position)
            position += width
        return word

    def frame(self, kind, misc, body):
        return self.pack("IHH", RECORDS.get(kind, kind), misc, 8 + len(body)) + body

    # Events and features

    def event(self, name="cycles", fields=0, without=0, ids=None, **attr):
        """ATTR names members of perf_event_attr, flags included. A NAME of None is left out."""
        assert not attr.keys() - ATTR_FIELDS.keys() - ATTR_FLAGS.keys(), attr
        kind, config = KNOWN_EVENTS.get((name or "cycles").split(":")[0], (4, 0x100 + len(self.events)))
        usual = dict(type=kind, config=config, sample_period=1, sample_id_all=1, read_format=READ_ID,
                     sample_type=(USUAL_FIELDS | fields) & ~without)
        if fields & BRANCH_STACK:
            usual["branch_sample_type"] = BRANCH_ANY
            self.feature("BRANCH_STACK", b"")
        if fields & STACK_USER:
            usual["sample_stack_user"] = 8192
        ids = [100 + len(self.events)] if ids is None else list(ids)
        self.events.append(Event(name, ids, usual | attr))
        return self.events[-1]

    def group(self, *members, name="{anon_group}"):
        """MEMBERS were made one after another; the first leads."""
        self.groups.append(self.string(name) + self.pack("II", self.events.index(members[0]), len(members)))

    def feature(self, which, data):
        """WHICH is a name in FEATURES or a number."""
        self.features[FEATURES.get(which, which)] = data

    def build_id(self, path, build_id, cpumode=USER, pid=-1):
        data = id_bytes(build_id)
        body = self.pack("i20sB3x", pid, data, len(data)) + padded(terminated(path), 64) + bytes(4)
        self.feature("BUILD_ID", self.features.get(2, b"") + self.frame("BUILD_ID", cpumode | 1 << 15, body))

    def pmus(self, **types):
        self.feature("PMU_MAPPINGS", self.pack("I", len(types))
                     + b"".join(self.pack("I", kind) + self.string(name) for name, kind in types.items()))

    def topology(self, sockets):
        """SOCKETS gives each CPU's; every socket is a NUMA node too."""
        lists = {socket: ",".join(str(cpu) for cpu, own in enumerate(sockets) if own == socket)
                 for socket in sorted(set(sockets))}
        self.feature("NRCPUS", self.pack("II", len(sockets), len(sockets)))
        self.feature("CPU_TOPOLOGY", self.strings(list(lists.values()))
                     + self.strings([str(cpu) for cpu in range(len(sockets))])
                     + b"".join(self.pack("II", cpu, socket) for cpu, socket in enumerate(sockets)))
        self.feature("NUMA_TOPOLOGY", self.pack("I", len(lists)) + b"".join(
            self.pack("IQQ", node, 1 << 20, 1 << 19) + self.string(cpus) for node, cpus in lists.items()))

    # Records

    def record(self, kind, body=b"", misc=0, payload=b"", **where):
        """Any record. One of the kernel's gets a sample id from WHERE: pid, tid, time, cpu, event, id."""
        kind = RECORDS.get(kind, kind)
        if kind < RECORDS["ATTR"]:
            if not self.events:
                self.event()
            where = {name: value for name, value in where.items() if value is not None}
            where.setdefault("time", self.now + 1000)
            where.setdefault("pid", self.last_pid)
            where.setdefault("tid", where["pid"])
            where.setdefault("cpu", 0)
            where.setdefault("id", where.setdefault("event", self.events[0]).id)
            self.now = max(self.now, where["time"])
        self.entries.append(Entry(kind, misc, body, where, payload))
        return self.entries[-1]

    def raw(self, data):
        """Bytes among the records, as they are."""
        self.entries.append(Entry(0, 0, data))

    def comm(self, pid, name, tid=None, exec=False, **where):
        """Later records are of this process unless they name another."""
        self.last_pid = pid
        body = self.pack("ii", pid, pid if tid is None else tid) + terminated(name)
        self.record("COMM", body, exec << 13, pid=pid, tid=tid, **where)

    def mmap(self, pid, start, length, path, offset=0, build_id=None, prot=5, flags=2, device=(0, 0), inode=0,
             generation=0, cpumode=USER, old=False, tid=None, **where):
        """OLD writes MMAP in place of MMAP2."""
        misc = cpumode | (not prot & 4) << 13
        body = self.pack("ii", pid, pid if tid is None else tid) + self.words(start, length, offset)
        if build_id and not old:
            misc |= 1 << 14
            body += self.pack("B3x20sII", len(id_bytes(build_id)), id_bytes(build_id), prot, flags)
        elif not old:
            body += self.pack("IIQQII", *device, inode, generation, prot, flags)
        self.record("MMAP" if old else "MMAP2", body + terminated(path), misc, pid=pid, tid=tid, **where)

    def kernel(self, start=KERNEL_START, length=1 << 24, path="[kernel.kallsyms]_text", build_id=None):
        """The kernel's mapping, or with another PATH a module's."""
        self.mmap(-1, start, length, path, start if path.startswith("[kernel") else 0, build_id,
                  cpumode=KERNEL, old=not build_id, tid=0, time=0)

    def task(self, kind, pid, ppid, tid, ptid, misc, where):
        ids = (pid, ppid, pid if tid is None else tid, ppid if ptid is None else ptid)
        entry = self.record(kind, b"", misc, pid=pid, tid=tid, **where)
        entry.body = self.pack("iiiiQ", *ids, entry.where["time"])

    def fork(self, pid, ppid, tid=None, ptid=None, synthesized=False, **where):
        self.task("FORK", pid, ppid, tid, ptid, synthesized << 13, where)

    def exit(self, pid, ppid=1, tid=None, ptid=None, **where):
        self.task("EXIT", pid, ppid, tid, ptid, 0, where)

    def lost(self, count, **where):
        entry = self.record("LOST", **where)
        entry.body = self.words(entry.where["id"], count)

    def lost_samples(self, count, **where):
        self.record("LOST_SAMPLES", self.words(count), **where)

    def throttle(self, on=True, **where):
        entry = self.record("THROTTLE" if on else "UNTHROTTLE", **where)
        entry.body = self.words(entry.where["time"], entry.where["id"], entry.where["id"])

    def switch(self, out=False, preempted=False, other=None, **where):
        """With OTHER, a pid and a tid, the record is CPU-wide."""
        self.record("SWITCH_CPU_WIDE" if other else "SWITCH", self.pack("ii", *other) if other else b"",
                    out << 13 | preempted << 14, **where)

    def namespaces(self, pid, links, **where):
        body = self.pack("ii", pid, pid) + self.words(len(links), *(word for link in links for word in link))
        self.record("NAMESPACES", body, pid=pid, **where)

    def cgroup(self, number, path, **where):
        self.record("CGROUP", self.words(number) + terminated(path), **where)

    def ksymbol(self, address, length, name, kind=1, unregister=False, **where):
        self.record("KSYMBOL", self.pack("QIHH", address, length, kind, unregister) + terminated(name), **where)

    def bpf(self, number, tag=bytes(8), kind=1, **where):
        self.record("BPF_EVENT", self.pack("HHI8s", kind, 0, number, tag), **where)

    def text_poke(self, address, old, new, **where):
        self.record("TEXT_POKE", self.pack("QHH", address, len(old), len(new)) + old + new, KERNEL, **where)

    def deferred(self, cookie, addresses, **where):
        """The user callchain of the samples that gave `deferred=COOKIE`."""
        self.record("CALLCHAIN_DEFERRED", self.words(cookie, len(addresses) + 1, CONTEXT_USER, *addresses),
                    USER, **where)

    def aux(self, offset, size, flags=0, **where):
        self.record("AUX", self.words(offset, size, flags), **where)

    def itrace_start(self, pid, tid=None, **where):
        self.record("ITRACE_START", self.pack("ii", pid, pid if tid is None else tid), pid=pid, tid=tid, **where)

    def auxtrace_info(self, words, kind=1):
        self.feature("AUXTRACE", self.words(0))
        self.record("AUXTRACE_INFO", self.pack("II", kind, 0) + self.words(*words))

    def auxtrace(self, trace, offset=0, reference=0, index=0, tid=-1, cpu=-1):
        body = self.pack("QQQIiiI", len(padded(trace)), offset, reference, index, tid, cpu, 0)
        self.record("AUXTRACE", body, payload=padded(trace))

    def time_conv(self, shift=0, mult=1, zero=0):
        self.record("TIME_CONV", self.words(shift, mult, zero, 0, 0) + b"\1")

    def event_update(self, event, name=None, unit=None, scale=None):
        for kind, value in enumerate((unit, scale, name)):
            if value is not None:
                data = self.pack("d", value) if kind == 1 else terminated(value)
                self.record("EVENT_UPDATE", self.words(kind, event.id) + data)

    def finished_round(self):
        self.record("FINISHED_ROUND")

    def sample(self, ip=0, cpumode=None, count=1, misc=0, **fields):
        """COUNT samples. Addresses with the top bit set are the kernel's. Beside plain numbers:

        callers    return addresses, innermost first; `callchain` instead is written as it is
        deferred   a cookie, which ends the callchain
        read       the counters: one for each of the group's events, or (value, id) pairs
        branches   made by branch(); with hw_index and branch_counters
        regs, intr_regs    {perf's register number: value}; with regs_abi
        stack      bytes, padded to the attr's size, or to stack_requested
        raw, aux   bytes
        weight     a number, or three under WEIGHT_STRUCT
        """
        cpumode = (KERNEL if ip >> 63 else USER) if cpumode is None else cpumode
        for _ in range(count):
            entry = self.record("SAMPLE", None, cpumode | misc, ip=ip, **fields)
            entry.body = lambda values=entry.where: b"".join(self.sample_fields(values))

    def callchain(self, values):
        chain = values.get("callchain")
        if chain is None:
            chain, context = [], None
            for address in [values["ip"], *values.get("callers", ())]:
                wanted = CONTEXT_KERNEL if address >> 63 else CONTEXT_USER
                chain += [address] if wanted == context else [wanted, address]
                context = wanted
        if "deferred" in values:
            chain = [*chain, CONTEXT_USER_DEFERRED, values["deferred"]]
        return self.words(len(chain), *chain)

    def counters(self, values):
        layout, first = values["event"].attr["read_format"], self.events.index(values["event"])
        read = values.get("read", [0])
        rows = []
        for index, counter in enumerate(read if isinstance(read, list) else [read]):
            value, owner = counter if isinstance(counter, tuple) else (counter, self.events[first + index].id)
            rows += [value] + [owner] * bool(layout & READ_ID) + [0] * bool(layout & READ_LOST)
        times = [values.get(name, 0) for name, bit in (("enabled", 1), ("running", 2)) if layout & bit]
        return self.words(index + 1, *times, *rows) if layout & READ_GROUP else self.words(
            rows[0], *times, *rows[1:])

    def branch_stack(self, values):
        kinds, entries = values["event"].attr["branch_sample_type"], values.get("branches", ())
        words = [len(entries)] + [values.get("hw_index", 0)] * bool(kinds & BRANCH_HW_INDEX)
        for source, target, *flags in entries:
            words += [source, target, self.bit_fields(BRANCH_FLAGS, *flags or [{}])]
        if kinds & BRANCH_COUNTERS:
            words += values.get("branch_counters", [0] * len(entries))
        return self.words(*words)

    def registers(self, values, name, member):
        if name not in values:
            return self.words(0)
        mask = values["event"].attr.get(member, 0)
        return self.words(values.get("regs_abi", 2),
                          *(values[name].get(bit, 0) for bit in range(64) if mask >> bit & 1))

    def user_stack(self, values):
        if "stack" not in values:
            return self.words(0)
        room = values.get("stack_requested", values["event"].attr["sample_stack_user"])
        stack = values["stack"][:room]
        return self.words(room) + stack.ljust(room, b"\0") + self.words(len(stack))

    def sample_fields(self, values):
        def word(name, default=0):
            return lambda: self.words(values.get(name, default))

        def sized(layout, data):
            data = padded(bytes(struct.calcsize(layout)) + data)[struct.calcsize(layout):]
            return self.pack(layout, len(data)) + data

        def weight():
            parts = values.get("weight", 0)
            return self.words(parts if isinstance(parts, int) else parts[0] | parts[1] << 32 | parts[2] << 48)

        layout = (
            (IDENTIFIER, word("id")), (IP, word("ip")),
            (TID, lambda: self.pack("ii", values["pid"], values["tid"])),
            (TIME, word("time")), (ADDR, word("addr")), (ID, word("id")), (STREAM_ID, word("stream_id")),
            (CPU, lambda: self.pack("iI", values["cpu"], 0)), (PERIOD, word("period", 1)),
            (READ, lambda: self.counters(values)), (CALLCHAIN, lambda: self.callchain(values)),
            (RAW, lambda: sized("I", values.get("raw", b""))),
            (BRANCH_STACK, lambda: self.branch_stack(values)),
            (REGS_USER, lambda: self.registers(values, "regs", "sample_regs_user")),
            (STACK_USER, lambda: self.user_stack(values)), (WEIGHT | WEIGHT_STRUCT, weight),
            (DATA_SRC, word("data_src")), (TRANSACTION, word("transaction")),
            (REGS_INTR, lambda: self.registers(values, "intr_regs", "sample_regs_intr")),
            (PHYS_ADDR, word("phys_addr")), (CGROUP, word("cgroup")), (DATA_PAGE_SIZE, word("data_page_size")),
            (CODE_PAGE_SIZE, word("code_page_size")), (AUX, lambda: sized("Q", values.get("aux", b""))))
        return [encode() for bit, encode in layout if values["event"].attr["sample_type"] & bit]

    # Writing

    def sample_id(self, where):
        attr, owner = where["event"].attr, self.words(where["id"])
        layout = ((TID, self.pack("ii", where["pid"], where["tid"])), (TIME, self.words(where["time"])),
                  (ID, owner), (STREAM_ID, owner), (CPU, self.pack("iI", where["cpu"], 0)), (IDENTIFIER, owner))
        return b"".join(data for bit, data in layout if attr["sample_type"] & bit and attr["sample_id_all"])

    def encode(self, entry):
        body = entry.body() if callable(entry.body) else entry.body
        if not entry.type:
            return body
        has_id = entry.where and entry.type != RECORDS["SAMPLE"]
        trailer = self.sample_id(entry.where) if has_id else b""
        return self.frame(entry.type, entry.misc, padded(body) + trailer) + entry.payload

    def attr_bytes(self, event):
        values = dict(size=self.attr_size, flags=self.bit_fields(ATTR_FLAGS, event.attr)) | event.attr
        data = self.pack("".join(ATTR_FIELDS.values()), *(values.get(name, 0) for name in ATTR_FIELDS))
        return data[:self.attr_size].ljust(self.attr_size, b"\0")

    def all_features(self, compress, threads):
        derived = {}
        if all(event.name is not None for event in self.events):
            derived["EVENT_DESC"] = self.pack("II", len(self.events), self.attr_size) + b"".join(
                self.attr_bytes(event) + self.pack("I", len(event.ids)) + self.string(event.name)
                + self.words(*event.ids) for event in self.events)
        if self.groups:
            derived["GROUP_DESC"] = self.pack("I", len(self.groups)) + b"".join(self.groups)
        if compress:
            derived["COMPRESSED"] = self.pack("5I", 0, 1, 1, 1, 1 << 20)
        if threads:
            derived["DIR_FORMAT"] = self.words(1)
        return dict(sorted(({FEATURES[name]: data for name, data in derived.items()} | self.features).items()))

    def compressed(self, records, version, piece):
        """Runs of the kernel's records, cut into pieces with no regard for where records end."""
        runs, layout = [], []
        for kind, data in records:
            if not 0 < kind < RECORDS["ATTR"]:
                layout.append(data)
            elif layout and isinstance(layout[-1], list):
                layout[-1].append(data)
            else:
                layout.append([data])
        for index, part in enumerate(layout):
            if isinstance(part, list):
                whole = b"".join(part)
                layout[index] = range(len(runs), len(runs) + -(-len(whole) // piece))
                runs += [whole[at:at + piece] for at in range(0, len(whole), piece)]
        framed = [self.frame("COMPRESSED", 0, data) if version == 1
                  else self.frame("COMPRESSED2", 0, self.words(len(data)) + padded(data))
                  for data in zstd_pieces(runs)]
        return b"".join(part if isinstance(part, bytes) else b"".join(framed[part.start:part.stop])
                        for part in layout)

    def body(self, entries, start, compress, piece):
        records = [(entry.type, self.encode(entry)) for entry in entries]
        if compress:
            return self.compressed(records, compress, piece)
        self.spans = []
        for kind, data in records:
            self.spans.append((kind, start, start + len(data)))
            start += len(data)
        return b"".join(data for _, data in records)

    def pipe_header(self, features):
        parts = [self.words(0x32454c4946524550, 16)]
        parts += [self.frame("ATTR", 0, self.attr_bytes(event) + self.words(*event.ids)) for event in self.events]
        parts += [self.frame("FEATURE", 0, self.words(number) + padded(data))
                  for number, data in features.items() if number > FEATURES["BUILD_ID"]]
        if tracing := padded(features.get(FEATURES["TRACING_DATA"], b"")):
            parts += [self.frame("TRACING_DATA", 0, self.pack("II", len(tracing), 0)), tracing]
        return b"".join(parts) + features.get(FEATURES["BUILD_ID"], b"")

    def to_bytes(self, pipe=False, compress=0, unfinished=False, piece=1001, threads=0):
        """COMPRESS is 1 or 2, for the record types; each holds PIECE bytes. UNFINISHED leaves the
        file as a killed recorder does. With THREADS, this is a directory's first file."""
        if not self.events:
            self.event()
        features = self.all_features(compress, threads)
        entries = [entry for entry in self.entries if not threads or not entry.where.get("time")]
        if pipe:
            header = self.pipe_header(features)
            return header + self.body(entries, len(header), compress, piece)

        ids = attrs = b""
        for event in self.events:
            attrs += self.attr_bytes(event) + self.words(104 + len(ids), 8 * len(event.ids))
            ids += self.words(*event.ids)
        start = 104 + len(ids) + len(attrs)
        data = self.body(entries, start, compress, piece)
        bits = sum(1 << number for number in features)
        header = self.words(0x32454c4946524550, 104, self.attr_size + 16, 104 + len(ids), len(attrs), start,
                            0 if unfinished else len(data), 0, 0, *(bits >> 64 * word for word in range(4)))
        table = sections = b""
        for section in () if unfinished else features.values():
            table += self.words(start + len(data) + 16 * len(features) + len(sections), len(section))
            sections += section
        return header + ids + attrs + data + table + sections

    def write(self, path="perf.data", threads=0, **form):
        """See to_bytes. THREADS makes a directory, with each CPU's records in one of so many files."""
        path = Path(path)
        if not threads:
            path.write_bytes(self.to_bytes(**form))
            return path
        path.mkdir()
        (path / "data").write_bytes(self.to_bytes(threads=threads, **form))
        for index in range(threads):
            own = [entry for entry in self.entries
                   if entry.where.get("time") and entry.where["cpu"] % threads == index]
            (path / f"data.{index}").write_bytes(
                self.body(own, 0, form.get("compress"), form.get("piece", 1001)))
        return path
