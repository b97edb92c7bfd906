"""A synthetic Intel PT recording of a stepped program, as by `perf record -e intel_pt/cyc/u`.

    data, truth = record_trace(step_example("threads", folder), per_cpu=True)
    data.write("perf.data")
    truth.branches[tid], truth.instructions[tid]

The threads are given time slices on two made-up CPUs, and move when theirs is busy.
"""
import itertools
from collections import defaultdict, deque
from dataclasses import dataclass, field

from support.builder import CPU, PERIOD, TIME

from . import sideband
from .packets import (FUP, NOMINAL_RATIO, PSB, TICKS_PER_CRYSTAL_TICK, TIP, TIP_PGD, Config, Encoder, tsc_at)
from .steps import CALLS, PID

PMU_TYPE = 8
FIRST_CYCLE = 3000 * 10**9
TIME_SHIFT, TIME_MULT, TIME_ZERO = 31, 2**30, 12345
CYC_BIT, POWER_BIT, MTC_BIT, TSC_BIT, NO_COMPRESSION_BIT, PTW_BITS, BRANCH_BIT = (
    2, 0x10, 0x200, 0x400, 0x800, 0x1020, 0x2000)
KERNEL_CYCLES = 900
LOST_BLOCKS = 40
AUX_TRUNCATED = 1
FLAGS = {"call": "call", "indirect call": "call", "jump": "jmp", "indirect jump": "jmp", "return": "return",
         "conditional": "jcc"}


@dataclass(frozen=True)
class Branch:
    source: int
    target: int
    flags: str  # as `script` names them
    time: int
    cpu: int


@dataclass
class Truth:
    """By thread, without what an overflow or a gap lost."""
    branches: dict = field(default_factory=lambda: defaultdict(list))
    instructions: dict = field(default_factory=lambda: defaultdict(list))
    cycles: dict = field(default_factory=lambda: defaultdict(int))


@dataclass
class Thread:
    tid: int
    blocks: object  # an iterator
    ready: int  # the cycle from which it can run
    cpu: int = 0


def time_at(cycle):
    return TIME_ZERO + (tsc_at(cycle) * TIME_MULT >> TIME_SHIFT)


