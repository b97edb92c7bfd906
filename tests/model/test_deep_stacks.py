"""Very deep stacks and family trees, as text and in the exports, under caps on memory and stack."""
import re
import resource

import pytest
from support.builder import CALLCHAIN, Recording
from support.caps import capped
from support.program import Program
from support.tool import run


def staircase(app, names):
    """A sample in each frame of one stack, so that a graph forks at every frame."""
    data = app.recording(CALLCHAIN)
    returns = [app.at(name, 8) for name in names]
    for depth, name in enumerate(names):
        data.sample(app.at(name, 4), callers=returns[:depth][::-1])
    data.write()


def with_small_stack():
    capped(memory_mb=256)["preexec_fn"]()
    resource.setrlimit(resource.RLIMIT_STACK, (512 << 10,) * 2)


@pytest.mark.parametrize("words", [
    "report -g graph", "report -g fractal,callee", "report -g flat", "report -g folded",
    *(f"export -o out.{suffix}" for suffix in ("folded", "pb.gz", "json", "svg", "csv --samples"))])
def test_the_deepest_stack_of_a_record(words):
    app = Program("walk")
    data = app.recording(CALLCHAIN)
    app.stack(data, ";".join(["walk"] * 8000))
    data.write()
    printed = run(*words.split(), "--workers", 1, preexec_fn=with_small_stack).stdout
    assert len(printed) < 300_000 and (printed.count("walk") >= 8000 or "export" in words)


def test_a_graph_stops_moving_right():
    staircase(Program("walk"), ["walk"] * 400)
    printed = run("report", "-g", "graph,0", **capped(256)).stdout
    forks = [line.index("--") for line in printed.splitlines() if line.endswith("%--walk")]
    assert forks == [16 + 11 * min(depth, 255) for depth in range(399)]


def test_large_graphs_are_not_held_in_memory():
    names = [f"f{index}_{'x' * 30000}" for index in range(80)]
    app = Program(*names)
    data = app.recording(CALLCHAIN)
    app.stack(data, ";".join(names))
    data.write()
    printed = run("report", "--workers", 2, env={"MALLOC_ARENA_MAX": "1"}, **capped(memory_mb=100)).stdout
    assert re.findall(r"\] f(\d+)_", printed) == [str(index) for index in (79, *range(79))]
    assert len(printed) > 90 << 20


def test_tasks_stop_moving_right():
    data = Recording()
    data.comm(10, "sh")
    for pid in range(11, 1000):
        data.fork(pid, pid - 1)
    data.write()
    last = run("report", "--tasks", preexec_fn=with_small_stack).stdout.splitlines()[-1]
    assert last.endswith("998 |" + " " * 200 + "sh")
