"""A synthetic recording of a stepped program, as by `perf record -b -e cycles:u`.

    data, truth = record_branches(step_example("recursive", folder))
    data.write("perf.data")
    truth.ipc("digit_sum"), truth.coverage("digit_sum"), truth.blocks, truth.edges

The truth comes from the steps, not from the entries.
"""
from collections import Counter, defaultdict, deque
from dataclasses import dataclass, field, replace

from support.builder import BRANCH_ANY, BRANCH_STACK, BRANCH_USER, CPU, branch

from . import sideband
from .steps import CALLS, PID, Run

START_TIME = 1000 * 10**9
CYCLES_PER_NANOSECOND = 3


@dataclass(frozen=True)
class Entry:
    source: int
    target: int
    cycles: int
    mispredicted: bool
    kind: str
    block: tuple  # the addresses of the instructions since the entry before; () if that is unknown


@dataclass
class Truth:
    """Of the samples' entries. All addresses are run-time ones; see Run.bias."""
    run: Run
    samples: int = 0
    edges: Counter = field(default_factory=Counter)  # (source, target)
    mispredicted: Counter = field(default_factory=Counter)  # likewise
    # Blocks that count for IPC, as the addresses of their instructions: the cycles of each run.
    blocks: dict = field(default_factory=lambda: defaultdict(list))
    faults: Counter = field(default_factory=Counter)  # "repeated", "untimed", "dropped", "empty"

    def blocks_of(self, function):
        inside = self.run.functions[function]
        return {block: runs for block, runs in self.blocks.items()
                if block[0] in inside and block[-1] in inside}

    def ipc(self, function, address=None):
        """Of a function, or of its instruction at ADDRESS."""
        blocks = [(block, runs) for block, runs in self.blocks_of(function).items()
                  if address in (None, *block)]
        return sum(len(block) * len(runs) for block, runs in blocks) / sum(sum(runs) for _, runs in blocks)

    def coverage(self, function):
        """From 0 to 1."""
        return len(set().union(*self.blocks_of(function))) / self.run.instruction_count(function)

    def mean_cycles(self, address):
        """Of the blocks that end at ADDRESS."""
        blocks = self.blocks_of(self.run.function_at(address))
        runs = [cycles for block, times in blocks.items() if block[-1] == address for cycles in times]
        return sum(runs) / len(runs)


def time_at(cycle):
    return START_TIME + 2 + cycle // CYCLES_PER_NANOSECOND


def with_fault(entries, truth):
    """Does to some samples what hardware does. ENTRIES are oldest first. A repeated or dropped entry
    is one that leaves a block that cannot be taken for a real one."""
    middle = range(len(entries) // 2, len(entries) - 1)
    function_at = truth.run.function_at
    if truth.samples % 7 == 3:
        for at in middle:
            if entries[at].target > entries[at].source:
                truth.faults["repeated"] += 1
                return [*entries[:at + 1], replace(entries[at], block=()), *entries[at + 1:]][-len(entries):]
    if truth.samples % 7 == 5 and middle:
        truth.faults["untimed"] += 1
        return [replace(entry, cycles=0) if at == middle[0] else entry for at, entry in enumerate(entries)]
    if truth.samples % 7 == 6:
        for at in middle:
            call, following = entries[at:at + 2]
            if call.kind in CALLS and function_at(call.source) != function_at(following.source):
                truth.faults["dropped"] += 1
                return [*entries[:at], replace(following, block=()), *entries[at + 2:]]
    return entries


def add_sample(data, truth, entries, depth, faults, **fields):
    entries = with_fault(list(entries), truth) if faults else list(entries)
    truth.samples += 1
    for at, entry in enumerate(entries):
        truth.edges[entry.source, entry.target] += 1
        truth.mispredicted[entry.source, entry.target] += entry.mispredicted
        if at and entry.block and entry.cycles:
            truth.blocks[entry.block].append(entry.cycles)
    branches = [branch(entry.source, entry.target, cycles=entry.cycles, mispredicted=entry.mispredicted,
                       predicted=not entry.mispredicted) for entry in reversed(entries)]
    if faults and len(branches) < depth:
        truth.faults["empty"] += depth - len(branches)
        branches += [branch(0, 0)] * (depth - len(branches))
    data.sample(branches=branches, **fields)


def record_branches(run, period=101, depth=16, faults=True, timed=True, rename=None, only_program=False):
    """Samples every PERIOD cycles. ONLY_PROGRAM keeps the samples that lie wholly in the program's own
    functions. For RENAME see sideband.add_map."""
    data, truth = sideband.new_recording("branch stacks", run.program), Truth(run)
    data.event("cycles:u", BRANCH_STACK | CPU, branch_sample_type=BRANCH_ANY | BRANCH_USER,
               sample_period=period, exclude_kernel=1, exclude_hv=1)
    sideband.add_program(data, run, START_TIME, rename)
    for cpu, (tid, blocks) in enumerate(run.threads.items()):
        if tid != PID:
            data.fork(PID, PID, tid, PID, time=START_TIME + 1)
        entries, straight = deque(maxlen=depth), []
        clock, last_branch, next_sample = 0, 0, period
        for block in blocks:
            for instruction in block.instructions:
                clock += instruction.cycles
                straight.append(instruction.ip)
                if clock < next_sample:
                    continue
                next_sample += period
                places = [instruction.ip, *(entry.source for entry in entries)]
                if not only_program or all(map(run.function_at, places)):
                    add_sample(data, truth, entries, depth, faults, ip=instruction.ip, pid=PID, tid=tid,
                               cpu=cpu % 4, period=period, time=time_at(clock))
            clock += block.cycles - sum(instruction.cycles for instruction in block.instructions)
            for what, mapping in block.notes:
                if what == "map":
                    sideband.add_map(data, mapping, rename, time=time_at(clock))
            if block.taken:
                entries.append(Entry(block.last.ip, block.next_ip, min(clock - last_branch, 0xffff) * timed,
                                     block.mispredicted, block.last.kind, tuple(straight)))
                last_branch, straight = clock, []
    return data, truth
