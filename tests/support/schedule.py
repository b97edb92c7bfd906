"""Synthetic recordings of threads that run, wait and wake each other. Times are milliseconds.

    run = Schedule("main", "parse", "fetch")
    run.start(10, at=0)
    run.tick(10, "main;parse", at=1)
    run.leave(10, "main;fetch;nanosleep", at=2)         # asleep, unless state="R" or "D"
    run.wake(10, at=5)                                  # by an interrupt, unless by=TID, stack=...
    run.enter(10, at=6)
    run.exit(10, at=7)
    run.write()

The names of LIBRARY lie in libc.so.6, and those of KERNEL_CODE in the kernel.
"""
import re
from pathlib import Path

from support.builder import CALLCHAIN, CONTEXT_KERNEL, CONTEXT_USER, CPU, KERNEL_START, REGS_USER, Recording
from support.program import SIZE, START, Program
from support.tool import run
from support.tracing import Tracing

EPOCH, MS, LIBRARY_START = 5_000_000_000, 1_000_000, 0x7f0000000000
LIBRARY = ("nanosleep", "pthread_mutex_lock", "__futex_wait", "wait4", "read", "write", "memcpy",
           "pthread_cond_timedwait")
KERNEL_CODE = ("__schedule", "try_to_wake_up", "pipe_read", "io_schedule", "tcp_rcv", "irq_exit_rcu",
               "__x64_sys_poll", "__x64_sys_epoll_wait", "handle_mm_fault")
STATES = {"R": 0x100, "S": 1, "D": 2, "X": 0x10, "I": 0x80}
HARD_INTERRUPT, SOFT_INTERRUPT = 8, 0x10
ARGUMENT_REGISTERS = (5, 4, 3, 18)  # of a system call on x86-64, by perf's numbers


def ns(ms):
    return EPOCH + round(ms * MS)


