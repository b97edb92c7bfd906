"""Builds synthetic perf.data files, for tests whose right answer is known exactly.

    data = Recording()                                  # or Recording(big_endian=True, arch="s390x")
    cycles = data.event("cycles", CALLCHAIN | CPU)      # these fields and IP, TID, TIME, PERIOD, id
    data.comm(10, "app")
    data.mmap(10, 0x400000, 0x1000, "/bin/app")
    data.sample(0x400010, pid=10, period=5, callers=[0x400100])
    path = data.write("perf.data")                      # or pipe=True, threads=2, compress=2

Records are written in the order of the calls. Each takes `time` (by default 1 µs after the latest
so far), `cpu` and `event` (by default the first); a sample ignores fields that its event lacks.
Nothing is encoded before `write` or `to_bytes`, so one recording can be written in every form:
see encoder.py.
"""
from support.encoder import Encoder, Entry, Event, id_bytes, padded, terminated
from support.perf_format import *  # noqa: F401,F403 (for the tests, which import them from here)
from support.perf_format import (ATTR_FIELDS, ATTR_FLAGS, BRANCH_ANY, BRANCH_STACK, CONTEXT_USER, FEATURES,
                                 KERNEL, KERNEL_START, KNOWN_EVENTS, READ_ID, RECORDS, STACK_USER, USER,
                                 USUAL_FIELDS)


def branch(source, target, **flags):
    """An entry for `branches`, which lists the newest first. FLAGS are those of BRANCH_FLAGS."""
    return source, target, flags


class Recording(Encoder):
    def __init__(self, big_endian=False, attr_size=128, arch="x86_64", hostname="synthetic",
                 release="6.1.0-synthetic", cpus=4, cpuid=None, cmdline=("perf", "record")):
        """A feature given as None is left out."""
        super().__init__(big_endian, attr_size)
        self.now = 1_000_000_000
        self.last_pid = 1
        for name, text in dict(HOSTNAME=hostname, OSRELEASE=release, ARCH=arch, CPUID=cpuid).items():
            if text is not None:
                self.feature(name, self.string(text))
        if cpus is not None:
            self.feature("NRCPUS", self.pack("II", cpus, cpus))
        if cmdline is not None:
            self.feature("CMDLINE", self.strings(cmdline))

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
        self.record("KSYMBOL", self.pack("QIHH", address, length, kind, unregister) + terminated(name),
                    **where)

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
        self.record("ITRACE_START", self.pack("ii", pid, pid if tid is None else tid), pid=pid, tid=tid,
                    **where)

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

    def to_bytes(self, **form):
        if not self.events:
            self.event()
        return super().to_bytes(**form)
