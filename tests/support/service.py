"""A small synthetic service for the explorer's tests: 100 samples of 10 ms over one second."""
from pathlib import Path

from support.builder import CALLCHAIN, CPU
from support.program import Program

MILLISECOND = 1_000_000
FUNCTIONS = ("main", "worker", "handle", "parse", "lookup", "hash_buf", "walk", "rehash", "Vec<int>::push",
             "Vec<char>::push")
# The stack, its thread and its count. Only rehash runs at one time: from 400 ms to 600 ms.
STACKS = (("main;handle;parse;hash_buf", 10, 30), ("worker;handle;lookup;hash_buf", 11, 10),
          ("main;handle;parse", 10, 15), ("worker;walk;walk;walk", 11, 12), ("main;Vec<int>::push", 10, 5),
          ("main;Vec<char>::push", 10, 4), ("worker;library", 11, 4))


def service(path="perf.data", changes=None, rehashes=20, scale=1, **form):
    """CHANGES gives some stacks another count. SCALE takes that many more, and shorter, samples."""
    app, library = Program(*FUNCTIONS), Program(*(f"unused{n}" for n in range(40)), "library", name="libx.so")
    data = app.recording(CALLCHAIN | CPU, events=("cpu-clock",))
    start = library.at("library")
    data.mmap(10, start, 0x100, str(Path("libx.so").resolve()), offset=start - 0x400000)
    data.comm(10, "pool", tid=11)
    spread = sorted(((i + 0.5) / count, stack, tid) for stack, tid, usual in STACKS
                    for count in [(changes or {}).get(stack, usual)] for i in range(count))
    samples = [(stack, tid) for _, stack, tid in spread]
    samples[40:40] = [("main;rehash", 10)] * rehashes
    for index, (stack, tid) in enumerate(samples):
        *callers, leaf = stack.split(";")
        data.sample(library.at(leaf, 4) if leaf == "library" else app.at(leaf, 4), count=scale, pid=10,
                    tid=tid,
                    callers=[app.at(name, 8) for name in reversed(callers)], cpu=tid - 10,
                    period=10 * MILLISECOND // scale, time=(2000 + 10 * index) * MILLISECOND)
    return data.write(path, **form)


def deep_recursion():
    """Flags for a Tree that, once `E` has unfolded it, takes seconds to print."""
    app = Program(*"abcdefgh")
    data = app.recording(CALLCHAIN)
    for name in app.functions:
        app.stack(data, ";".join(name * 8000))
    return ["report", "-i", data.write(), "--view=tree", "--max-stack=8000"]
