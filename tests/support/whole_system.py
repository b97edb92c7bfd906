"""A synthetic recording like that of `perf sched record`: two CPUs, seen whole. Times are milliseconds."""
from pathlib import Path

from support.builder import CALLCHAIN, Recording
from support.program import START, Program
from support.schedule import HARD_INTERRUPT, STATES, ns
from support.tracing import Tracing

THREADS = {0: (0, "swapper", 120), 10: (10, "server", 120), 11: (10, "worker", 110), 12: (10, "worker", 120),
           20: (20, "backup", 130)}
NAMED = ["char comm[16]", "int pid"]
SWITCH_TEXT = ('"prev_state=%s", REC->prev_state ? __print_flags(REC->prev_state, "|", { 0x01, "S" }, '
               '{ 0x02, "D" }, { 0x04, "T" }, { 0x08, "t" }, { 0x10, "X" }, { 0x20, "Z" }, { 0x40, "P" }, '
               '{ 0x80, "I" }) : "R"')


class WholeSystem:
    def __init__(self, stacks=False, runtimes=True):
        self.data = data = Recording(cpus=2)
        self.tracing = tracing = Tracing(data)
        self.app = Program("main", "serve", "fetch")
        self.switched = tracing.event(
            "sched:sched_switch", ["char prev_comm[16]", "int prev_pid", "int prev_prio", "long prev_state",
                                   "char next_comm[16]", "int next_pid", "int next_prio"],
            SWITCH_TEXT, CALLCHAIN * stacks)
        self.woken = tracing.event("sched:sched_waking", [*NAMED, "int prio", "int target_cpu"], '""')
        self.moved = tracing.event("sched:sched_migrate_task",
                                   [*NAMED, "int prio", "int orig_cpu", "int dest_cpu"], '""')
        self.ran = runtimes and tracing.event("sched:sched_stat_runtime", [*NAMED, "u64 runtime"], '""')
        self.running = {0: (0, 0), 1: (0, 0)}
        for tid, (pid, name, _) in THREADS.items():
            if tid:
                data.fork(pid, pid if pid != tid else 1, tid, synthesized=True, time=0)
                data.comm(pid, name, tid, time=0)
        for pid in (10, 20):
            data.mmap(pid, START, 0x2000, str(Path(self.app.name).resolve()), time=0)

    def sample(self, event, at, cpu, *values, **more):
        tid = self.running[cpu][0]
        self.tracing.sample(event, *values, pid=THREADS[tid][0], tid=tid, time=ns(at), cpu=cpu,
                            ip=self.app.at("fetch", 8), **more)

    def named(self, tid):
        return THREADS[tid][1].encode(), tid, THREADS[tid][2]

    def switch(self, at, cpu, to, state="R"):
        tid, since = self.running[cpu]
        if tid and self.ran:
            self.sample(self.ran, at, cpu, *self.named(tid)[:2], ns(at) - ns(since))
        self.sample(self.switched, at, cpu, *self.named(tid), 0 if state == "R" else STATES[state],
                    *self.named(to), callers=[self.app.at("serve", 8), self.app.at("main", 8)])
        self.running[cpu] = to, at

    def wake(self, at, cpu, tid):
        flags = 0 if self.running[cpu][0] else HARD_INTERRUPT
        self.sample(self.woken, at, cpu, *self.named(tid), cpu, flags=flags)

    def migrate(self, at, cpu, tid, source, target):
        self.sample(self.moved, at, cpu, *self.named(tid), source, target)


def busy_day(**how):
    """Every thread sleeps, is woken and queues; some are preempted, wait for a disk or change CPUs."""
    run = WholeSystem(**how)
    run.wake(0.5, 1, 20)
    run.switch(1, 0, 10)
    run.switch(1.5, 1, 20)
    run.wake(2, 0, 11)
    run.switch(3, 0, 11, "S")
    run.wake(3.25, 1, 12)
    run.switch(4, 1, 12, "D")
    run.wake(5, 0, 10)
    run.switch(5.5, 0, 10)
    run.migrate(6, 1, 11, 0, 1)
    run.switch(7, 1, 11, "S")
    run.switch(8, 0, 0, "S")
    run.wake(9, 0, 20)
    run.migrate(9.125, 0, 20, 1, 0)
    run.switch(9.5, 0, 20)
    run.switch(11, 1, 0, "I")
    run.wake(12, 0, 12)
    run.switch(12.75, 1, 12)
    run.switch(14, 0, 0, "S")
    run.wake(15, 1, 10)
    run.switch(17, 1, 10, "S")
    run.switch(20, 1, 0, "S")
    return run.data.write()