class Schedule:
    def __init__(self, *functions, records=True, scheduler=True, wakeups=True, command=True, spans=(),
                 system_calls=False, registers=False, **recording):
        """RECORDS are switch records; SCHEDULER is sched_switch. Without COMMAND, perf attached.
        With REGISTERS, a switch has the arguments of its system call."""
        self.app, self.library = Program(*functions), Program(*LIBRARY, name="libc.so.6")
        self.data = data = Recording(**recording)
        self.records, self.pids = records, {}
        self.clock = data.event("cpu-clock", CALLCHAIN | CPU, enable_on_exec=command, context_switch=records)
        self.tracing = tracing = Tracing(data)
        self.switch = scheduler and tracing.event(
            "sched:sched_switch", ["int prev_pid", "long prev_state", "int next_pid"], '""',
            CALLCHAIN | REGS_USER * registers)
        if registers:
            self.switch.attr["sample_regs_user"] = sum(1 << number for number in ARGUMENT_REGISTERS)
        self.waking = [tracing.event("sched:sched_waking", ["int pid"], '""', fields)
                       for fields in (CALLCHAIN, 0) if scheduler and wakeups]
        self.probes = {(name, kind): tracing.event(f"perfdrill_1:{kind}_{number}_{name}", ["u64 sp"], '""')
                       for number, name in enumerate(spans) for kind in ("enter", "leave")}
        self.calls = [tracing.event(f"raw_syscalls:{name}", fields, '""') for name, fields in
                      (("sys_enter", ["long id"]), ("sys_exit", ["long id", "long ret"])) if system_calls]
        data.kernel()
        symbols = [f"{self.kernel(name) - 8:x} T {name}\n" for name in KERNEL_CODE]
        Path("kallsyms").write_text(f"{KERNEL_START:x} T _text\n" + "".join(symbols) +
                                    f"{KERNEL_START + 0x10000:x} T _etext\n")

    def kernel(self, name):
        return KERNEL_START + 0x1008 + SIZE * KERNEL_CODE.index(name)

    def address(self, name):
        if name in LIBRARY:
            return self.library.at(name, 8) - START + LIBRARY_START
        return self.kernel(name) if name in KERNEL_CODE else self.app.at(name, 8)

    def where(self, tid, at, cpu):
        return dict(pid=self.pids.get(tid, tid), tid=tid, time=ns(at), cpu=cpu)

    def stack(self, path):
        addresses = [self.address(name) for name in reversed(path.split(";"))]
        kernel, user = [a for a in addresses if a >> 63], [a for a in addresses if not a >> 63]
        chain = [CONTEXT_KERNEL] * bool(kernel) + kernel + [CONTEXT_USER] * bool(user) + user
        return dict(ip=addresses[0], callchain=chain)

    def map(self, pid):
        for program, start in ((self.app, START), (self.library, LIBRARY_START)):
            self.data.mmap(pid, start, 0x1000 + SIZE * len(program.functions),
                           str(Path(program.name).resolve()), time=0)

    def start(self, pid, at, name="app", cpu=0):
        """The command's exec."""
        self.data.comm(pid, "perf-exec", time=0)
        self.map(pid)
        self.data.comm(pid, name, exec=True, time=ns(at), cpu=cpu)

    def present(self, tid, name, pid=None):
        """A thread that was there before the recording."""
        self.pids[tid] = pid or tid
        self.data.comm(pid or tid, name, tid, time=0)
        if not pid:
            self.map(tid)

    def fork(self, tid, parent, at, name=None, thread=False):
        self.pids[tid] = self.pids.get(parent, parent) if thread else tid
        self.data.fork(self.pids[tid], self.pids.get(parent, parent), tid, parent, time=ns(at))
        if name:
            self.data.comm(self.pids[tid], name, tid, time=ns(at))

    def exit(self, tid, at):
        self.data.exit(self.pids.get(tid, tid), tid=tid, time=ns(at))

    def tick(self, tid, path, at, cpu=0):
        self.data.sample(event=self.clock, period=MS, **self.stack(path), **self.where(tid, at, cpu))

    def leave(self, tid, path, at, state="S", cpu=0, to=0, arguments=()):
        where = self.where(tid, at, cpu)
        if self.switch:
            stack = self.stack(f"{path};__schedule")
            if arguments:
                stack["regs"] = dict(zip(ARGUMENT_REGISTERS, (value % 2**64 for value in arguments)))
            self.tracing.sample(self.switch, tid, STATES[state], to, **stack, **where)
        if self.records:
            self.data.switch(True, state == "R", **where)

    def enter(self, tid, at, cpu=0):
        self.data.switch(**self.where(tid, at, cpu))

    def wake(self, tid, at, by=0, stack="main", flags=None, cpu=0):
        flags = (0 if by else HARD_INTERRUPT) if flags is None else flags
        self.tracing.sample(self.waking[flags == HARD_INTERRUPT], tid, flags=flags,
                            **self.stack(f"{stack};try_to_wake_up"), **self.where(by, at, cpu))

    def probe(self, tid, kind, name, at, depth=0):
        self.tracing.sample(self.probes[name, kind], 0x7fff0000 - 64 * depth, ip=self.address(name),
                            **self.where(tid, at, 0))

    def system_call(self, tid, number, start, end, result=0):
        self.tracing.sample(self.calls[0], number, **self.where(tid, start, 0))
        self.tracing.sample(self.calls[1], number, result, **self.where(tid, end, 0))

    def write(self, path="perf.data", **form):
        return self.data.write(path, **form)


KERNEL_NAMES = ("--kallsyms", "kallsyms")


def stacks(event, *flags, **options):
    """Milliseconds by folded stack, with the thread's name first."""
    lines = run("export", "--format", "folded", "--event", event, *KERNEL_NAMES, *flags, **options).stdout
    return {re.sub(r"_\[k]", "", line.rpartition(" ")[0]): int(line.rpartition(" ")[2]) / MS
            for line in lines.splitlines()}


def total(event, *flags, **options):
    return round(sum(stacks(event, *flags, **options).values()), 6)
