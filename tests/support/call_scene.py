"""A synthetic program whose samples are given as paths of names, such as "main;parse;hash"."""
from support.builder import CALLCHAIN, CPU, Recording
from support.elf import Elf

BASE = 0x400000


def without_recursion(stack):
    """What --fold-recursion makes of a stack, outermost first."""
    kept = []
    for name in stack:
        kept[kept.index(name) if name in kept else len(kept):] = [name]
    return tuple(kept)


class CallScene:
    """NAMES lie in one binary, in that order, and OTHERS in lib.so."""

    def __init__(self, names, others=(), folder=".", event="cpu-clock", comms=("app",), **attr):
        self.data, self.addresses = Recording(), {}
        self.event = self.data.event(event, CALLCHAIN | CPU, **attr)
        self.pids = {comm: 10 + index for index, comm in enumerate(comms)}
        for comm, pid in self.pids.items():
            self.data.comm(pid, comm)
        for start, file, functions in ((BASE, "app", names), (2 * BASE, "lib.so", others)):
            elf = Elf()
            for index, name in enumerate(functions):
                elf.function(name, 0x1000 + 0x40 * index, 0x40)
                self.addresses[name] = start + 0x1000 + 0x40 * index + 8
            path = elf.write(f"{folder}/{file}")
            for pid in self.pids.values():
                self.data.mmap(pid, start, 0x10000, str(path), build_id=elf.build_id)

    def sample(self, path, count=1, period=1_000_000, comm=None, **fields):
        names = path.split(";") if isinstance(path, str) else path
        leaf, *callers = (self.addresses.get(name, name) for name in reversed(names))
        self.data.sample(leaf, callers=callers, count=count, period=period,
                         pid=self.pids.get(comm, 10), **fields)
        return self

    def write(self, path="perf.data", **form):
        return self.data.write(path, **form)