class Tracer:
    """Runs the threads, and keeps an encoder for each CPU or thread."""

    def __init__(self, data, config, per_cpu, incidents, keep_truth, stop_after):
        self.stop_after = stop_after
        self.data, self.config, self.per_cpu, self.incidents = data, config, per_cpu, dict(incidents)
        self.truth = Truth() if keep_truth else None
        self.encoders = defaultdict(lambda: Encoder(config))
        self.new_threads = []
        self.blocks_run = 0
        self.thread = self.cpu = self.out = None

    def where(self):
        return dict(tid=self.thread.tid, cpu=self.cpu, time=time_at(self.out.cycle))

    def note(self, source, target, flags):
        if self.truth:
            self.truth.branches[self.thread.tid].append(
                Branch(source, target, flags, time_at(self.out.cycle), self.cpu))

    def begin(self, ip):
        self.out.cycle += KERNEL_CYCLES
        self.out.begin(ip)
        self.note(0, ip, "tr strt")

    def system_call(self, block):
        self.out.address(TIP_PGD, 0)
        self.note(block.last.ip, 0, "tr end syscall")
        self.out.cycle += KERNEL_CYCLES
        for what, value in block.notes:
            if what == "map":
                sideband.add_map(self.data, value, **self.where())
            elif what == "clone":
                self.data.fork(PID, PID, value, self.thread.tid, cpu=self.cpu, time=time_at(self.out.cycle))
                self.new_threads.append((value, self.out.cycle))
        if block.next_ip:
            self.begin(block.next_ip)

    def run_block(self, block):
        out, last = self.out, block.last
        if len(out.bytes) - out.last_psb >= self.config.psb_bytes:
            out.synchronize(block.instructions[len(block.instructions) // 2].ip)
        out.cycle += block.cycles
        if self.truth:
            self.truth.instructions[self.thread.tid] += [instruction.ip for instruction in block.instructions]
            self.truth.cycles[self.thread.tid] += block.cycles
            if block.taken:
                self.note(last.ip, block.next_ip, FLAGS[last.kind])
        if last.kind in CALLS:
            out.returns.append(last.ip + last.size)
        if last.kind == "conditional":
            out.bit(block.taken)
        elif last.kind == "return":
            if out.returns and out.returns.pop() == block.next_ip and self.config.compress_returns:
                out.bit(True)
            else:
                out.address(TIP, block.next_ip)
        elif last.kind.startswith("indirect"):
            out.address(TIP, block.next_ip)
        elif last.kind == "syscall":
            self.system_call(block)
        elif last.kind == "ptwrite":
            out.ptwrite(last.ip, dict(block.notes)["ptwrite"])
        elif last.kind in ("xbegin", "xend"):
            out.transaction(last.ip, inside=last.kind == "xbegin")
        elif last.kind == "xabort":
            out.transaction(last.ip, aborted=True)
            out.address(TIP, block.next_ip)
            self.note(last.ip, block.next_ip, "tx abrt")
            if self.truth:
                self.truth.instructions[self.thread.tid].pop()

    def have_incident(self, kind, ip):
        """Returns where the thread goes on."""
        if kind == "nap":
            self.out.nap(ip)
            return ip
        lost = list(itertools.islice(self.thread.blocks, LOST_BLOCKS))
        assert not any(block.notes for block in lost)
        self.out.cycle += sum(block.cycles for block in lost)
        if kind == "overflow":
            self.out.overflow(lost[-1].next_ip)
            self.note(0, lost[-1].next_ip, "tr strt")
        else:
            self.out.flush_tnt()
            start = self.out.cuts[-1]
            self.data.aux(start, len(self.out.bytes) - start, AUX_TRUNCATED, pid=PID, **self.where())
            self.out.synchronize()
            self.begin(lost[-1].next_ip)
        return lost[-1].next_ip

    def run_slice(self, thread, cpu, cycle, length, ip):
        """Returns where the thread was interrupted, or 0 if it ended."""
        self.thread, self.cpu = thread, cpu
        self.out = self.encoders[cpu if self.per_cpu else thread.tid]
        self.out.cycle = cycle
        if not self.out.bytes:
            self.data.itrace_start(PID, **self.where())
        if self.per_cpu:
            self.data.switch(pid=PID, **self.where())
        self.out.cycle += KERNEL_CYCLES
        self.out.synchronize()
        self.begin(ip)
        for count, block in enumerate(thread.blocks):
            self.run_block(block)
            ip = block.next_ip
            self.blocks_run += 1
            # Only where the last packet says exactly how far the thread got.
            if not ip or block.last.kind != self.stop_after or self.out.in_transaction:
                continue
            if self.incidents and self.blocks_run >= min(self.incidents):
                ip = self.have_incident(self.incidents.pop(min(self.incidents)), ip)
            elif count >= length:
                self.out.address(FUP, ip)
                self.out.address(TIP_PGD, 0)
                self.note(ip, 0, "tr end async")
                break
        self.out.cycle += KERNEL_CYCLES
        if not ip:
            self.data.exit(PID, sideband.PARENT, **self.where())
        elif self.per_cpu:
            self.data.switch(out=True, preempted=True, pid=PID, **self.where())
        return ip

    def run(self, threads, slice_blocks):
        def start(tid, cycle):
            first = next(blocks := iter(threads[tid]))
            return Thread(tid, itertools.chain([first], blocks), cycle), first.instructions[0].ip

        waiting, free = deque([start(PID, FIRST_CYCLE)]), [FIRST_CYCLE, FIRST_CYCLE]
        while waiting:
            thread, ip = waiting.popleft()
            cpu = thread.cpu = thread.cpu if free[thread.cpu] <= thread.ready else free.index(min(free))
            ip = self.run_slice(thread, cpu, max(free[cpu], thread.ready) + KERNEL_CYCLES, slice_blocks, ip)
            free[cpu] = thread.ready = self.out.cycle
            waiting += [start(*new) for new in self.new_threads] + [(thread, ip)] * bool(ip)
            self.new_threads.clear()


def add_events(data, config, per_cpu, snapshots):
    bits = (1 | BRANCH_BIT | POWER_BIT | PTW_BITS | config.tsc * TSC_BIT | config.cyc * CYC_BIT
            | config.mtc * (MTC_BIT | config.mtc_period << 14)
            | (not config.compress_returns) * NO_COMPRESSION_BIT)
    data.event("intel_pt//u", CPU * per_cpu, without=PERIOD | TIME * (not config.tsc), type=PMU_TYPE,
               config=bits, exclude_kernel=1, exclude_hv=1, context_switch=per_cpu)
    data.pmus(intel_pt=PMU_TYPE)
    data.time_conv(TIME_SHIFT, TIME_MULT, TIME_ZERO)
    data.auxtrace_info([PMU_TYPE, TIME_SHIFT, TIME_MULT, TIME_ZERO, 1, TSC_BIT, NO_COMPRESSION_BIT,
                        2 * per_cpu, snapshots, per_cpu, MTC_BIT, 0xf << 14, 2 * TICKS_PER_CRYSTAL_TICK, 2,
                        CYC_BIT, NOMINAL_RATIO, 0])


def buffer_ranges(encoder, snapshots):
    """Snapshots overlap, and start and end anywhere."""
    size = len(encoder.bytes)
    if snapshots:
        middle = encoder.bytes.find(PSB, size // 2)
        return [(0, min(middle + 301, size)), (max(middle - 3001, 0), size)] if middle > 0 else [(0, size)]
    return itertools.pairwise([*encoder.cuts[::3], size])


def replayed(run, function, branches):
    """The main thread's blocks, with one call of FUNCTION repeated until there are BRANCHES."""
    blocks, start = run.threads[PID], run.functions[function].start
    entries = [at for at, block in enumerate(blocks) if block.instructions[0].ip == start]
    lap = blocks[entries[-2]:entries[-1]]
    laps = -(-branches // sum(block.taken for block in lap))
    return itertools.chain(blocks[:entries[-2]], *[lap] * laps, blocks[entries[-1]:])


def record_trace(run, config=Config(), per_cpu=False, slice_blocks=700, incidents=(), snapshots=False,
                 replay=None, keep_truth=True, stop_after="conditional"):
    """INCIDENTS maps a count of blocks to "overflow", "gap" or "nap". REPLAY is a function's name and a
    number of branches. Time slices end after a STOP_AFTER, which may also be "return"."""
    data = sideband.new_recording("Intel PT", run.program)
    add_events(data, config, per_cpu, snapshots)
    sideband.add_program(data, run, time_at(FIRST_CYCLE))
    first_record = len(data.entries)
    tracer = Tracer(data, config, per_cpu, incidents, keep_truth, stop_after)
    tracer.run(run.threads | ({PID: replayed(run, *replay)} if replay else {}), slice_blocks)
    data.entries[first_record:] = sorted(data.entries[first_record:], key=lambda entry: entry.where["time"])
    side_band = data.entries[first_record:]
    del data.entries[first_record:]
    for index, (owner, encoder) in enumerate(sorted(tracer.encoders.items())):
        encoder.flush_tnt()
        for start, end in buffer_ranges(encoder, snapshots):
            data.auxtrace(bytes(encoder.bytes[start:end]), start, tsc_at(encoder.cycle), index,
                          PID if per_cpu else owner, owner if per_cpu else -1)
    data.entries += side_band
    return data, tracer.truth
